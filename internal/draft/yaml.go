package draft

import (
	"strconv"
	"strings"
	"unicode"
)

// lines are a part of a YAML file. The files are written as text, since most of
// a draft is comments and settings that are commented out. Whatever comes from a
// spec or a target enters through quote, literal or prose.
type lines []string

// longestName keeps a key within YAML's limit of 1,024 characters, also once it is escaped.
const longestName = 100

var (
	bare    = pattern(`^[A-Za-z_$][\w./$-]*$`)
	keyword = pattern(`(?i)^(true|false|null|yes|no|on|off|y|n)$`)
)

// quote returns text as a scalar. Every escape of Go's is also one of YAML's.
func quote(text string) string {
	if bare().MatchString(text) && !keyword().MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// literal keeps text from being read as a reference, where references are filled.
func literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// printable puts a space for whatever could end a comment or is not allowed in one.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

// prose returns a comment, wrapped.
func prose(text string) lines {
	const width = 96
	var out lines
	for _, word := range strings.Fields(printable(text)) {
		if out == nil || len(out[len(out)-1])+len(word) >= width {
			out = append(out, "#")
		}
		out[len(out)-1] += " " + word
	}
	return out
}

// remarked returns a line with a comment at its end.
func remarked(line, remark string) string {
	const column = 38
	if remark == "" {
		return line
	}
	return line + strings.Repeat(" ", max(2, column-len(line))) + "# " + printable(remark)
}

func flow(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func (l lines) prefixed(prefix string) lines {
	out := make(lines, len(l))
	for i, line := range l {
		out[i] = prefix + line
	}
	return out
}

// offered returns settings as comments, for the user to switch on.
func (l lines) offered() lines { return l.prefixed("# ") }

// under returns the lines as the value of a key, or nothing if there are none.
func (l lines) under(key string) lines {
	if len(l) == 0 {
		return nil
	}
	return append(lines{key + ":"}, l.prefixed("  ")...)
}

// document joins paragraphs into a file.
func document(paragraphs ...lines) []byte {
	var parts []string
	for _, paragraph := range paragraphs {
		if len(paragraph) > 0 {
			parts = append(parts, strings.Join(paragraph, "\n")+"\n")
		}
	}
	return []byte(strings.Join(parts, "\n"))
}

// item returns the lines as one item of a list.
func (l lines) item() lines {
	out := l.prefixed("  ")
	out[0] = "- " + l[0]
	return out
}
