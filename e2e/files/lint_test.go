package files_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

const (
	head    = "openapi: 3.0.3\ninfo: {title: t, version: 1.0}\n"
	answers = "responses: {200: {description: ok}}"
	orders  = head + `paths:
  /orders:
    post:
      operationId: order
      requestBody: {content: {application/json: {schema: {properties: {count: {type: integer}}}}}}
      ` + answers + `
components: {schemas: {Error: {properties: {code: {enum: [BAD]}}}}}
`
)

// withSchema returns a spec with a schema on its fourth line.
func withSchema(schema string) string {
	return head + "paths: {/a: {get: {operationId: a, responses: {200: {description: ok, content: {application/json: {schema:\n  " + schema + "}}}}}}}\n"
}

var _ = Describe("lint", func() {
	It("is silent on a tidy project, and on both reference contracts", func() {
		for _, r := range []*rig.Result{
			rig.NewFolder(project(nil)).Conform("lint", "--strict"),
			rig.NewFolder(rig.Files{"openapi.yaml": orders}).Conform("lint", "--strict"),
			rig.In(rig.Root()).Conform("lint", "--config", "examples/dispatch/conform.yaml", "--spec", "examples/dispatch/openapi.yaml"),
			rig.In(rig.Root()).Conform("lint"),
		} {
			Expect(r.Exit).To(BeZero(), "%v", r)
		}
	})

	DescribeTable("only warns of a flaw in a spec, which still runs", func(spec, warning string) {
		f := rig.NewFolder(rig.Files{"openapi.yaml": spec})
		r := f.Conform("lint")
		Expect(r.Exit).To(BeZero(), "%v", r)
		Expect(r.String()).To(MatchRegexp(warning))
		Expect(f.Conform("lint", "--strict").Exit).To(Equal(1))
		Expect(f.Conform("run", "--dry-run").Exit).To(BeZero())
	},
		Entry("a $ref at nothing", withSchema("{$ref: '#/nowhere'}"), `(?s)openapi.yaml:4:10: .*points at nothing.*keeps a from being checked`),
		Entry("a bad pattern", withSchema("{type: string, pattern: '('}"), `openapi.yaml:4:27: .*bad pattern`),
		Entry("an unknown field", withSchema("{type: string, maxLenght: 1}"), `openapi.yaml:4:18: .*unknown field "maxLenght"`),
		Entry("an example that breaks its schema", withSchema("{type: integer, example: one}"), `openapi.yaml:4:19: .*the example breaks its schema`),
		Entry("an operationId twice", head+"paths:\n  /a: {get: {operationId: a, "+answers+"}}\n  /b: {get: {operationId: a, "+answers+"}}\n", `openapi.yaml:5:27: .*also that of GET /a`),
		Entry("an undeclared path parameter", head+"paths:\n  '/a/{id}': {get: {"+answers+"}}\n", `openapi.yaml:4:15: .*path parameter "id"`),
		Entry("a status that is none", head+"paths:\n  /a: {get: {responses: {ok: {description: ok}}}}\n", `openapi.yaml:4:26: .*"ok" is not a status`),
		Entry("an undefined security scheme", head+"paths: {}\nsecurity: [{key: []}]\n", `openapi.yaml:4:13: .*"key" is not defined`),
	)

	DescribeTable("finds a mistake in a contract", func(contract string, exit int, message string) {
		r := rig.NewFolder(rig.Files{"openapi.yaml": orders, "contract.yaml": contract}).Conform("lint", "--contract", "contract.yaml")
		Expect(r.Exit).To(Equal(exit), "%v", r)
		Expect(r.String()).To(MatchRegexp(message))
	},
		Entry("a retryable code on a status that is not", "envelope: {code: $.code}\ncodes:\n  BAD: {status: 400, retryable: true}\n",
			1, `contract.yaml:3:3: .*BAD is retryable`),
		Entry("a code missing from the envelope's enum", "envelope: {code: $.code, schema: {$ref: '#/components/schemas/Error'}}\ncodes:\n  BAD: {status: 400}\n  GONE: {status: 404}\n",
			1, `contract.yaml:4:3: .*GONE is missing from the envelope's enum`),
		Entry("an example that breaks its schema", "operations:\n  order:\n    example: {body: {count: many}}\n",
			1, `contract.yaml:3:\d+: .*the example of order breaks the schema of its body`),
		Entry("a code that no case can reach", "envelope: {code: $.code}\ncodes:\n  SOLD_OUT: {status: 402}\n",
			0, `contract.yaml:3:3: .*no case can reach SOLD_OUT`),
		Entry("a binding that reads a field which is not there", "operations:\n  order: {cli: [order, '${body.cuont}']}\n",
			0, `(?s)contract.yaml:2:\d+: .*no field "cuont".*did you mean "count"`),
		Entry("codes with no place in an answer", "codes:\n  BAD: {status: 400}\n",
			0, `contract.yaml:1:1: .*no code can be checked`),
	)
})
