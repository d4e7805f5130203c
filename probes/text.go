package probes

import (
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/wire"
)

// longestText keeps a request line or a header within what every server reads.
const longestText = 2000

// emptied reports whether leaving a field out has left its object empty, which
// text cannot tell from no object.
func emptied(b generate.Breach, at jsonv.Location) bool {
	if b.Keyword != "required" {
		return false
	}
	holder, _ := at[:len(at)-1].Get(b.Root)
	return jsonv.Equal(holder, map[string]any{})
}

// withSibling adds a valid field beside a place, if the schema has one.
func withSibling(compiled *jsonschema.Schema, root any, at jsonv.Location) any {
	holder := at[:len(at)-1]
	for _, part := range schema.Parts(generate.SchemaAt(compiled, root, holder)) {
		for _, name := range jsonv.Keys(part.Properties) {
			if value, ok := (generate.Generator{}).Value(name, part.Properties[name]); ok && name != at[len(at)-1].Name {
				return holder.Field(name).Set(root, value)
			}
		}
	}
	return root
}

// survivesAsText reports whether a breach is still one after a way that only carries
// text: "2" is then the same as 2, and an empty value much the same as none.
func survivesAsText(compiled *jsonschema.Schema, b generate.Breach, at jsonv.Location, required bool) bool {
	takesText := slices.Contains(schema.Types(generate.SchemaAt(compiled, b.Root, at)), "string")
	switch value, _ := at.Get(b.Root); value := value.(type) {
	case nil:
		return b.Keyword == "required" && (required && len(at) == 1 || !emptied(b, at))
	case []any:
		if b.Keyword == "type" || len(value) == 0 && !required {
			return false
		}
	case map[string]any:
		if b.Keyword == "type" || b.Keyword == "additionalProperties" || len(value) == 0 && !required {
			return false
		}
	default:
		// 1 is a common spelling of true.
		if text := jsonv.Text(value); text == "" && !required || b.Keyword == "type" && (text == "1" || text == "text" || takesText) {
			return false
		}
	}
	return schema.Breaks(compiled, wire.AsText(compiled, b.Root))
}

func (s subject) sendable(param *spec.Param, b generate.Breach, at jsonv.Location) bool {
	text := wire.Param(param, b.Root)
	value, _ := at.Get(b.Root)
	_, isText := value.(string)
	switch {
	case len(text) > longestText, param.In == spec.InHeader && strings.TrimSpace(text) != text:
		return false
	case param.In == spec.InPath && wire.CheckPathValue("", b.Root) != nil:
		return false
	// A lenient server could read 0, 1.5 or a short text as an id that is not ours.
	case !s.op.Reads() && (param.In == spec.InPath || s.mayRefer(param.Name, param.Schema.Compiled())) && (!isText || len(text) < shortestWrongID):
		return false
	}
	return spec.IsJSON(param.MediaType) || survivesAsText(param.Schema.Compiled(), b, at, param.Required)
}
