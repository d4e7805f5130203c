package schema

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/source"
)

type object = map[string]any

// A translator turns one unit into plain JSON Schema 2020-12. Untidy forms
// whose meaning is evident are taken as meant; any other is the unit's flaw.
type translator struct {
	*Compiler
	current *unit
	flaw    error
}

// A place is where a schema lands in the translation.
type place struct {
	pointer string
	hidden  []string // properties that schemas of the same value have hidden
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// inside is the place of a schema that judges a part of the value.
func (p place) inside(token string) place {
	return place{pointer: p.pointer + "/" + pointerEscapes.Replace(token)}
}

// beside is the place of a schema that judges the same value.
func (p place) beside(token string) place {
	return place{pointer: p.inside(token).pointer, hidden: p.hidden}
}

func translateUnit(c *Compiler, u *unit) (any, error) {
	t := &translator{Compiler: c, current: u}
	u.origins = map[string]*source.Node{}
	var root place
	if u.hidden != "" {
		root.hidden = strings.Split(u.hidden, "\x00")
	}
	translated := t.schema(u.node, root)
	// Each unit offers the dynamic anchors of the resource that it was cut from,
	// so that the dynamic scope is what it would have been in one piece.
	if out, ok := translated.(object); ok {
		anchors := object{}
		for _, anchored := range c.refs.DynamicAnchors(u.node) {
			name := anchored.Get("$dynamicAnchor").Text()
			anchors[name] = object{"$dynamicAnchor": name, "$ref": t.urlOf(anchored, nil)}
		}
		if len(anchors) > 0 {
			out["$defs"] = anchors
		}
	}
	return translated, t.flaw
}

func (t *translator) failf(n *source.Node, format string, args ...any) {
	t.fail(core.Mistakef(n.Pos(), "bad schema: "+format, args...))
}

func (t *translator) fail(err error) {
	if t.flaw == nil {
		t.flaw = err
	}
}

func (t *translator) urlOf(n *source.Node, hidden []string) string {
	return t.unit(unitKey{
		node:      n,
		direction: t.current.direction,
		hidden:    strings.Join(hidden, "\x00"),
	}).url
}

func (t *translator) schema(n *source.Node, at place) any {
	t.current.origins[at.pointer] = n
	switch {
	case n.Kind() == source.Bool:
		return n.True()
	case n.Kind() == source.Null:
		return true
	case n.Kind() != source.Map:
		t.failf(n, "a schema must be a map, not %v", n.Kind())
		return true
	case n != t.current.node && !t.legacy && n.Get("$id") != nil:
		return object{"$ref": t.urlOf(n, at.hidden)}
	}
	at.hidden = t.hiddenProperties(n, at.hidden)
	if !t.nullable(n) {
		return t.keywords(n, at)
	}
	at = at.beside("else")
	t.current.origins[at.pointer] = n
	return object{"if": object{"type": "null"}, "else": t.keywords(n, at)}
}

// nullable takes an author's "nullable" at its word, also beside $ref, allOf
// or enum, where the letter of OpenAPI 3.0.3 would leave it without effect.
func (t *translator) nullable(n *source.Node) bool {
	says := func(n *source.Node) bool { return n.Get("nullable").True() || n.Get("x-nullable").True() }
	return t.legacy && (says(n) || slices.ContainsFunc(n.Get("allOf").Kids(), func(member *source.Node) bool {
		return says(member) && member.Get("type") == nil
	}))
}

func (t *translator) keywords(n *source.Node, at place) object {
	out := object{}
	if t.current.direction == Request {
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
			out[name], t.current.origins[at.inside(name).pointer] = false, member
		case members.Key() == "properties" && strings.HasPrefix(name, "x-") && member.Kind() != source.Map:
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
		var names []any
		for _, item := range member.Kids() {
			if !slices.Contains(at.hidden, item.Text()) && !slices.Contains(names, any(item.Text())) {
				names = append(names, item.Text())
			}
		}
		if len(names) > 0 {
			out[name] = names
		}
	case "pattern":
		t.pattern(member.Text(), member)
		out[name] = member.Text()
	case "enum":
		out[name] = t.enum(n, member)
	case "dependencies":
		dependencies := object{}
		for property, demand := range member.Members() {
			if dependencies[property] = demand.Value(); demand.Kind() != source.List {
				dependencies[property] = t.schema(demand, at.beside(name).beside(property))
			}
		}
		out[name] = dependencies
	}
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
	// Only what the target does not hide by itself calls for a unit of its own.
	own := t.hiddenProperties(target, nil)
	hidden := slices.DeleteFunc(slices.Clone(at.hidden), func(name string) bool { return slices.Contains(own, name) })
	url := t.unit(unitKey{
		node:      target,
		direction: t.current.direction,
		hidden:    strings.Join(hidden, "\x00"),
		inherited: t.inherits(target, at),
	}).url
	if _, anchor, _ := strings.Cut(ref.Text(), "#"); ref.Key() == "$dynamicRef" && anchor != "" && target.Get("$dynamicAnchor").Text() == anchor {
		url += "#" + anchor
	}
	out[ref.Key()] = url
}

func (t *translator) types(member *source.Node) []any {
	items := member.Kids()
	if member.Kind() != source.List {
		items = []*source.Node{member}
	}
	var types []any
	for _, item := range items {
		name := strings.ToLower(item.Text())
		if item.Kind() == source.Null { // an unquoted null in a YAML list
			name = "null"
		}
		switch name {
		case "file", "any":
			return nil
		case "null", "boolean", "integer", "number", "string", "array", "object":
			if !slices.Contains(types, any(name)) {
				types = append(types, name)
			}
		default:
			t.failf(item, "%s is not a type", jsonv.Brief(item.Value()))
		}
	}
	return types
}

// enum keeps the text of an unquoted 1.0 or true where only strings can match.
func (t *translator) enum(n, member *source.Node) []any {
	if member.Kind() != source.List {
		t.failf(member, `"enum" must be a list`)
	}
	values := []any{}
	for _, item := range member.Kids() {
		if scalar := item.Kind() == source.Number || item.Kind() == source.Bool; scalar && n.Get("type").Text() == "string" {
			values = append(values, item.Text())
		} else {
			values = append(values, item.Value())
		}
	}
	return values
}

func (t *translator) number(member *source.Node) any {
	value, ok := jsonv.Decode([]byte(member.Text())).Value.(json.Number)
	rat, name := jsonv.Rat(value), member.Key()
	counts := !strings.HasSuffix(name, "imum") && name != "multipleOf"
	switch {
	case !ok || rat == nil:
		t.failf(member, "%q must be a number", name)
	case name == "multipleOf" && rat.Sign() <= 0, counts && (rat.Sign() < 0 || !rat.IsInt()):
		t.failf(member, "%q cannot be %s", name, value)
	case counts && !rat.Num().IsInt64():
		return jsonv.Int(1<<31 - 1) // the library would wrap around
	}
	return value
}

// exclusiveBounds reads both the numeric form and the older boolean one.
func (t *translator) exclusiveBounds(n *source.Node, out object) {
	for _, pair := range [...][2]string{{"exclusiveMinimum", "minimum"}, {"exclusiveMaximum", "maximum"}} {
		exclusive, bound := pair[0], pair[1]
		switch member := n.Get(exclusive); {
		case member.True() && out[bound] != nil:
			out[exclusive] = out[bound]
			delete(out, bound)
		case member.Given() && member.Text() != "true" && member.Text() != "false":
			out[exclusive] = t.number(member)
		}
	}
}

func (t *translator) pattern(text string, at *source.Node) {
	if _, err := ParsePattern(text); err != nil {
		t.failf(at, "%v", err)
	}
}

// copyExamples keeps the values that a request can be made from.
func copyExamples(n *source.Node, out object) {
	var examples []any
	for _, example := range slices.Concat([]*source.Node{n.Get("example"), n.Get("x-example")}, n.Get("examples").Kids()) {
		if example.Given() {
			examples = append(examples, example.Value())
		}
	}
	if len(examples) > 0 {
		out["examples"] = examples
	}
	if fallback := n.Get("default"); fallback.Given() {
		out["default"] = fallback.Value()
	}
}
