package faults_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/demo"
	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

// in returns the names of a project's that a demo's list has.
func in(project string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, project+"/") })
}

var _ = Describe("the demo", func() {
	It("passes in an empty folder, and checks each code on each surface that can show it", func() {
		r := rig.NewFolder(nil).Judge("demo")
		Expect(r.Exit).To(Equal(0), "%v", r)
		for _, part := range r.Report.Coverage.Parts() {
			Expect(part.Missing).To(BeEmpty(), part.Name)
		}
		Expect(in("coord", r.Report.Coverage.Codes.Surfaces[core.CLI])).To(HaveLen(31))
		Expect(in("dispatch", r.Report.Coverage.Refusals.Surfaces[core.MCP])).To(HaveLen(2))
		unseen := slices.DeleteFunc(in("dispatch", r.Report.Coverage.Codes.Seen), func(code string) bool {
			return slices.Contains(r.Report.Coverage.Codes.Surfaces[core.MCP], code)
		})
		Expect(unseen).To(ConsistOf("dispatch/method_not_allowed"), "no tool can cause that one")
	})

	It("lists its faults, a name first on each line", func() {
		lines := strings.Split(strings.TrimSpace(rig.NewFolder(nil).Conform("demo", "--fault", "list").Stdout), "\n")
		Expect(len(lines)).To(BeNumerically(">=", 80))
		for _, line := range lines {
			_, fault, err := demo.Find(strings.Fields(line)[0])
			Expect(err).NotTo(HaveOccurred())
			Expect(line).To(ContainSubstring(fault.Rule))
		}
	})
})

func findings(report *reports.Report, prefix string) []string {
	var all []string
	for _, cause := range report.Causes() {
		all = append(all, cause.Rule)
		for _, c := range cause.Cases {
			all = append(all, fmt.Sprint(strings.TrimPrefix(c.Title(), prefix), " ", c.Outcome, " ", cause.Rule, " at ", filepath.Base(cause.Where)))
		}
	}
	slices.Sort(all)
	return all
}

var _ = Describe("the Ginkgo entry point", Ordered, func() {
	var suite string
	BeforeAll(func(ctx SpecContext) {
		suite = filepath.Join(GinkgoT().TempDir(), "suites.test")
		build := exec.CommandContext(ctx, "go", "test", "-c", "-vet=off", "-o", suite, "./suites")
		build.Dir = rig.Root()
		output, err := build.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", output)
	})

	DescribeTable("gives the same findings as the binary", func(ctx SpecContext, name string) {
		_, fault, err := demo.Find(name)
		Expect(err).NotTo(HaveOccurred())
		binary := rig.NewFolder(nil).Judge("demo", "--fault", name)
		Expect(binary.Exit).To(Equal(1), "%v", binary)
		Expect(binary.Rules()).To(ContainElement(fault.Rule))

		path := filepath.Join(GinkgoT().TempDir(), "report.json")
		specs := exec.CommandContext(ctx, suite, "-ginkgo.label-filter", fault.Surface)
		specs.Dir, specs.Env = filepath.Join(rig.Root(), "suites"), append(os.Environ(), "COORD_FAULT="+name, "COORD_REPORT="+path)
		output, err := specs.CombinedOutput()
		Expect(err).To(HaveOccurred(), "%s", output)
		report, err := reports.Read(path)
		Expect(err).NotTo(HaveOccurred(), "%s", output)
		Expect(findings(report, "")).To(Equal(findings(binary.Report, "coord/")))
	},
		Entry("for a rule about one exchange", "unknown-task-forbidden"),
		Entry("for a rule about the whole run", "constant-request-id"),
	)
})
