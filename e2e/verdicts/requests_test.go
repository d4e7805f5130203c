package verdicts_test

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

// A recorder keeps each request as "METHOD target body".
type recorder struct {
	http.Handler
	mu    sync.Mutex
	lines []string
}

func (r *recorder) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	r.mu.Lock()
	r.lines = append(r.lines, strings.TrimSpace(request.Method+" "+request.RequestURI+" "+string(body)))
	r.mu.Unlock()
	r.Handler.ServeHTTP(w, request)
}

func (r *recorder) requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lines
}

var _ = DescribeTable("a call is serialised as the spec says", func(version, path, operation, call, want string) {
	server := &recorder{Handler: answer{}}
	r := run(rig.Files{
		"openapi.yaml":  version + "\npaths: {'" + path + "': " + operation + "}",
		"suites/a.yaml": "cases: [{name: a, steps: [{call: op, " + call + "}]}]",
	}, server)
	Expect(r.Exit).To(BeZero(), "%v", r)
	Expect(server.requests()).To(ConsistOf(want))
},
	Entry("reserved characters in a path", v30, "/a/{id}", "{get: {operationId: op}}", `params: {id: "x/y?z#% é"}`, "GET /a/x%2Fy%3Fz%23%25%20%C3%A9"),
	Entry("deepObject", v30, "/a", "{get: {operationId: op, parameters: [{name: f, in: query, style: deepObject, explode: true}]}}",
		"params: {f: {a: 1, b: x y}}", "GET /a?f%5Ba%5D=1&f%5Bb%5D=x%20y"),
	Entry("explode by default", v30, "/a", "{get: {operationId: op, parameters: [{name: n, in: query}]}}", "params: {n: [1, 2]}", "GET /a?n=1&n=2"),
	Entry("explode: false", v30, "/a", "{get: {operationId: op, parameters: [{name: n, in: query, explode: false}]}}", "params: {n: [1, 'a,b']}", "GET /a?n=1,a%2Cb"),
	Entry("pipeDelimited does not explode by default", v30, "/a", "{get: {operationId: op, parameters: [{name: n, in: query, style: pipeDelimited}]}}",
		"params: {n: [1, 2]}", "GET /a?n=1%7C2"),
	Entry("JSON in a query", v30, "/a", "{get: {operationId: op, parameters: [{name: q, in: query, content: {application/json: {}}}]}}",
		"params: {q: {a: 1}}", "GET /a?q=%7B%22a%22%3A1%7D"),
	Entry("an operation's parameter over its path's", v30, "/a", "{parameters: [{name: n, in: query}], get: {operationId: op, parameters: [{name: n, in: query, explode: false}]}}",
		"params: {n: [1, 2]}", "GET /a?n=1,2"),
	Entry("a form", v30, "/a", "{post: {operationId: op, requestBody: {content: {application/x-www-form-urlencoded: {}}}}}", "body: {a: x&y, n: [1, 2]}", "POST /a a=x%26y&n=1&n=2"),
	Entry("csv by default in Swagger 2", swagger, "/a", "{get: {operationId: op, parameters: [{name: n, in: query, type: array}]}}", "params: {n: [1, 2]}", "GET /a?n=1,2"),
	Entry("multi", swagger, "/a", "{get: {operationId: op, parameters: [{name: n, in: query, type: array, collectionFormat: multi}]}}", "params: {n: [1, 2]}", "GET /a?n=1&n=2"),
	Entry("tsv", swagger, "/a", "{get: {operationId: op, parameters: [{name: n, in: query, type: array, collectionFormat: tsv}]}}", "params: {n: [1, 2]}", "GET /a?n=1%092"),
	Entry("pipes in a path", swagger, "/a/{n}", "{get: {operationId: op, parameters: [{name: n, in: path, type: array, collectionFormat: pipes}]}}", "params: {n: [1, 2]}", "GET /a/1%7C2"),
	Entry("formData", swagger, "/a", "{post: {operationId: op, parameters: [{name: a, in: formData, type: string}]}}", "body: {a: b}", "POST /a a=b"),
	Entry("a body parameter", swagger, "/a", "{post: {operationId: op, parameters: [{name: b, in: body, schema: {}}]}}", "body: {a: b}", `POST /a {"a":"b"}`),
	Entry("QUERY", v32, "/a", "{query: {operationId: op, requestBody: {content: {application/json: {}}}}}", "body: {a: 1}", `QUERY /a {"a":1}`),
	Entry("an additional operation", v32, "/a", "{additionalOperations: {PURGE: {operationId: op}}}", "params: {}", "PURGE /a"),
	Entry("a whole query string", v32, "/a", "{get: {operationId: op, parameters: [{name: q, in: querystring, content: {application/x-www-form-urlencoded: {}}}]}}",
		"params: {q: {a: 1, b: 2}}", "GET /a?a=1&b=2"),
)

var _ = Describe("a request", func() {
	It("keeps a long integer exact from answer to path, body and report", func() {
		server := &recorder{Handler: answer{body: `{"id":9007199254740993}`}}
		r := run(rig.Files{"suites/a.yaml": `cases:
- name: a
  steps:
  - {http: {method: GET, path: /a}, save: {id: $.id}}
  - {http: {method: PUT, path: "/a/${id}", body: {id: "${id}", price: 2.070}}, expect: {equal: {$.id: 9007199254740992}}}`}, server)
		Expect(server.requests()).To(ContainElement(`PUT /a/9007199254740993 {"id":9007199254740993,"price":2.070}`))
		Expect(r.Case("a").Findings).To(ConsistOf(HaveField("Got", ContainSubstring("9007199254740993"))))
	})

	It("leaves out a required readOnly field", func() {
		server := &recorder{Handler: answer{}}
		rig.NewFolder(rig.Files{"openapi.yaml": v30 + `
x-conform: {operations: {op: {readOnly: true}}}
paths: {/a: {post: {operationId: op, requestBody: {required: true, content: {application/json: {schema: {
  type: object, required: [id, key], properties: {id: {type: integer, readOnly: true}, key: {enum: [k], writeOnly: true}}}}}}}}}`,
		}).Conform("run", "--url", rig.Serve(server), "--only", "probe/op/valid")
		Expect(server.requests()).To(HaveEach(`POST /a {"key":"k"}`))
	})

	It("is no negative case if its wrong type is right once it is text", func() {
		r := rig.NewFolder(rig.Files{"openapi.yaml": v30 + `
paths: {/a: {get: {operationId: op, parameters: [
  {name: s, in: query, required: true, schema: {type: string}},
  {name: l, in: query, schema: {type: array, items: {type: string}}},
  {name: n, in: query, schema: {type: integer}}]}}}`,
		}).Judge("run", "--only", "probe/op/*", "--url", rig.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, err := strconv.Atoi(r.FormValue("n")); r.Form.Has("n") && err != nil || !r.Form.Has("s") {
				w.WriteHeader(http.StatusBadRequest)
			}
		})))
		Expect(r.Exit).To(BeZero(), "%v", r)
		Expect(r.Report.Cases).To(ContainElement(And(HaveField("Name", ContainSubstring("invalid")), HaveField("Outcome", reports.Pass))))
	})

	It("goes to --url and never to the spec's servers, with a hint at a base path that is missing", func() {
		other, server := &recorder{Handler: answer{}}, &recorder{Handler: answer{status: http.StatusNotFound}}
		r := run(rig.Files{"openapi.yaml": answering(v30, "{200: {}}") + "servers: [{url: '" + rig.Serve(other) + "/api/v2'}]"}, server)
		Expect(other.requests()).To(BeEmpty())
		Expect(server.requests()).To(ConsistOf("GET /a"))
		Expect(r.String()).To(ContainSubstring("/api/v2"))
	})
})
