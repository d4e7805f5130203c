// Package audit_test runs conform audit on recordings, with the built binary.
package audit_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestAudit(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "audit")
}

const spec = `
openapi: 3.1.0
info: {title: shop, version: "1"}
servers: [{url: "https://shop.example/v1"}]
x-conform:
  envelope: {schema: {type: object, required: [code]}, code: $.code}
  codes:
    NOT_FOUND: {status: 404}
    INVALID: {status: 400}
    MISMATCH: {status: 422}
    IN_FLIGHT: {status: 409}
    BUSY: {status: 503, retryable: true}
  answers: {key-mismatch: MISMATCH, key-in-flight: IN_FLIGHT, invalid-input: INVALID}
  idempotency: {header: Idempotency-Key, ignore: [$.trace], scope: identity}
  operations: {order: {idempotent: true}}
paths:
  /orders:
    post:
      operationId: order
      responses:
        "201": {$ref: "#/components/responses/Order"}
  /orders/{id}:
    get:
      operationId: read
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {$ref: "#/components/responses/Order"}
components:
  responses:
    Order:
      description: an order
      content: {application/json: {schema: {type: object, required: [id], properties: {id: {type: integer}}}}}
`

type object = map[string]any

// An entry is what a recorder saw.
type entry struct {
	line, sent string
	headers    []string
	status     int
	body       string
	content    object // in place of the body
	after      time.Duration
}

func read(status int, body string) entry {
	return entry{line: "GET https://shop.example/v1/orders/1", status: status, body: body}
}

func order(sent string, status int, body string, headers ...string) entry {
	return entry{line: "POST https://shop.example/v1/orders", sent: sent, status: status, body: body, headers: append(headers, "idempotency-key: k1")}
}

func (e entry) at(line string) entry { e.line = line; return e }

func (e entry) later(d time.Duration) entry { e.after = d; return e }

func (e entry) with(headers ...string) entry { e.headers = headers; return e }

func recording(entries ...entry) string {
	pairs := func(lines ...string) (list []object) {
		for _, line := range lines {
			name, value, _ := strings.Cut(line, ": ")
			list = append(list, object{"name": name, "value": value})
		}
		return list
	}
	list := []object{}
	for _, e := range entries {
		method, url, _ := strings.Cut(e.line, " ")
		if e.content == nil {
			e.content = object{"size": len(e.body), "mimeType": "application/json", "text": e.body}
		}
		list = append(list, object{
			"startedDateTime": time.Unix(1e9, 0).Add(e.after).Format(time.RFC3339), "time": 12.5,
			"request":  object{"method": method, "url": url, "headers": pairs(append(e.headers, ":authority: shop.example")...), "postData": object{"text": e.sent}},
			"response": object{"status": e.status, "headers": pairs("content-encoding: br"), "content": e.content},
		})
	}
	text, err := json.Marshal(object{"log": object{"creator": object{"name": "a test"}, "entries": list, "version": "1.2"}})
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func audit(har string, flags ...string) *rig.Result {
	return rig.NewFolder(rig.Files{"openapi.yaml": spec, "a.har": har}).Judge(append([]string{"audit", "a.har"}, flags...)...)
}

var (
	good    = read(200, `{"id":1}`)
	bad     = read(200, `{"id":"one"}`)
	created = order(`{"a":1,"b":2}`, 201, `{"id":1,"trace":"x"}`)
)

var _ = Describe("audit", func() {
	DescribeTable("judges", func(rule string, entries ...entry) {
		r := audit(recording(entries...))
		if rule == "" {
			Expect(r.Exit).To(Equal(0), "%v", r)
			Expect(r.Rules()).To(BeEmpty())
			return
		}
		Expect(r.Exit).To(Equal(1), "%v", r)
		Expect(r.Rules()).To(ConsistOf(rule))
	},
		Entry("answers that conform", "", good, read(404, `{"code":"NOT_FOUND"}`)),
		Entry("a body", "spec/body", good, bad),
		Entry("a code's status", "code/status", read(400, `{"code":"NOT_FOUND"}`)),
		Entry("a base64 body", "spec/body", entry{line: good.line, status: 200, content: object{
			"mimeType": "application/json", "encoding": "base64", "text": base64.StdEncoding.EncodeToString([]byte(bad.body)),
		}}),
		Entry("a URL with the default port", "spec/body", bad.at("GET https://SHOP.example:443/v1/orders/1?x=1")),
		Entry("nothing of another host or base path", "", good, bad.at("GET https://ads.example/v1/orders/1"), bad.at("GET https://shop.example/v12/orders/1")),
		Entry("nothing that a browser does by itself", "", good, read(304, `{"id":1}`), read(0, ""),
			read(404, "<html>").at("GET https://shop.example/v1/favicon.ico").with("Sec-Fetch-Dest: image"),
			read(204, "").at("OPTIONS https://shop.example/v1/orders").with("Access-Control-Request-Method: POST")),

		Entry("a true replay", "", created, order(`{"b":2, "a":1}`, 201, `{"trace":"y","id":1}`)),
		Entry("a replay that differs", "idempotency/replay", created, order(created.sent, 201, `{"id":2}`)),
		Entry("a replay that is taken for a mismatch", "idempotency/replay", created, order(created.sent, 422, `{"code":"MISMATCH"}`)),
		Entry("a key that has run out", "", created, order(created.sent, 201, `{"id":2}`).later(25*time.Hour)),
		Entry("a retry after a busy answer", "", order(created.sent, 503, `{"code":"BUSY"}`), created),
		Entry("a duplicate in flight", "", created, order(created.sent, 409, `{"code":"IN_FLIGHT"}`)),
		Entry("a key that stays in flight", "idempotency/replay", created, order(created.sent, 409, `{"code":"IN_FLIGHT"}`).later(time.Minute)),
		Entry("a mismatch that is refused", "", created, order(`{"a":3}`, 422, `{"code":"MISMATCH"}`), order(`{`, 400, `{"code":"INVALID"}`)),
		Entry("a mismatch that is replayed", "idempotency/mismatch", created, order(`{"a":3}`, 201, created.body)),
		Entry("a mismatch that is called missing", "idempotency/mismatch", created, order(`{"a":3}`, 404, `{"code":"NOT_FOUND"}`)),
		Entry("one caller whose cookie is renewed", "idempotency/replay",
			order("{}", 201, `{"id":1}`, "Authorization: Bearer a", "Cookie: sid=1"), order("{}", 201, `{"id":2}`, "Authorization: Bearer a", "Cookie: sid=2")),
		Entry("two callers with one key", "", created, order(created.sent, 201, `{"id":2}`, "Authorization: Bearer somebody-else")),
		Entry("a caller who gets another's answer", "idempotency/scope", created, order(created.sent, 201, created.body, "Authorization: Bearer somebody-else")),
	)

	It("compares a replay with a first answer that it no longer holds", func() {
		entries := []entry{created}
		for i := range 3 {
			entries = append(entries, order("{}", 201, `{"id":7,"pad":"`+strings.Repeat("x", 3<<20)+`"}`).with(fmt.Sprint("Idempotency-Key: pad", i)))
		}
		Expect(audit(recording(append(entries, created)...)).Exit).To(Equal(0))
		r := audit(recording(append(entries, order(created.sent, 201, `{"id":2}`))...))
		Expect(r.Rules()).To(ConsistOf("idempotency/replay"))
		Expect(r.Stdout).To(ContainSubstring("entry 1 first used the key"))
	})

	It("counts what it ignores, and names the entry at fault", func() {
		r := audit(recording(good.at("GET https://ads.example/"), good.at("GET data:%zz"), bad))
		Expect(r.Stdout).To(And(ContainSubstring("judged 1 of 3 entries"), ContainSubstring("ignored 2 entries of other hosts")))
		Expect(r.Case("audit/read").Findings[0].Step).To(Equal(3))
	})

	It("takes --url over the spec's servers, and sends nothing there", func() {
		var requests atomic.Int32
		url := rig.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
		Expect(audit(recording(bad, good.at("GET "+url+"/api/orders/1")), "--url", url+"/api").Exit).To(Equal(0))
		Expect(requests.Load()).To(BeZero())
	})

	It("asks for --url when the spec names no host and two could be meant", func() {
		f := rig.NewFolder(rig.Files{
			"openapi.yaml": strings.Replace(spec, "https://shop.example", "", 1),
			"one.har":      recording(good, bad.at("GET https://ads.example/pixel")),
			"two.har":      recording(good, good.at("GET https://ads.example/v1/orders/1")),
		})
		Expect(f.Conform("audit", "one.har").Exit).To(Equal(0))
		r := f.Conform("audit", "two.har")
		Expect(r.Exit).To(Equal(2))
		Expect(r.Stderr).To(ContainSubstring("--url"))
	})

	DescribeTable("never passes on nothing", func(says string, entries ...entry) {
		r := audit(recording(entries...))
		Expect(r.Exit).To(Equal(3), "%v", r)
		Expect(r.Stdout).To(ContainSubstring(says))
	},
		Entry("with no entries", "--url"),
		Entry("with other hosts alone", "--url", good.at("GET https://ads.example/")),
		Entry("with unknown routes alone", "GET /v2/orders", good.at("GET https://shop.example/v1/v2/orders")),
		Entry("with no recorded body", "record with content", entry{line: good.line, status: 200, content: object{"size": -1}}),
	)

	DescribeTable("refuses a file", func(har, says string) {
		r := audit(har)
		Expect(r.Exit).To(Equal(2), "%v", r)
		Expect(r.Stderr).To(And(ContainSubstring("a.har"), ContainSubstring(says)))
	},
		Entry("that is empty", "", "ends before"),
		Entry("that is other JSON", `{"entries":[]}`, "log.entries"),
		Entry("that is cut short", `{"log":{"entries":[]`, "ends before"),
		Entry("with a wrong type", `{"log":{"entries":[{"response":{"status":"ok"}}]}}`, "/log/entries/0/response/status"),
		Entry("with an entry that is no request", `{"log":{"entries":[{}]}}`, "entry 1"),
	)

	It("reads a file with a byte order mark", func() {
		Expect(audit("\uFEFF" + recording(bad)).Rules()).To(ConsistOf("spec/body"))
	})

	It("shows no secret of the recording, even one that only a later entry presents", func() {
		f := rig.NewFolder(rig.Files{"openapi.yaml": spec, "a.har": recording(
			order(`{"password":"hunter-two"}`, 201, `{"id":"one","pass":"minted-here","refresh_token":"refresh-me"}`, "Cookie: sid=crumbs-of-it"),
			bad.at(bad.line+"?access_token=in-the-query").with("Authorization: Bearer minted-here"),
		)})
		r := f.Conform("audit", "a.har", "--report", "json:r.json", "--report", "junit:r.xml")
		Expect(r.Exit).To(Equal(1), "%v", r)
		Expect(r.String() + f.Read("r.json") + f.Read("r.xml")).NotTo(MatchRegexp("hunter-two|minted-here|refresh-me|crumbs-of-it|in-the-query"))
	})

	It("shows no password of a URL or of an earlier login", func() {
		r := audit(recording(order(`{"password":"hunter-two"}`, 201, `{"id":1}`),
			read(200, `{"id":"hunter-two in-the-url"}`).at("GET https://me:in-the-url@shop.example/v1/orders/1")))
		Expect(r.Stdout).To(And(ContainSubstring("[redacted]"), Not(MatchRegexp("hunter-two|in-the-url"))))
	})

	It("shows no value of an identity in conform.yaml", func() {
		f := rig.NewFolder(rig.Files{
			"openapi.yaml": spec, "a.har": recording(bad.with("X-Tenant: of-a-tenant")),
			"conform.yaml": "identities: {other: {headers: {X-Tenant: of-a-tenant}}}",
		})
		Expect(f.Conform("audit", "a.har").Stdout).To(ContainSubstring("X-Tenant: [redacted]"))
	})

	It("keeps a baseline that fits the next recording", func() {
		f := rig.NewFolder(rig.Files{"openapi.yaml": spec, "a.har": recording(bad), "b.har": recording(created, good, bad)})
		Expect(f.Conform("audit", "a.har", "--baseline", "known.yaml", "--update-baseline").Exit).To(Equal(0))
		Expect(f.Conform("audit", "b.har", "--baseline", "known.yaml").Exit).To(Equal(0))
		Expect(f.Conform("audit", "b.har", "--report", "json:b.har").Exit).To(Equal(2))
	})
})
