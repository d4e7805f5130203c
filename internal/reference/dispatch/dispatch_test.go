package dispatch_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/reference"
	"github.com/conform/conform/internal/reference/dispatch"
)

func TestDispatch(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "dispatch")
}

const (
	key      = "dispatch-demo-key-a-62e1"
	inLisbon = `{"capability":"photo_survey","location":{"lat":38.71,"lon":-9.13},"spec":{"subject":"s"}}`
	inPorto  = `{"capability":"photo_survey","location":{"lat":41.15,"lon":-8.61},"spec":{"subject":"s"}}`
)

var _ = Describe("the marketplace", func() {
	var server http.Handler
	BeforeEach(func() { server = dispatch.NewServer("") })

	send := func(method, path, apiKey, body string) *reference.Answer {
		r := httptest.NewRequest(method, path, strings.NewReader(body))
		r.Header = http.Header{
			"X-Api-Key": {apiKey}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		}
		w := httptest.NewRecorder()
		server.ServeHTTP(w, r)
		return &reference.Answer{Status: w.Code, Header: w.Header(), Body: w.Body.Bytes()}
	}
	createOverMCP := func(apiKey string) string {
		call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"create_task","arguments":` + inLisbon + `}}`
		return string(send("POST", "/mcp", apiKey, call).Body)
	}

	It("refuses a place that it does not cover, and orders nothing", func() {
		refusal := send("POST", "/v1/tasks", key, inPorto)
		Expect(refusal.Status).To(Equal(200))
		Expect(refusal.Get("nearest_city")).To(Equal("Lisbon"))
		Expect(refusal.Get("distance_km")).To(BeNumerically("~", 274, 2))
		Expect(send("GET", "/v1/tasks", key, "").Get("tasks")).To(BeEmpty())
	})

	It("names the nested field that breaks the schema", func() {
		Expect(send("POST", "/v1/tasks", key, strings.Replace(inLisbon, "38.71", "90.5", 1)).Get("error.detail.errors")).
			To(ConsistOf(HaveKeyWithValue("path", "location.lat")))
	})

	It("lists the methods that a path takes", func() {
		answer := send("PUT", "/v1/tasks", key, "")
		Expect(answer.Status).To(Equal(405))
		Expect(answer.Header.Get("Allow")).To(Equal("GET, POST"))
	})

	It("shares its state between REST and MCP", func() {
		Expect(createOverMCP(key)).To(ContainSubstring(`"created":true`))
		Expect(send("GET", "/v1/tasks", key, "").Get("tasks")).To(HaveLen(1))
	})

	It("answers a bad key over MCP with a result", func() {
		Expect(createOverMCP("unknown")).To(And(ContainSubstring(`"isError":true`), ContainSubstring("unauthorized")))
	})
})
