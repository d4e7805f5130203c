// Package secret finds secrets in text by value, however they are encoded.
package secret

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

const (
	// Distinct is the length from which a value is unlikely to occur by chance.
	Distinct = 8
	// Escapes make a secret at most this many times longer: \\u0041 for A.
	inflation = 8
	// window is how much of a large text is unescaped at a time.
	window = 64 << 10
)

// A Set is some secrets, each in all of its forms. It never changes, and the
// zero Set is empty.
type Set struct {
	forms   []form
	longest int
}

// With returns the set with more secrets.
func (s Set) With(values ...string) Set {
	if len(values) == 0 {
		return s
	}
	known := make(map[string]bool, len(s.forms))
	for _, f := range s.forms {
		known[string(f.text)] = true
	}
	s.forms = slices.Clip(s.forms)
	for _, value := range values {
		for _, part := range parts(value) {
			for _, spelling := range spellings(part) {
				if !known[spelling] {
					known[spelling] = true
					s.add(newForm(spelling, part))
				}
			}
		}
	}
	return s
}

func (s *Set) add(f form) {
	s.forms, s.longest = append(s.forms, f), max(s.longest, len(f.text))
}

// Size returns the number of forms, on which the cost of each search depends.
func (s Set) Size() int { return len(s.forms) }

// Has reports whether the value is one of the secrets.
func (s Set) Has(value string) bool {
	return slices.ContainsFunc(s.forms, func(f form) bool { return string(f.text) == value })
}

// Telltale returns, for In, the parts of a credential that cannot turn up by
// chance. It leaves out each form that holds another, since it is searched for
// in every answer.
func Telltale(value string) Set {
	var all []string
	for _, part := range parts(value) {
		if len(part) >= Distinct && part != "password" {
			all = append(all, spellings(part)...)
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	var s Set
	for _, spelling := range all {
		if !s.holds([]byte(spelling)) {
			s.add(newForm(spelling, value))
		}
	}
	return s
}

func (s Set) holds(text []byte) bool {
	for _, f := range s.forms {
		if bytes.Contains(text, f.text) {
			return true
		}
	}
	return false
}

// In reports whether text holds the whole of any secret.
func (s Set) In(text []byte) bool {
	if s.holds(text) {
		return true
	}
	for overlap := s.longest * inflation; len(text) > 0 && len(s.forms) > 0; text = text[min(len(text), window):] {
		part, changed := text[:min(len(text), window+overlap)], true
		for level := 0; level < escapeLevels && changed; level++ {
			if part, _, changed = unescape(part, nil); changed && s.holds(part) {
				return true
			}
		}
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
	var spans []span
	origins := offsets{}
	for level, changed := 0, true; level <= escapeLevels && changed; level++ {
		folded := lower(text) // a header's name, or a log, may change a secret's case
		for _, f := range s.forms {
			for found := range f.in(folded) {
				spans = append(spans, span{origins.of(found.start), origins.of(found.end)})
			}
		}
		text, origins, changed = unescape(text, origins)
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

// in yields each place where the form starts in a text in lower case, with as much of it as follows.
func (f form) in(folded []byte) iter.Seq[span] {
	return func(yield func(span) bool) {
		for from := 0; ; {
			at := bytes.Index(folded[from:], f.lead)
			if at < 0 {
				return
			}
			start, end := from+at, from+at+len(f.lead)
			for end < len(folded) && end-start < len(f.text) && folded[end] == lowerByte(f.text[end-start]) {
				end++
			}
			alone := !wordAt(folded, start-1) && !wordAt(folded, end)
			if from = start + 1; (len(f.text) >= Distinct || alone) && !yield(span{start, end}) {
				return
			}
		}
	}
}

func wordAt(text []byte, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	b := lowerByte(text[i])
	return b >= '0' && b <= '9' || b >= 'a' && b <= 'z'
}
