package arazzo

import (
	"net/http"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/script/scripttest"
	"github.com/conform/conform/internal/source"
)

const answer = `{"s": "It's Open", "n": 10, "big": 9007199254740993, "t": true, "f": false, "none": null, "digits": "9",
	"list": [{"id": 1}], "a/b": {"~": 1}, "0": "zero"}`

// answered returns a place in a workflow after an exchange, and a frame that has had it.
func answered() (scope, *frame) {
	w := &workflow{document: &document{}, given: map[string]any{"limit": "10", "a.b": true, "a": map[string]any{"c": "d"}}}
	x := &core.Exchange{
		Request: &core.Request{Params: map[string]any{"path:id": "t1"}},
		Text:    []byte(answer), Content: jsonv.Decode([]byte(answer)),
		HTTP: &core.HTTPExchange{Method: http.MethodGet, URL: "http://api.test/t1?q=a%20b", Status: http.StatusOK, Header: http.Header{"X-Count": {"12"}}},
	}
	return scope{Compiler: &Compiler{}, workflow: w, answered: true}, &frame{execution: &execution{last: x}, inputs: w.given}
}

var conditions = map[string]truth{
	"$statusCode == 200": yes, "$statusCode==200.0": yes, "$statusCode != 200": no, "$statusCode == '200'": yes,
	"$statusCode >= 200 && $statusCode < 300": yes, "$statusCode > 200": no, "$statusCode <= 199": no,
	"true || false && false": yes, "(true || false) && false": no, "!($statusCode == 404)": yes, "!$response.body#/t": no,

	"$response.body#/s == 'it''s open'": yes, "$response.body#/s != 'IT''S OPEN'": no, "'a' < 'B'": yes,
	"$response.body#/big == 9007199254740992": no, "$response.body#/big > 9007199254740992": yes,
	"$response.body#/digits < $inputs.limit": yes, "'1.0' == '1'": no, "'0x10' == 16": no, "$response.header.x-count > 9": yes,
	"$response.body#/s > 1": no, "$response.body#/s <= 1": no, "$response.body#/t == 'TRUE'": yes, "$response.body#/t == 1": no,

	"$response.body#/none == null": yes, "$response.body#/missing == null": yes, "$response.body#/n != null": yes,
	"$response.body#/missing != null": no, "$response.body#/missing != 'x'": no, "$response.body#/missing < 1": no,
	"$response.body#/t": yes, "$response.body#/f": no, "$response.body#/missing": no,

	"$response.body.list[0].id == 1": yes, "$response.body#/list/0/id == 1": yes, "$response.body#/list/1/id == 1": no,
	"$response.body#/a~1b/~0 == 1": yes, "$response.body#/0 == 'zero'": yes, "$inputs.a.b && $inputs.a.c == 'd'": yes,
	"$inputs.a#/c == 'd'": yes, "'n={$response.body#/n}' == 'n=10'": yes,
	"$request.path.id == 't1' && $request.query.q == 'a b' && $method == 'get'": yes,
}

func TestConditions(t *testing.T) {
	for written, want := range conditions {
		s, f := answered()
		parsed := s.condition(written, core.Pos{})
		g := NewWithT(t)
		g.Expect(s.Err()).NotTo(HaveOccurred(), written)
		g.Expect(parsed.holds(f)).To(Equal(want), written)
	}
}

func TestBadConditions(t *testing.T) {
	for _, written := range []string{
		"", "statusCode == 200", "$statusCode === 200", "$statuscode == 200", "(true", "true)", "'a", "1 < 2 < 3", "true &", "true &&",
		"$response.status == 200", "$response.body#id == 1", "$statusCode.x == 1", "$steps.a.id == 1", "$message.payload == 1",
	} {
		s, _ := answered()
		s.condition(written, core.Pos{})
		NewWithT(t).Expect(s.Err()).To(HaveOccurred(), written)
	}
}

func FuzzExpressions(f *testing.F) {
	for written := range conditions {
		f.Add(written)
	}
	f.Fuzz(func(t *testing.T, written string) {
		s, run := answered()
		if v := s.value(source.FromValue(written, core.Pos{})); s.Err() == nil && len(s.workflow.reads) == 0 {
			NewWithT(t).Expect(v.eval(run)).To(Equal(written), "text with no expression is sent as it is")
		}
		s, run = answered()
		parsed := s.condition(written, core.Pos{})
		if s.Err() != nil {
			return
		}
		// What the status alone settles must agree with the whole answer.
		if supposed := parsed.holds(&frame{supposed: http.StatusOK}); supposed != open {
			NewWithT(t).Expect(parsed.holds(run)).To(Equal(supposed))
		}
	})
}

func FuzzWorkflows(f *testing.F) {
	const head = "arazzo: 1.1.0\nsourceDescriptions: [{name: a, url: a.yaml}, {name: b, url: fuzz.yaml, type: arazzo}]\n"
	for _, seed := range []string{
		"", head + "workflows: [{}, 1, {steps: [{}, {workflowId: x, parameters: [1, {}], onSuccess: [{}], dependsOn: [x.steps.y]}]}]",
		head + `workflows:
- {workflowId: v, dependsOn: [w], steps: [{stepId: s, workflowId: $sourceDescriptions.b.w, outputs: {o: $outputs.o}, onSuccess: [{name: n, type: goto, stepId: s}]}]}
- workflowId: w
  outputs: {o: {context: $steps.s.outputs.o, selector: $..id, type: jsonpath}}
  steps:
  - {stepId: s, operationId: createTask, requestBody: {payload: '{"a": []}', replacements: [{target: /a/0, value: 1}]}, outputs: {o: $response.body},
    successCriteria: [{condition: $statusCode == 201}], onFailure: [{name: r, type: retry, workflowId: v}]}`,
	} {
		f.Add([]byte(seed))
	}
	coord := scripttest.Coord(f)
	scripttest.Fuzz(f, "suites/*.arazzo.yaml", func(root *source.Node) ([]*core.Case, error) {
		return (&Compiler{Contract: coord, Files: fstest.MapFS{}}).Compile([]*source.Node{root})
	})
}
