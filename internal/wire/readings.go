package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
)

// Reading returns the JSON value that the text of a header or a parameter stands
// for. Text has no types, so it is the first reading that fits the schema, or
// else the one that is nearest to it.
func Reading(p *spec.Param, text string) any {
	if content := jsonv.Decode([]byte(text)); spec.IsJSON(p.MediaType) && content.IsJSON {
		return content.Value
	}
	s := p.Schema.Compiled()
	types := schema.Types(s)
	if s == nil || schema.Fits(s, text) {
		return text
	}
	parts := strings.Split(text, cmp.Or(p.Delimiter, ","))
	switch {
	case slices.Contains(types, "array"):
		items := []any{}
		for _, part := range parts {
			items = append(items, Scalar(schema.Items(s), strings.TrimSpace(part)))
		}
		return items
	case slices.Contains(types, "object"):
		if p.Explode {
			parts = strings.Split(strings.ReplaceAll(text, "=", ","), ",")
		}
		members := map[string]any{}
		for i := 0; i+1 < len(parts); i += 2 {
			members[parts[i]] = Scalar(schema.Property(s, parts[i]), parts[i+1])
		}
		return members
	}
	return Scalar(s, text)
}

// AsText returns what a value becomes on its way through a URL, a header, a form
// or a command line, where a number and its digits are the same thing.
func AsText(s *jsonschema.Schema, value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = AsText(schema.Items(s), item)
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(value))
		for name, member := range value {
			members[name] = AsText(schema.Property(s, name), member)
		}
		return members
	}
	if slices.Contains(schema.Types(s), "array") {
		return []any{AsText(schema.Items(s), value)}
	}
	return Scalar(s, scalar(value))
}

// Scalar returns text as a number or a boolean if the schema wants no string.
func Scalar(s *jsonschema.Schema, text string) any {
	if s == nil || schema.Fits(s, text) || slices.Contains(schema.Types(s), "string") {
		return text
	}
	if content := jsonv.Decode([]byte(text)); content.Value != nil && !strings.ContainsAny(text, `"[{`) {
		return content.Value
	}
	return text
}
