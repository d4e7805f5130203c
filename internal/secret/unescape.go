package secret

import (
	"bytes"
	"html"
	"strconv"
	"strings"
	"unicode/utf16"
)

// escapeLevels allows for a URL inside JSON that is itself quoted as JSON.
const escapeLevels = 3

func escaped(text []byte) bool {
	return bytes.IndexByte(text, '%') >= 0 || bytes.IndexByte(text, '\\') >= 0 || bytes.IndexByte(text, '&') >= 0
}

// unescape undoes one level of URL, JSON and HTML escapes wherever they occur.
// Encoders differ in which characters they escape, so no list of encoded forms
// could be complete. If origins gives the first offset of each byte of text,
// and then its end, the result does the same.
func unescape(text []byte, origins []int) (plain []byte, plainOrigins []int) {
	plain = make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		decoded, size := "", 0
		switch text[i] {
		case '%':
			decoded, size = percent(text[i:])
		case '\\':
			decoded, size = backslash(text[i:])
		case '&':
			decoded, size = entity(text[i:])
		}
		if size == 0 {
			plain, size = append(plain, text[i]), 1
		}
		plain = append(plain, decoded...)
		for origins != nil && len(plainOrigins) < len(plain) {
			plainOrigins = append(plainOrigins, origins[i])
		}
		i += size
	}
	if origins != nil {
		plainOrigins = append(plainOrigins, origins[len(text)])
	}
	return plain, plainOrigins
}

// hexAfter reads a number of so many digits that follows prefix.
func hexAfter(text []byte, prefix string, digits int) (rune, bool) {
	rest, ok := bytes.CutPrefix(text, []byte(prefix))
	if !ok || len(rest) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(string(rest[:digits]), 16, 16)
	return rune(n), err == nil
}

func percent(text []byte) (decoded string, size int) {
	if b, ok := hexAfter(text, "%", 2); ok {
		return string([]byte{byte(b)}), len("%00")
	}
	return "", 0
}

func backslash(text []byte) (decoded string, size int) {
	const unit = len(`\u0000`)
	if r, ok := hexAfter(text, `\u`, 4); ok {
		if low, ok := hexAfter(text[unit:], `\u`, 4); ok && utf16.IsSurrogate(r) {
			return string(utf16.DecodeRune(r, low)), 2 * unit
		}
		return string(r), unit
	}
	if len(text) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
			return "\"\\/\b\f\n\r\t"[i : i+1], 2
		}
	}
	return "", 0
}

func entity(text []byte) (decoded string, size int) {
	const longest = len("&#x10FFFF;")
	name := string(text[:bytes.IndexByte(text[:min(longest, len(text))], ';')+1])
	if decoded = html.UnescapeString(name); decoded != name {
		return decoded, len(name)
	}
	return "", 0
}
