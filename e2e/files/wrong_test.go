package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/internal/source"
)

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	return text
}

func nested(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }

func step(text string) string { return "cases:\n- name: b\n  steps:\n  - " + text + "\n" }

// expectRefused wants exit 2 with a message, from lint and from a run that sends nothing.
func expectRefused(f *rig.Folder, message string) {
	GinkgoHelper()
	server := &kitchen{}
	for _, r := range []*rig.Result{f.Conform("run", "--url", rig.Serve(server)), f.Conform("lint")} {
		Expect(r.Exit).To(Equal(2), "%v", r)
		Expect(r.Stderr).To(MatchRegexp(message))
	}
	Expect(server.requests.Load()).To(BeZero())
}

var _ = DescribeTable("A wrong file is refused, with its position", func(name, text, message string) {
	expectRefused(rig.NewFolder(project(rig.Files{name: text})), message)
},
	Entry("a duplicate key in a spec", "openapi.yaml", "openapi: 3.1.0\npaths: {}\npaths: {}\n", `openapi.yaml:3:1: duplicate key "paths"`),
	Entry("a duplicate key in JSON", "dish.json", `{"type": "object", "type": "string"}`, `dish.json:1:20: duplicate key "type"`),
	Entry("a duplicate key in a contract", "contract.yaml", "codes:\n  A: {}\n  A: {}\n", `contract.yaml:3:3: duplicate key "A"`),
	Entry("a duplicate key in conform.yaml", "conform.yaml", "jobs: 1\njobs: 2\n", `conform.yaml:2:1: duplicate key "jobs"`),
	Entry("a case's name twice", "suites/b.yaml", "cases:\n- {name: gone, steps: [{http: {method: GET, path: /}}]}\n", `b.yaml:2:\d+: .*"gone"`),
	Entry("an unknown key in a suite", "suites/b.yaml", step("{http: {method: GET, path: /}, expcet: {}}"), `b.yaml:4:36: unknown key "expcet"\nhint: did you mean "expect"`),
	Entry("an unknown key in a contract", "contract.yaml", "envelop: {}\n", `contract.yaml:1:1: unknown key "envelop"`),
	Entry("an unknown key in conform.yaml", "conform.yaml", "timeuot: 1s\n", `conform.yaml:1:1: unknown key "timeuot"`),
	Entry("an unknown operation in a suite", "suites/b.yaml", step("call: getDihs"), `b.yaml:4:11: unknown operation "getDihs"`),
	Entry("an unknown operation in a contract", "contract.yaml", "operations:\n  getDihs: {}\n", `contract.yaml:2:3: unknown operation "getDihs"`),
	Entry("bad JSONPath in a suite", "suites/b.yaml", step(`{http: {method: GET, path: /}, save: {a: "$.["}}`), `b.yaml:4:46: .*JSONPath`),
	Entry("bad JSONPath in a contract", "contract.yaml", "envelope:\n  code: error.code\n", `contract.yaml:2:9: .*JSONPath`),
	Entry("an unquoted reference", "suites/b.yaml", step("{call: getDish, params: {name: ${gone}}}"), `(?s)b.yaml:4:\d+: .*quote it`),
	Entry("tabs in YAML", "suites/b.yaml", "cases:\n\t- name: b\n", `(?s)b.yaml:2:1: .*not tabs`),
	Entry("a no-break space", "contract.yaml", "maxBodyBytes:\u00a01\ncodes: {}\n", `(?s)contract.yaml:2:\d+: .*no-break space`),
	Entry("a Markdown fence", "contract.yaml", "```yaml\ncodes: {}\n```\n", `(?s)contract.yaml:1:1: .*Markdown fence`),
	Entry("a comma too many in JSON", "rows.json", `[{"name": "a"},]`, `(?s)rows.json:1:15: .*no comma`),
	Entry("two documents", "suites/b.yaml", "cases: []\n---\ncases: []\n", `b.yaml:3:1: a second YAML document`),
	Entry("Latin-1", "contract.yaml", "codes:\n  \xc9: {}\n", `contract.yaml:2:3: the text is not UTF-8`),
	Entry("UTF-16 with no mark", "contract.yaml", "{\x00}\x00", `contract.yaml:1:2: the text is not UTF-8`),
	Entry("an alias bomb in a spec", "openapi.yaml", aliasBomb(), `openapi.yaml:\d+:\d+: larger than the limit`),
	Entry("an alias bomb in a suite", "suites/b.yaml", aliasBomb(), `b.yaml:\d+:\d+: larger than the limit`),
	Entry("an alias inside its anchor", "suites/b.yaml", "cases: &a [*a]\n", `b.yaml:1:12: .*its own anchor`),
	Entry("YAML that is too deep", "suites/b.yaml", "cases: "+nested(1001), `b.yaml:1:\d+: .*1,?000`),
	Entry("YAML that is far too deep", "suites/b.yaml", "cases: "+nested(100_000), `b.yaml:1:\d+: `),
	Entry("JSON that is too deep", "dish.json", nested(100_000), `dish.json:1:1001: .*1,?000`),
	Entry("a $ref to a missing file", "dish.json", `{"$ref": "gone.json"}`, `dish.json:1:10: .*gone.json`),
	Entry("no OpenAPI at all", "openapi.yaml", "title: x\n", `openapi.yaml:1:1: `),
)

var _ = It("A $ref to a URL is refused, and not fetched", func() {
	other := &kitchen{}
	url := rig.Serve(other) + "/dishes/a.json"
	expectRefused(rig.NewFolder(project(rig.Files{"dish.json": `{"$ref": "` + url + `"}`})), "dish.json:1:10: .*"+url)
	Expect(other.requests.Load()).To(BeZero())
})

var _ = It("A file past the limit is refused", func() {
	f := rig.NewFolder(project(nil))
	Expect(os.Truncate(filepath.Join(f.Path, "openapi.yaml"), source.MaxBytes+1)).To(Succeed())
	expectRefused(f, "openapi.yaml: larger than the limit of 128 MiB")
})
