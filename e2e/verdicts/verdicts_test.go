// Package verdicts_test holds conform to the right verdict on specs, values and
// media types, through the built binary.
package verdicts_test

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestVerdicts(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Verdicts")
}

const (
	swagger = `swagger: "2.0"`
	v30     = "openapi: 3.0.3"
	v31     = "openapi: 3.1.0"
	v32     = "openapi: 3.2.0"

	oneCall = "cases: [{name: get, steps: [{call: get}]}]"
)

// An answer is what the server says to every request. The zero one is 200 JSON.
type answer struct {
	status int
	header map[string]string
	body   string
}

func (a answer) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	for name, value := range a.header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(max(a.status, http.StatusOK))
	_, _ = io.WriteString(w, a.body)
}

func labelled(mediaType, body string) answer {
	return answer{header: map[string]string{"Content-Type": mediaType}, body: body}
}

// answering returns a spec whose one operation, get, has these responses.
func answering(version, responses string) string {
	return version + "\ninfo: {title: t, version: 1.0}\npaths: {/a: {get: {operationId: get, responses: " + responses + "}}}\n"
}

// returning returns a spec whose one operation answers with the schema A, among
// some that refer to each other as @Name.
func returning(version, schemas string) string {
	responses, home, named := "{200: {description: ok, content: {application/json: {schema: @A}}}}", "#/components/schemas/", "components: {schemas: {"+schemas+"}}"
	if version == swagger {
		responses, home, named = "{200: {description: ok, schema: @A}}", "#/definitions/", "definitions: {"+schemas+"}"
	}
	parts := strings.Split(answering(version, responses)+named, "@")
	for i, part := range parts[1:] {
		end := strings.IndexAny(part, ",]}")
		parts[i+1] = `{$ref: "` + home + part[:end] + `"}` + part[end:]
	}
	return strings.Join(parts, "")
}

func run(files rig.Files, server http.Handler) *rig.Result {
	GinkgoHelper()
	if files["suites/a.yaml"] == "" {
		files["suites/a.yaml"] = oneCall
	}
	r := rig.NewFolder(files).Judge("run", "--no-probes", "--url", rig.Serve(server))
	Expect(r.Report).NotTo(BeNil(), "%v", r)
	return r
}

// A sample is a body, and whether it is right.
type sample struct {
	body string
	fits bool
}

func fits(body string) sample   { return sample{body, true} }
func breaks(body string) sample { return sample{body, false} }

// judge has the one operation of a spec answer with each sample in turn.
func judge(spec string, samples ...sample) {
	GinkgoHelper()
	suite := "cases:\n"
	for i := range samples {
		suite += "- {name: n" + strconv.Itoa(i) + ", steps: [{call: get, headers: {Sample: " + strconv.Itoa(i) + "}}]}\n"
	}
	r := run(rig.Files{"openapi.yaml": spec, "suites/a.yaml": suite}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i, _ := strconv.Atoi(r.Header.Get("Sample"))
		answer{body: samples[i].body}.ServeHTTP(w, r)
	}))
	for i, s := range samples {
		expectVerdict(r.Case("n"+strconv.Itoa(i)), s.fits, s.body)
	}
}

func expectVerdict(c *reports.Case, fits bool, what string) {
	GinkgoHelper()
	if fits {
		Expect(c.Outcome).To(Equal(reports.Pass), "%.200s: %s%v", what, c.More().Reason, c.Findings)
		return
	}
	Expect(c.Outcome).To(Equal(reports.Fail), "%.200s: %s", what, c.More().Reason)
	Expect(c.Findings).To(HaveEach(HaveField("Rule", "spec/body")), "%.200s", what)
}
