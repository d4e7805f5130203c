package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/source"
)

type object = map[string]any

// A translator turns one unit into plain JSON Schema 2020-12. Untidy forms
// whose meaning is evident are taken as meant; any other is the unit's flaw.
type translator struct {
	*Compiler
	current *unit
	origins map[string]*source.Node
	links   []link
	regexps map[string]*Pattern
	flaw    error
}

// A place is where a schema lands in the translation.
type place struct {
	pointer string
	hidden  []string // properties that schemas of the same value have hidden
	part    bool     // it judges another value than the schema around it
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// inside is the place of a schema that judges a part of the value.
func (p place) inside(token string) place {
	return place{pointer: p.pointer + "/" + pointerEscapes.Replace(token), part: true}
}

// beside is the place of a schema that judges the same value.
func (p place) beside(token string) place {
	return place{pointer: p.inside(token).pointer, hidden: p.hidden}
}

// root translates the whole unit.
func (t *translator) root() any {
	u := t.current
	var at place
	if u.hidden != "" {
		at.hidden = strings.Split(u.hidden, "\x00")
	}
	translation := t.schema(u.node, at)
	// Each unit offers the dynamic anchors of the resource that it was cut from,
	// so that the dynamic scope is what it would have been in one piece.
	if out, ok := translation.(object); ok {
		anchors := object{}
		for _, anchored := range t.refs.DynamicAnchors(u.node) {
			name := anchored.Get("$dynamicAnchor").Text()
			anchors[name] = t.refer(object{"$dynamicAnchor": name}, at.inside("$defs").inside(name), anchored)
		}
		if len(anchors) > 0 {
			out["$defs"] = anchors
		}
	}
	return translation
}

func (t *translator) failf(n *source.Node, format string, args ...any) {
	t.fail(core.Mistakef(n.Pos(), "bad schema: "+format, args...))
}

func (t *translator) fail(err error) {
	if t.flaw == nil {
		t.flaw = err
	}
}

func (t *translator) schema(n *source.Node, at place) any {
	t.origins[at.pointer] = n
	switch {
	case n.Kind() == source.Bool:
		return n.True()
	case n.Kind() == source.Null:
		return true
	case n.Kind() != source.Map:
		t.failf(n, "a schema must be a map, not %v", n.Kind())
		return true
	case n == t.current.node:
	case !t.legacy && n.Get("$id") != nil, at.part && len(t.origins) > largestUnit && hasParts(n):
		return t.refer(object{}, at, n)
	}
	at.hidden = t.hiddenProperties(n, at.hidden)
	if !t.nullable(n) {
		return t.keywords(n, at)
	}
	at = at.beside("else")
	t.origins[at.pointer] = n
	return object{"if": object{"type": "null"}, "else": t.keywords(n, at)}
}

func hasParts(n *source.Node) bool { return n.Get("properties") != nil || n.Get("items") != nil }

// nullable takes an author's "nullable" at its word, also beside $ref, allOf
// or enum, where the letter of OpenAPI 3.0.3 would leave it without effect.
func (t *translator) nullable(n *source.Node) bool {
	says := func(n *source.Node) bool { return n.Get("nullable").True() || n.Get("x-nullable").True() }
	return (says(n) || slices.ContainsFunc(n.Get("allOf").Kids(), func(member *source.Node) bool {
		return says(member) && member.Get("type") == nil
	})) && (t.legacy || t.refs.IsInline(n))
}

func (t *translator) keywords(n *source.Node, at place) object {
	out := object{}
	if t.current.direction == Request && t.current.stage == joined {
		copyExamples(n, out)
	}
	if t.legacy && n.Get("$ref") != nil && !t.refs.IsInline(n) {
		t.reference(n, n.Get("$ref"), out, at) // before 3.1, a reference's siblings do not count
		return out
	}
	for name, member := range n.Members() {
		if member.Given() || name == "const" {
			t.keyword(n, member, out, at)
		}
	}
	if n.Get("type").Text() == "file" || n.Get("contentMediaType") != nil && n.Get("contentEncoding") == nil && t.current.direction == Request {
		out["format"] = "binary" // Swagger 2's and OpenAPI 3.1's words for it
	}
	t.exclusiveBounds(n, out)
	t.discriminate(n, out, at)
	return out
}

func (t *translator) keyword(n, member *source.Node, out object, at place) {
	name := member.Key()
	switch form := keywords[name]; form {
	case special:
		t.special(n, member, out, at)
	case verbatim:
		out[name] = member.Value()
	case number:
		out[name] = t.number(member)
	case flag:
		out[name] = member.True()
	case text:
		out[name] = member.Text()
	case subschema:
		t.subschema(n, member, out, at)
	case sameValue:
		if name == "not" || name == "if" {
			at.hidden = nil // here "required" asks a question, and demands nothing
		}
		out[name] = t.schema(member, at.beside(name))
	case subschemaMap, sameValueMap:
		out[name] = t.schemaMap(member, at.beside(name), form == sameValueMap)
	case subschemaList, sameValueList:
		if list := t.schemaList(member, at.beside(name), form == sameValueList); len(list) > 0 {
			out[name] = list
		}
	default:
	}
}

func (t *translator) subschema(n, member *source.Node, out object, at place) {
	name, tuple := member.Key(), n.Get("items").Kind() == source.List // the form before 2020-12
	switch {
	case name == "items" && tuple:
		if len(member.Kids()) > 0 {
			out["prefixItems"] = t.schemaList(member, at.inside("prefixItems"), false)
		}
	case name == "additionalItems" && tuple:
		out["items"] = t.schema(member, at.inside("items"))
	case name != "additionalItems":
		out[name] = t.schema(member, at.inside(name))
	}
}

func (t *translator) schemaList(list *source.Node, at place, sameValue bool) []any {
	if list.Kind() != source.List {
		t.failf(list, "%q must be a list", list.Key())
	}
	if !sameValue {
		at.hidden = nil
	}
	var out []any
	for i, item := range list.Kids() {
		out = append(out, t.schema(item, at.beside(strconv.Itoa(i))))
	}
	return out
}

func (t *translator) schemaMap(members *source.Node, at place, sameValue bool) object {
	if members.Kind() != source.Map && len(members.Kids()) > 0 {
		t.failf(members, "%q must be a map", members.Key())
	}
	out := object{}
	for name, member := range members.Members() {
		switch {
		case sameValue:
			out[name] = t.schema(member, at.beside(name))
		case members.Key() == "properties" && slices.Contains(at.hidden, name):
			out[name], t.origins[at.inside(name).pointer] = false, member
		case members.Key() == "properties" && strings.HasPrefix(name, "x-") && member.Kind() != source.Map && (t.legacy || member.Kind() != source.Bool):
			// an extension that is indented one level too deep
		default:
			if members.Key() == "patternProperties" {
				t.pattern(name, member)
			}
			out[name] = t.schema(member, at.inside(name))
		}
	}
	return out
}

func (t *translator) special(n, member *source.Node, out object, at place) {
	switch name := member.Key(); name {
	case "$ref", "$dynamicRef":
		t.reference(n, member, out, at)
	case "type":
		if types := t.types(member); len(types) > 0 {
			out[name] = types
		}
	case "required": // "required: true" on a property is a habit from parameters, and says nothing
		if names := propertyNames(member, at.hidden); member.Kind() == source.List && len(names) > 0 {
			out[name] = names
		}
	case "pattern":
		t.pattern(member.Text(), member)
		out[name] = member.Text()
	case "enum":
		out[name] = t.enum(n, member)
	case "dependencies", "dependentRequired":
		dependencies := object{}
		for property, demand := range member.Members() {
			switch {
			case demand.Kind() == source.List:
				dependencies[property] = propertyNames(demand, at.hidden)
			case name == "dependencies":
				dependencies[property] = t.schema(demand, at.beside(name).beside(property))
			default:
				t.failf(demand, "%q takes lists of names", name)
			}
		}
		out[name] = dependencies
	}
}

func propertyNames(list *source.Node, hidden []string) []any {
	names := []any{}
	seen := map[string]bool{}
	for _, item := range list.Kids() {
		if name := item.Text(); !seen[name] && !slices.Contains(hidden, name) {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

func (t *translator) reference(n, ref *source.Node, out object, at place) {
	if refs.IsMetaschema(ref.Text()) {
		out["$ref"] = ref.Text()
		return
	}
	if ref.Kind() != source.String {
		t.failf(ref, "%q must be text", ref.Key())
		return
	}
	target, err := t.refs.Resolve(n, ref)
	if err != nil {
		t.fail(err)
		return
	}
	l := t.link(out, at, target)
	l.target.inherited = t.inherits(target, at)
	if l.dynamic = ref.Key() == "$dynamicRef"; l.dynamic {
		t.dynamic = true
		if _, anchor, _ := strings.Cut(ref.Text(), "#"); target.Get("$dynamicAnchor").Text() == anchor {
			l.anchor = anchor
		}
	}
}

// refer makes out, which lands at a place, take in target.
func (t *translator) refer(out object, at place, target *source.Node) object {
	t.link(out, at, target)
	return out
}

func (t *translator) link(out object, at place, target *source.Node) *link {
	out["$comment"] = "" // the library would take an empty schema for true, and look no further
	// Only what the target does not hide by itself calls for a unit of its own.
	var hidden []string
	if len(at.hidden) > 0 {
		own := t.hiddenProperties(target, nil)
		hidden = slices.DeleteFunc(slices.Clone(at.hidden), func(name string) bool { return slices.Contains(own, name) })
	}
	t.links = append(t.links, link{
		pointer: at.pointer,
		target:  unitKey{node: target, direction: t.current.direction, hidden: strings.Join(hidden, "\x00")},
	})
	return &t.links[len(t.links)-1]
}
