//go:build real

package faults_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/demo"
	"github.com/conform/conform/internal/rig"
)

// A whole demo for each fault takes minutes, so it is kept out of the plain tests.
var _ = Describe("the demo", Label("real"), func() {
	for _, project := range demo.Projects() {
		for _, fault := range project.Faults {
			It("exits 1 with "+fault.Rule+" for "+fault.Name, func() {
				r := rig.NewFolder(nil).Conform("demo", "--fault", fault.Name)
				Expect(r.Exit).To(Equal(1), "%v", r)
				Expect(r.Stdout).To(MatchRegexp(`(?m)^FAIL .* %s$`, fault.Rule))
			})
		}
	}
})
