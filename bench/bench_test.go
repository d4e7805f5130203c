//go:build real && unix

package main

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestBench(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "bench")
}

// These specs check that the workloads run and that their proofs can fail. They judge no time.
var _ = Describe("the benchmark", func() {
	run := func(workloads, binary string) (string, error) {
		var out strings.Builder
		o := options{workloads: workloads, peers: floor + "," + conformtest, runs: 1, binary: binary}
		err := o.run(GinkgoT().Context(), &out)
		return out.String(), err
	}

	It("runs the small workloads that need only Go", func() {
		out, err := run("W1,W3,wide/probes/50,wide/answer/1,wide/har/20,wide/mcp/1000,wide/failing/1000,wide/report/10000", rig.Binary())
		Expect(err).NotTo(HaveOccurred())
		Expect(out).To(MatchRegexp(`conform .* 3000\n`))
	})

	DescribeTable("gives no figures to a binary that skips work", func(workload, script, complaint string) {
		folder := rig.NewFolder(rig.Files{"idle": "#!/bin/sh\n" + strings.ReplaceAll(script, "CONFORM", "'"+rig.Binary()+"'")})
		out, err := run(workload, filepath.Join(folder.Path, "idle"))
		Expect(err).To(MatchError(ContainSubstring(complaint)))
		Expect(out).To(MatchRegexp(`conform +failed`))
	},
		Entry("no request", "W0", "exit 0", "0 calls, want 3"),
		Entry("no schema", "W1/rows", `echo 'rules: {spec/body: "off"}' >lax.yaml; exec CONFORM "$@" --config lax.yaml`, "with a planted body: exit 0, want 1"),
	)
})
