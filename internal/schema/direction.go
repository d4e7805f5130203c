package schema

import (
	"slices"

	"github.com/conform/conform/internal/source"
)

// hidingKeyword marks a property that never travels in this direction.
func (d Direction) hidingKeyword() string {
	if d == Request {
		return "readOnly"
	}
	return "writeOnly"
}

// hiddenProperties adds to known the properties that must be absent from n's
// values. Such a property is not required either, even where the list that
// requires it stands in another member of an allOf.
func (t *translator) hiddenProperties(n *source.Node, known []string) []string {
	hidden := slices.Clip(known)
	for _, part := range t.conjuncts(n, nil) {
		for name, property := range part.Get("properties").Members() {
			if !slices.Contains(hidden, name) && t.hides(property) {
				hidden = append(hidden, name)
			}
		}
	}
	if len(hidden) > len(known) {
		slices.Sort(hidden)
	}
	return hidden
}

func (t *translator) hides(property *source.Node) bool {
	parts := t.conjuncts(property, nil)
	// A value or null, as generators write an optional field.
	if choices := property.Get(choiceKeyword(property)).Kids(); len(choices) == 2 && choices[1].Get("type").Text() == "null" {
		parts = t.conjuncts(choices[0], parts)
	}
	for _, part := range parts {
		if mark := part.Get(t.current.direction.hidingKeyword()); mark != nil {
			return mark.True()
		}
	}
	return false
}

// conjuncts appends n, and every schema that it takes in by $ref or allOf.
func (c *Compiler) conjuncts(n *source.Node, found []*source.Node) []*source.Node {
	if n.Kind() != source.Map || slices.Contains(found, n) {
		return found
	}
	found = c.conjuncts(c.target(n), append(found, n))
	for _, member := range n.Get("allOf").Kids() {
		found = c.conjuncts(member, found)
	}
	return found
}

// target returns what n refers to, if anything. A reference that dangles is
// reported where it is translated.
func (c *Compiler) target(n *source.Node) *source.Node {
	ref := n.Get("$ref")
	if ref.Kind() != source.String {
		return nil
	}
	target, _ := c.refs.Resolve(n, ref)
	return target
}
