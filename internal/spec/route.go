package spec

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var escapedLetters = regexp.MustCompile(`(%[89A-Fa-f][0-9A-Fa-f]|%20)+`)

// A Template is a path cut at its braces: text, name, text, ..., text.
type Template []string

// ParseTemplate parses a key of "paths".
func ParseTemplate(path string) Template {
	path, _, _ = strings.Cut(path, "#") // some specs tell equal paths apart by a fragment
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	var t Template
	for {
		text, rest, opened := strings.Cut(path, "{")
		name, rest, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return append(t, path)
		}
		t, path = append(t, text, name), rest
	}
}

// Names returns the names in braces.
func (t Template) Names() []string {
	var names []string
	for i := 1; i < len(t); i += 2 {
		names = append(names, t[i])
	}
	return names
}

// Shape returns the path with its names left out, as in /tasks/{}.
func (t Template) Shape() string {
	var shape strings.Builder
	for i := 0; i < len(t); i += 2 {
		if i > 0 {
			shape.WriteString("{}")
		}
		shape.WriteString(t[i])
	}
	return shape.String()
}

// Match returns the values of the names if an escaped path fits the template.
func (t Template) Match(path string) (values []string, ok bool) {
	rest, ok := strings.CutPrefix(path, t[0])
	if !ok || len(t) == 1 {
		return nil, ok && rest == ""
	}
	segment, _, _ := strings.Cut(rest, "/")
	for end := len(segment); end > 0; end-- {
		if later, ok := t[2:].Match(rest[end:]); ok {
			value, err := url.PathUnescape(rest[:end])
			return append([]string{value}, later...), err == nil
		}
	}
	return nil, false
}

func (t Template) serves(path, query string) bool {
	if last, fixed, found := strings.Cut(t[len(t)-1], "?"); found {
		if !strings.Contains("&"+query+"&", "&"+fixed+"&") {
			return false
		}
		t = append(slices.Clone(t[:len(t)-1]), last)
	}
	_, ok := t.Match(path)
	return ok
}

// narrower reports whether t has text where other first has a name.
func (t Template) narrower(other Template) bool {
	a, b := t.Shape(), other.Shape()
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return b[i] == '{'
		}
	}
	return len(a) > len(b)
}

// Match returns the operation that serves a request, or nil. The narrowest
// path is chosen before the method, as OpenAPI says.
func (d *Document) Match(method, target string) *Operation {
	for _, op := range d.At(target) {
		if op.Method == method {
			return op
		}
	}
	return nil
}

// At returns the operations of the narrowest path that fits a request's target.
func (d *Document) At(target string) []*Operation {
	path, query, _ := strings.Cut(target, "?")
	// A spec may write "é" as it is, and may fix a part of the query.
	forms := []string{path}
	if strings.Contains(path, "%") {
		forms = append(forms, escapedLetters.ReplaceAllStringFunc(path, func(escapes string) string {
			letters, _ := url.PathUnescape(escapes) // the pattern allows only good ones
			return letters
		}))
	}
	var best []*Operation
	for _, op := range d.Operations {
		if !slices.ContainsFunc(forms, func(path string) bool { return op.Template.serves(path, query) }) {
			continue
		}
		switch {
		case best == nil || op.Template.narrower(best[0].Template):
			best = []*Operation{op}
		case !best[0].Template.narrower(op.Template):
			best = append(best, op)
		}
	}
	return best
}
