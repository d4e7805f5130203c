//go:build unix

package secrets_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

// awkward is text that a shell, a terminal or a page would act on, as a YAML string.
const awkward = `"-it's \"$(touch planted)\" ` + "`touch planted`" + ` !! \\n 100%s é \e[31m \a\t\r\u202e<script>]]>\n\n"`

// pasted runs a line in a shell, in the folder.
func pasted(f *rig.Folder, line string) {
	GinkgoHelper()
	Expect(line).NotTo(BeEmpty())
	Expect(reports.Plain(line)).To(Equal(line), "what is printed is the line itself")
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = f.Path, f.Env
	_ = cmd.Run() // what it did is the test's to judge
	Expect(f.Path + "/planted").NotTo(BeAnExistingFile())
}

var _ = Describe("Text from a target", func() {
	It("stays text in every output", func() {
		const nasty = "\x1b[2J\x1b]0;title\a\x00\x08\x7f\xff\xc0\u009b\u202e\uffff\r]]><script>alert(1)</script>"
		address := serve(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Note", "\xff\u009b\u202e<script>alert(1)</script>")
			w.WriteHeader(http.StatusInternalServerError)
			fmt.Fprint(w, map[string]string{"/raw": nasty, "/json": `{"code":` + inJSON(nasty) + `}`}[r.URL.Path])
		})
		f := rig.NewFolder(rig.Files{
			"suite.yaml":    casesOf(map[string]int{"raw": 0, "json": 0}, `{http: {method: GET, path: /%s}}`) + "  - {name: cli, steps: [{exec: {args: []}}]}",
			"contract.yaml": "envelope: {code: $.code}\ncodes: {GONE: {}}",
			"tool":          "#!/bin/sh\ncat nasty; cat nasty >&2; exit 1",
			"nasty":         nasty,
		})
		r, outputs := everything(f, "--url", address, "--cli", "./tool", "--contract", "contract.yaml")
		Expect(r.Report.Count()[reports.Fail]).To(Equal(3), "%v", r)
		Expect(json.Valid([]byte(outputs["json"]))).To(BeTrue())
		Expect(xml.Unmarshal([]byte(outputs["junit"]), new(struct{}))).To(Succeed())
		Expect(outputs["html"]).NotTo(ContainSubstring("<script>alert"))
		controls := regexp.MustCompile(".{0,40}[\x1b\a\x00\x08\x7f\u009b\u202e\uffff\r]")
		for name, text := range outputs {
			Expect(utf8.ValidString(text)).To(BeTrue(), name)
			Expect(text).NotTo(ContainSubstring("\x1b"), name)
			if name != "json" && name != "html" { // these hold the report as data, which keeps each character
				Expect(controls.FindString(text)).To(BeEmpty(), name)
			}
		}
	})
})

var _ = Describe("A printed command", func() {
	It("runs the same case again", func() {
		seen := make(chan string, 9)
		address := serve(func(w http.ResponseWriter, r *http.Request) {
			seen <- r.RequestURI
			w.WriteHeader(http.StatusConflict)
		})
		f := rig.NewFolder(rig.Files{"it's a suite.yaml": `cases:
  - {name: "it's $(touch planted) [a] *", steps: [{http: {method: GET, path: "/?q=${q}"}}]}
  - {name: other, steps: [{http: {method: GET, path: /other}}]}`})
		r := f.Judge("run", "it's a suite.yaml", "--no-probes", "--jobs", "1", "--url", address, "--var", "q=\"`touch planted`\" \x1b[31m\n")
		Expect(seen).To(HaveLen(2), "%v", r)
		first, _ := <-seen, <-seen
		Expect(r.Stdout).To(ContainSubstring(r.Report.Cases[0].Rerun))
		pasted(f, r.Report.Cases[0].Rerun)
		Expect(seen).To(And(HaveLen(1), Receive(Equal(first))))
	})

	It("starts a CLI with the same words, variables, folder and input", func() {
		f := rig.NewFolder(rig.Files{
			"suite.yaml": "cases: [{name: run, steps: [{exec: {args: [" + awkward + ", ''], stdin: " + awkward + ", env: {NOTE: " + awkward + "}, dir: a b}}]}]",
			"tool":       "#!/bin/sh\n{ printf '<%s>' \"$@\" \"$NOTE\"; cat; } >seen; exit 1",
			"a b/seen":   "",
		})
		r := f.Judge("run", "suite.yaml", "--no-probes", "--cli", "./tool")
		first := f.Read("a b/seen")
		Expect(strings.Count(first, "]]>\n\n")).To(Equal(3))
		f.Write(rig.Files{"a b/seen": ""})
		pasted(f, r.Case("run").Findings[0].Command)
		Expect(f.Read("a b/seen")).To(Equal(first))
	})

	DescribeTable("has curl send the same request", func(request string) {
		if _, err := exec.LookPath("curl"); err != nil {
			Skip("curl is not installed")
		}
		seen := make(chan string, 9)
		address := serve(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			r.Header.Del("User-Agent")
			r.Header.Del("Content-Length")
			seen <- fmt.Sprintf("%s %s %s %q %q", r.Method, r.Host, r.RequestURI, r.Header, body)
			w.WriteHeader(http.StatusConflict)
		})
		f := rig.NewFolder(rig.Files{"suite.yaml": "cases: [{name: send, steps: [{http: " + request + "}]}]"})
		r := f.Judge("run", "suite.yaml", "--no-probes", "--url", address)
		var first string
		Expect(seen).To(Receive(&first), "%v", r)
		line := r.Case("send").Findings[0].Command
		Expect(r.Stdout).To(ContainSubstring(line))
		pasted(f, line)
		Expect(seen).To(Receive(Equal(first)), line)
	},
		Entry("with awkward JSON", `{method: POST, path: /, body: {text: `+awkward+`}}`),
		Entry("with awkward bytes", `{method: PUT, path: /, raw: `+awkward+`}`),
		Entry("with a NUL", `{method: PUT, path: /, raw: "a\0b"}`),
		Entry("with a body that looks like a file's name", `{method: PATCH, path: /, raw: "@suite.yaml"}`),
		Entry("with an empty body", `{method: POST, path: /, raw: ""}`),
		Entry("with a body on GET", `{method: GET, path: /, body: {}}`),
		Entry("with awkward headers", `{method: HEAD, path: /, headers: {X-A: "it's \"$HOME\"\té", X-Empty: "", Host: api.test, Content-Length: "7"}}`),
		Entry("with an awkward path", `{method: DELETE, path: "/a b/../{c}/é'?f[x]=$(id)&y=*"}`),
	)
})
