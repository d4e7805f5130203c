package verdicts_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

// A group is one schema of the JSON Schema Test Suite, with its values.
type group struct {
	Description string
	Schema      json.RawMessage
	Tests       []struct {
		Description string
		Data        json.RawMessage
		Valid       bool
	}
}

// needRemote are the groups that refer to a document which the suite serves over HTTP.
var needRemote = []string{
	"strict-tree schema, guards against misspelled properties",
	"tests for implementation dynamic anchor and reference link",
	"$ref and $dynamicAnchor are independent of order - $defs first",
	"$ref and $dynamicAnchor are independent of order - $ref first",
	"$ref to $dynamicRef finds detached $dynamicAnchor",
}

func (g group) files() rig.Files {
	suite := "cases:\n"
	for i := range g.Tests {
		suite += fmt.Sprintf("- {name: n%d, steps: [{call: get, headers: {Sample: %d}}]}\n", i, i)
	}
	return rig.Files{
		"openapi.yaml":   answering(v31, "{200: {description: ok, content: {application/json: {schema: {$ref: schemas/a.json}}}}}"),
		"schemas/a.json": string(g.Schema), "suites/a.yaml": suite,
	}
}

func (g group) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for i, test := range g.Tests {
		if fmt.Sprint(i) == r.Header.Get("Sample") {
			answer{body: string(test.Data)}.ServeHTTP(w, r)
		}
	}
}

var _ = It("gives every verdict of the JSON Schema Test Suite that needs no remote document", func() {
	names, err := filepath.Glob(filepath.Join(rig.Shared("json-schema-tests"), "*.json"))
	Expect(err).NotTo(HaveOccurred())
	var wrong []string
	judged, left := 0, 0
	for _, name := range names {
		text, err := os.ReadFile(name)
		Expect(err).NotTo(HaveOccurred())
		var groups []group
		Expect(json.Unmarshal(text, &groups)).To(Succeed())
		for _, g := range groups {
			if slices.Contains(needRemote, g.Description) {
				r := rig.NewFolder(g.files()).Conform("lint")
				Expect(r.Exit).To(Equal(2), "%s: %v", g.Description, r)
				Expect(r.Stderr).To(ContainSubstring("$ref"))
				left += len(g.Tests)
				continue
			}
			judged += len(g.Tests)
			wrong = append(wrong, InterceptGomegaFailures(func() {
				r := run(g.files(), g)
				for i := 0; r.Report != nil && i < len(g.Tests); i++ {
					expectVerdict(r.Case(fmt.Sprint("n", i)), g.Tests[i].Valid, filepath.Base(name)+": "+g.Description+": "+g.Tests[i].Description)
				}
			})...)
		}
	}
	AddReportEntry("verdicts", fmt.Sprintf("%d judged, %d need a remote document", judged, left))
	Expect(judged).To(BeNumerically(">", 1000))
	Expect(strings.Join(wrong, "\n")).To(BeEmpty())
})
