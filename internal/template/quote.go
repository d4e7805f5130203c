package template

import (
	"strings"

	"github.com/conform/conform/internal/jsonv"
)

// OpenQuote returns the quote of the string that a piece of JSON or JSONPath
// ends in, or 0 if it ends outside any.
func OpenQuote(before string) byte {
	var quote byte
	for i := 0; i < len(before); i++ {
		switch c := before[i]; {
		case quote != 0 && c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
	}
	return quote
}

// InQuotes escapes text that is to follow a piece of JSON or JSONPath, if that
// puts it inside a string.
func InQuotes(before, text string) string {
	quote := OpenQuote(before)
	if quote == 0 {
		return text
	}
	encoded := jsonv.Encode(text)
	if encoded = encoded[1 : len(encoded)-1]; quote == '"' {
		return encoded
	}
	return strings.NewReplacer(`\\`, `\\`, `\"`, `"`, "'", `\'`).Replace(encoded)
}
