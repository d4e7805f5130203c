// Package suites_test runs YAML suites and Arazzo files through the built binary.
package suites_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestSuites(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Suites")
}

const shopSpec = `
openapi: 3.1.0
info: {title: shop, version: "1"}
servers: [{url: /never-used}]
x-conform:
  envelope: {code: $.code}
  codes:
    MISSING: {status: 404, exit: 4}
    TAKEN: {status: 409, exit: 3}
    BUSY: {status: 503, exit: 5, retryable: true}
    BROKEN: {status: 500, exit: 1}
  refusals:
    later: {when: {$.granted: false}}
  idempotency: {header: Idempotency-Key}
  operations:
    create: {idempotent: true}
paths:
  /items:
    get:
      operationId: list
      parameters:
        - {name: tags, in: query, schema: {type: array}}
        - {name: limit, in: query, schema: {type: integer}}
        - {name: X-Trace, in: header, schema: {type: string}}
      responses: &any {2XX: {description: Anything.}, 302: {description: Elsewhere.}}
    post:
      operationId: create
      requestBody: {content: {application/json: {}}}
      responses: *any
  /items/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: show
      responses:
        200: {description: An item., content: {application/json: {schema: {type: object, properties: {price: {type: number}}}}}}
    delete: {operationId: remove, responses: *any}
  /form:
    post:
      operationId: submit
      requestBody: {content: {application/x-www-form-urlencoded: {}}}
      responses: *any
  /upload:
    post:
      operationId: upload
      requestBody:
        content:
          multipart/form-data: {schema: {properties: {file: {type: string, format: binary}}}}
      responses: *any
`

const (
	missing = `404 {"code": "MISSING"}`
	taken   = `409 {"code": "TAKEN"}`
	busy    = `503 {"code": "BUSY"}`
	broken  = `500 {"code": "BROKEN"}`
	// silence is a reply that never comes.
	silence = "silence"
)

// replies are given in turn for "METHOD /path", and the last one for ever. Each
// is "STATUS BODY", and may have lines of headers after it. The default is 200 {}.
type replies map[string][]string

// A shop is a server that replies as it is told, and keeps what it was sent.
type shop struct {
	*rig.Folder
	url string

	mu      sync.Mutex
	replies replies
	lines   []string // "METHOD /path?query BODY"
	headers []http.Header
}

func newShop(script replies, files rig.Files) *shop {
	s := &shop{Folder: rig.NewFolder(rig.Files{"openapi.yaml": shopSpec}), replies: replies{}}
	for route, list := range script {
		s.replies[route] = list
	}
	s.Write(files)
	s.url = rig.Serve(s)
	return s
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := s.record(r)
	if reply == silence {
		<-r.Context().Done()
		return
	}
	lines := strings.Split(reply, "\n")
	code, body, _ := strings.Cut(lines[0], " ")
	w.Header().Set("Content-Type", "application/json")
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		w.Header().Set(name, value)
	}
	status, _ := strconv.Atoi(code)
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

func (s *shop) record(r *http.Request) (reply string) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines = append(s.lines, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+string(body)))
	s.headers = append(s.headers, r.Header)
	route := r.Method + " " + r.URL.Path
	list := s.replies[route]
	if len(list) > 1 {
		s.replies[route] = list[1:]
	}
	return append(slices.Clip(list), "200 {}")[0]
}

func (s *shop) sent() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.lines)
}

// header returns one header of each request so far.
func (s *shop) header(name string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var values []string
	for _, h := range s.headers {
		values = append(values, h.Get(name))
	}
	return values
}

// run runs the suites, and demands an exit code and the rules of the findings.
func (s *shop) run(want verdict, args ...string) *rig.Result {
	GinkgoHelper()
	r := s.Judge(append([]string{"run", "--url", s.url, "--no-probes"}, args...)...)
	Expect(r.Exit).To(Equal(want.exit), "%v", r)
	if r.Report != nil {
		Expect(r.Rules()).To(ConsistOf(want.rules), "%v", r)
	}
	return r
}

// refuses demands exit 2, with these words and with nothing sent.
func (s *shop) refuses(words ...string) {
	GinkgoHelper()
	r := s.run(verdict{exit: 2})
	Expect(r.Stderr).To(MatchRegexp(`^conform: \S+:\d+:\d+: `))
	for _, word := range words {
		Expect(r.Stderr).To(ContainSubstring(word))
	}
	Expect(s.sent()).To(BeEmpty())
}

type verdict struct {
	exit  int
	rules []string
}

func passes() verdict               { return verdict{} }
func fails(rules ...string) verdict { return verdict{1, rules} }
func unjudged() verdict             { return verdict{exit: 3} }
