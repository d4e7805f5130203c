package secret

import (
	"bytes"
	"html"
	"strconv"
	"strings"
	"unicode/utf16"
)

// escapeLevels allows for base64 in lines, in a URL inside JSON that is itself quoted as JSON.
const escapeLevels = 4

// offsets give, for each byte of a text and then for its end, where that stood
// before any escape was undone. Empty ones stand for a text that has not changed.
type offsets []int

func (o offsets) of(i int) int {
	if len(o) == 0 {
		return i
	}
	return o[i]
}

// unescape undoes one level of URL, JSON and HTML escapes wherever they occur,
// and joins the lines of wrapped base64. Encoders differ in which characters they
// escape, so no list of encoded forms could be complete. Unless origins is nil,
// it is carried over to the result.
func unescape(text []byte, origins offsets) (plain []byte, plainOrigins offsets, changed bool) {
	copied := 0
	copyUpTo := func(end int) {
		plain = append(plain, text[copied:end]...)
		for ; origins != nil && copied < end; copied++ {
			plainOrigins = append(plainOrigins, origins.of(copied))
		}
	}
	for i := 0; i < len(text); i++ {
		decoded, size := "", 0
		switch text[i] {
		case '%':
			decoded, size = percent(text[i:])
		case '\\':
			decoded, size = backslash(text[i:])
		case '&':
			decoded, size = entity(text[i:])
		case '\r', '\n':
			size = wrapping(text, i)
		}
		if size == 0 {
			continue
		}
		if !changed {
			plain, changed = make([]byte, 0, len(text)), true
		}
		copyUpTo(i)
		for plain = append(plain, decoded...); origins != nil && len(plainOrigins) < len(plain); {
			plainOrigins = append(plainOrigins, origins.of(i))
		}
		copied = i + size
		i = copied - 1
	}
	if !changed {
		return text, origins, false
	}
	if copyUpTo(len(text)); origins != nil {
		plainOrigins = append(plainOrigins, origins.of(len(text)))
	}
	return plain, plainOrigins, true
}

// wrapping returns the size of the line break at i, if base64 stands on both sides of it.
func wrapping(text []byte, i int) (size int) {
	encodedAt := func(i int) bool {
		return wordAt(text, i) || i >= 0 && i < len(text) && strings.IndexByte("+/-_", text[i]) >= 0
	}
	if size = 1; bytes.HasPrefix(text[i:], []byte("\r\n")) {
		size = 2
	}
	if !encodedAt(i-1) || !encodedAt(i+size) {
		return 0
	}
	return size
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
	if b, ok := hexAfter(text, `\x`, 2); ok { // as Go and Python quote a byte
		return string([]byte{byte(b)}), len(`\x00`)
	}
	if len(text) > 1 {
		if i := strings.IndexByte(`'"\/bfnrt`, text[1]); i >= 0 {
			return "'\"\\/\b\f\n\r\t"[i : i+1], 2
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
