//go:build unix

// Package targets_test runs the built binary against servers and programs that
// are broken, or only unusual.
package targets_test

import (
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "mcp" {
		serveStdio(os.Args[2])
		return
	}
	if len(os.Args) == 4 && os.Args[1] == fetchWord {
		os.Exit(fetch(os.Args[2], os.Args[3]))
	}
	rig.Main(m)
}

func TestTargets(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Targets")
}

// brief is the timeout of a run whose target never ends an answer.
const brief = "400ms"

// suite returns a folder whose suite has n copies of a case with these steps.
func suite(n int, steps ...string) *rig.Folder {
	var text strings.Builder
	text.WriteString("cases:\n")
	for i := range n {
		fmt.Fprintf(&text, "  - {name: c%d, steps: [%s]}\n", i+1, strings.Join(steps, ", "))
	}
	return rig.NewFolder(rig.Files{"suite.yaml": text.String()})
}

func run(f *rig.Folder, flags ...string) *rig.Result {
	GinkgoHelper()
	return f.Judge(append([]string{"run", "suite.yaml", "--no-probes"}, flags...)...)
}

func passes(r *rig.Result) {
	GinkgoHelper()
	Expect(r.Exit).To(Equal(reports.ExitConforms), "%v", r)
	Expect(r.Rules()).To(BeEmpty(), "%v", r)
	Expect(r.Report.Count()).To(HaveLen(1), "%v", r)
}

// fails asserts that every case fails, by one rule alone, which says this.
func fails(r *rig.Result, rule, got string) {
	GinkgoHelper()
	Expect(r.Exit).To(Equal(reports.ExitFailed), "%v", r)
	Expect(r.Rules()).To(ConsistOf(rule), "%v", r)
	Expect(r.Report.Cases).To(HaveEach(HaveField("Findings", ContainElement(HaveField("Got", ContainSubstring(got))))), "%v", r)
}

// cannotJudge asserts that the last case ends in error, for this reason.
func cannotJudge(r *rig.Result, reason string) {
	GinkgoHelper()
	Expect(r.Exit).To(Equal(reports.ExitUnjudged), "%v", r)
	last := r.Report.Cases[len(r.Report.Cases)-1]
	Expect(last.Outcome).To(Equal(reports.Error))
	Expect(last.Reason).To(ContainSubstring(reason))
}

func staysSmall(r *rig.Result) {
	GinkgoHelper()
	peak := int64(r.State.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // it is narrower on 32-bit systems
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	AddReportEntry("peak MiB", peak>>20, ReportEntryVisibilityFailureOrVerbose)
	Expect(peak >> 20).To(BeNumerically("<", 512))
}

// A log is what a mock has seen.
type log struct {
	mu    sync.Mutex
	lines []string
}

func (l *log) add(line string) (count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, line)
	return len(l.lines)
}

func (l *log) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lines
}

func answerOK(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, `{"ok":true}`)
}

func deepJSON() string { return strings.Repeat(`{"a":`, 100_000) + "1" + strings.Repeat("}", 100_000) }
