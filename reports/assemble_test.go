package reports_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/reports"
)

// halves returns two shards of one passing case each.
func halves() (first, second *reports.Report) {
	first, second = run(passed("b")), run(passed("a"))
	first.Cases[0].Order, first.File, second.File = 1, "1.json", "2.json"
	first.Run.Shard, second.Run.Shard = reports.Shard{Index: 1, Count: 2}, reports.Shard{Index: 2, Count: 2}
	return first, second
}

func assembled(stored ...*reports.Report) []*reports.Report {
	GinkgoHelper()
	runs, err := reports.Assemble(stored)
	Expect(err).NotTo(HaveOccurred())
	return runs
}

var _ = Describe("shards", func() {
	It("reach together a coverage that neither has", func() {
		first, second := halves()
		first.Coverage.Codes = reports.Covered{Seen: []string{"GONE"}, Missing: []string{"TAKEN"}}
		second.Coverage.Codes = reports.Covered{Seen: []string{"TAKEN"}, Missing: []string{"GONE"}}
		first.Run.MinCoverage, second.Run.MinCoverage = contract.Floor{"codes": 100}, contract.Floor{"codes": 100}
		whole := assembled(second, first)[0]
		Expect(whole.Verdict).To(Equal(reports.Pass))
		Expect(whole.Cases).To(HaveExactElements(HaveField("Name", "a"), HaveField("Name", "b")))
	})

	It("break together a run-wide rule that neither breaks", func() {
		first, second := halves()
		for _, shard := range []*reports.Report{first, second} {
			shard.Tally = &rules.Tally{Messages: map[string]*rules.Sample{"INTERNAL on http": {Values: []string{shard.File}, Count: 1}}}
		}
		whole := assembled(first, second)[0]
		Expect(whole.Verdict).To(Equal(reports.Fail))
		Expect(whole.Findings).To(ConsistOf(HaveField("Rule", "code/fixed-message")))
	})

	It("never pass with one missing, even once they are stored and judged again", func() {
		first, _ := halves()
		stored, err := reports.ReadFrom(strings.NewReader(render(reports.WriteJSON, assembled(first)[0])), "merged.json")
		Expect(err).NotTo(HaveOccurred())
		stored.Rejudge()
		Expect(stored.ExitCode()).To(Equal(reports.ExitUnjudged))
		Expect(stored.Reasons).To(ConsistOf(HaveSuffix("missing shard 2")))
	})

	DescribeTable("are refused", func(spoil func(*reports.Report), message string) {
		first, second := halves()
		spoil(second)
		Expect(reports.Assemble([]*reports.Report{first, second})).Error().To(MatchError(ContainSubstring(message)))
	},
		Entry("twice", func(r *reports.Report) { r.Run.Shard.Index = 1 }, "1.json and 2.json are both shard 1/2"),
		Entry("of another count", func(r *reports.Report) { r.Run.Shard.Count = 3 }, "number of shards (2 and 3)"),
		Entry("of another spec", func(r *reports.Report) { r.Inputs.Spec = "sha256:0" }, "differ in the spec"),
		Entry("of another seed", func(r *reports.Report) { r.Seed = 7 }, "--seed (0 and 7)"),
		Entry("of other surfaces", func(r *reports.Report) { r.Run.Targets[core.CLI] = "coord" }, "the surfaces"),
		Entry("of other levels", func(r *reports.Report) { r.Run.Rules = map[string]core.Level{"spec/body": core.Off} }, "levels of rules"),
		Entry("with a gap between their cases", func(r *reports.Report) { r.Cases[0].Order = 5 }, "lists of cases part"),
	)
})

var _ = Describe("whole runs", func() {
	night := func(name string, day int, cases ...reports.Case) *reports.Report {
		r := run(cases...)
		r.Name, r.Started = name, r.Started.AddDate(0, 0, day)
		return r
	}
	bad := func(name string) reports.Case { return failed(name, finding("spec/body", "a string", 1)) }

	It("make a trend for each name, in the order of their dates", func() {
		runs := assembled(night("acme", 2, passed("a")), night("globex", 0, bad("a")), night("acme", 0, bad("a")), night("acme", 1, passed("a")))
		Expect(runs).To(HaveExactElements(HaveField("Verdict", reports.Pass), HaveField("Name", "globex")))
		Expect(runs[0].History).To(HaveExactElements(HaveField("Verdict", reports.Fail), HaveField("Verdict", reports.Pass)))
	})

	It("do not let another suite's pass hide a failure, whatever probes they share", func() {
		with := func(day int, c reports.Case) *reports.Report {
			return night("acme", day, passed("probe/a"), passed("probe/b"), passed("probe/c"), c)
		}
		Expect(assembled(with(0, bad("x")), with(1, passed("y")))).To(HaveLen(2))
	})

	It("are refused twice", func() {
		Expect(reports.Assemble([]*reports.Report{sample(), sample()})).Error().To(MatchError(ContainSubstring("hold the same run")))
	})

	DescribeTable("do not let a later pass hide a failure", func(name string, change func(*reports.Report)) {
		later := night(name, 1, passed("a"), passed("b"), passed("c"))
		change(later)
		Expect(assembled(night(name, 0, passed("a"), passed("b"), bad("c")), later)).To(HaveLen(2))
	},
		Entry("of another suite", "acme", func(r *reports.Report) { r.Cases = []reports.Case{passed("a"), passed("x")} }),
		Entry("on another surface", "acme", func(r *reports.Report) { r.Run.Targets = map[core.Surface]string{core.CLI: "coord"} }),
		Entry("that was filtered out", "acme", func(r *reports.Report) { r.Cases, r.Run.Filtered = r.Cases[:2], true }),
		Entry("of another target, when there is no name", "", func(r *reports.Report) { r.Run.Targets[core.HTTP] = "http://other.test" }),
	)

	It("fail on a warning once they are strict, and on a known failure once the baseline is gone", func() {
		r := sample()
		r.Run.Strict, r.Baseline = true, nil
		r.Rejudge()
		Expect(r.Summary()).To(Equal("1 passed, 4 failed, 1 not judged, 2 skipped"))
	})
})

var _ = DescribeTable("a file is refused", func(text, message string) {
	Expect(reports.ReadFrom(strings.NewReader(text), "x.json")).Error().To(MatchError(ContainSubstring(message)))
},
	Entry("when empty", "", "x.json is empty or cut short"),
	Entry("when cut short", `{"format": 1, "verdict": "pass", "cases": [{"na`, "cut short"),
	Entry("when newer", `{"format": 2, "cases": {}}`, "has report format 2"),
	Entry("when XML", `<testsuites/>`, "not a JSON report of conform: at byte 0"),
	Entry("when a list", `[]`, "the whole has the wrong type"),
	Entry("when a baseline", `{"format": 1, "entries": []}`, "lacks a format, a verdict or cases"),
	Entry("when two are joined", `{"format": 1, "verdict": "pass", "cases": []} {}`, "after top-level value"),
	Entry("with a member of another type", `{"format": 1, "cases": [{"name": 1}]}`, "/cases/0/name has the wrong type"),
	Entry("with an unknown outcome", `{"format": 1, "verdict": "pass", "cases": [{"surface": "http", "outcome": "ok"}]}`, "/cases/0"),
	Entry("with a shard out of range", `{"format": 1, "verdict": "pass", "cases": [], "run": {"shard": {"index": 3, "count": 2}}}`, "no shard 3/2"),
)
