package draft

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/source"
)

// A shape is what is known of some JSON values, from their schema or from
// having seen them. The zero shape says nothing. Shapes are shared, never changed.
type shape struct {
	types    []string // nil allows any
	nullable bool
	values   []string // the only ones allowed, as text; nil allows any
	about    string   // the schema's description
	seen     bool     // it comes from values, and not from a schema
	spaced   bool     // a text with spaces in it was seen

	fields   map[string]shape
	required map[string]bool
	items    *shape
}

// deepest is how far below a body's root a part of an envelope is looked for.
const deepest = 3

func (s shape) is(kind string) bool { return slices.Contains(s.types, kind) }

// only reports whether every value has one of the types.
func (s shape) only(kinds ...string) bool {
	return s.types != nil && !slices.ContainsFunc(s.types, func(kind string) bool { return !slices.Contains(kinds, kind) })
}

// both returns the shape of the values that have two shapes at once.
func both(a, b shape) shape {
	out := shape{
		types: common(a.types, b.types), values: common(a.values, b.values),
		nullable: a.nullable || b.nullable, about: cmp.Or(a.about, b.about), required: map[string]bool{},
	}
	maps.Copy(out.required, a.required)
	maps.Copy(out.required, b.required)
	return out.withParts(a, b, both)
}

// either returns the shape of the values that have one of two shapes.
func either(a, b shape) shape {
	out := shape{
		types: united(a.types, b.types), values: united(a.values, b.values), about: cmp.Or(a.about, b.about),
		nullable: a.nullable || b.nullable, seen: a.seen && b.seen, spaced: a.spaced || b.spaced, required: map[string]bool{},
	}
	for name := range a.required {
		if b.required[name] {
			out.required[name] = true
		}
	}
	return out.withParts(a, b, either)
}

func anyOf(shapes []shape) shape {
	if len(shapes) == 0 {
		return shape{}
	}
	out := shapes[0]
	for _, s := range shapes[1:] {
		out = either(out, s)
	}
	return out
}

func (s shape) withParts(a, b shape, join func(a, b shape) shape) shape {
	s.fields = map[string]shape{}
	maps.Copy(s.fields, a.fields)
	for name, field := range b.fields {
		if first, shared := a.fields[name]; shared {
			field = join(first, field)
		}
		s.fields[name] = field
	}
	if s.items = cmp.Or(a.items, b.items); a.items != nil && b.items != nil {
		s.items = new(join(*a.items, *b.items))
	}
	return s
}

// common and united combine sets, in which nil stands for everything.
func common(a, b []string) []string {
	if a == nil || b == nil {
		return slices.Concat(a, b)
	}
	allowed := setOf(b)
	return slices.DeleteFunc(slices.Clone(a), func(item string) bool { return !allowed[item] })
}

func united(a, b []string) []string {
	if a == nil || b == nil {
		return nil
	}
	return distinct(slices.Concat(a, b))
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// distinct drops repeats, and keeps the order.
func distinct(items []string) []string {
	left := setOf(items)
	return slices.DeleteFunc(items, func(item string) bool {
		first := left[item]
		delete(left, item)
		return !first
	})
}

// shapeOf returns the shape of one value.
func shapeOf(value any, depth int) shape {
	const sampled = 20
	s := shape{seen: true}
	switch value := value.(type) {
	case nil:
		s.types, s.nullable = []string{"null"}, true
	case bool:
		s.types = []string{"boolean"}
	case json.Number:
		s.types = []string{"number"}
	case string:
		s.types, s.spaced, s.nullable = []string{"string"}, strings.Contains(value, " "), strings.TrimSpace(value) == ""
	case []any:
		s.types, s.nullable = []string{"array"}, len(value) == 0
		var items []shape
		for i := 0; depth > 0 && i < min(sampled, len(value)); i++ {
			items = append(items, shapeOf(value[i], depth-1))
		}
		if items != nil {
			s.items = new(anyOf(items))
		}
	case map[string]any:
		s.types, s.fields, s.required = []string{"object"}, map[string]shape{}, map[string]bool{}
		for name, field := range value {
			if depth > 0 {
				s.fields[name], s.required[name] = shapeOf(field, depth-1), true
			}
		}
	}
	return s
}

// A shaper reads shapes from the schemas of a spec.
type shaper struct {
	refs  *refs.Index
	known map[shapeKey]shape
}

type shapeKey struct {
	schema *source.Node
	depth  int
}

// follow returns what n stands for. What dangles says nothing; lint reports it.
func (r *shaper) follow(n *source.Node) *source.Node {
	n, _ = r.refs.Follow(n)
	return n
}

// target returns the schema that n refers to, or nil.
func (r *shaper) target(n *source.Node) *source.Node {
	if n.Get("$ref").Kind() != source.String {
		return nil
	}
	target, _ := r.refs.Resolve(n, n.Get("$ref"))
	return target
}

func (r *shaper) shape(n *source.Node, depth int) shape {
	key := shapeKey{n, depth}
	if s, known := r.known[key]; known || n.Kind() != source.Map {
		return s
	}
	r.known[key] = shape{} // what a schema that includes itself will find
	s := r.own(n, depth)
	for _, part := range append(slices.Clip(n.Get("allOf").Kids()), r.target(n)) {
		if part != nil {
			s = both(s, r.shape(part, depth))
		}
	}
	for _, choice := range []*source.Node{n.Get("oneOf"), n.Get("anyOf")} {
		var variants []shape
		for _, variant := range choice.Kids() {
			variants = append(variants, r.shape(variant, depth))
		}
		if variants != nil {
			s = both(s, anyOf(variants))
		}
	}
	r.known[key] = s
	return s
}

// own returns what a schema says by itself, without those that it takes in.
func (r *shaper) own(n *source.Node, depth int) shape {
	s := shape{
		nullable: n.Get("nullable").True() || n.Get("x-nullable").True() || n.Get("writeOnly").True(),
		about:    n.Get("description").Text(), fields: map[string]shape{}, required: map[string]bool{},
	}
	for _, kind := range append(slices.Clip(n.Get("type").Kids()), n.Get("type")) {
		if kind.Kind() == source.Null || kind.Text() == "null" {
			s.nullable = true
		}
		if kind.Text() != "" {
			s.types = append(s.types, strings.Replace(kind.Text(), "integer", "number", 1))
		}
	}
	for _, value := range append(slices.Clip(n.Get("enum").Kids()), n.Get("const")) {
		if value.Kind() == source.Null {
			s.nullable = true
		} else if value != nil && value.Kind() < source.List {
			s.values = append(s.values, jsonv.Text(value.Value()))
		}
	}
	s.values = distinct(s.values)
	if depth == 0 {
		return s
	}
	for _, name := range n.Get("required").Kids() {
		s.required[name.Text()] = true
	}
	for name, field := range n.Get("properties").Members() {
		s.fields[name] = r.shape(field, depth-1)
	}
	if n.Get("items") != nil {
		s.items = new(r.shape(n.Get("items"), depth-1))
	}
	return s
}
