package reports_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/reports"
)

var _ = Describe("a diff", func() {
	verdict := func(before, after *reports.Report) string {
		GinkgoHelper()
		d, err := reports.Compare(before, after)
		Expect(err).NotTo(HaveOccurred())
		return d.Label() + ": " + d.Summary()
	}
	title, id := finding("spec/body", "$.title to be a string", 10), finding("spec/body", "$.id to be a string", 12)
	const same, worse = "NO REGRESSION: ", "REGRESSION: "

	DescribeTable("of one case", func(before, after reports.Case, want string) {
		Expect(verdict(run(before), run(after))).To(Equal(want))
	},
		Entry("finds a new failure", passed("a"), failed("a", title), worse+"1 new finding, 0 fixed, 0 unchanged"),
		Entry("finds a fix", failed("a", title), passed("a"), same+"0 new findings, 1 fixed, 0 unchanged"),
		Entry("finds a second breach of one rule", failed("a", title), failed("a", id, title), worse+"1 new finding, 0 fixed, 1 unchanged"),
		Entry("finds one breach in place of another", failed("a", title), failed("a", id), worse+"1 new finding, 1 fixed, 0 unchanged"),
		Entry("knows a finding whose line moved", failed("a", title), failed("a", finding("spec/body", title.Want, 12)), same+"0 new findings, 0 fixed, 1 unchanged"),
		Entry("knows a finding whose want holds an id", failed("a", finding("expect/equal", `"kqzv"`, 3)), failed("a", finding("expect/equal", `"pwmx"`, 3)),
			same+"0 new findings, 0 fixed, 1 unchanged"),
		Entry("only shows a new warning", passed("a"), passed("a", title), same+"1 new finding, 0 fixed, 0 unchanged"),
		Entry("counts a warning that became an error", passed("a", title), failed("a", title), worse+"1 new finding, 1 fixed, 0 unchanged"),
		Entry("counts a pass that became an error", passed("a"), ended("a", reports.Error, "down"), worse+"0 new findings, 0 fixed, 0 unchanged, 1 case no longer judged"),
		Entry("counts a pass that became a skip", passed("a"), ended("a", reports.Skip, "no id"), worse+"0 new findings, 0 fixed, 0 unchanged, 1 case no longer judged"),
		Entry("counts a pass that was not run", passed("a"), passed("b"), worse+"0 new findings, 0 fixed, 0 unchanged, 1 case no longer judged"),
		Entry("takes no skip for a fix", failed("a", title), ended("a", reports.Skip, "no id"), same+"0 new findings, 0 fixed, 0 unchanged"),
		Entry("takes no absence for a fix", failed("a", title), passed("b"), same+"0 new findings, 0 fixed, 0 unchanged"),
	)

	It("lets an edited suite rename a case, but not lose a surface", func() {
		before, after := run(passed("a")), run(passed("b"))
		after.Inputs.Suites = "sha256:1"
		Expect(verdict(before, after)).To(HavePrefix(same))
		before.Cases[0].Surface = core.CLI
		Expect(verdict(before, after)).To(HavePrefix(worse))
	})

	It("counts lost coverage, unless the contract has dropped the thing", func() {
		before, after := run(passed("a")), run(passed("a"))
		before.Coverage.Codes.Seen = []string{"GONE"}
		Expect(verdict(before, after)).To(HavePrefix(same))
		after.Coverage.Codes.Missing = []string{"GONE"}
		Expect(verdict(before, after)).To(And(HavePrefix(worse), HaveSuffix("1 lost from coverage")))
	})

	It("counts coverage that one surface has lost", func() {
		after := sample()
		delete(after.Coverage.Codes.Surfaces, core.CLI)
		Expect(render(changeFrom(sample, diffOnConsole), after)).To(HavePrefix("LOST coverage of codes on cli: NOT_FOUND\n"))
	})

	It("refuses a shard against a whole run", func() {
		shard, _ := halves()
		Expect(reports.Compare(sample(), shard)).Error().To(MatchError(ContainSubstring("not the same part")))
	})
})
