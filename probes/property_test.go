package probes

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/wire"
)

type object = map[string]any

// check runs a property from a fixed seed, unless -rapid.seed gives another.
func check(t *testing.T, property func(*rapid.T, Gomega)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		NewWithT(t).Expect(flag.Set("rapid.seed", "1")).To(Succeed())
	}
	rapid.Check(t, func(t *rapid.T) { property(t, NewGomega(func(message string, _ ...int) { t.Fatal(message) })) })
}

// sometimes adds each keyword to a schema, or not.
func sometimes(t *rapid.T, s, keywords object) object {
	for _, name := range jsonv.Keys(keywords) {
		if rapid.Bool().Draw(t, name) {
			s[name] = keywords[name]
		}
	}
	return s
}

// scalarSchema, like anySchema, draws a schema that some value fits.
func scalarSchema(t *rapid.T) object {
	low := rapid.SampledFrom([]int{-1000, -3, 0, 1, 7, 1 << 53}).Draw(t, "low")
	high, short := low+rapid.IntRange(20, 500).Draw(t, "width"), rapid.IntRange(0, 20).Draw(t, "short")
	bounds := object{rapid.SampledFrom([]string{"minimum", "exclusiveMinimum"}).Draw(t, "below"): low, rapid.SampledFrom([]string{"maximum", "exclusiveMaximum"}).Draw(t, "above"): high}
	switch rapid.IntRange(0, 6).Draw(t, "kind") {
	case 0:
		bounds["multipleOf"] = rapid.IntRange(2, 9).Draw(t, "step")
		return sometimes(t, object{"type": "integer"}, bounds)
	case 1:
		bounds["multipleOf"] = rapid.SampledFrom([]json.Number{"0.01", "0.25", "2.5"}).Draw(t, "step")
		return sometimes(t, object{"type": "number"}, bounds)
	case 2:
		return sometimes(t, object{"type": "string"}, object{"minLength": short, "maxLength": short + high - low, "pattern": `^[a-z]*$`})
	case 3:
		return object{"type": "string", "pattern": rapid.SampledFrom([]string{
			`^[A-Z]{2}-\d{4}$`, `^(red|green)(,(red|green))*$`, `\d+`, `^\+?[1-9]\d{1,14}$`, `^[^\s@]+@[^\s@]+$`, `^v\d+(\.\d+){0,2}$`, `^#[0-9a-fA-F]{6}$`,
		}).Draw(t, "pattern")}
	case 4:
		return object{"type": "string", "format": rapid.SampledFrom([]string{"date", "date-time", "time", "duration", "uuid", "email", "uri", "hostname", "ipv4", "ipv6"}).Draw(t, "format")}
	case 5:
		return rapid.SampledFrom([]object{{"type": "string", "enum": []any{"a", "2", "true"}}, {"type": "integer", "enum": []any{1, 5}}, {"const": "only"}}).Draw(t, "listed")
	}
	return object{"type": "boolean"}
}

func anySchema(t *rapid.T, depth int) object {
	if depth == 0 {
		return scalarSchema(t)
	}
	inner := func() object { return anySchema(t, rapid.IntRange(0, depth-1).Draw(t, "depth")) }
	tagged := func(tag string) object {
		return object{"type": "object", "required": []any{"kind", tag}, "properties": object{"kind": object{"const": tag}, tag: inner()}}
	}
	switch rapid.IntRange(0, 6).Draw(t, "shape") {
	case 0:
		return sometimes(t, object{"type": "array", "items": inner()}, object{"minItems": 2, "maxItems": 3})
	case 1:
		return object{"type": "array", "uniqueItems": true, "minItems": 3, "items": object{"type": "integer", "minimum": 1, "maximum": 4}}
	case 2:
		return object{"oneOf": []any{tagged("left"), tagged("right")}}
	case 3:
		return object{"anyOf": []any{inner(), object{"type": "null"}}}
	case 4:
		return object{"allOf": []any{tagged("base"), object{"required": []any{"more"}, "properties": object{"more": inner()}}}}
	case 5:
		return sometimes(t, object{"type": "object", "additionalProperties": inner()}, object{"minProperties": 2, "maxProperties": 3, "propertyNames": object{"pattern": `^[a-z]{8,30}$`}})
	}
	return sometimes(t, object{"type": "object", "properties": object{"a": inner(), "b": inner(), "owner_id": scalarSchema(t)}},
		object{"required": []any{"a", "owner_id"}, "additionalProperties": false, "dependentRequired": object{"a": []any{"b"}}})
}

func asJSON(g Gomega, value any) any {
	text, err := json.Marshal(value)
	g.Expect(err).NotTo(HaveOccurred())
	return jsonv.Decode(text).Value
}

// validator is the library's own reading of a schema, without conform's.
func validator(g Gomega, s object) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	g.Expect(compiler.AddResource("urn:drawn", asJSON(g, s))).To(Succeed())
	return compiler.MustCompile("urn:drawn")
}

// subjectOf returns the only operation of a spec.
func subjectOf(g Gomega, method string, op object) subject {
	op["responses"] = object{"200": object{"description": "ok"}}
	root := object{"openapi": "3.1.0", "info": object{"title": "t", "version": "1"}, "paths": object{"/things": object{method: op}}}
	node, err := source.ReadFrom(strings.NewReader(jsonv.Encode(asJSON(g, root))), "openapi.json", 0)
	g.Expect(err).NotTo(HaveOccurred())
	doc, err := spec.Load(node, nil)
	g.Expect(err).NotTo(HaveOccurred())
	c, err := contract.Load(doc, nil, nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	model, err := c.Operations[0].Model()
	g.Expect(err).NotTo(HaveOccurred())
	return subject{deriver: &deriver{Options: Options{Contract: c}, atlas: chart(c)}, op: c.Operations[0], model: model, surface: core.HTTP}
}

func TestValidValuesValidateAndBreachesDoNot(t *testing.T) {
	breaches := 0
	check(t, func(t *rapid.T, g Gomega) {
		drawn := anySchema(t, 3)
		s := subjectOf(g, "post", object{"requestBody": object{"content": object{spec.JSON: object{"schema": drawn}}}})
		judge, compiled := validator(g, drawn), bodyOf(s.op).Schema.Compiled()
		body, ok := generate.Generator{Seed: rapid.Uint64().Draw(t, "seed"), Full: rapid.Bool().Draw(t, "full")}.Value("", compiled)
		g.Expect(ok).To(BeTrue(), "no value for %v", drawn)
		g.Expect(judge.Validate(asJSON(g, body))).To(Succeed())
		places, _ := generate.Places(compiled, mostFields)
		for _, at := range places {
			if !generate.Reaches(compiled, body, at) {
				continue
			}
			for _, b := range generate.Breaches(compiled, body, at) {
				breaches++
				g.Expect(judge.Validate(asJSON(g, b.Root))).NotTo(Succeed(), "%v, %s: %v", at, b.What, b.Root)
			}
		}
	})
	NewWithT(t).Expect(breaches).To(BeNumerically(">", 500))
}

// readings returns all that a lenient server might take some texts for.
func readings(texts []string) (all []any) {
	var plain, typed []any
	for _, text := range texts {
		value := jsonv.Decode([]byte(text)).Value
		if _, isText := value.(string); value == nil || isText {
			value = text
		}
		plain, typed = append(plain, text), append(typed, value)
	}
	if len(texts) == 1 {
		all = append(all, plain[0], typed[0])
	}
	return append(all, plain, typed)
}

func TestBreachesAreStillInvalidAsText(t *testing.T) {
	sent := 0
	check(t, func(t *rapid.T, g Gomega) {
		drawn := scalarSchema(t)
		if rapid.Bool().Draw(t, "list") {
			drawn = sometimes(t, object{"type": "array", "items": drawn}, object{"minItems": 2, "maxItems": 3})
		}
		required, judge := rapid.Bool().Draw(t, "required"), validator(g, drawn)
		var texts []string
		if rapid.Bool().Draw(t, "in a form") {
			form := object{"type": "object", "properties": object{"v": drawn}, "required": []any{"v"}[:boolInt(required)]}
			s := subjectOf(g, "post", object{"requestBody": object{"content": object{spec.Form: object{"schema": form}}}})
			at := jsonv.Location{}.Field("v")
			body, _ := generate.Generator{Toward: at}.Value("", bodyOf(s.op).Schema.Compiled())
			for _, trial := range s.bodyTrials(bodyOf(s.op), at, core.Request{Body: &core.Body{Value: body}}) {
				text, _, err := wire.Body(trial.request.Body, s.model.Body.Content)
				g.Expect(err).NotTo(HaveOccurred())
				texts = append(texts, string(text))
			}
		} else {
			s := subjectOf(g, "get", object{"parameters": []any{object{"name": "v", "in": "query", "required": required, "schema": drawn}}})
			for _, trial := range s.paramTrials(s.model.Params[0], core.Request{Params: object{}}) {
				if texts = append(texts, ""); trial.request.Params["v"] != nil {
					texts[len(texts)-1] = wire.Param(s.model.Params[0], trial.request.Params["v"])
				}
			}
		}
		for _, text := range texts {
			sent++
			query, err := url.ParseQuery(text)
			g.Expect(err).NotTo(HaveOccurred())
			if !query.Has("v") {
				g.Expect(required).To(BeTrue(), "an optional value is only left out")
				continue
			}
			for _, reading := range readings(query["v"]) {
				g.Expect(judge.Validate(reading)).NotTo(Succeed(), fmt.Sprintf("%s is valid as %#v under %v", text, reading, drawn))
			}
		}
	})
	NewWithT(t).Expect(sent).To(BeNumerically(">", 100))
}
