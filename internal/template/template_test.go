package template_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

func TestFill(t *testing.T) {
	values, _ := jsonv.Decode([]byte(`{"n": 12345678901234567890, "s": "${n}", "o": {"list": [null, {"0": true}]}}`)).Value.(map[string]any)
	scope := func(ref *template.Ref) (any, error) {
		if value, found := ref.Into(values[ref.Head]); found {
			return value, nil
		}
		return nil, template.Unset(ref)
	}
	for text, want := range map[string]string{
		"${n}":          `12345678901234567890`,
		"${n} ":         `"12345678901234567890 "`,
		"${s}":          `"${n}"`, // a value is never read again
		"$${n} ${n}$":   `"${n} 12345678901234567890$"`,
		"${o.list.0}":   `null`,
		"${o.list.1.0}": `true`,
		"=${o.list}":    `"=[null,{\"0\":true}]"`,
		"${o.list.2}":   "${o.list.2} has no value",
		"${o.list.-1}":  "${o.list.-1} has no value",
	} {
		var check source.Checker
		value, err := template.ParseText(&check, text, core.Pos{}).Fill(scope)
		got := jsonv.Encode(value)
		if err != nil {
			got = err.Error()
		}
		NewWithT(t).Expect(got, check.Err()).To(Equal(want), text)
	}
}

func FuzzReferences(f *testing.F) {
	for _, seed := range []string{"", "${a}", "x${row.a.0}y${b}", "$${a}", "$$${a}", "${", "${}", "${a${b}}", "${é-1}", "^a$"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g := NewWithT(t)
		var check source.Checker
		// Each reference filled with itself gives the text back, less its escapes.
		if v := template.ParseText(&check, text, core.Pos{}); check.Err() == nil {
			g.Expect(v.Text(template.Verbatim)).To(Equal(strings.ReplaceAll(text, "$${", "${")))
		}
		// Any text at all can be written, by escaping it.
		check = source.Checker{}
		escaped := template.ParseText(&check, strings.ReplaceAll(text, "${", "$${"), core.Pos{})
		g.Expect(escaped.Refs(), check.Err()).To(BeEmpty())
		g.Expect(escaped.Text(nil)).To(Equal(text))
	})
}

func FuzzInQuotes(f *testing.F) {
	for _, seed := range []string{"a", `'`, `"`, `\`, `\"`, `\'`, "']['", "\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if !utf8.ValidString(name) || strings.ContainsRune(name, utf8.RuneError) {
			t.Skip("JSON has no such name")
		}
		for _, quote := range []string{`'`, `"`} {
			path, err := jsonv.ParsePath("$[" + quote + template.InQuotes("$["+quote, name) + quote + "]")
			NewWithT(t).Expect(path.Select(map[string]any{name: true}), err).To(ConsistOf(true))
		}
	})
}
