package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
)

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
	if t.patterns[text] == nil {
		parsed, err := ParsePattern(withoutSlashes(text))
		if err != nil {
			t.failf(at, "%v", err)
			return
		}
		t.patterns[text] = parsed
	}
	t.regexps[text] = t.patterns[text]
}

// withoutSlashes takes /^a$/i for a JavaScript literal, since as a pattern it
// could match nothing.
func withoutSlashes(text string) string {
	end := strings.LastIndexByte(text, '/')
	if !strings.HasPrefix(text, "/^") || end == 0 || strings.Trim(text[end+1:], "gimsu") != "" {
		return text
	}
	if strings.Contains(text[end:], "i") {
		return "(?i)" + text[1:end]
	}
	return text[1:end]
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
