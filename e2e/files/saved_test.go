package files_test

import (
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/conform/conform/internal/rig"
)

// expectUsualResult runs a project, and wants what the clean one gives.
func expectUsualResult(f *rig.Folder, args ...string) {
	GinkgoHelper()
	r := f.Judge(append([]string{"run", "--url", rig.Serve(&kitchen{})}, args...)...)
	Expect(r.Exit).To(Equal(1), "%v", r)
	var outcomes []string
	for _, c := range r.Report.Cases {
		outcomes = append(outcomes, fmt.Sprint(c.Name, " ", c.Outcome))
	}
	Expect(outcomes).To(Equal([]string{"dish/1 pass", "dish/2 fail", "gone pass"}), "%v", r)
	Expect(r.Case("dish/2").Findings).To(ConsistOf(And(HaveField("Rule", "spec/body"), HaveField("Where", HaveSuffix("dish.json:3:26")))))
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text))
		Expect(err).NotTo(HaveOccurred())
		return text
	}
}

var _ = Describe("Files give the same result", func() {
	DescribeTable("when each is saved", func(save func(string) string) {
		files := project(nil)
		for name, text := range files {
			files[name] = save(text)
		}
		expectUsualResult(rig.NewFolder(files))
	},
		Entry("clean", func(text string) string { return text }),
		Entry("with a byte order mark", func(text string) string { return "\uFEFF" + text }),
		Entry("with CRLF", crlf),
		Entry("with no last line break", strings.TrimSpace),
		Entry("as UTF-16, little end first", utf16(unicode.LittleEndian)),
		Entry("as UTF-16, big end first", utf16(unicode.BigEndian)),
	)

	It("when their names end in .yml", func() {
		files := rig.Files{}
		for name, text := range project(nil) {
			files[strings.Replace(name, ".yaml", ".yml", 1)] = strings.Replace(text, ".yaml", ".yml", 1)
		}
		expectUsualResult(rig.NewFolder(files))
	})

	It("from a folder with spaces, accents and signs in its name", func() {
		const folder = "Mes données [v2] #1 100%"
		files := rig.Files{}
		for name, text := range project(nil) {
			files[folder+"/"+name] = text
		}
		f := rig.NewFolder(files)
		expectUsualResult(f, "--config", folder+"/conform.yaml", "--spec", folder+"/openapi.yaml")
		expectUsualResult(rig.In(filepath.Join(f.Path, folder)))
	})

	It("between YAML's directive and its document markers", func() {
		expectUsualResult(rig.NewFolder(project(rig.Files{"suites/a.yaml": "%YAML 1.2\n---\n" + project(nil)["suites/a.yaml"] + "...\n---\n"})))
	})
})
