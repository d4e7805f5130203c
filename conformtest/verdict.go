package conformtest

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/conform/conform/internal/atomicfile"
	"github.com/conform/conform/reports"
)

func (s *Suite) entryName() string { return "conform: " + s.title }

// record keeps a result for the verdict. Under ginkgo -p, the only way to the
// process that concludes is through the spec's own report.
func (s *Suite) record(result reports.Case) {
	if config, _ := ginkgo.GinkgoConfiguration(); config.ParallelProcess == 1 {
		s.results = append(s.results, result)
		return
	}
	part := s.plan.Report(s.runner, []reports.Case{result}, s.started)
	part.Verdict, part.LeftOut, part.Baseline, part.Notes = reports.Pass, nil, nil, nil // the whole run has those
	for _, covered := range part.Coverage.Parts() {
		covered.Missing = nil
	}
	var text strings.Builder
	if err := reports.WriteJSON(&text, part); err != nil {
		ginkgo.Fail(err.Error())
	}
	ginkgo.AddReportEntry(s.entryName(), ginkgo.ReportEntryVisibilityNever, text.String())
}

// gather returns the report of every process, or nil if none ran a case.
func (s *Suite) gather(run ginkgo.Report) *reports.Report {
	var parts []*reports.Report
	for _, spec := range run.SpecReports {
		for _, entry := range spec.ReportEntries {
			if entry.Name != s.entryName() {
				continue
			}
			part, err := reports.ReadFrom(strings.NewReader(entry.StringRepresentation()), entry.Name)
			if err != nil {
				ginkgo.Fail(err.Error())
			}
			parts = append(parts, part)
		}
	}
	if len(parts)+len(s.results) == 0 {
		return nil
	}
	if s.runner == nil {
		s.start(context.Background())
	}
	whole := s.plan.Report(s.runner, s.results, s.started)
	for _, part := range parts {
		whole.Add(part, "")
	}
	slices.SortFunc(whole.Cases, func(a, b reports.Case) int { return cmp.Compare(a.Order, b.Order) })
	whole.Inputs, whole.Run.Filtered = s.plan.Inputs(), whole.Run.Filtered || len(whole.Cases) < len(s.plan.Cases)
	return whole
}

// conclude judges what no one spec can: run-wide rules, coverage and the baseline.
func (s *Suite) conclude(run ginkgo.Report) {
	if run.PreRunStats.SpecsThatWillRun == 0 {
		ginkgo.Fail("the filters match no spec, so nothing was checked")
	}
	whole := s.gather(run)
	if whole == nil {
		return
	}
	whole.Conclude()
	if path := s.options.Report; path != "" {
		if err := atomicfile.Write(path, func(w io.Writer) error { return reports.WriteJSON(w, whole) }); err != nil {
			ginkgo.Fail("cannot write the report: " + err.Error())
		}
	}
	var summary strings.Builder
	_ = reports.WriteConsole(&summary, whole, false) // a Builder takes it all
	if counts := whole.Count(); whole.Verdict != reports.Pass && counts[reports.Fail]+counts[reports.Error] == 0 {
		ginkgo.Fail(summary.String())
	}
	ginkgo.GinkgoWriter.Print(summary.String())
}
