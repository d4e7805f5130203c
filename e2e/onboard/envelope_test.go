package onboard_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

// A style is one way in which APIs answer with an error.
type style struct {
	body      string // with CODE, NUMBER and ID to fill in
	schema    string
	mediaType string
	always200 bool
	drafted   []string // lines of the contract, whether it comes from the spec or the server
}

func (s style) serve() string {
	var ids atomic.Int64
	fail := func(w http.ResponseWriter, status int, code string) {
		body := strings.NewReplacer("CODE", code, "NUMBER", strconv.Itoa(1000+status), "ID", fmt.Sprint("r-", ids.Add(1))).Replace(s.body)
		if w.Header().Set("Content-Type", s.mediaType); s.always200 {
			status = http.StatusOK
		}
		reply(w, status, body)
	}
	return rig.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, notANumber := strconv.Atoi(r.URL.Query().Get("limit"))
		switch {
		case r.URL.Path == "/things/t1":
			reply(w, http.StatusOK, `{"ok": true, "id": "t1"}`)
		case r.URL.Path != "/things":
			fail(w, http.StatusNotFound, "not_found")
		case r.URL.Query().Has("limit") && notANumber != nil:
			fail(w, http.StatusBadRequest, "bad_input")
		default:
			reply(w, http.StatusOK, `{"ok": true, "things": [{"id": "t1"}]}`)
		}
	}))
}

// spec describes the server; with no schema, it says nothing of the errors' bodies.
func (s style) spec(described bool) string {
	success, failure := "{description: fine}", "{description: an error}"
	if described && s.always200 {
		success = "{description: either, content: {application/json: {schema: {anyOf: [{properties: {ok: {const: true}}}, {$ref: '#/components/schemas/Error'}]}}}}"
	}
	if described {
		failure = "{description: an error, content: {" + s.mediaType + ": {schema: {$ref: '#/components/schemas/Error'}}}}"
	}
	return fmt.Sprintf(`openapi: 3.1.0
paths:
  /things:
    get:
      operationId: listThings
      parameters: [{name: limit, in: query, schema: {type: integer}}]
      responses: {200: %[1]s, 400: %[2]s}
  /things/{id}:
    get:
      operationId: getThing
      parameters: [{name: id, in: path, required: true, schema: {type: string}, example: t1}]
      responses: {200: %[1]s, 404: %[2]s}
components: {schemas: {Error: %[3]s}}
`, success, failure, s.schema)
}

func object(fields ...string) string {
	var names []string
	for _, field := range fields {
		name, _, _ := strings.Cut(field, ":")
		names = append(names, name)
	}
	return "{type: object, required: [" + strings.Join(names, ", ") + "], properties: {" + strings.Join(fields, ", ") + "}}"
}

const (
	text   = ": {type: string}"
	inJSON = "application/json"
)

var _ = DescribeTableSubtree("The drafted envelope", func(s style) {
	for source, described := range map[string]bool{"the spec": true, "the server": false} {
		It("comes from "+source+", passes a correct server and fails a broken one", func() {
			folder, url := rig.NewFolder(rig.Files{"api.yaml": s.spec(described)}), s.serve()
			if described {
				exits(0, folder.Conform("init", "--spec", "api.yaml"))
			} else {
				exits(0, folder.Conform("init", "--spec", "api.yaml", "--url", url))
			}
			for _, line := range s.drafted {
				Expect(folder.Read("contract.yaml")).To(MatchRegexp(`(?m)^ *\Q%s\E( |$)`, line))
			}
			Expect(folder.Read("contract.yaml")).NotTo(MatchRegexp(`(?m)^(codes|answers):`))
			exits(0, folder.Conform("run", "--url", url, "--strict"))

			broken := style{body: `{"ok": false, "type": 5}`, mediaType: s.mediaType, always200: s.always200}
			Expect(exits(1, folder.Judge("run", "--url", broken.serve())).Rules()).To(ContainElement("envelope/shape"))
		})
	}
},
	Entry("a nested object", style{
		body: `{"error": {"code": "CODE", "message": "it failed", "request_id": "ID", "retryable": false}}`, mediaType: inJSON,
		schema:  object("error: " + object("code"+text, "message"+text, "request_id"+text, "retryable: {type: boolean}")),
		drafted: []string{"code: $.error.code", "message: $.error.message", "requestId: $.error.request_id", "retryable: $.error.retryable"},
	}),
	Entry("an array of errors", style{
		body: `{"errors": [{"code": "CODE", "detail": "it failed"}]}`, mediaType: inJSON,
		schema:  object("errors: {type: array, items: " + object("code"+text, "detail"+text) + "}"),
		drafted: []string{`code: "$.errors[*].code"`, `message: "$.errors[*].detail"`},
	}),
	Entry("problem+json", style{
		body: `{"type": "/problems/CODE", "title": "it failed"}`, mediaType: "application/problem+json",
		schema: "{properties: {type" + text + ", title" + text + "}}", drafted: []string{"extends: rfc9457"},
	}),
	Entry("flat, with a text as its code", style{
		body: `{"status": "error", "errorType": "CODE", "error": "it failed"}`, mediaType: inJSON,
		schema: object("status: {enum: [error]}", "errorType"+text, "error"+text), drafted: []string{"code: $.errorType", "message: $.error"},
	}),
	Entry("flat, with a number as its code", style{
		body: `{"error-code": NUMBER, "msg": "it failed"}`, mediaType: inJSON,
		schema: object("error-code: {type: integer}", "msg"+text), drafted: []string{`code: "$[\"error-code\"]"`, "message: $.msg"},
	}),
	Entry("ok: false in a 200", style{
		body: `{"ok": false, "error": "CODE", "message": "it failed"}`, mediaType: inJSON, always200: true,
		schema: object("ok: {const: false}", "error"+text, "message"+text), drafted: []string{"code: $.error", "when: {$.ok: false}"},
	}),
	Entry("a detail", style{
		body: `{"detail": "it failed"}`, mediaType: inJSON,
		schema: object("detail: {type: [string, array]}"), drafted: []string{"message: $.detail"},
	}),
	Entry("a bare string", style{body: `"it failed"`, mediaType: inJSON, schema: "{type: string}", drafted: []string{"message: $"}}),
)

var _ = Describe("A draft", func() {
	flat := style{body: `{"code": "CODE", "message": "it failed"}`, mediaType: inJSON, schema: object("code"+text, "message"+text)}
	draft := func(spec string, flags ...string) *rig.Folder {
		GinkgoHelper()
		folder := rig.NewFolder(rig.Files{"openapi.yaml": spec})
		exits(0, folder.Conform(append([]string{"init"}, flags...)...))
		exits(0, folder.Conform("run", "--dry-run"))
		return folder
	}

	It("offers what it saw only in comments, which load once they are switched on", func() {
		folder := draft(flat.spec(true), "--url", flat.serve())
		contract := folder.Read("contract.yaml")
		Expect(contract).To(ContainSubstring("#   not_found: {status: 404}"))
		Expect(contract).NotTo(MatchRegexp(`(?m)^[^#\n]*(not_found|bad_input)`))
		folder.Write(rig.Files{"contract.yaml": strings.NewReplacer("# codes:", "codes:", "# answers:", "answers:", "#   ", "  ").Replace(contract)})
		Expect(exits(0, folder.Judge("run")).Report.Coverage.Codes.Seen).To(ConsistOf("not_found", "bad_input"))
	})

	It("does not demand what the spec leaves optional", func() {
		loose := flat
		loose.schema = "{type: object, required: [message], properties: {code" + text + ", message" + text + ", traceId" + text + "}}"
		loose.body = `{"message": "it failed"}`
		folder := draft(loose.spec(true))
		Expect(folder.Read("contract.yaml")).To(And(ContainSubstring("# code: $.code"), ContainSubstring("# requestId: $.traceId")))
		exits(0, folder.Conform("run", "--url", loose.serve(), "--strict"))
	})

	It("keeps to the spec where the server strays from it", func() {
		folder := draft(flat.spec(true), "--url", style{body: `{"oops": "it failed"}`, mediaType: inJSON}.serve())
		Expect(exits(1, folder.Judge("run")).Rules()).To(ContainElement("envelope/shape"))
	})

	It("does not promise errors with 200 because a server sends them against its spec", func() {
		flagged := style{body: `{"ok": false, "code": "CODE"}`, mediaType: inJSON, schema: object("ok: {const: false}", "code"+text)}
		spec := flagged.spec(true)
		flagged.always200 = true
		Expect(exits(1, draft(spec, "--url", flagged.serve()).Judge("run")).Rules()).To(ContainElement("code/disguised"))
	})

	It("waives the envelope where the spec gives an error no body", func() {
		spec := strings.Replace(flat.spec(true), "404: {", "404: {description: no body}, 500: {", 1)
		url := rig.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/things/") {
				w.WriteHeader(http.StatusNotFound)
				return
			}
			reply(w, http.StatusOK, "{}")
		}))
		exits(0, draft(spec, "--url", url).Conform("run", "--only", "*/not-found", "--only", "smoke/*"))
	})

	It("demands no envelope of a server whose errors are not JSON", func() {
		prose := style{body: "it failed", mediaType: "text/plain", schema: "{}"}
		exits(0, draft(prose.spec(false), "--url", prose.serve()).Conform("run", "--strict"))
	})

	It("closes the table by the spec's enum, with the statuses that the spec ties to the codes", func() {
		listed := flat
		listed.schema = object("code: {type: string, enum: [not_found, bad_input, too_busy, other], description: 'too_busy: 503'}", "message"+text)
		spec := strings.Replace(listed.spec(true), "404: {description: an error", "404: {description: always not_found", 1)
		spec = strings.Replace(spec, "400: {description: an error, content: {application/json: {", "400: {description: x, content: {application/json: {example: {code: bad_input}, ", 1)
		folder := draft(spec)
		Expect(folder.Read("contract.yaml")).To(ContainSubstring(
			"\ncodes:\n  not_found: {status: 404}\n  bad_input: {status: 400}\n  too_busy: {status: 503}\n  other: {}\n"))
		exits(0, folder.Conform("run", "--url", listed.serve(), "--strict"))
		listed.body = `{"code": "not_found", "message": "it failed"}`
		Expect(exits(1, folder.Judge("run", "--url", listed.serve())).Rules()).To(ConsistOf("code/status"))
	})

	It("leaves the retry flag out while the table does not say which codes have it", func() {
		busy := flat
		busy.schema = object("code: {enum: [not_found, bad_input]}", "message"+text, "retryable: {type: boolean}")
		busy.body = `{"code": "CODE", "message": "it failed", "retryable": false}`
		Expect(draft(busy.spec(true)).Read("contract.yaml")).To(ContainSubstring("# retryable: $.retryable"))
	})

	It("keeps text from the spec and from the server as text", func() {
		const odd = `"a\nwrite: true\n# ${env.HOME} ' \" \u2028 \u0085 \u0000 }"`
		listed := flat
		listed.schema = object("code: {type: string, enum: ["+odd+", '<<', '010', 'null']}", "message"+text)
		listed.body = `{"code": ` + strings.Replace(odd, "a", "b", 1) + `, "message": "it failed"}`
		spec := strings.NewReplacer("listThings", `"list: ${x} #things"`, "getThing", odd, "components: {",
			`components: {securitySchemes: {k: {type: apiKey, in: query, name: "${env.HOME}: x"}}, `).Replace(listed.spec(true))
		folder := draft(spec, "--url", listed.serve())
		for _, name := range []string{"contract.yaml", "conform.yaml", "suites/smoke.yaml"} {
			Expect(folder.Read(name)).NotTo(MatchRegexp(`(?m)^write:|[\x00\x{85}\x{2028}]`))
		}
		r := exits(1, folder.Judge("run"))
		Expect(r.Report.Coverage.Codes.Missing).To(ConsistOf("a\nwrite: true\n# ${env.HOME} ' \" \u2028 \u0085 \x00 }", "<<", "010", "null"))
		Expect(r.Case("smoke/list: ${x} #things").Outcome).To(BeEquivalentTo("pass"))
	})
})
