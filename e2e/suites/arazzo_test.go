package suites_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

const (
	flowFile = "suites/shop.arazzo.yaml"
	flowHead = "arazzo: 1.1.0\ninfo: {title: t, version: '1'}\nsourceDescriptions: [{name: shop, url: ../openapi.yaml}]\nworkflows:\n"
)

// flows returns an Arazzo file whose workflows start on line 5.
func flows(workflows string) rig.Files {
	return rig.Files{flowFile: flowHead + strings.TrimPrefix(workflows, "\n")}
}

// flow returns a file with the one workflow w, whose steps are on the lines from 7.
func flow(steps ...string) rig.Files {
	return flows("- workflowId: w\n  steps:\n  - {" + strings.Join(steps, "}\n  - {") + "}\n")
}

const (
	wants200 = `successCriteria: [{condition: $statusCode == 200}]`
	making   = `stepId: make, operationId: create, outputs: {id: $response.body#/id}`
	madeID   = `parameters: [{name: id, in: path, value: $steps.make.outputs.id}]`
)

var _ = Describe("An Arazzo workflow", func() {
	DescribeTable("runs its steps",
		func(files rig.Files, script replies, want verdict, sent ...string) {
			s := newShop(script, files)
			s.run(want)
			Expect(s.sent()).To(Equal(sent))
		},
		Entry("passing outputs on, with exact numbers",
			flow(making, `stepId: b, operationPath: '{$sourceDescriptions.shop.url}#/paths/~1items~1%7Bid%7D/get', `+madeID,
				`stepId: c, operationId: $sourceDescriptions.shop.create, requestBody: {payload: {of: [$steps.make.outputs.id], price: $5}}`),
			replies{"POST /items": {`201 {"id": 9007199254740993}`}}, passes(),
			"POST /items", "GET /items/9007199254740993", `POST /items {"of":[9007199254740993],"price":"$5"}`),
		Entry("up to the first that fails", flow(`stepId: a, operationId: list, `+wants200, making),
			replies{"GET /items": {missing}}, fails("expect/criterion"), "GET /items"),
		Entry("taking an error that a criterion asks for", flow(`stepId: a, operationId: list, successCriteria: [{condition: $statusCode == 503}]`),
			replies{"GET /items": {busy}}, passes(), "GET /items"),
		Entry("without excusing a 500 that is merely not ruled out", flow(`stepId: a, operationId: list, successCriteria: [{condition: $statusCode != 404}]`),
			replies{"GET /items": {broken}}, fails("spec/server-error"), "GET /items"),
		Entry("wanting a success where there are no criteria", flow(`stepId: a, operationId: list`),
			replies{"GET /items": {missing}}, fails("expect/success"), "GET /items"),
		Entry("while the contract judges each answer", flow(`stepId: a, operationId: show, parameters: [{name: id, in: path, value: a/b}], `+wants200),
			replies{"GET /items/a/b": {`200 {"price": "free"}`}}, fails("spec/body"), "GET /items/a%2Fb"),
		Entry("but not one that needs an output which had no value", flow(making, `stepId: b, operationId: remove, `+madeID),
			nil, fails("expect/save"), "POST /items"),
		Entry("but not one that needs a part which an output lacks", flow(making, `stepId: b, operationId: create, requestBody: {payload: {of: $steps.make.outputs.id#/owner}}`),
			replies{"POST /items": {`201 {"id": {}}`}}, fails("expect/save"), "POST /items"),
		Entry("but not one whose path would be empty", flow(making, `stepId: b, operationId: remove, `+madeID),
			replies{"POST /items": {`201 {"id": ""}`}}, unjudged(), "POST /items"),
		Entry("after those that they depend on", flow(`stepId: b, operationId: remove, `+madeID, making+`, dependsOn: [first]`, `stepId: first, operationId: list`),
			replies{"POST /items": {`201 {"id": 7}`}}, passes(), "GET /items", "POST /items", "DELETE /items/7"),
		Entry("within their timeout", flow(`stepId: a, operationId: create, timeout: 500`),
			replies{"POST /items": {silence}}, fails("expect/criterion"), "POST /items"),
		Entry("with selectors",
			flow(`stepId: a, operationId: list, outputs: {id: {context: $response.body, selector: '$[?@.n == 2].id', type: jsonpath}}`,
				`stepId: b, operationId: remove, parameters: [{name: id, in: path, value: {context: $steps.a.outputs.id, selector: /0, type: jsonpointer}}]`),
			replies{"GET /items": {`200 [{"n": 1, "id": ["x"]}, {"n": 2, "id": ["y"]}]`}}, passes(), "GET /items", "DELETE /items/y"),

		Entry("until an end action", flow(`stepId: a, operationId: list, onSuccess: [{name: done, type: end}]`, making), nil, passes(), "GET /items"),
		Entry("in a loop that a criterion ends",
			flow(`stepId: a, operationId: list, parameters: [{name: limit, in: query, value: $steps.a.outputs.next}], outputs: {next: $response.body#/next},
    onSuccess: [{name: more, type: goto, stepId: a, criteria: [{condition: $response.body#/next != null}]}]`),
			replies{"GET /items": {`200 {"next": 2}`, `200 {}`}}, passes(), "GET /items", "GET /items?limit=2"),
		Entry("again, until a retry works", flow(`stepId: a, operationId: list, `+wants200+`, onFailure: [{name: r, type: retry, retryAfter: 0.01, retryLimit: 5}]`),
			replies{"GET /items": {missing, busy, "200 {}"}}, passes(), "GET /items", "GET /items", "GET /items"),
		Entry("once more by default, and no more than that", flow(`stepId: a, operationId: list, `+wants200+`, onFailure: [{name: r, type: retry}]`),
			replies{"GET /items": {busy}}, fails("expect/criterion"), "GET /items", "GET /items"),
		Entry("but waits for no Retry-After beyond the timeout", flow(`stepId: a, operationId: list, onFailure: [{name: r, type: retry}]`),
			replies{"GET /items": {busy + "\nRetry-After: 3600"}}, unjudged(), "GET /items"),
		Entry("with another step before the retry",
			flow(`stepId: a, operationId: list, onSuccess: [{name: e, type: end}], onFailure: [{name: r, type: retry, stepId: make}]`, making),
			replies{"GET /items": {missing, "200 {}"}}, passes(), "GET /items", "POST /items", "GET /items"),
		Entry("along a jump that foresees the failure",
			flow(`stepId: a, operationId: list, onFailure: [{name: g, type: goto, stepId: make, criteria: [{condition: $statusCode == 404}]}]`, making),
			replies{"GET /items": {missing}}, passes(), "GET /items", "POST /items"),
		Entry("and still fails after a jump that only tidies up",
			flow(`stepId: a, operationId: list, `+wants200+`, onFailure: [{name: r, type: retry}, {name: g, type: goto, stepId: make}]`, making),
			replies{"GET /items": {missing}}, fails("expect/criterion"), "GET /items", "GET /items", "POST /items"),
		Entry("or after one whose criteria take in any error",
			flow(`stepId: a, operationId: list, `+wants200+`, onFailure: [{name: g, type: goto, stepId: make, criteria: [{condition: $statusCode != 200}]}]`, making),
			replies{"GET /items": {missing}}, fails("expect/criterion"), "GET /items", "POST /items"),
		Entry("and fails at an end that follows a failure",
			flow(`stepId: a, operationId: list, `+wants200+`, onFailure: [{name: e, type: end, criteria: [{condition: $statusCode == 404}]}]`, making),
			replies{"GET /items": {missing}}, fails("expect/criterion"), "GET /items"),
	)

	DescribeTable("judges a criterion",
		func(criterion string, want verdict) {
			reply := `200 {"state": "Open", "tags": ["it's"], "n": 3}` + "\nX-Count: 12"
			newShop(replies{"POST /items": {reply}}, flow(`stepId: a, operationId: create, requestBody: {payload: {tag: it's}}, successCriteria: [{`+criterion+`}]`)).run(want)
		},
		Entry("simple", `condition: "$response.body#/state == 'OPEN' && $response.header.x-count > 9 && $method == 'post'"`, passes()),
		Entry("simple, broken", `condition: $response.body.n < 3`, fails("expect/criterion")),
		Entry("regex", `type: regex, context: $statusCode, condition: '^2\d{2}$'`, passes()),
		Entry("regex, which minds case", `type: regex, context: $response.body#/state, condition: ^open`, fails("expect/criterion")),
		Entry("regex, on nothing", `type: regex, context: $response.body#/nothing, condition: '.*'`, fails("expect/criterion")),
		Entry("jsonpath, with a quote in a value", `type: {type: jsonpath, version: rfc9535}, context: $response.body, condition: "$.tags[?@ == '{$request.body#/tag}']"`, passes()),
		Entry("jsonpath, with no node", `type: jsonpath, context: $response.body, condition: '$.tags[1]'`, fails("expect/criterion")),
	)

	DescribeTable("sends a body",
		func(step, sent string) {
			s := newShop(nil, flow("stepId: a, "+step))
			s.run(passes(), "--var", `text=a "b" & c`)
			Expect(s.sent()).To(Equal([]string{sent}))
		},
		Entry("as JSON text", `operationId: create, requestBody: {contentType: application/json, payload: '{"t": "{$inputs.text}"}'}`, `POST /items {"t": "a \"b\" & c"}`),
		Entry("as a form", `operationId: submit, requestBody: {payload: {t: $inputs.text}}`, `POST /form t=a%20%22b%22%20%26%20c`),
		Entry("as a form's text", `operationId: submit, requestBody: {payload: 'n=1&t={$inputs.text}'}`, `POST /form n=1&t=a%20%22b%22%20%26%20c`),
		Entry("with replacements", `operationId: create, requestBody: {payload: '{"a": [1], "b": [{"k": 1}, {"k": 2}]}', replacements: [
    {target: /a/-, value: 2}, {target: /c/d~1e, value: true}, {target: '$.b[?@.k == 2].k', targetSelectorType: jsonpath, value: 5}]}`,
			`POST /items {"a":[1,2],"b":[{"k":1},{"k":5}],"c":{"d/e":true}}`),
	)

	It("stops a loop that never ends", func() {
		s := newShop(nil, flow(`stepId: a, operationId: list, onSuccess: [{name: again, type: goto, workflowId: w}]`))
		Expect(s.run(unjudged()).Case("w").Reason).To(ContainSubstring("still loops"))
		Expect(s.sent()).To(HaveLen(1001))
	})

	It("does not pass when it stops at a rule that is switched off", func() {
		s := newShop(replies{"GET /items": {missing}}, flow(`stepId: a, operationId: list, `+wants200, making))
		s.Write(rig.Files{"conform.yaml": `rules: {expect/criterion: "off"}`})
		Expect(s.run(unjudged()).Case("w").Outcome).To(Equal(reports.Skip))
	})

	It("keeps its key for a retry after a busy answer, and only then", func() {
		s := newShop(replies{"POST /items": {busy, taken, "201 {}"}}, flow(making+`, onFailure: [{name: r, type: retry, retryLimit: 2}]`))
		s.run(passes())
		keys := s.header("Idempotency-Key")
		Expect(keys[1]).To(Equal(keys[0]))
		Expect(keys[2]).NotTo(BeElementOf("", keys[0]))
	})

	It("says what a criterion wanted, what it got, and where", func() {
		s := newShop(replies{"GET /items": {`200 {"n": 1}`}},
			flow(`stepId: a, operationId: list, successCriteria: [{type: jsonpath, context: $response.body, condition: '$[?@.n == 1]'}]`))
		found := s.run(fails("expect/criterion")).Case("w").Findings[0]
		Expect(found.Want).To(Equal("a node at $[?@.n == 1] in $response.body"))
		Expect(found.Got).To(HavePrefix(`$response.body is {"n":1}; a filter tests the members`))
		Expect(found.Where).To(Equal(flowFile + ":7:107"))
		Expect(found.Operation).To(Equal("list"))
	})

	It("merges the parameters of its step, itself and the components", func() {
		s := newShop(nil, flows(`
- workflowId: w
  parameters:
  - {name: x-trace, in: header, value: shared}
  - {name: id, in: path, value: 1}
  - {name: session, in: cookie, value: s1}
  steps:
  - stepId: a
    operationId: list
    parameters:
    - {name: X-Trace, in: header, value: own}
    - {reference: $components.parameters.limit, value: 5}
    - {name: tags, in: query, value: [a, b]}
    - {name: api_key, in: query, value: k}
  - {stepId: b, operationId: show, parameters: [{name: q, in: querystring, value: 'x={$inputs.x}'}]}
components:
  parameters:
    limit: {name: limit, in: query, value: 100}
`))
		s.run(passes(), "--var", "x=a&b")
		Expect(s.sent()).To(Equal([]string{"GET /items?tags=a&tags=b&limit=5&api_key=k", "GET /items/1?x=a%26b"}))
		Expect(s.header("X-Trace")).To(Equal([]string{"own", "shared"}))
		Expect(s.header("Cookie")).To(HaveEach("session=s1"))
	})

	Describe("with inputs", func() {
		var s *shop
		BeforeEach(func() {
			s = newShop(nil, flows(`
- workflowId: w
  inputs: {$ref: '#/components/inputs/order'}
  steps:
  - stepId: a
    operationId: create
    requestBody:
      payload: {n: $inputs.count, zip: $inputs.zip, city: $inputs.to.city, note: $inputs.note, pin: $inputs.pin}
    successCriteria: [{condition: $statusCode == 200}]
components:
  inputs:
    count: {type: integer, minimum: 1}
    order:
      required: [count]
      properties:
        count: {$ref: '#/components/inputs/count'}
        zip: {type: string}
        to: {type: object, default: {city: Oslo}}
        note: {type: string}
        pin: {type: string, format: password}
`))
		})
		It("types them by their schema, takes defaults and leaves out the rest", func() {
			s.run(passes(), "--var", "count=3", "--var", "zip=150")
			Expect(s.sent()).To(Equal([]string{`POST /items {"city":"Oslo","n":3,"zip":"150"}`}))
		})
		It("is skipped without a required one", func() {
			Expect(s.run(unjudged()).Case("w").Reason).To(ContainSubstring("--var count=VALUE"))
			Expect(s.sent()).To(BeEmpty())
		})
		It("refuses one that breaks its schema", func() {
			Expect(s.run(verdict{exit: 2}, "--var", "count=0").Stderr).To(ContainSubstring(`the var "count" does not fit`))
		})
		It("keeps a password out of the report", func() {
			s.replies["POST /items"] = []string{taken}
			r := s.run(fails("expect/criterion"), "--var", "count=1", "--var", "pin=open-sesame", "--report", "json:r.json")
			Expect(r.String() + s.Read("r.json")).NotTo(ContainSubstring("open-sesame"))
		})
	})

	Describe("among others", func() {
		files := flows(`
- workflowId: setup
  steps: [{` + making + `}]
  outputs: {id: $steps.make.outputs.id}
- workflowId: use
  dependsOn: [setup]
  steps:
  - stepId: call
    workflowId: read
    parameters: [{name: id, value: $workflows.setup.outputs.id}]
    successCriteria: [{condition: $statusCode == 200 && $outputs.price == 4}]
    outputs: {price: $outputs.price}
    onSuccess: [{name: leave, type: goto, workflowId: $sourceDescriptions.lib.drop, parameters: [{name: id, value: $steps.call.outputs.price}]}]
  - {stepId: never, operationId: list}
- workflowId: read
  steps: [{stepId: a, operationId: show, parameters: [{name: id, in: path, value: $inputs.id}], outputs: {item: $response.body}}]
  outputs: {price: $steps.a.outputs.item#/price}
`)
		files[flowFile] = strings.Replace(files[flowFile], "}]\nworkflows", "}, {name: lib, url: ../my%20lib.json}]\nworkflows", 1)
		files["my lib.json"] = `{"arazzo": "1.0.0", "sourceDescriptions": [{"name": "s", "url": "openapi.yaml"}], "workflows": [{"workflowId": "drop",
			"steps": [{"stepId": "a", "operationId": "remove", "parameters": [{"name": "id", "in": "path", "value": "$inputs.id"}]}]}]}`

		It("runs what it depends on, calls and goes to", func() {
			s := newShop(replies{"POST /items": {`201 {"id": 7}`}, "GET /items/7": {`200 {"price": 4}`}}, files)
			r := s.run(passes())
			Expect(s.sent()).To(Equal([]string{"POST /items", "POST /items", "GET /items/7", "DELETE /items/4"}))
			Expect(r.Case("read").Reason).To(ContainSubstring("runs as a part of use"))
		})
		It("fails with what it depends on", func() {
			s := newShop(replies{"POST /items": {taken}}, files)
			s.run(fails("expect/success"), "--only", "use")
			Expect(s.sent()).To(HaveLen(1))
		})
		It("fails with what it calls", func() {
			newShop(replies{"POST /items": {`201 {"id": 7}`}, "GET /items/7": {missing}}, files).run(fails("expect/success"), "--only", "use")
		})
		It("is named after its file if another has its id", func() {
			s := newShop(nil, flow(making))
			s.Write(rig.Files{"suites/b.arazzo.yml": s.Read(flowFile)})
			Expect(s.Conform("run", "--dry-run", "--no-probes").Stdout).To(Equal("suites/b/w (http)\nsuites/shop/w (http)\n"))
		})
	})

	Describe("finds its spec", func() {
		It("in its source, when none is given", func() {
			s := newShop(replies{"GET /items/1": {`200 {"price": "free"}`}}, flow(`stepId: a, operationId: show, parameters: [{name: id, in: path, value: 1}]`))
			s.Write(rig.Files{flowFile: strings.Replace(s.Read(flowFile), "../openapi.yaml", "api.yaml", 1), "suites/api.yaml": shopSpec})
			Expect(os.Remove(filepath.Join(s.Path, "openapi.yaml"))).To(Succeed())
			s.run(fails("spec/body"))
			s.run(fails("spec/body"), flowFile)
		})
		It("in --spec, and fetches no source", func() {
			s := newShop(nil, flow(making))
			s.Write(rig.Files{flowFile: strings.Replace(s.Read(flowFile), "../openapi.yaml", "'"+s.url+"/spec'", 1)})
			Expect(os.Rename(filepath.Join(s.Path, "openapi.yaml"), filepath.Join(s.Path, "copy.yaml"))).To(Succeed())
			s.refuses("--spec")
			s.run(passes(), "--spec", "copy.yaml")
			Expect(s.sent()).To(Equal([]string{"POST /items"}))
		})
		It("and sends nothing that is meant for another API", func() {
			s := newShop(nil, flow(`stepId: a, operationId: $sourceDescriptions.bank.create`))
			s.Write(rig.Files{flowFile: strings.Replace(s.Read(flowFile), "yaml}]", "yaml}, {name: bank, url: ../bank.yaml}]", 1), "bank.yaml": shopSpec})
			Expect(s.run(unjudged()).Case("w").Outcome).To(Equal(reports.Skip))
			Expect(s.sent()).To(BeEmpty())
		})
	})

	criterion := func(text string) rig.Files { return flow(making + ", successCriteria: [{" + text + "}]") }
	parameter := func(text string) rig.Files { return flow("stepId: a, operationId: list, parameters: [{" + text + "}]") }
	DescribeTable("is refused",
		func(files rig.Files, words ...string) { newShop(nil, files).refuses(words...) },
		Entry("for XPath", criterion(`type: xpath, context: $response.body, condition: /a`), ":7:101: XPath is not supported"),
		Entry("for XPath in a replacement", flow(making+`, requestBody: {contentType: application/xml, payload: <a/>, replacements: [{target: /a, value: 1}]}`), "XPath"),
		Entry("for another JSONPath", criterion(`type: jsonpath, version: jsonpath-plus, context: $response.body, condition: $.a`), "jsonpath-plus"),
		Entry("for an AsyncAPI source", rig.Files{flowFile: strings.Replace(flow(making)[flowFile], "yaml}", "yaml, type: asyncapi}", 1)}, "AsyncAPI is not supported"),
		Entry("for an AsyncAPI step", flow(`stepId: a, channelPath: x`), "AsyncAPI"),
		Entry("for its version", rig.Files{flowFile: "arazzo: 2.0.0"}, `Arazzo "2.0.0" is not supported`),
		Entry("for an empty file", rig.Files{flowFile: ""}, `"arazzo" is missing`),
		Entry("for no workflows", flows(""), `"workflows" is empty`),
		Entry("for no steps", flows("- {workflowId: w, steps: []}"), `"steps" is empty`),
		Entry("for no criteria", flow(making+", successCriteria: []"), `"successCriteria" is empty`),
		Entry("for an unknown key", flow(making+", successCritera: [], x-note: fine"), `did you mean "successCriteria"?`),
		Entry("for an unknown operation", flow(`stepId: a, operationId: craete`), `did you mean "create"?`),
		Entry("for two steps of one id", flow(making, making), `:8:14: duplicate stepId "make"`),
		Entry("for a missing path parameter", flow(`stepId: a, operationId: show`), `needs the path parameter "id"`),
		Entry("for a misspelt parameter", parameter(`name: limti, in: query, value: 1`), `did you mean "limit"?`),
		Entry("for a parameter in the wrong place", parameter(`name: limit, in: header, value: 1`), "in the query, not in the header"),
		Entry("for an unknown component", parameter(`reference: $components.parameters.page`), `unknown component "page"`),
		Entry("for a misspelt expression", parameter(`name: limit, in: query, value: $input.n`), `did you mean "inputs"?`),
		Entry("for an expression without braces", parameter(`name: X-Trace, in: header, value: Bearer $inputs.t`), "put it in braces"),
		Entry("for an answer that is read too early", parameter(`name: limit, in: query, value: $response.body#/n`), "before the step is sent"),
		Entry("for an output that is read too early", flow(`stepId: a, operationId: show, `+madeID, making), "before the step make has run"),
		Entry("for an unknown output", criterion(`condition: $steps.make.outputs.di == 1`), `has no output "di"`),
		Entry("for a single =", criterion(`condition: $statusCode = 200`), `expected an operator at "= 200"`),
		Entry("for unquoted text", criterion(`condition: $method == POST`), `'text'`),
		Entry("for a pattern without a context", criterion(`type: regex, condition: a`), `"context" is missing`),
		Entry("for a bad JSONPath", criterion(`type: jsonpath, context: $response.body, condition: '$[?'`), "bad JSONPath"),
		Entry("for a jump to nowhere", flow(making+`, onSuccess: [{name: g, type: goto, stepId: makke}]`), `did you mean "make"?`),
		Entry("for a retry after a success", flow(making+`, onSuccess: [{name: g, type: retry}]`), "use end or goto"),
		Entry("for a circle of workflows", flows("- {workflowId: w, dependsOn: [w], steps: [{"+making+"}]}"), "depends on itself"),
		Entry("for a circle of steps", flow(making+", dependsOn: [make]"), "depends on itself"),
	)
})
