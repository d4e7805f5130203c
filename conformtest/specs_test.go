package conformtest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/reports"
)

var _ = Describe("a contract's specs", Ordered, ContinueOnFailure, func() {
	var suite, ginkgo string
	command := func(ctx context.Context, env []string, words ...string) (string, error) {
		cmd := exec.CommandContext(ctx, words[0], words[1:]...)
		cmd.Dir, cmd.Env = "testdata/doors", append(os.Environ(), env...)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	BeforeAll(func(ctx SpecContext) {
		ginkgo, suite = filepath.Join(GinkgoT().TempDir(), "ginkgo"), filepath.Join(GinkgoT().TempDir(), "doors.test")
		// ginkgo runs a built suite in that suite's folder.
		Expect(os.CopyFS(filepath.Join(filepath.Dir(suite), "copy"), os.DirFS("testdata"))).To(Succeed())
		suite = filepath.Join(filepath.Dir(suite), "copy", "doors", "doors.test")
		for _, build := range [][]string{{"go", "test", "-c", "-vet=off", "-o", suite}, {"go", "build", "-o", ginkgo, "github.com/onsi/ginkgo/v2/ginkgo"}} {
			output, err := command(ctx, nil, build...)
			Expect(err).NotTo(HaveOccurred(), output)
		}
	})

	DescribeTable("end as they should", func(ctx SpecContext, env, flag string, passes bool, says string) {
		for _, words := range [][]string{{suite, "-ginkgo." + flag}, {ginkgo, "--procs=3", "--" + flag, suite}} {
			output, err := command(ctx, []string{env}, words...)
			Expect(err == nil).To(Equal(passes), output)
			Expect(output).To(ContainSubstring(says))
		}
	},
		Entry("on a conforming server", "FAULT=", "no-color", true, "6 Passed"),
		Entry("on a broken answer, at the suite's line", "FAULT=body", "no-color", false, "doors.yaml:2"),
		Entry("on a fault that only the whole run shows", "FAULT=id", "no-color", false, "envelope/request-id-varies"),
		Entry("with coverage from every process", "FLAGS=--min-coverage refusals=100,codes=50", "no-color", true, "6 Passed"),
		Entry("with too little coverage", "FLAGS=--min-coverage codes=100", "no-color", false, "below the minimum"),
		Entry("under a label filter", "FAULT=id", "label-filter=smoke", true, "Ran 1 of 6"),
		Entry("under a mistyped filter", "FAULT=", "label-filter=smoek", false, "nothing was checked"),
		Entry("with a broken input", "FLAGS=absent.yaml", "no-color", false, "cannot read absent.yaml"),
	)

	It("merge into one report under ginkgo -p", func(ctx SpecContext) {
		path := filepath.Join(GinkgoT().TempDir(), "report.json")
		output, err := command(ctx, []string{"REPORT=" + path}, ginkgo, "--procs=3", suite)
		Expect(err).NotTo(HaveOccurred(), output)
		report, err := reports.Read(path)
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Count()).To(Equal(map[reports.Outcome]int{reports.Pass: 6}))
		Expect(report.Coverage.Codes.Missing).To(ConsistOf("BROKEN"))
	})
})
