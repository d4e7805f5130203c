// Package shell writes command lines that are safe to paste into a POSIX shell
// and safe to print on a terminal.
package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"
)

// Line joins words into one command line.
func Line(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Quote returns one word. Quotes would keep a control character from the shell
// but not from the terminal, so a word that holds one is spelt out with printf.
func Quote(word string) string {
	if Printable(word) {
		return shellescape.Quote(word)
	}
	// A substitution drops the line breaks at its end. IFS starts out as a space, a tab and one of them.
	start := strings.TrimRight(word, "\n")
	return `"$(` + Printf(start) + `)` + strings.Repeat("${IFS#??}", len(word)-len(start)) + `"`
}

// Printable reports whether text can be shown on one line as it is.
func Printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

// Printf returns a command that prints exactly these bytes.
func Printf(text string) string {
	var format strings.Builder
	for i, b := range []byte(text) {
		switch {
		case b == '\n':
			format.WriteString(`\n`)
		case b < ' ' || b > '~' || strings.IndexByte(`%\'!`, b) >= 0 || b == '-' && i == 0:
			fmt.Fprintf(&format, `\%03o`, b)
		default:
			format.WriteByte(b)
		}
	}
	return "printf '" + format.String() + "'"
}
