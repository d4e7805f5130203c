package jsonv

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
)

var (
	plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// The library compares numbers as floats, which cannot tell these apart.
	longInteger    = regexp.MustCompile(`^-?\d{16,}$`)
	longComparison = regexp.MustCompile(`([=!]=\s*)(-?\d{16,})(\s*[\])&|,])`)
)

// A Path is a parsed RFC 9535 JSONPath.
type Path struct {
	text  string
	query *jsonpath.Path
	fixed Location // set if the path can only lead to one place
	long  bool     // a filter compares with a long integer
}

// ParsePath parses a JSONPath.
func ParsePath(text string) (*Path, error) {
	query, err := jsonpath.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("bad JSONPath %q: %s", text, strings.TrimPrefix(err.Error(), "jsonpath: "))
	}
	p := &Path{text: text, query: query, fixed: location(query, false)}
	if p.fixed == nil && longComparison.MatchString(text) {
		// Both sides become marked strings, which compare exactly.
		if exact, err := jsonpath.Parse(longComparison.ReplaceAllString(text, `$1"\u0000$2"$3`)); err == nil {
			p.query, p.long = exact, true
		}
	}
	return p, nil
}

// First returns the first place that the path could lead to, taking a wildcard
// for an array's first item. It is nil if only a value can tell.
func (p *Path) First() Location { return location(p.query, true) }

func location(query *jsonpath.Path, wildcards bool) Location {
	at := Location{}
	for _, segment := range query.Query().Segments() {
		if segment.IsDescendant() || len(segment.Selectors()) != 1 {
			return nil
		}
		switch selector := segment.Selectors()[0].(type) {
		case spec.Name:
			at = at.Field(string(selector))
		case spec.Index:
			if selector < 0 {
				return nil
			}
			at = at.Item(int(selector))
		case spec.WildcardSelector:
			if at = at.Item(0); !wildcards {
				return nil
			}
		default:
			return nil
		}
	}
	return at
}

func (p *Path) String() string { return p.text }

// Fixed returns the one place that the path can lead to, or nil.
func (p *Path) Fixed() Location { return p.fixed }

// Singular reports whether the path selects at most one node.
func (p *Path) Singular() bool { return p.fixed != nil || p.query.Query().Singular() != nil }

// Root returns the name of the top-level member that the path goes through.
func (p *Path) Root() string {
	if segments := p.query.Query().Segments(); len(segments) > 0 {
		name, _ := segments[0].Selectors()[0].(spec.Name)
		return string(name)
	}
	return ""
}

// Select returns the nodes at the path, in a fixed order. A nil Path has none.
func (p *Path) Select(v any) []any {
	if p == nil {
		return nil
	}
	if p.fixed != nil {
		if node, found := p.fixed.Get(v); found {
			return []any{Whole(node)}
		}
		return nil
	}
	var nodes []any
	v = p.reach(v)
	for _, at := range p.locate(v) {
		node, _ := at.Get(v)
		nodes = append(nodes, node)
	}
	return nodes
}

// Locate returns where the nodes at the path are.
func (p *Path) Locate(v any) []Location { return p.locate(p.reach(v)) }

// reach returns v with every Long that the path could lead into made whole.
func (p *Path) reach(v any) any {
	if p.Root() == "" || strings.Count(p.text, "$") > 1 || p.query.Query().Segments()[0].IsDescendant() || len(p.query.Query().Segments()[0].Selectors()) > 1 {
		return Whole(v)
	}
	object, _ := v.(map[string]any)
	if member, given := object[p.Root()]; given {
		return map[string]any{p.Root(): Whole(member)}
	}
	return nil
}

func (p *Path) locate(v any) []Location {
	if p.long {
		v = MapLeaves(v, func(leaf any) any {
			if n, ok := leaf.(json.Number); ok && longInteger.MatchString(string(n)) {
				return "\x00" + string(n)
			}
			return leaf
		})
	}
	found := p.query.SelectLocated(v)
	found.Sort() // the library walks objects in random order
	locations := make([]Location, len(found))
	for i, node := range found {
		for _, selector := range node.Path {
			switch selector := selector.(type) {
			case spec.Name:
				locations[i] = append(locations[i], Step{Name: string(selector)})
			case spec.Index:
				locations[i] = append(locations[i], Step{Index: int(selector), IsIndex: true})
			}
		}
	}
	return locations
}

// UnescapeToken returns the name that one token of a JSON pointer (RFC 6901) stands for.
func UnescapeToken(token string) string {
	return strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")
}
