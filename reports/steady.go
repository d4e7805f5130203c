package reports

import (
	"strings"
	"unicode"
)

// steady returns a text without the words that are new in every request: ids,
// times and ports. It is a key for telling equal texts, and is never shown.
func steady(text string) string {
	var out strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool { return !alphanumeric(r) && !strings.ContainsRune("-_:.", r) })
		if end < 0 {
			end = len(text)
		}
		if word := text[:end]; !volatile(word) {
			out.WriteString(word)
		}
		next := min(end+1, len(text))
		out.WriteString(text[end:next])
		text = text[next:]
	}
	return out.String()
}

func alphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// volatile tells an id from a word such as 404, sha256, getV2Tasks or line1.
func volatile(word string) bool {
	digits := func(text string) (n int) {
		for _, r := range text {
			if unicode.IsDigit(r) {
				n++
			}
		}
		return n
	}
	if digits(word) > 3 {
		return true
	}
	previous := ""
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return !alphanumeric(r) }) {
		counter := previous != "" && digits(part) == len(part) // as in t_81
		if counter || isUnique(part) || len(part) >= 12 && digits(part) >= 2 {
			return true
		}
		previous = part
	}
	return false
}

// isUnique reports whether a word has the shape of ${unique}.
func isUnique(word string) bool {
	return len(word) == 12 && word[0] == 'u' && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz234567") == ""
}
