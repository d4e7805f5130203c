package verdicts_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

const (
	cat = "Cat: {type: object, required: [lives], properties: {lives: {type: integer}}}"
	dog = "Dog: {type: object, required: [bark], properties: {bark: {type: boolean}}}"
	// heirs extend Pet, which each entry gives in its own way.
	heirs = "Cat: {allOf: [@Pet, {required: [lives]}]}, Dog: {allOf: [@Pet, {required: [bark]}]}"
)

func schemas(versions ...string) func(string, ...sample) {
	return func(text string, samples ...sample) {
		for _, version := range versions {
			By(version)
			judge(returning(version, text), samples...)
		}
	}
}

var _ = DescribeTable("in every version", schemas(swagger, v30, v31, v32),
	Entry("long integers are exact", "A: {type: integer, maximum: 9007199254740992}", fits("9007199254740992"), breaks("9007199254740993")),
	Entry("so are they in an enum", "A: {enum: [9007199254740993]}", fits("9007199254740993"), breaks("9007199254740992")),
	Entry("so are decimals", "A: {type: number, multipleOf: 0.01}", fits("2.07"), fits("19.99"), breaks("2.075")),
	Entry("int32", "A: {type: integer, format: int32}", fits("-2147483648"), fits("1e3"), breaks("2147483648")),
	Entry("int64", "A: {type: integer, format: int64}", fits("9223372036854775807"), breaks("9223372036854775808")),
	Entry("int64 as text", "A: {type: string, format: int64}", fits(`"12"`), breaks("12")),
	Entry("byte", "A: {type: string, format: byte}", fits(`"aGk="`), fits(`"_-8"`), breaks(`"a b"`)),
	Entry("uuid", "A: {type: string, format: uuid}", fits(`"2eb8aa08-aa98-11ea-b4aa-73b441d16380"`), breaks(`"2eb8aa08"`)),
	Entry("email", "A: {type: string, format: email}", fits(`"a+b@example.com"`), breaks(`"a.example.com"`)),
	Entry("uri", "A: {type: string, format: uri}", fits(`"urn:a:b"`), breaks(`"/relative"`)),
	Entry("uri-template", "A: {type: string, format: uri-template}", fits(`"https://example.com/a{/b}{?c,d}"`), breaks(`"/a{b"`)),
	Entry("date-time", "A: {type: string, format: date-time}", fits(`"2027-01-02T03:04:05.6+01:00"`), breaks(`"2027-01-02T03:04:05"`)),
	Entry("an unknown format asks nothing", "A: {type: string, format: colour}", fits(`""`)),
	Entry("lookahead", `A: {type: string, pattern: '^(?=.*\d)(?!x)\w+$'}`, fits(`"a1"`), breaks(`"x1"`), breaks(`"ab"`)),
	Entry("a pattern's $ is the very end", `A: {type: string, pattern: '^a$'}`, fits(`"a"`), breaks(`"a\n"`)),
	Entry("a pattern between slashes", `A: {type: string, pattern: '/^a+$/i'}`, fits(`"aA"`), breaks(`"b"`)),
	Entry("needless escapes", `A: {type: string, pattern: '^[\w\_\-\:]+$'}`, fits(`"a_-:"`), breaks(`"a b"`)),
	Entry("Unicode classes beside needless escapes", `A: {type: string, pattern: '^[\p{L}\_]+$'}`, fits(`"é_"`), breaks(`"{}"`)),
	Entry("Java's classes", `A: {type: string, pattern: '\A\p{Alpha}[\p{XDigit}_]+\z'}`, fits(`"xF_"`), breaks(`"xG"`)),
	Entry("POSIX classes and Python's groups", `A: {type: string, pattern: '^(?P<n>[[:alpha:]]+)$'}`, fits(`"ab"`), breaks(`"a]"`)),
	Entry("a cyclic $ref", "A: {type: object, properties: {next: @A, n: {type: integer}}}",
		fits(`{"next":{"next":{"n":1}}}`), breaks(`{"next":{"next":{"n":"1"}}}`)),
	Entry("YAML's words stay text", "A: {type: string, enum: [on, no, 2027-01-02, 1.0, 010, true, 12:30]}",
		fits(`"on"`), fits(`"no"`), fits(`"2027-01-02"`), fits(`"1.0"`), fits(`"010"`), fits(`"true"`), fits(`"12:30"`), breaks("true"), breaks(`"1"`)),
	Entry("names that look like numbers", "A: {required: [200, on], properties: {200: {type: string}}}", fits(`{"200":"","on":1}`), breaks(`{"on":1}`)),
	Entry("names that look like keywords", "A: {properties: {$ref: {type: string}, type: {type: integer}, example: @B}}, B: {type: boolean}",
		fits(`{"$ref":"#/x","type":1,"example":true}`), breaks(`{"$ref":1}`), breaks(`{"example":1}`)),
	Entry("names that need escapes", "A: {properties: {'a/b~c %é#': @B}}, B: {type: boolean}", fits(`{"a/b~c %é#":true}`), breaks(`{"a/b~c %é#":1}`)),
	Entry("a required writeOnly field is not demanded, and must not leak",
		"A: {required: [name, password], properties: {name: {type: string}, password: {type: string, writeOnly: true}}}",
		fits(`{"name":"a"}`), breaks(`{"name":"a","password":"b"}`), breaks("{}")),
	Entry("also across allOf", "A: {allOf: [@B, @C]}, B: {required: [p]}, C: {properties: {p: @P}}, P: {type: string, writeOnly: true}",
		fits("{}"), breaks(`{"p":"b"}`)),
	Entry("a required readOnly field is demanded", "A: {required: [id], properties: {id: {readOnly: true}}}", fits(`{"id":1}`), breaks("{}")),
)

var _ = DescribeTable("before OpenAPI 3.1", schemas(swagger, v30),
	Entry("null needs leave", "A: {type: string}", breaks("null")),
	Entry("nullable", "A: {type: string, nullable: true, minLength: 2}", fits("null"), breaks(`"a"`), breaks("1")),
	Entry("x-nullable", "A: {type: string, x-nullable: true}", fits("null"), breaks("1")),
	Entry("nullable beside enum", "A: {type: string, nullable: true, enum: [a]}", fits("null"), breaks(`"b"`)),
	Entry("nullable beside allOf", "A: {nullable: true, allOf: [@Cat]}, "+cat, fits("null"), fits(`{"lives":9}`), breaks("{}")),
	Entry("nullable inside allOf", "A: {allOf: [@Cat, {nullable: true}]}, "+cat, fits("null"), breaks("{}")),
	Entry("nullable behind allOf", "A: {allOf: [@B]}, B: {type: string, nullable: true}", fits("null"), breaks("1")),
	Entry("nullable on the type that allOf narrows", "A: {allOf: [@B, {type: string}]}, B: {type: string, nullable: true}", breaks("null")),
	Entry("boolean bounds", "A: {minimum: 1, exclusiveMinimum: true, maximum: 3, exclusiveMaximum: false}", fits("3"), fits("1.5"), breaks("1"), breaks("4")),
	Entry("required: true on a property says nothing", "A: {properties: {a: {type: string, required: true}}}", fits("{}")),
)

var _ = DescribeTable("from OpenAPI 3.1", schemas(v31, v32),
	Entry("a writeOnly field that may be null must not leak", "A: {properties: {p: {anyOf: [{type: string, writeOnly: true}, {type: 'null'}]}}}", fits("{}"), breaks(`{"p":"x"}`)),
	Entry("const: null", "A: {const: null}", fits("null"), breaks("0")),
	Entry("const beside a lookahead", `A: {properties: {a: {const: 1}, b: {pattern: '(?=x)'}}}`, fits(`{"a":1}`), breaks(`{"a":2}`)),
	Entry("a list of types", "A: {type: [string, null]}", fits("null"), breaks("1")),
	Entry("nullable is no keyword", "A: {type: string, nullable: true}", breaks("null")),
	Entry("unevaluatedProperties beside $ref", "A: {$ref: '#/components/schemas/Cat', unevaluatedProperties: false}, "+cat,
		fits(`{"lives":9}`), breaks(`{"lives":9,"x":1}`)),
	Entry("$anchor", "A: {$ref: '#b'}, B: {$anchor: b, type: integer}", fits("1"), breaks(`"1"`)),
	Entry("$id", "A: {$ref: 'https://example.com/b'}, B: {$id: 'https://example.com/b', type: integer}", fits("1"), breaks(`"1"`)),
	Entry("a property that looks like an extension", "A: {properties: {x-a: true, x-b: false}, additionalProperties: false}",
		fits(`{"x-a":1}`), breaks(`{"x-b":1}`)),
)

var _ = DescribeTable("a discriminator", schemas(v30, v31),
	Entry("chooses by name", "A: {oneOf: [@Cat, @Dog], discriminator: {propertyName: t}}, "+cat+", "+dog,
		fits(`{"t":"Cat","lives":9,"bark":true}`), breaks(`{"t":"Cat","bark":true}`), breaks(`{"t":"Cow","bark":true}`), breaks(`{"bark":true}`)),
	Entry("chooses by a number", "A: {oneOf: [@Cat, @Dog], discriminator: {propertyName: t, mapping: {1: Cat, 2: Dog}}}, "+cat+", "+dog,
		fits(`{"t":1,"lives":9}`), breaks(`{"t":2,"lives":9}`)),
	Entry("chooses by mapping", "A: {anyOf: [@Cat, @Dog], discriminator: {propertyName: t, mapping: {c: Cat, k: Cat, d: '#/components/schemas/Dog'}}}, "+cat+", "+dog,
		fits(`{"t":"k","lives":9}`), fits(`{"t":"d","bark":true}`), breaks(`{"t":"d","lives":9}`)),
	Entry("chooses by the value that a variant fixes", "A: {oneOf: [@B, {properties: {t: {enum: [c]}}}], discriminator: {propertyName: t}}, B: {required: [b], properties: {t: {enum: [b]}}}",
		fits(`{"t":"b","b":1}`), fits(`{"t":"c"}`), breaks(`{"t":"b"}`)),
	Entry("on a parent finds its heirs", "A: @Pet, Pet: {required: [t], discriminator: {propertyName: t}}, "+heirs,
		fits(`{"t":"Cat","lives":9}`), fits(`{"t":"Pet"}`), breaks(`{"t":"Cat"}`), breaks("{}")),
	Entry("does not go round when heirs take in their union", "A: @Pet, Pet: {required: [t], oneOf: [@Cat, @Dog], discriminator: {propertyName: t}}, "+heirs,
		fits(`{"t":"Dog","bark":true}`), breaks(`{"t":"Dog"}`)),
	Entry("leaves an heir that is named directly", "A: @Cat, Pet: {required: [t], discriminator: {propertyName: t}}, "+heirs,
		fits(`{"t":"Cat","lives":9}`), breaks(`{"lives":9}`)),
	Entry("looks into a union of unions", "A: {oneOf: [@B, @Dog], discriminator: {propertyName: t}}, B: {oneOf: [@Cat], discriminator: {propertyName: t}}, "+cat+", "+dog,
		fits(`{"t":"Cat","lives":9}`), breaks(`{"t":"Cat"}`)),
	Entry("is not misled by a schema in its mapping", "A: {oneOf: [{oneOf: [@Cat]}, @Dog], discriminator: {propertyName: t, mapping: {c: {oneOf: [@Cat]}, d: Dog}}}, "+cat+", "+dog,
		fits(`{"t":"c","lives":9}`), breaks(`{"t":"c"}`)),
)

var _ = Describe("a schema", func() {
	It("has a discriminator by name in Swagger 2", func() {
		judge(returning(swagger, "A: @Pet, Pet: {required: [t], discriminator: t}, "+heirs), fits(`{"t":"Dog","bark":true}`), breaks(`{"t":"Dog"}`))
	})

	It("falls back on defaultMapping in OpenAPI 3.2", func() {
		judge(returning(v32, "A: {oneOf: [@Cat, @Dog], discriminator: {propertyName: t, defaultMapping: Dog}}, "+cat+", "+dog),
			fits(`{"bark":true}`), fits(`{"t":"Cow","bark":true}`), breaks(`{"t":"Cat","bark":true}`), breaks("{}"))
	})

	It("ignores what stands beside $ref only before OpenAPI 3.1", func() {
		const text = "A: {$ref: '#/components/schemas/B', maximum: 1}, B: {type: integer}"
		judge(returning(v30, text), fits("2"))
		judge(returning(v31, text), breaks("2"))
	})

	DescribeTable("judges a deep tree of tagged nodes without trying every path", func(union string) {
		text := "A: {oneOf: [@N0, @N1, @N2, @N3]" + union + "}"
		for i := range 4 {
			text += fmt.Sprintf(", N%d: {required: [t], properties: {t: {enum: [N%d]}, n: {type: integer}, kid: @A}}", i, i)
		}
		tree := func(leaf string) string {
			return strings.Repeat(`{"t":"N3","kid":`, 60) + leaf + strings.Repeat("}", 60)
		}
		judge(returning(v30, text), fits(tree(`{"t":"N0"}`)), breaks(tree(`{"t":"N0","n":"1"}`)), breaks(tree(`{"t":"N9"}`)))
	}, Entry("by oneOf alone", ""), Entry("by a discriminator", ", discriminator: {propertyName: t}"))

	It("names the first bad item of a long array once", func() {
		r := run(rig.Files{"openapi.yaml": returning(v30, "A: {properties: {all: {items: @Cat}}}, "+cat)},
			answer{body: `{"all":[{"lives":9},{"lives":9}` + strings.Repeat(`,{"lives":"9"}`, 20_000) + "]}"})
		Expect(r.Case("get").Findings).To(ConsistOf(HaveField("Got", `$.all[2].lives is "9"`)))
	})

	It("keeps its positions however large it is", func() {
		var text strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&text, "\n p%d: {properties: {n: {maximum: %d}}},", i, i)
		}
		r := run(rig.Files{"openapi.yaml": returning(v31, "A: {properties: {"+text.String()+"}}")}, answer{body: `{"p1":{"n":1},"p999":{"n":1000}}`})
		Expect(r.Case("get").Findings).To(ConsistOf(HaveField("Where", "openapi.yaml:1004:26")))
	})

	DescribeTable("that cannot be used never passes", func(text, body, reason string) {
		r := run(rig.Files{"openapi.yaml": returning(v31, text)}, answer{body: body})
		Expect(r.Exit).To(Equal(reports.ExitUnjudged), "%v", r)
		Expect(r.Case("get").More().Reason).To(ContainSubstring(reason))
	},
		Entry("a bad pattern", "A: {properties: {a: @B}}, B: {pattern: '('}", "{}", "bad pattern"),
		Entry("an unknown type", "A: {type: text}", `""`, `"text" is not a type`),
		Entry("a $ref at nothing", "A: @B", "{}", "points at nothing"),
		Entry("a $ref to itself", "A: @B, B: @A", "{}", "without end"),
		Entry("a number too large to compare", "A: {maximum: 1}", "1e99999999", "huge exponent"),
	)

	It("costs only the operations that use it", func() {
		spec := v30 + `
paths:
  /a: {get: {operationId: get, responses: {200: {content: {application/json: {schema: {$ref: "#/x-shared/Good"}}}}}}}
  /b: {get: {operationId: bad, responses: {200: {content: {application/json: {schema: {$ref: "#/x-shared/Bad"}}}}}}}
x-shared:
  Good: {type: object}
  Bad: {properties: {a: {$ref: "#/x-shared/Good"}, b: {type: text}}}`
		r := run(rig.Files{"openapi.yaml": spec, "suites/a.yaml": "cases: [{name: bad, steps: [{call: bad}]}, {name: get, steps: [{call: get}]}]"}, answer{body: "{}"})
		Expect(r.Case("bad").Outcome).To(Equal(reports.Error))
		Expect(r.Case("get").Outcome).To(Equal(reports.Pass))
	})
})
