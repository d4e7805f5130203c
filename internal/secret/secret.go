// Package secret finds secrets in text by value, however they are encoded.
package secret

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

const (
	// Distinct is the length from which a value is unlikely to occur by chance.
	Distinct = 8
	// Shorter values, such as a version "2", would blot out half a report.
	shortest = 4
	// Escapes make a secret at most this many times longer: \\u0041 for A.
	inflation = 8
)

// A Set is some secrets, each in all of its forms. It never changes, and the
// zero Set is empty.
type Set struct {
	forms   [][]byte
	longest int
}

// With returns the set with more secrets.
func (s Set) With(values ...string) Set {
	s.forms = slices.Clip(s.forms)
	for _, value := range values {
		for _, part := range parts(value) {
			s.add(part)
		}
	}
	return s
}

// Telltale returns the parts of a credential that cannot turn up by chance.
func Telltale(value string) Set {
	var s Set
	for _, part := range parts(value) {
		if len(part) >= Distinct && part != "password" {
			s.add(part)
		}
	}
	return s
}

func (s *Set) add(value string) {
	for _, form := range forms(value) {
		if !slices.ContainsFunc(s.forms, func(known []byte) bool { return string(known) == form }) {
			s.forms = append(s.forms, []byte(form))
			s.longest = max(s.longest, len(form))
		}
	}
}

// parts returns a credential and the secrets inside it: the token after a
// scheme such as Bearer, and the password in a Basic token.
func parts(value string) []string {
	all := []string{value}
	scheme, token, _ := strings.Cut(value, " ")
	token = strings.TrimSpace(token)
	if token == "" || strings.Contains(token, " ") || strings.ContainsAny(scheme, "=;,") {
		return all
	}
	all = append(all, token)
	if pair, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "basic") {
		user, password, _ := strings.Cut(string(pair), ":")
		all = append(all, string(pair), cmp.Or(password, user))
	}
	return all
}

// forms returns a value and its base64 encodings. Inside a longer text it
// encodes in one of three ways, by its offset; of each, only the characters
// that do not depend on its neighbours can be looked for.
func forms(value string) []string {
	if len(value) < shortest {
		return nil
	}
	all := []string{value}
	if strings.Contains(value, " ") {
		all = append(all, strings.ReplaceAll(value, " ", "+"))
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		whole := encoding.EncodeToString([]byte(value))
		all = append(all, whole, strings.TrimRight(whole, "="))
		for offset := 0; offset < 3 && len(value) >= Distinct; offset++ {
			encoded := encoding.EncodeToString(append(make([]byte, offset), value...))
			all = append(all, encoded[(offset*8+5)/6:(offset+len(value))*8/6])
		}
	}
	return all
}

// In reports whether text holds any of the secrets.
func (s Set) In(text []byte) bool {
	for level := 0; len(s.forms) > 0; level++ {
		if slices.ContainsFunc(s.forms, func(form []byte) bool { return bytes.Contains(text, form) }) {
			return true
		}
		if level == escapeLevels || !escaped(text) {
			break
		}
		text, _ = unescape(text, nil)
	}
	return false
}

// Remove returns text with every secret masked.
func (s Set) Remove(text string) string { return s.Clip(text, len(text)) }

// Clip is Remove for only the first limit bytes of text. A secret that
// straddles the limit is masked too.
func (s Set) Clip(text string, limit int) string {
	end := min(limit, len(text))
	for end < len(text) && end > 0 && end > limit-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	var out strings.Builder
	done := 0
	for _, found := range s.find([]byte(text[:min(len(text), end+s.longest*inflation)])) {
		if found.start >= end {
			break
		}
		if found.start >= done {
			out.WriteString(text[done:found.start])
			out.WriteString(Mask)
		}
		done = max(done, found.end)
	}
	if done < end {
		out.WriteString(text[done:end])
	}
	if max(done, end) < len(text) {
		out.WriteString("…")
	}
	return out.String()
}

type span struct{ start, end int }

// find returns where the secrets are in text, in order.
func (s Set) find(text []byte) []span {
	if len(s.forms) == 0 {
		return nil
	}
	origins := make([]int, len(text)+1)
	for i := range origins {
		origins[i] = i
	}
	var spans []span
	for level := 0; ; level++ {
		for _, form := range s.forms {
			for from := 0; ; {
				at := bytes.Index(text[from:], form)
				if at < 0 {
					break
				}
				start, end := from+at, from+at+len(form)
				if len(form) >= Distinct || !wordAt(text, start-1) && !wordAt(text, end) {
					spans = append(spans, span{origins[start], origins[end]})
				}
				from = end
			}
		}
		if level == escapeLevels || !escaped(text) {
			break
		}
		text, origins = unescape(text, origins)
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

func wordAt(text []byte, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	lower := text[i] | 0x20
	return text[i] >= '0' && text[i] <= '9' || lower >= 'a' && lower <= 'z'
}
