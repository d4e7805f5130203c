package schema

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
)

// A variant is a schema that a discriminator can choose.
type variant struct {
	schema *source.Node
	tags   []any // the values that choose it; none if it has to be tried by shape
}

func discriminatorProperty(n *source.Node) string {
	d := n.Get("discriminator")
	return cmp.Or(d.Get("propertyName").Text(), d.Text()) // Swagger 2 gives the name alone
}

func choiceKeyword(n *source.Node) string {
	for _, keyword := range [...]string{"oneOf", "anyOf"} {
		if len(n.Get(keyword).Kids()) > 0 {
			return keyword
		}
	}
	return ""
}

// discriminate lets the discriminator, not the shape, choose among variants.
// Loose variants all fit one value, which would break oneOf; and a value that
// fits the wrong variant would pass.
func (t *translator) discriminate(n *source.Node, out object, at place) {
	property, keyword := discriminatorProperty(n), choiceKeyword(n)
	if property == "" {
		return
	}
	if n == t.current.node && t.current.inherited {
		t.drop(keyword, out, at)
		return
	}
	var branches, allTags []any
	add := func(branch object, variant *source.Node) {
		at := at.beside("anyOf").beside(strconv.Itoa(len(branches)))
		if t.origins[at.pointer] = n; variant != n {
			t.refer(branch, at, variant)
		}
		branches = append(branches, branch)
	}
	family := t.family(n)
	for _, v := range family {
		allTags = append(allTags, v.tags...)
	}
	if len(allTags) == 0 || keyword == "oneOf" && out["anyOf"] != nil {
		return
	}
	t.drop(keyword, out, at)
	untagged := object{"properties": object{property: object{"not": object{"enum": allTags}}}}
	for _, v := range family {
		branch := object{"properties": untagged["properties"]}
		if len(v.tags) > 0 {
			branch = object{"required": []any{property}, "properties": object{property: object{"enum": v.tags}}}
		}
		add(branch, v.schema)
	}
	if keyword == "" { // a parent allows subtypes that the document does not list
		add(untagged, n)
	}
	out["anyOf"] = branches
}

// drop takes a keyword out of a translation, with the references below it.
func (t *translator) drop(keyword string, out object, at place) {
	if out[keyword] != nil {
		delete(out, keyword)
		below := at.beside(keyword).pointer + "/"
		t.links = slices.DeleteFunc(t.links, func(l link) bool { return strings.HasPrefix(l.pointer, below) })
	}
}

// heirsOf returns the named schemas that extend n.
func (c *Compiler) heirsOf(n *source.Node) []*source.Node {
	if c.heirs == nil {
		c.heirs = map[*source.Node][]*source.Node{}
		for _, named := range c.refs.Named().Members() {
			if named.Get("allOf") == nil {
				continue
			}
			for _, parent := range c.conjuncts(named, nil)[1:] {
				if parent.Get("discriminator") != nil {
					c.heirs[parent] = append(c.heirs[parent], named)
				}
			}
		}
	}
	return c.heirs[n]
}

// family returns the variants of a schema with a discriminator: the members of
// its oneOf or anyOf, or else the named schemas that extend it.
func (c *Compiler) family(n *source.Node) []variant {
	if family, known := c.families[n]; known {
		return family
	}
	var family []variant
	for tag, name := range n.Get("discriminator").Get("mapping").Members() {
		target := c.mapped(n, name)
		if i := slices.IndexFunc(family, func(v variant) bool { return v.schema == target }); i >= 0 {
			family[i].tags = append(family[i].tags, spelt(tag)...)
		} else if target != nil {
			family = append(family, variant{target, spelt(tag)})
		}
	}
	add := func(schema *source.Node, name string) {
		if !slices.ContainsFunc(family, func(v variant) bool { return v.schema == schema }) {
			family = append(family, variant{schema, c.implicitTags(schema, name, discriminatorProperty(n))})
		}
	}
	members := n.Get(choiceKeyword(n)).Kids()
	for _, member := range members {
		if target := c.target(member); target != nil {
			add(target, path.Base(member.Get("$ref").Text()))
		} else {
			add(member, "")
		}
	}
	if len(members) == 0 {
		for _, heir := range c.heirsOf(n) {
			add(heir, cmp.Or(heir.Get("x-ms-discriminator-value").Text(), heir.Get("x-discriminator-value").Text(), heir.Key()))
		}
	}
	if fallback := c.mapped(n, n.Get("discriminator").Get("defaultMapping")); fallback != nil {
		family = append(family, variant{schema: fallback})
	}
	c.families[n] = family
	return family
}

// spelt returns the values that a mapping's key stands for, which is always text.
func spelt(tag string) []any {
	switch value := jsonv.Decode([]byte(tag)).Value.(type) {
	case bool, json.Number:
		return []any{tag, value}
	}
	return []any{tag}
}

func (c *Compiler) mapped(holder, name *source.Node) *source.Node {
	if name.Text() == "" { // for a union of unions, some generators write a whole schema here
		return nil
	}
	if named := c.refs.Named().Get(name.Text()); named != nil {
		return named
	}
	target, _ := c.refs.Resolve(holder, name) // a dangling mapping leaves the variant its implicit tag
	return target
}

// implicitTags returns the values that choose a variant which no mapping names:
// those that it fixes the property to, or else its own name.
func (c *Compiler) implicitTags(schema *source.Node, name, property string) []any {
	for _, part := range c.conjuncts(schema, nil) {
		if discriminatorProperty(part) == property && part != schema {
			continue // the parent's enum lists every variant
		}
		for _, pinned := range c.conjuncts(part.Get("properties").Get(property), nil) {
			if fixed := pinned.Get("const"); fixed != nil {
				return []any{fixed.Value()}
			}
			if values, ok := pinned.Get("enum").Value().([]any); ok && !slices.Contains(values, any(name)) {
				return values
			}
		}
	}
	if name == "" || choiceKeyword(schema) != "" { // a union has the tags of its own members
		return nil
	}
	return []any{name}
}

// inherits reports whether the current unit is a variant of target that takes
// it in through allOf. Choosing a variant again would go round in a circle.
func (t *translator) inherits(target *source.Node, at place) bool {
	if discriminatorProperty(target) == "" || !onlyAllOf(at.pointer) {
		return false
	}
	if t.lineages[target] == nil {
		t.lineages[target] = map[*source.Node]bool{}
		for _, v := range t.family(target) {
			for _, part := range t.conjuncts(v.schema, nil) {
				t.lineages[target][part] = t.lineages[target][part] || v.schema != target
			}
		}
	}
	return t.lineages[target][t.current.node]
}

func onlyAllOf(pointer string) bool {
	for token := range strings.SplitSeq(pointer, "/") {
		if _, err := strconv.Atoi(token); err != nil && token != "" && token != "allOf" && token != "else" {
			return false
		}
	}
	return true
}
