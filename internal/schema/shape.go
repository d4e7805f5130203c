package schema

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Parts returns a compiled schema and all that may judge the same value:
// what it takes in, and each of its alternatives.
func Parts(s *jsonschema.Schema) []*jsonschema.Schema { return parts(s, nil) }

func parts(s *jsonschema.Schema, found []*jsonschema.Schema) []*jsonschema.Schema {
	if s == nil || slices.Contains(found, s) {
		return found
	}
	found = append(found, s)
	for _, part := range slices.Concat([]*jsonschema.Schema{s.Ref, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf) {
		found = parts(part, found)
	}
	return found
}

// Types returns the JSON types that any part of a compiled schema names.
func Types(s *jsonschema.Schema) []string {
	var types []string
	for _, part := range Parts(s) {
		if part.Types != nil {
			types = append(types, part.Types.ToStrings()...)
		}
	}
	return types
}

// Property returns the schema that a compiled schema gives a property, or nil.
func Property(s *jsonschema.Schema, name string) *jsonschema.Schema {
	for _, part := range Parts(s) {
		if property := part.Properties[name]; property != nil {
			return property
		}
	}
	return nil
}

// Items returns the schema that a compiled schema gives an array's items, or nil.
func Items(s *jsonschema.Schema) *jsonschema.Schema {
	for _, part := range Parts(s) {
		if part.Items2020 != nil {
			return part.Items2020
		}
	}
	return nil
}

// IsBinary reports whether a compiled schema describes a file's bytes.
func IsBinary(s *jsonschema.Schema) bool {
	return slices.ContainsFunc(Parts(s), func(part *jsonschema.Schema) bool {
		return part.Format != nil && part.Format.Name == "binary"
	})
}

// Properties returns the names of the properties that the schema declares.
func (s *Schema) Properties() []string {
	var names []string
	for _, part := range Parts(s.Compiled()) {
		for name := range part.Properties {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
