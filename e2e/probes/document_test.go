package probes_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v4"
)

// The fixtures read their specs, and judge their input, with none of conform's
// code: otherwise one mistake would agree with itself.

type object = map[string]any

// dig returns what is at a path of members, or the zero value.
func dig[T any](value any, path ...string) T {
	for _, name := range path {
		members, _ := value.(object)
		value = members[name]
	}
	found, _ := value.(T)
	return found
}

func encode(value any) string {
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}

func decode(text []byte) (value any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	ok = json.Valid(text) && decoder.Decode(&value) == nil
	return value, ok
}

func keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

type document struct{ root object }

func readDocument(name string) document {
	text, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	Expect(err).NotTo(HaveOccurred())
	var root any
	Expect(yaml.Unmarshal(text, &root)).To(Succeed())
	root, _ = decode([]byte(encode(root)))
	return document{dig[object](root)}
}

// An operation is what a fixture needs to know of one.
type operation struct {
	object
	name, method, path string
	inputs             []input
	mediaType          string
}

// An input is a parameter, or the body.
type input struct {
	in, name string
	required bool
	schema   object
}

func (i input) place() string { return strings.TrimSuffix(i.in+"."+i.name, ".") }

func (d document) operations() (all []*operation) {
	paths := dig[object](d.root, "paths")
	for _, path := range keys(paths) {
		for _, method := range []string{"get", "post", "put", "patch", "delete"} {
			o := dig[object](paths, path, method)
			if o == nil {
				continue
			}
			op := &operation{object: o, name: dig[string](o, "operationId"), method: strings.ToUpper(method), path: path}
			for _, p := range slices.Concat(dig[[]any](paths, path, "parameters"), dig[[]any](o, "parameters")) {
				in := input{dig[string](p, "in"), dig[string](p, "name"), dig[bool](p, "required"), dig[object](p, "schema")}
				if in.schema == nil { // Swagger 2
					in.schema = dig[object](p)
				} else if in.in == "body" {
					in.name, op.mediaType = "", "application/json"
				}
				op.inputs = append(op.inputs, in)
			}
			for mediaType, media := range dig[object](o, "requestBody", "content") {
				op.mediaType, op.inputs = mediaType, append(op.inputs, input{"body", "", true, dig[object](media, "schema")})
			}
			all = append(all, op)
		}
	}
	return all
}

func (d document) resolve(schema object) object {
	if ref := dig[string](schema, "$ref"); ref != "" {
		return dig[object](d.root, strings.Split(ref, "/")[1:]...)
	}
	return schema
}

// A constraint is one keyword at one place of a request.
type constraint struct{ place, keyword string }

// constraints lists all that an input's schema demands. Any text is a string, and
// text cannot be told from a list or an object of the wrong kind.
func (d document) constraints(schema object, place string, asText bool, above ...string) (all []constraint) {
	ref := dig[string](schema, "$ref")
	if schema = d.resolve(schema); schema == nil || dig[bool](schema, "readOnly") || ref != "" && slices.Contains(above, ref) {
		return nil
	}
	for _, keyword := range keys(schema) {
		switch kind := fmt.Sprint(schema["type"]); {
		case keyword == "type" && asText && (kind == "string" || kind == "array" || kind == "object"):
		case holds(keyword, nil, nil) != nil, schema[keyword] == false && keyword == "additionalProperties":
			all = append(all, constraint{place, keyword})
		}
	}
	below := func(child any, place string) {
		all = append(all, d.constraints(dig[object](child), place, asText, append(above, ref)...)...)
	}
	for _, name := range dig[[]any](schema, "required") {
		if !dig[bool](schema, "properties", name.(string), "readOnly") {
			all = append(all, constraint{place + "." + name.(string), "required"})
		}
	}
	for _, name := range keys(dig[object](schema, "properties")) {
		below(dig[any](schema, "properties", name), place+"."+name)
	}
	for _, part := range dig[[]any](schema, "allOf") {
		below(part, place)
	}
	below(schema["items"], place+"[]")
	below(schema["additionalProperties"], place+".*")
	return slices.Compact(all)
}

func rat(value any) *big.Rat {
	number, _ := value.(json.Number)
	r, _ := new(big.Rat).SetString(string(number))
	return r
}

func typeOf(value any) string {
	switch value := value.(type) {
	case json.Number:
		if rat(value).IsInt() {
			return "integer number"
		}
		return "number"
	case string:
		return "string"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case object:
		return "object"
	}
	return "null"
}

// holds returns the test of a keyword, or nil if it is no constraint.
func holds(keyword string, want, value any) func() bool {
	text, isText := value.(string)
	list, isList := value.([]any)
	members, isObject := value.(object)
	n, size := rat(value), func(n int) int { return big.NewRat(int64(n), 1).Cmp(rat(want)) }
	return map[string]func() bool{
		"type": func() bool {
			return slices.ContainsFunc(strings.Fields(typeOf(value)), func(kind string) bool { return strings.Contains(encode(want), kind) })
		},
		"enum": func() bool {
			return slices.ContainsFunc(dig[[]any](want), func(v any) bool { return encode(v) == encode(value) })
		},
		"minimum":          func() bool { return n == nil || n.Cmp(rat(want)) >= 0 },
		"maximum":          func() bool { return n == nil || n.Cmp(rat(want)) <= 0 },
		"exclusiveMinimum": func() bool { return n == nil || n.Cmp(rat(want)) > 0 },
		"exclusiveMaximum": func() bool { return n == nil || n.Cmp(rat(want)) < 0 },
		"multipleOf":       func() bool { return n == nil || n.Quo(n, rat(want)).IsInt() },
		"minLength":        func() bool { return !isText || size(utf8.RuneCountInString(text)) >= 0 },
		"maxLength":        func() bool { return !isText || size(utf8.RuneCountInString(text)) <= 0 },
		"pattern":          func() bool { return !isText || regexp.MustCompile(dig[string](want)).MatchString(text) },
		"minItems":         func() bool { return !isList || size(len(list)) >= 0 },
		"maxItems":         func() bool { return !isList || size(len(list)) <= 0 },
		"minProperties":    func() bool { return !isObject || size(len(members)) >= 0 },
		"uniqueItems": func() bool {
			seen := map[string]bool{}
			for _, item := range list {
				seen[encode(item)] = true
			}
			return len(seen) == len(list)
		},
	}[keyword]
}

// broken returns the constraints that a value breaks. A value of the wrong type
// breaks nothing else.
func (d document) broken(schema object, value any, place string) (all []constraint) {
	schema = d.resolve(schema)
	if schema["type"] != nil && !holds("type", schema["type"], value)() {
		return []constraint{{place, "type"}}
	}
	for keyword, want := range schema {
		if test := holds(keyword, want, value); test != nil && !test() {
			all = append(all, constraint{place, keyword})
		}
	}
	for _, part := range dig[[]any](schema, "allOf") {
		all = append(all, d.broken(dig[object](part), value, place)...)
	}
	for _, item := range dig[[]any](value) {
		all = append(all, d.broken(dig[object](schema, "items"), item, place+"[]")...)
	}
	members, isObject := value.(object)
	for _, name := range dig[[]any](schema, "required") {
		if _, has := members[name.(string)]; isObject && !has && !dig[bool](schema, "properties", name.(string), "readOnly") {
			all = append(all, constraint{place + "." + name.(string), "required"})
		}
	}
	for name, member := range members {
		if property := dig[object](schema, "properties", name); property != nil {
			all = append(all, d.broken(property, member, place+"."+name)...)
		} else if schema["additionalProperties"] == false {
			all = append(all, constraint{place, "additionalProperties"})
		} else {
			all = append(all, d.broken(dig[object](schema, "additionalProperties"), member, place+".*")...)
		}
	}
	return all
}

// coerce reads text as the number or boolean that a schema wants.
func (d document) coerce(schema object, value any) any {
	schema = d.resolve(schema)
	switch value := value.(type) {
	case object:
		for name, member := range value {
			value[name] = d.coerce(dig[object](schema, "properties", name), member)
		}
	case []string:
		if schema["type"] != "array" {
			return d.coerce(schema, value[0])
		}
		var items []any
		for _, text := range value {
			items = append(items, d.coerce(dig[object](schema, "items"), text))
		}
		return items
	case string:
		if typed, ok := decode([]byte(value)); ok && schema["type"] != nil && schema["type"] != "string" {
			return typed
		}
	}
	return value
}
