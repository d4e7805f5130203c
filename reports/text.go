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

// Line is Plain for a line of a console. CI runners read commands from their
// jobs' output: GitHub's at a "::" that starts a line and at a "##[" anywhere,
// Azure's at "##vso[" and TeamCity's at "##teamcity[". No line holds one.
func Line(text string) string {
	text = Plain(text)
	if rest := strings.TrimLeftFunc(text, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		text = text[:len(text)-len(rest)] + `\x3a` + rest[1:]
	}
	var out strings.Builder
	for {
		at := strings.Index(text, "##")
		if at < 0 {
			return out.String() + text
		}
		out.WriteString(text[:at+1])
		if text = text[at+1:]; strings.HasPrefix(strings.TrimLeftFunc(text[1:], unicode.IsLetter), "[") {
			out.WriteString(`\x23`)
			text = text[1:]
		}
	}
}

// some lists the first few of many names.
func some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// shortened returns the first few of many lines, and one that counts the rest.
func shortened(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], fmt.Sprintf("... and %d more", len(lines)-most))
}

func labelled(lines []string, label, text string) []string {
	if text == "" {
		return lines
	}
	return append(lines, fmt.Sprintf("  %-7s%s", label, Line(text)))
}

// lines returns what follows a finding's heading.
func (f *Finding) lines() []string {
	var lines []string
	if f.Where != "" { // the promise was aligned with its neighbours, which are not here
		lines = append(lines, "  "+Line(strings.TrimSpace(f.Where+"  "+strings.Join(strings.Fields(f.Promise), " "))))
	}
	lines = labelled(labelled(lines, "want", f.Want), "got", f.Got)
	if f.Step > 0 && f.Request != "" {
		lines = labelled(lines, "from", fmt.Sprintf("step %d: %s", f.Step, f.Request))
	} else {
		lines = labelled(lines, "from", f.Request)
	}
	if f.Command != f.Request {
		lines = labelled(lines, f.commandLabel(), f.Command)
	}
	return lines
}

func (f *Finding) commandLabel() string {
	if strings.Contains(f.Command, "curl -") {
		return "curl"
	}
	return "shell"
}

// lines returns what follows a cause's heading.
func (c *Cause) lines(r *Report) []string {
	return labelled(labelled(c.Finding.lines(), "rerun", c.Rerun(r)), "also", c.Also())
}

// Describe returns a finding as the lines that follow its heading.
func (f *Finding) Describe() string { return strings.Join(append(f.lines(), ""), "\n") }

// Describe returns why a case did not simply pass, for a person.
func (c *Case) Describe() string {
	var out strings.Builder
	for i := range c.Findings {
		f := &c.Findings[i]
		fmt.Fprintf(&out, "%s (%s)\n%s", Line(f.Rule), Line(string(f.Level)), f.Describe())
	}
	more := c.More()
	if more.Reason != "" {
		fmt.Fprintln(&out, Line(more.Reason))
	}
	if more.Flaky != nil {
		fmt.Fprintln(&out, more.Flaky)
	}
	if more.Rerun != "" {
		fmt.Fprintf(&out, "  rerun  %s\n", Line(more.Rerun))
	}
	return out.String()
}

func (f *Flaky) String() string {
	return fmt.Sprintf("flaky: %d of %d runs did not pass (%.0f%%)", f.Failed, f.Runs, 100*f.Rate)
}
