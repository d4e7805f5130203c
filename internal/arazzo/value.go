package arazzo

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
)

// unbraced finds an expression that was left bare inside text, where it would be sent as it is.
var unbraced = regexp.MustCompile(`[^{](\$(?:inputs\.|steps\.[\w-]+\.outputs\.)[\w.-]+)`)

// A value gives a JSON value while a workflow runs.
type value interface {
	eval(*frame) (any, error)
}

type literal struct{ value any }

func (l literal) eval(*frame) (any, error) { return l.value, nil }

type list []value

func (l list) eval(f *frame) (any, error) {
	items := make([]any, 0, len(l))
	for _, item := range l {
		v, given, err := optional(f, item)
		if err != nil {
			return nil, err
		}
		if given {
			items = append(items, v)
		}
	}
	return items, nil
}

type object []field

type field struct {
	name  string
	value value
}

func (o object) eval(f *frame) (any, error) { return o.members(f) }

func (o object) members(f *frame) (map[string]any, error) {
	members := make(map[string]any, len(o))
	for _, m := range o {
		v, given, err := optional(f, m.value)
		if err != nil {
			return nil, err
		}
		if given {
			members[m.name] = v
		}
	}
	return members, nil
}

// optional evaluates a value that is left out if it is an input that was not
// given, or the output of a step that has not run.
func optional(f *frame, of value) (v any, given bool, err error) {
	v, err = of.eval(f)
	_, whole := of.(*expression)
	if unset, ok := errors.AsType[*unsetError](err); ok && whole && unset.lost == nil {
		return nil, false, nil
	}
	return v, err == nil, err
}

// A text has expressions embedded in braces.
type text struct {
	between []string // the text before each hole, and then the rest
	holes   []*expression
	// escape keeps a value from changing the shape of the text before it. It may be nil.
	escape func(before, value string) string
}

func (t *text) eval(f *frame) (any, error) { return t.fill(f) }

func (t *text) fill(f *frame) (string, error) {
	var out strings.Builder
	for i, hole := range t.holes {
		v, err := hole.eval(f)
		if err != nil {
			return "", err
		}
		out.WriteString(t.between[i])
		if t.escape != nil {
			v = t.escape(out.String(), jsonv.Text(v))
		}
		out.WriteString(jsonv.Text(v))
	}
	out.WriteString(t.between[len(t.holes)])
	return out.String(), nil
}

// A selector picks from structured data, by a JSONPath or else a pointer.
type selector struct {
	context *expression
	path    *jsonv.Path
	tokens  []string
}

func (s *selector) eval(f *frame) (any, error) {
	v, err := s.context.eval(f)
	if err != nil {
		return nil, err
	}
	if s.path == nil {
		return s.context.into(v, s.tokens)
	}
	switch nodes := s.path.Select(v); len(nodes) {
	case 0:
		return nil, &unsetError{expression: &expression{text: s.path.String() + " of " + s.context.text}}
	case 1:
		return nodes[0], nil
	default:
		return nodes, nil
	}
}

// value compiles a constant, an expression or a selector, at any depth.
func (s scope) value(n *source.Node) value {
	switch {
	case n.Kind() == source.String && meant(n.Text()):
		return s.expression(strings.TrimSpace(n.Text()), n.Pos())
	case n.Kind() == source.String:
		return s.text(n.Text(), n.Pos())
	case n.Kind() == source.List:
		var items list
		for _, item := range n.Kids() {
			items = append(items, s.value(item))
		}
		return items
	case n.Get("context") != nil && n.Get("selector") != nil && meant(n.Get("context").Text()):
		return s.selector(n)
	case n.Kind() == source.Map:
		var members object
		for name, member := range n.Members() {
			members = append(members, field{name, s.value(member)})
		}
		return members
	}
	return literal{n.Value()}
}

func (s scope) text(written string, where core.Pos) *text {
	if bare := unbraced.FindStringSubmatch(written); bare != nil {
		s.Failf(where, "%s stands inside text, where it is no expression", bare[1]).Hintf("put it in braces: {%s}", bare[1])
	}
	s.needed = true // text cannot leave a value out
	t, start := &text{}, 0
	for at := 0; ; {
		open := strings.Index(written[at:], "{$")
		if open < 0 {
			break
		}
		at += open + 1
		length := strings.IndexAny(written[at:], "{}")
		if length < 0 {
			length = len(written) - at
		}
		inside := written[at : at+length]
		if !meant(inside) {
			continue
		}
		if !strings.HasPrefix(written[at+length:], "}") {
			s.Failf(where, "the brace before %s is not closed", inside)
			break
		}
		t.between, t.holes = append(t.between, written[start:at-1]), append(t.holes, s.expression(inside, where))
		at += length + 1
		start = at
	}
	t.between = append(t.between, written[start:])
	return t
}

func (s scope) selector(n *source.Node) *selector {
	s.fields(n, "context", "selector", "type")
	written := n.Get("selector")
	picked := &selector{context: s.expression(n.Get("context").Text(), n.Get("context").Pos())}
	picked.path, picked.tokens = s.place(written, s.language(s.Need(n, "type"), nil, jsonPath, jsonPointer))
	return picked
}

// place reads a JSONPath or a JSON pointer.
func (s scope) place(n *source.Node, language string) (path *jsonv.Path, tokens []string) {
	switch language {
	case jsonPath:
		return s.Path(n), nil
	case jsonPointer:
		tokens, err := parsePointer(s.Text(n))
		s.Check(n.Pos(), err)
		return nil, tokens
	}
	return nil, nil
}

// The languages of criteria and selectors.
const (
	simple      = "simple"
	regex       = "regex"
	jsonPath    = "jsonpath"
	jsonPointer = "jsonpointer"
)

// language reads a "type", which is a word or a map with a version. Arazzo 1.0
// also has the version beside it.
func (s scope) language(n, version *source.Node, allowed ...string) string {
	if n.Kind() == source.Map {
		s.fields(n, "type", "version")
		n, version = s.Need(n, "type"), n.Get("version")
	}
	switch {
	case n.Text() == "xpath":
		s.Check(n.Pos(), unsupported(n.Pos(), "XPath"))
		return ""
	case version != nil && !slices.Contains([]string{"rfc9535", "rfc6901", "draft-goessner-dispatch-jsonpath-00"}, version.Text()): // the RFC grew from that draft
		s.Check(n.Pos(), unsupported(version.Pos(), "the version "+version.Text()).Hintf("conform reads JSONPath as RFC 9535 defines it; leave the version out"))
	}
	return s.Choice(n, allowed...)
}
