package clitarget

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/jsonv"
)

// printed gives the last JSON value of each output, or "" if it has none.
var printed = map[string]string{
	``:                                       ``,
	`plain words`:                            ``,
	`retry [3] of 5`:                         ``,
	`"a bare string"`:                        `"a bare string"`,
	"working\n[1, 2]\n":                      `[1,2]`,
	"{\"n\":1}\n{\"n\":2}\n":                 `{"n":2}`,
	"error: {\"n\":1}\r\n":                   `{"n":1}`,
	"use {braces\n{\n  \"a\": {\"n\": 1}\n}": `{"a":{"n":1}}`,
	"{\"n\":1}\ngive {} for none, see [1]\n": `{"n":1}`,
	"\x1b[31m{\"n\":\"}\"}\x1b[0m\n":         `{"n":"}"}`,
	"an open \"quote [\"\n{\"n\":1}":         `{"n":1}`,
	"50%\r[=====]\r\n{\"n\":1}":              `{"n":1}`,
	"cut {\"a\": {\"n\":1}":                  ``,
	"ids {\"n\":9007199254740993}":           `{"n":9007199254740993}`,
}

func TestLastJSON(t *testing.T) {
	for text, want := range printed {
		got := ""
		if last, _ := LastJSON([]byte(text)); last.IsJSON {
			got = jsonv.Encode(last.Value)
		}
		NewWithT(t).Expect(got).To(Equal(want), "in %q", text)
	}
}

func FuzzLastJSON(f *testing.F) {
	for text := range printed {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, before string) {
		if LastJSON([]byte(before)); strings.Count(before, "[")+strings.Count(before, "{") >= jsonv.MaxDepth {
			t.Skip("it may be nested too deeply")
		}
		// A line of prose ends whatever came before it.
		const envelope = `{"error":{"code":"GONE"}}`
		last, final := LastJSON([]byte(before + "\nit failed\n" + envelope + "\n"))
		if !final || jsonv.Encode(last.Value) != envelope {
			t.Fatalf("got %s, final %v", jsonv.Encode(last.Value), final)
		}
	})
}
