// Package template fills ${...} references into text and JSON values. A
// template is parsed once and filled many times.
package template

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
)

var validName = regexp.MustCompile(`^[A-Za-z_[:^ascii:]][\w[:^ascii:]-]*(\.[^.\s{}$]+)*$`)

// A Ref is one ${head.tail}.
type Ref struct {
	Name  string
	Head  string
	Tail  []string // the fields to go into
	Where core.Pos
}

// Into follows the reference's tail from a value. A number picks a list's item.
func (r *Ref) Into(value any) (any, bool) {
	for _, field := range r.Tail {
		step := jsonv.Step{Name: field}
		if _, step.IsIndex = value.([]any); step.IsIndex {
			index, err := strconv.ParseUint(field, 10, 31)
			if step.Index = int(index); err != nil {
				return nil, false
			}
		}
		var found bool
		if value, found = (jsonv.Location{step}).Get(value); !found {
			return nil, false
		}
	}
	return value, true
}

// A Scope gives references their values.
type Scope func(*Ref) (any, error)

// A Value is a JSON value with references in its strings. A nil Value is absent.
type Value struct {
	Where core.Pos

	fixed   any // the whole value, if it has no references
	refs    []*Ref
	texts   []string // a string: the text before each of refs, and then the rest
	items   []*Value
	members []member
	escapes bool
}

type member struct{ key, value *Value }

// Parse parses the strings of a node. "$${" stands for a literal "${".
func Parse(check *source.Checker, n *source.Node) *Value {
	if n == nil {
		return nil
	}
	if n.Kind() == source.String {
		return ParseText(check, n.Text(), n.Pos())
	}
	v := &Value{Where: n.Pos()}
	if !mentions(n) {
		v.fixed = n.Value()
		return v
	}
	v.escapes = true // unless a reference is what it mentions
	for _, kid := range n.Kids() {
		value := Parse(check, kid)
		if v.refs = append(v.refs, value.refs...); n.Kind() == source.List {
			v.items = append(v.items, value)
			continue
		}
		key := ParseText(check, kid.Key(), kid.KeyPos())
		v.refs, v.members = append(v.refs, key.refs...), append(v.members, member{key, value})
	}
	return v
}

func mentions(n *source.Node) bool {
	for _, kid := range n.Kids() {
		if strings.Contains(kid.Key(), "${") || mentions(kid) {
			return true
		}
	}
	return strings.Contains(n.Text(), "${")
}

// ParseScalar parses a node that must be usable as text.
func ParseScalar(check *source.Checker, n *source.Node) *Value {
	if n == nil {
		return nil
	}
	return ParseText(check, check.Text(n), n.Pos())
}

// ParseText parses one string.
func ParseText(check *source.Checker, text string, where core.Pos) *Value {
	v := &Value{Where: where}
	literal := ""
	for {
		before, after, found := strings.Cut(text, "${")
		if literal += before; !found {
			break
		}
		if strings.HasSuffix(before, "$") {
			literal, text, v.escapes = literal+"{", after, true
			continue
		}
		name, rest, closed := strings.Cut(after, "}")
		if !closed || !validName.MatchString(name) {
			check.Failf(where, "bad reference ${%s", strings.TrimSuffix(after, rest)).
				Hintf(`a reference looks like ${name}; write $${ for a literal "${"`)
			break
		}
		fields := strings.Split(name, ".")
		v.refs = append(v.refs, &Ref{Name: name, Head: fields[0], Tail: fields[1:], Where: where})
		v.texts, literal, text = append(v.texts, literal), "", rest
	}
	if len(v.refs) == 0 {
		v.fixed = literal
	} else {
		v.texts = append(v.texts, literal)
	}
	return v
}

// Refs returns every reference in the value.
func (v *Value) Refs() []*Ref {
	if v == nil {
		return nil
	}
	return v.refs
}

// Escapes reports whether a value with no references differs from what was written.
func (v *Value) Escapes() bool { return v != nil && v.refs == nil && v.escapes }

// Whole returns the reference that is all of the value, if there is one.
func (v *Value) Whole() *Ref {
	if v != nil && len(v.texts) == 2 && v.texts[0] == "" && v.texts[1] == "" {
		return v.refs[0]
	}
	return nil
}

// Fill returns the value with its references filled. A string that is one whole
// reference takes the type of what it refers to. The result may share parts with
// the template, so it must not be changed.
func (v *Value) Fill(scope Scope) (any, error) {
	switch {
	case v == nil:
		return nil, nil
	case v.Whole() != nil:
		return scope(v.refs[0])
	case v.texts != nil:
		return v.Text(scope)
	case v.items != nil:
		list := make([]any, len(v.items))
		for i, item := range v.items {
			var err error
			if list[i], err = item.Fill(scope); err != nil {
				return nil, err
			}
		}
		return list, nil
	case v.members != nil:
		object := make(map[string]any, len(v.members))
		for _, m := range v.members {
			key, err := m.key.Text(scope)
			if err != nil {
				return nil, err
			}
			if object[key], err = m.value.Fill(scope); err != nil {
				return nil, err
			}
		}
		return object, nil
	}
	return v.fixed, nil
}

// Text fills the value and returns it as text.
func (v *Value) Text(scope Scope) (string, error) {
	return v.Render(scope, func(_ string, _ *Ref, value any) (string, error) { return jsonv.Text(value), nil })
}

// Render is Text with a say in how each reference is written, given the text so far.
func (v *Value) Render(scope Scope, write func(before string, ref *Ref, value any) (string, error)) (string, error) {
	if v == nil {
		return "", nil
	}
	if v.texts == nil {
		value, err := v.Fill(scope)
		return jsonv.Text(value), err
	}
	out := v.texts[0]
	for i, ref := range v.refs {
		value, err := scope(ref)
		if err != nil {
			return "", err
		}
		text, err := write(out, ref, value)
		if err != nil {
			return "", err
		}
		out += text + v.texts[i+1]
	}
	return out, nil
}

// Object fills a value that is a map, or absent.
func (v *Value) Object(scope Scope) (map[string]any, error) {
	value, err := v.Fill(scope)
	object, ok := value.(map[string]any)
	if err == nil && !ok && value != nil {
		return nil, core.Mistakef(v.Where, "expected a map, not %s", jsonv.Brief(value))
	}
	return object, err
}

// A TextMap is a map of text with references, such as a step's headers.
type TextMap map[string]*Value

// ParseTextMap parses a map whose values are scalars.
func ParseTextMap(check *source.Checker, n *source.Node) TextMap {
	var m TextMap
	for _, member := range check.Map(n) {
		if m == nil {
			m = TextMap{}
		}
		m[member.Key()] = ParseScalar(check, member)
	}
	return m
}

// Refs returns every reference in the map.
func (m TextMap) Refs() []*Ref {
	var refs []*Ref
	for _, name := range jsonv.Keys(m) {
		refs = append(refs, m[name].refs...)
	}
	return refs
}

// Fill fills every value.
func (m TextMap) Fill(scope Scope) (map[string]string, error) {
	if m == nil {
		return nil, nil
	}
	out := make(map[string]string, len(m))
	for name, value := range m {
		var err error
		if out[name], err = value.Text(scope); err != nil {
			return nil, err
		}
	}
	return out, nil
}
