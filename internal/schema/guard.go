package schema

import (
	"errors"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/jsonv"
)

// The library gathers every failure before it answers. Only a failed format ends
// its work on a schema at once, so a guard is a format without a name. A guard
// fails only values that the schema would fail anyway.

var errOtherTag = errors.New("the value is tagged as another alternative")

// addGuards guards the subschemas of one unit.
func (c *Compiler) addGuards(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		if tags := tagsOf(branch); len(tags) > 0 {
			guard(branch, tags.check)
		}
	}
	if s.Items2020 != nil || s.MinItems != nil || s.MaxItems != nil || !judgesOneByOne(s) {
		oneByOne := judgesOneByOne(s) && !c.dynamic // an item alone has no dynamic scope
		guard(s, func(v any) error { return checkItems(s, oneByOne, v) })
	}
	additional, _ := s.AdditionalProperties.(*jsonschema.Schema)
	parts := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, []*jsonschema.Schema{
		s.Not, s.If, s.Then, s.Else, s.Items2020, s.Contains, s.UnevaluatedItems, additional, s.UnevaluatedProperties,
	})
	parts = slices.AppendSeq(parts, maps.Values(s.Properties))
	parts = slices.AppendSeq(parts, maps.Values(s.PatternProperties))
	parts = slices.AppendSeq(parts, maps.Values(s.DependentSchemas))
	for _, dependency := range s.Dependencies {
		part, _ := dependency.(*jsonschema.Schema)
		parts = append(parts, part)
	}
	for _, part := range parts {
		c.addGuards(part)
	}
}

func guard(s *jsonschema.Schema, check func(any) error) {
	if s.Format == nil {
		s.Format = &jsonschema.Format{Validate: check}
		return
	}
	first := s.Format.Validate
	s.Format = &jsonschema.Format{Name: s.Format.Name, Validate: func(v any) error {
		if err := first(v); err != nil {
			return err
		}
		return check(v)
	}}
}

// A tag is a property that an alternative fixes to a few values.
type tag struct {
	name   string
	values []any
}

// tags turn a value away from the wrong alternatives. Without them, a tree of
// tagged nodes takes time that is exponential in its depth.
type tags []tag

func tagsOf(branch *jsonschema.Schema) tags {
	var found tags
	for _, part := range takenIn(branch, nil) {
		for name, property := range part.Properties {
			for _, pinned := range takenIn(property, nil) {
				if pinned.Const != nil {
					found = append(found, tag{name, []any{*pinned.Const}})
				} else if pinned.Enum != nil {
					found = append(found, tag{name, pinned.Enum.Values})
				}
			}
		}
	}
	return found
}

func (ts tags) check(v any) error {
	members, _ := v.(map[string]any)
	for _, t := range ts {
		if got, given := members[t.name]; given && !slices.ContainsFunc(t.values, func(want any) bool { return jsonv.Equal(want, got) }) {
			return errOtherTag
		}
	}
	return nil
}

// takenIn appends s, and every schema that it takes in by $ref or allOf.
func takenIn(s *jsonschema.Schema, found []*jsonschema.Schema) []*jsonschema.Schema {
	if s == nil || slices.Contains(found, s) {
		return found
	}
	found = takenIn(s.Ref, append(found, s))
	for _, member := range s.AllOf {
		found = takenIn(member, found)
	}
	return found
}
