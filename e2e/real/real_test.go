//go:build real

// Package real_test runs conform against programs that know nothing of it. Each has a
// project in testdata: correct.yaml must pass, and deviations.yaml must be reported.
package real_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestRealSoftware(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "real software")
}

// A project is a copy of a folder of testdata, with the flags that aim it at its program.
type project struct {
	*rig.Folder
	flags []string
}

func open(name string, flags ...string) *project {
	GinkgoHelper()
	p := &project{rig.NewFolder(nil), flags}
	Expect(os.CopyFS(p.Path, os.DirFS(filepath.Join("testdata", name)))).To(Succeed())
	return p
}

func (p *project) run(exit int, args ...string) *rig.Result {
	GinkgoHelper()
	r := p.Judge(append(append([]string{"run"}, p.flags...), args...)...)
	GinkgoWriter.Print(r)
	Expect(r.Exit).To(Equal(exit))
	return r
}

// passes expects every case to pass: none is skipped, and none has a warning.
func (p *project) passes(args ...string) *rig.Result {
	GinkgoHelper()
	r := p.run(0, append(args, "--strict")...)
	Expect(r.Report.Cases).To(HaveEach(HaveField("Outcome", reports.Pass)))
	Expect(r.Report.Leftovers).To(BeEmpty())
	return r
}

// spoil runs correct.yaml with one text of a file made wrong, and puts the file back.
func (p *project) spoil(file, right, wrong string) *rig.Result {
	GinkgoHelper()
	text := p.Read(file)
	Expect(strings.Count(text, right)).To(Equal(1))
	p.Write(rig.Files{file: strings.Replace(text, right, wrong, 1)})
	defer p.Write(rig.Files{file: text})
	return p.run(1, "--no-probes", "correct.yaml")
}

// finding matches an error of a rule whose "got" holds a text.
func finding(rule, got string) types.GomegaMatcher {
	return And(HaveField("Rule", rule), HaveField("Level", core.Error), HaveField("Got", ContainSubstring(got)))
}

// findingsOf returns the findings about one operation, from every case.
func findingsOf(r *rig.Result, operation string) []reports.Finding {
	var found []reports.Finding
	for _, c := range r.Report.Cases {
		for _, f := range c.Findings {
			if f.Operation == operation {
				found = append(found, f)
			}
		}
	}
	return found
}

// failures returns the names of the cases that failed.
func failures(r *rig.Result) []string {
	var names []string
	for _, c := range r.Report.Cases {
		if c.Outcome == reports.Fail {
			names = append(names, c.Name)
		}
	}
	return names
}
