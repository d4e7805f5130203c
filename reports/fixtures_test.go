package reports_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/reports"
)

func TestReports(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "reports")
}

// sample returns a run with one of everything, read anew.
func sample() *reports.Report {
	GinkgoHelper()
	r, err := reports.Read("testdata/run.json")
	Expect(err).NotTo(HaveOccurred())
	return r
}

// run returns a concluded run over HTTP, of cases in the given order.
func run(cases ...reports.Case) *reports.Report {
	r := &reports.Report{Format: reports.Format, File: "run.json", Started: time.Date(2027, 1, 2, 3, 0, 0, 0, time.UTC), Cases: cases}
	r.Run.Targets = map[core.Surface]string{core.HTTP: "http://api.test"}
	for i := range cases {
		cases[i].Order = i
	}
	r.Conclude()
	return r
}

func passed(name string, warnings ...reports.Finding) reports.Case {
	for i := range warnings {
		warnings[i].Level = core.Warning
	}
	return reports.Case{Name: name, Surface: core.HTTP, Outcome: reports.Pass, Findings: warnings}
}

func failed(name string, findings ...reports.Finding) reports.Case {
	return reports.Case{Name: name, Surface: core.HTTP, Outcome: reports.Fail, Findings: findings}
}

func ended(name string, outcome reports.Outcome, reason string) reports.Case {
	return reports.Case{Name: name, Surface: core.HTTP, Outcome: outcome, Detail: &reports.Detail{Reason: reason}}
}

func finding(rule, want string, line int) reports.Finding {
	return reports.Finding{Rule: rule, Level: core.Error, Want: want, Got: "something else", Where: fmt.Sprintf("openapi.yaml:%d:1", line)}
}

// A format renders one run.
type format func(io.Writer, *reports.Report) error

func asConsole(w io.Writer, r *reports.Report) error     { return reports.WriteConsole(w, r, false) }
func asColours(w io.Writer, r *reports.Report) error     { return reports.WriteConsole(w, r, true) }
func asJUnit(w io.Writer, r *reports.Report) error       { return reports.WriteJUnit(w, r) }
func asMarkdown(w io.Writer, r *reports.Report) error    { return reports.WriteMarkdown(w, r) }
func asHTML(w io.Writer, r *reports.Report) error        { return reports.WriteHTML(w, r) }
func asAnnotations(w io.Writer, r *reports.Report) error { return reports.WriteAnnotations(w, r, "..") }

// changeFrom returns a format that shows a run as a change from another.
func changeFrom(old func() *reports.Report, write func(io.Writer, *reports.Diff) error) format {
	return func(w io.Writer, r *reports.Report) error {
		d, err := reports.Compare(old(), r)
		Expect(err).NotTo(HaveOccurred())
		return write(w, d)
	}
}

func diffOnConsole(w io.Writer, d *reports.Diff) error { return reports.WriteDiff(w, d, false) }

func render(write format, r *reports.Report) string {
	GinkgoHelper()
	var out bytes.Buffer
	Expect(write(&out, r)).To(Succeed())
	return out.String()
}
