package schema

import (
	"errors"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/jsonv"
)

// The library gathers every failure before it answers. Only a failed format ends
// its work on a schema at once, so a guard is a format without a name. A guard
// fails only values that the schema would fail anyway.

var errOtherTag = errors.New("the value is tagged as another alternative")

// A badItem is the first item of a long array that breaks its schema.
type badItem struct {
	index   int
	failure *failure
}

func (b *badItem) Error() string { return b.failure.Error() }

// addGuards guards the subschemas of one unit.
func (c *Compiler) addGuards(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		if tags := tagsOf(branch); len(tags) > 0 && branch.Format == nil {
			branch.Format = &jsonschema.Format{Validate: tags.check}
		}
	}
	if s.Items2020 != nil && s.PrefixItems == nil && s.Format == nil && !c.dynamic { // an item alone has no dynamic scope
		s.Format = &jsonschema.Format{Validate: func(v any) error { return sampleItems(s.Items2020, v) }}
	}
	additional, _ := s.AdditionalProperties.(*jsonschema.Schema)
	for _, part := range slices.Concat([]*jsonschema.Schema{s.Then, s.Else, s.Items2020, additional}, s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems) {
		c.addGuards(part)
	}
	for _, property := range s.Properties {
		c.addGuards(property)
	}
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

// sampleItems stops at the first bad item of a long array in which many are bad,
// since a failure for each would outweigh the answer several times over.
func sampleItems(items *jsonschema.Schema, v any) error {
	const long, stride = 10_000, 211 // a prime, so that no short cycle of items escapes it
	array, _ := v.([]any)
	for i := 0; len(array) >= long && i < len(array); i += stride {
		if items.Validate(array[i]) == nil {
			continue
		}
		for first, item := range array[:i+1] {
			if failed, ok := errors.AsType[*failure](items.Validate(item)); ok {
				return &badItem{first, failed}
			}
		}
	}
	return nil
}
