package verdicts_test

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

const (
	needsA = "{schema: {type: object, required: [a]}}"
	inJSON = "{200: {content: {application/json: " + needsA + "}}}"
)

func gzipped(body string) answer {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(body))
	_ = w.Close()
	return answer{header: map[string]string{"Content-Encoding": "gzip"}, body: packed.String()}
}

func headed(name, value string) answer { return answer{header: map[string]string{name: value}} }

// expectRules runs a step that takes any status, and checks which spec rules speak.
func expectRules(files rig.Files, a answer, want []string) {
	GinkgoHelper()
	files["suites/a.yaml"] = "cases: [{name: get, steps: [{call: get, expect: {status: [2xx, 3xx, 4xx]}}]}]"
	r := run(files, a)
	Expect(r.Exit).To(BeNumerically("<=", 1), "%v", r)
	got := slices.DeleteFunc(r.Rules(), func(id string) bool { return !strings.HasPrefix(id, "spec/") })
	Expect(got).To(ConsistOf(want), "%v", r)
}

func answers(version string) func(string, answer, ...string) {
	return func(responses string, a answer, want ...string) {
		expectRules(rig.Files{"openapi.yaml": answering(version, responses)}, a, want)
	}
}

var _ = DescribeTable("an answer under OpenAPI 3", answers(v31),
	Entry("is one JSON value", inJSON, answer{body: " {\"a\":1}\r\n"}),
	Entry("with junk after it", inJSON, answer{body: `{"a":1} junk`}, "spec/json"),
	Entry("twice", inJSON, answer{body: `{"a":1}{"a":1}`}, "spec/json"),
	Entry("cut short", inJSON, answer{body: `{"a":`}, "spec/json"),
	Entry("with NaN", inJSON, answer{body: `{"a":NaN}`}, "spec/json"),
	Entry("empty", inJSON, answer{}, "spec/body"),
	Entry("with a duplicate key", inJSON, answer{body: `{"a":{"b":1,"\u0062":2}}`}, "spec/clean-json"),
	Entry("with invalid UTF-8", inJSON, answer{body: "{\"a\":\"\xe9\"}"}, "spec/clean-json"),
	Entry("with a byte order mark", inJSON, answer{body: "\uFEFF{\"a\":1}"}, "spec/clean-json"),

	Entry("with a charset", inJSON, labelled("Application/JSON; charset=utf-8", `{"a":1}`)),
	Entry("with a charset, and wrong", inJSON, labelled("application/json;charset=UTF-8", "{}"), "spec/body"),
	Entry("in a +json type", inJSON, labelled("application/vnd.api+json", "{}"), "spec/body"),
	Entry("gzipped", inJSON, gzipped(`{"a":1}`)),
	Entry("gzipped, and wrong", inJSON, gzipped("{}"), "spec/body"),
	Entry("as HTML", inJSON, labelled("text/html", "<p>"), "spec/media-type"),
	Entry("as JSON that is labelled text", inJSON, labelled("text/plain", "{}"), "spec/media-type", "spec/body"),
	Entry("where the spec gives a charset", "{200: {content: {'application/json; charset=utf-8': "+needsA+"}}}", answer{body: "{}"}, "spec/body"),
	Entry("in one of two versions", "{200: {content: {'application/json; v=1': "+needsA+", 'application/json; v=2': {schema: {type: array}}}}}",
		labelled("application/json; v=2", "[]")),
	Entry("under a wildcard", "{200: {content: {'*/*': "+needsA+"}}}", answer{body: "{}"}, "spec/body"),
	Entry("as XML", "{200: {content: {application/xml: "+needsA+"}}}", labelled("application/xml", "<a/>")),
	Entry("as HTML that is documented", "{200: {content: {text/html: {schema: {type: string}}}}}", labelled("text/html", "<p>")),
	Entry("as an event stream", "{200: {content: {text/event-stream: "+needsA+"}}}", labelled("text/event-stream", "data: 1\n\n")),
	Entry("as a stream of JSON", "{200: {content: {application/stream+json: {}}}}", labelled("application/stream+json", "{}\n{}\n")),
	Entry("as lines that one schema describes", "{200: {content: {application/x-ndjson: "+needsA+"}}}", labelled("application/x-ndjson", "{\"a\":1}\n{}\n"), "spec/body"),
	Entry("as a number in plain text", "{200: {content: {text/plain: {schema: {type: integer}}}}}", labelled("text/plain", "12\n")),
	Entry("as plain text that is no number", "{200: {content: {text/plain: {schema: {type: integer}}}}}", labelled("text/plain", "x"), "spec/body"),
	Entry("as a file", "{200: {content: {'*/*': {schema: {type: string, format: binary}}}}}", answer{body: "{}"}),

	Entry("with an undocumented status", inJSON, answer{status: http.StatusCreated}, "spec/status"),
	Entry("with an undocumented redirect", inJSON, answer{status: http.StatusTemporaryRedirect}, "spec/status"),
	Entry("in a lower-case range", "{4xx: {content: {application/json: "+needsA+"}}}", answer{status: http.StatusConflict, body: "{}"}, "spec/body"),
	Entry("by its status before its range", "{4XX: {content: {application/json: "+needsA+"}}, 409: {}}", answer{status: http.StatusConflict, body: "{}"}),
	Entry("by its range before the default", "{default: {content: {application/json: "+needsA+"}}, 4XX: {}}", answer{status: http.StatusConflict, body: "{}"}),
	Entry("with no content by its status", "{204: {content: {application/json: "+needsA+"}}}", answer{status: http.StatusNoContent}),

	Entry("without a required header", "{200: {headers: {X-N: {required: true, schema: {type: integer}}}}}", answer{}, "spec/header"),
	Entry("with a header in another case", "{200: {headers: {x-n: {required: true, schema: {type: integer}}}}}", headed("X-N", "1")),
	Entry("with a header of the wrong type", "{200: {headers: {X-N: {schema: {type: integer}}}}}", headed("X-N", "x"), "spec/header"),
	Entry("with a list in a header", "{200: {headers: {X-N: {schema: {type: array, items: {type: integer}}}}}}", headed("X-N", "1, 2")),
)

var _ = DescribeTable("an answer under OpenAPI 3.2", answers(v32),
	Entry("as JSON Lines", "{200: {content: {application/jsonl: {itemSchema: {required: [a]}}}}}", labelled("application/jsonl", "{\"a\":1}\n{\"a\":2}\n")),
	Entry("with a wrong line", "{200: {content: {application/jsonl: {itemSchema: {required: [a]}}}}}", labelled("application/jsonl", "{\"a\":1}\n{}\n"), "spec/body"),
	Entry("with too many lines", "{200: {content: {application/jsonl: {schema: {type: array, maxItems: 1}}}}}", labelled("application/jsonl", "1\n2\n"), "spec/body"),
	Entry("as a JSON text sequence", "{200: {content: {application/json-seq: {itemSchema: {type: integer}}}}}", labelled("application/json-seq", "\x1e1\n\x1e\"2\"\n"), "spec/body"),
)

var _ = DescribeTable("an answer under an untidy or a split spec", func(files rig.Files, want ...string) {
	expectRules(files, answer{body: "{}"}, want)
},
	Entry("a media type behind $ref", rig.Files{"openapi.yaml": answering(v32, "{200: {content: {application/json: {$ref: '#/components/mediaTypes/A'}}}}") +
		"components: {mediaTypes: {A: " + needsA + "}}"}, "spec/body"),
	Entry("produces at the root", rig.Files{"openapi.yaml": answering(swagger, "{200: "+needsA+"}") + "produces: [application/xml]"}, "spec/media-type", "spec/body"),
	Entry("no produces at all", rig.Files{"openapi.yaml": answering(swagger, "{200: "+needsA+"}")}, "spec/body"),
	Entry("a response that refers to a schema", rig.Files{"openapi.yaml": answering(swagger, "{200: {$ref: '#/definitions/A'}}") +
		"definitions: {A: {type: array}}"}, "spec/body"),
	Entry("a $ref into an extension", rig.Files{"openapi.yaml": answering(swagger, "{200: {$ref: '#/x-answers/A'}}") + "x-answers: {A: " + needsA + "}"}, "spec/body"),
	Entry("files that refer to their neighbours", rig.Files{
		"openapi.yaml":       v30 + "\npaths: {/a: {$ref: 'my paths/a.yml'}}",
		"my paths/a.yml":     "get: {operationId: get, responses: {200: {$ref: '../parts/all%20é.json#/ok'}}}",
		"parts/all é.json":   `{"ok": {"content": {"application/json": {"schema": {"$ref": "schemas.yaml#/default"}}}}}`,
		"parts/schemas.yaml": "default: {$ref: '#/a~1b'}\na/b: {required: [a]}",
	}, "spec/body"),
	Entry("YAML anchors and merges", rig.Files{"openapi.yaml": "x-base: &base {required: [a], type: array}\n" +
		answering(v30, "{200: {content: {application/json: {schema: {<<: *base, type: object}}}}}")}, "spec/body"),
)

var _ = DescribeTable("an error that comes with 200", func(responses, body string, want ...string) {
	files := rig.Files{
		"openapi.yaml":  answering(v31, responses) + "x-conform: {envelope: {when: {$.ok: false}, code: $.error}}",
		"suites/a.yaml": "cases: [{name: get, steps: [{call: get, expect: {code: gone}}]}]",
	}
	Expect(run(files, answer{body: body}).Rules()).To(ConsistOf(want))
},
	Entry("need not fit a schema that is only the success's", inJSON, `{"ok":false,"error":"gone"}`),
	Entry("must fit one that describes it", "{200: {content: {application/json: {schema: {properties: {error: {maxLength: 2}}}}}}}", `{"ok":false,"error":"gone"}`, "spec/body"),
)

var _ = DescribeTable("a raw step is judged as its operation", func(template, path string) {
	files := rig.Files{
		"openapi.yaml":  strings.Replace(answering(v31, inJSON), "/a:", "'"+template+"':", 1),
		"suites/a.yaml": "cases: [{name: get, steps: [{http: {path: '" + path + "'}}]}]",
	}
	Expect(run(files, answer{body: "{}"}).Rules()).To(ConsistOf("spec/body"))
}, Entry(nil, "/café", "/café"), Entry(nil, "/café", "/caf%C3%A9"), Entry(nil, "/a?k=1", "/a?j=2&k=1"))

var _ = It("a contract names a Swagger 2 schema as OpenAPI 3 would", func() {
	spec := returning(swagger, "A: {}, E: {required: [e]}") + "\nx-conform: {envelope: {schema: {$ref: '#/components/schemas/E'}}}"
	Expect(run(rig.Files{"openapi.yaml": spec}, answer{status: http.StatusNotFound, body: "{}"}).Rules()).To(ContainElement("envelope/shape"))
})
