package reports

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conform/conform/internal/shell"
)

// Plain returns text as one line that can only be shown: control characters,
// invisible marks and invalid bytes are spelt out.
func Plain(text string) string {
	if shell.Printable(text) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case unicode.IsGraphic(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
		text = text[size:]
	}
	return out.String()
}

// plainLines is Plain for text that keeps its line breaks.
func plainLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = Plain(strings.ReplaceAll(line, "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

// some lists the first few of many names.
func some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Describe returns a finding as the lines that follow its heading.
func (f *Finding) Describe() string {
	var out strings.Builder
	line := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&out, "  %-7s%s\n", label, Plain(text))
		}
	}
	if f.Where != "" {
		fmt.Fprintf(&out, "  %s\n", Plain(strings.TrimSpace(f.Where+"  "+f.Promise)))
	}
	line("want", f.Want)
	line("got", f.Got)
	if f.Step > 0 && f.Request != "" {
		line("from", fmt.Sprintf("step %d: %s", f.Step, f.Request))
	} else {
		line("from", f.Request)
	}
	if strings.Contains(f.Command, "curl -") {
		line("curl", f.Command)
	} else if f.Command != f.Request {
		line("shell", f.Command)
	}
	return out.String()
}

// Describe returns why a case did not simply pass, for a person.
func (c *Case) Describe() string {
	var out strings.Builder
	for i := range c.Findings {
		f := &c.Findings[i]
		fmt.Fprintf(&out, "%s (%s)\n%s", Plain(f.Rule), Plain(string(f.Level)), f.Describe())
	}
	more := c.More()
	if more.Reason != "" {
		fmt.Fprintln(&out, Plain(more.Reason))
	}
	if more.Flaky != nil {
		fmt.Fprintln(&out, more.Flaky)
	}
	if more.Rerun != "" {
		fmt.Fprintf(&out, "  rerun  %s\n", Plain(more.Rerun))
	}
	return out.String()
}

func (f *Flaky) String() string {
	return fmt.Sprintf("flaky: %d of %d runs did not pass (%.0f%%)", f.Failed, f.Runs, 100*f.Rate)
}
