// Package envelopes_test tries the rules about errors on each kind of envelope in use.
package envelopes_test

import (
	"fmt"
	"net/http"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestEnvelopes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "envelopes")
}

// judge returns a table's body: one request gets the answer, and breaks exactly these rules.
func judge(contract, mediaType string) func(int, string, string, ...string) {
	return func(status int, body, expect string, broken ...string) {
		url := rig.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}))
		r := rig.NewFolder(rig.Files{
			"contract.yaml": contract,
			"suite.yaml":    "cases: [{name: one, steps: [{http: {method: GET, path: /things/thing-0001}, expect: {" + expect + "}}]}]",
		}).Judge("run", "suite.yaml", "--contract", "contract.yaml", "--url", url, "--no-probes", "--strict")
		Expect(r.Exit).To(Equal(min(1, len(broken))), "%v", r)
		Expect(r.Rules()).To(ConsistOf(broken))
	}
}

const plainJSON = "application/json"

var _ = DescribeTable("a nested object", judge(`
envelope:
  schema: {type: object, required: [error], properties: {error: {type: object, required: [code, message]}}}
  code: $.error.code
  message: $.error.message
  retryable: $.error.retryable
codes:
  GONE: {status: [404, 410]}
  BUSY: {status: 503, retryable: true}
  BROKEN: {status: 500, generic: true}
  LATER: {status: 409, reserved: true}`, plainJSON),
	Entry("conforms", 410, `{"error":{"code":"GONE","message":"m","retryable":false}}`, "code: GONE"),
	Entry("conforms when it is busy and that is expected", 503, `{"error":{"code":"BUSY","message":"m","retryable":true}}`, "code: BUSY"),
	Entry("has the wrong status", 400, `{"error":{"code":"GONE","message":"m"}}`, "error: true", "code/status"),
	Entry("has a code in the wrong case", 404, `{"error":{"code":"gone","message":"m"}}`, "error: true", "code/known"),
	Entry("has a reserved code", 409, `{"error":{"code":"LATER","message":"m"}}`, "error: true", "code/reserved"),
	Entry("has a blank message", 404, `{"error":{"code":"GONE","message":" "}}`, "error: true", "envelope/message"),
	Entry("has a flag that is text", 404, `{"error":{"code":"GONE","message":"m","retryable":"false"}}`, "error: true", "retry/flag"),
	Entry("lacks a flag that is true", 503, `{"error":{"code":"BUSY","message":"m"}}`, "code: BUSY", "retry/flag"),
	Entry("repeats the request", 500, `{"error":{"code":"BROKEN","message":"no thing-0001"}}`, "code: BROKEN", "code/generic"),
	Entry("is missing", 404, ``, "error: true", "envelope/shape"),
	Entry("comes with 200", 200, `{"error":{"code":"GONE","message":"m"}}`, "", "code/disguised"),
	Entry("comes with 200, and with what any answer has", 200, `{"data":null,"request_id":"r","error":{"code":"GONE","message":"m"}}`, "", "code/disguised"),
	Entry("is held by a failed job", 200, `{"id":1,"state":"failed","error":{"code":"GONE","message":"m"}}`, ""),
)

var _ = DescribeTable("a list of errors", judge(`
envelope: {code: "$.errors[*].code", message: "$.errors[*].message"}
codes: {A: {status: 400}, B: {status: 400}, C: {status: 404}}`, plainJSON),
	Entry("conforms", 400, `{"errors":[{"code":"A","message":"m"},{"code":"B","message":"m"}]}`, "code: B"),
	Entry("has an unknown code after a known one", 400, `{"errors":[{"code":"A","message":"m"},{"code":"Z","message":"m"}]}`, "code: A", "code/known"),
	Entry("has a code of another status", 400, `{"errors":[{"code":"A","message":"m"},{"code":"C","message":"m"}]}`, "code: A", "code/status"),
	Entry("is empty", 400, `{"errors":[]}`, "error: true", "envelope/shape", "envelope/message"),
	Entry("is empty in a success", 200, `{"errors":[]}`, ""),
)

var _ = DescribeTable("a flat object with a number", judge(`
envelope: {code: $.code, message: $.msg}
codes: {5: {status: 404}, 9007199254740993: {status: 400}}`, plainJSON),
	Entry("conforms", 404, `{"code":5,"msg":"m"}`, "code: 5"),
	Entry("conforms past 2^53", 400, `{"code":9007199254740993,"msg":"m"}`, "code: 9007199254740993"),
	Entry("is off by one there", 400, `{"code":9007199254740992,"msg":"m"}`, "error: true", "code/known"),
	Entry("has null for a code", 404, `{"code":null,"msg":"m"}`, "error: true", "envelope/shape"),
)

var _ = DescribeTable("fields that are only required", judge(`
envelope: {schema: {required: [kind, reason]}, code: $.kind}`, plainJSON),
	Entry("come with 200", 200, `{"kind":"bad","reason":"r"}`, "", "code/disguised"),
	Entry("are among a resource's", 200, `{"kind":"bad","reason":"r","size":1}`, ""),
)

var _ = DescribeTable("errors that are sent with 200", judge(`
envelope: {when: {$.ok: false}, code: $.error}
codes: {not_found: {status: 200}}`, plainJSON),
	Entry("conform", 200, `{"ok":false,"error":"not_found"}`, "code: not_found"),
	Entry("are no success", 200, `{"ok":false,"error":"not_found"}`, "", "expect/success"),
	Entry("leave a success alone", 200, `{"ok":true}`, ""),
	Entry("need a code", 200, `{"ok":false}`, "error: true", "envelope/shape"),
)

var _ = DescribeTable("a detail that is text or a list", judge(`
envelope: {schema: {required: [detail]}, message: $.detail}`, plainJSON),
	Entry("conforms as text", 404, `{"detail":"m"}`, "status: 404"),
	Entry("conforms as a list", 422, `{"detail":[{"msg":"m"}]}`, "status: 422"),
	Entry("is empty", 422, `{"detail":[]}`, "status: 422", "envelope/message"),
)

var _ = DescribeTable("a bare string", judge(`envelope: {schema: {type: string}, message: $}`, plainJSON),
	Entry("conforms", 400, `"m"`, "error: true"),
	Entry("is an object", 400, `{"message":"m"}`, "error: true", "envelope/shape"),
	Entry("is no error in a success", 200, `"m"`, ""),
)

var _ = DescribeTable("a problem", judge(`extends: rfc9457`, "application/problem+json"),
	Entry("conforms", 404, `{"type":"https://example.com/gone","status":404}`, "error: true"),
	Entry("conforms with no type", 404, `{"title":"Not Found"}`, "error: true"),
	Entry("has another status inside", 404, `{"status":400}`, "error: true", "http/problem-status"),
	Entry("comes with 200", 200, `{"title":"Not Found"}`, "", "code/disguised"),
)

var _ = DescribeTable("a refusal", judge(`
envelope: {code: $.code}
refusals:
  paused: {when: {$.granted: false, $.reason: [pause, null]}, schema: {required: [ask]}}`, plainJSON),
	Entry("conforms", 200, `{"granted":false,"ask":"a"}`, "refusal: paused"),
	Entry("is no success", 200, `{"granted":false,"ask":"a"}`, "", "expect/success"),
	Entry("comes with 403", 403, `{"granted":false,"ask":"a"}`, "refusal: paused", "refusal/status"),
	Entry("comes with 202", 202, `{"granted":false,"ask":"a"}`, "refusal: paused", "refusal/status"),
	Entry("lacks its alternative", 200, `{"granted":false,"reason":"pause"}`, "refusal: paused", "refusal/schema"),
	Entry("does not match", 200, `{"granted":false,"reason":"other"}`, "refusal: paused", "expect/refusal"),
)
