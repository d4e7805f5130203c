//go:build real

package real_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/e2e/real/servers"
)

var _ = Describe("git", func() {
	var p *project
	BeforeEach(func() { p = open("git", "--contract", "contract.yaml", "--cli", servers.Program("git")) })

	It("passes on exit codes and text alone, usage probes included", func() {
		p.passes("correct.yaml")
	})

	DescribeTable("fails an expectation that is made wrong", func(right, wrong, name, rule string) {
		r := p.spoil("correct.yaml", right, wrong)
		Expect(failures(r)).To(ConsistOf(name))
		Expect(r.Rules()).To(ConsistOf(rule))
	},
		Entry("a success for a difference", "exit: 1,", "exit: 0,", "diff/exits-1-on-a-difference", "expect/exit"),
		Entry("another fatal exit", "exit: 128", "exit: 1", "fatal/exits-128", "expect/exit"),
		Entry("an interruption for a usage error", "exit: 129", "exit: 130", "usage/exits-129", "expect/exit"),
		Entry("a hang-up for an interruption", "exit: 130", "exit: 129", "interruption/counts-as-130", "expect/exit"),
		Entry("other words on stderr", "not a git repository", "no repository", "fatal/exits-128", "expect/stderr"),
		Entry("other words on stdout", "^git version", "^hg version", "version", "expect/text"),
	)

	It("fails a contract that gives usage errors another exit", func() {
		p.Write(map[string]string{"contract.yaml": "cli: {errors: none, usage: 2}"})
		Expect(p.run(1).Rules()).To(ConsistOf("exit/usage"))
	})
})

var _ = Describe(`the MCP "everything" server`, func() {
	var p *project
	// Its HTTP mode listens on every address, so only stdio is used.
	BeforeEach(func() {
		p = open("everything", "--contract", "contract.yaml", "--mcp", "'"+servers.Program("mcp-server-everything")+"' stdio")
	})

	It("passes, with codes read from prose", func() {
		Expect(p.passes("correct.yaml").Report.Coverage.Codes.Seen).To(ConsistOf("-32602"))
	})

	DescribeTable("fails an expectation that is made wrong", func(right, wrong, name string) {
		r := p.spoil("correct.yaml", right, wrong)
		Expect(failures(r)).To(ConsistOf(name))
		Expect(r.Rules()).To(ConsistOf(HavePrefix("expect/")))
	},
		Entry("another sum", "sum: 36", "sum: 44", "sum/adds/2"),
		Entry("an error for a success", `{text: "^Echo`, `{error: true, text: "^Echo`, "echo/repeats"),
		Entry("a success for an error", "error: true, ", "", "tool/unknown"),
	)
})
