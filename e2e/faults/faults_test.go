// Package faults_test holds conform to its reference implementations: it passes
// the conforming ones, and names each of their faults by the right rule.
package faults_test

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/demo"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/internal/reference"
	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/reports"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestFaults(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "faults")
}

func serve(ctx context.Context, project demo.Project, fault string) string {
	GinkgoHelper()
	url, stop, err := project.Serve(ctx, "0", fault)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(stop)
	return url
}

func load(ctx context.Context, project demo.Project, url, fault string) *plan.Plan {
	GinkgoHelper()
	s := config.New()
	project.Aim(s, url, rig.Binary(), fault)
	s.Strict = true
	Expect(s.Complete()).To(Succeed())
	p, err := plan.Load(ctx, s, s.Surfaces())
	Expect(err).NotTo(HaveOccurred())
	return p
}

func failing(report *reports.Report) []string {
	var ids []string
	for _, cause := range report.Causes() {
		if cause.Weight == reports.Fails && !slices.Contains(ids, cause.Rule) {
			ids = append(ids, cause.Rule)
		}
	}
	return ids
}

// hunt runs cases until one trips a fault's rule, and returns the rules that were
// tripped. To be quick, it starts with the cases that are named like the fault.
func hunt(ctx context.Context, p *plan.Plan, fault reference.Fault) []string {
	words := strings.FieldsFunc(strings.ToLower(fault.Name+" "+fault.Rule+" "+fault.Summary), func(r rune) bool { return r < 'a' || r > 'z' })
	likeness := func(c *core.Case) (n int) {
		for _, word := range words {
			if len(word) > 3 && strings.Contains(strings.ToLower(c.Name), word) {
				n++
			}
		}
		return n
	}
	slices.SortStableFunc(p.Cases, func(a, b *core.Case) int { return cmp.Compare(likeness(b), likeness(a)) })
	r := p.Start(ctx)
	defer r.Close()
	so := &reports.Report{Run: reports.Run{Strict: true}}
	for some := range slices.Chunk(p.Cases, 4) {
		if so.Cases = append(so.Cases, r.Run(ctx, some, nil)...); slices.Contains(failing(so), fault.Rule) {
			break
		}
	}
	report := p.Report(r, so.Cases, time.Now())
	report.Conclude()
	return failing(report)
}

var _ = Describe("a fault", func() {
	for _, project := range demo.Projects() {
		for _, fault := range project.Faults {
			by := map[bool]string{false: "probes alone", true: "a suite"}[fault.Scripted]
			It(fault.Name+" is reported as "+fault.Rule+" by "+by, Label(fault.Surface), func(ctx SpecContext) {
				p := load(ctx, project, serve(ctx, project, fault.Name), fault.Name)
				p.Keep(core.Surface(fault.Surface))
				p.Cases = slices.DeleteFunc(p.Cases, func(c *core.Case) bool { return c.Derived == fault.Scripted })
				Expect(hunt(ctx, p, fault)).To(ContainElement(fault.Rule))
			})
		}
	}

	It("exists for every rule", func() {
		untripped := rules.IDs()
		for _, project := range demo.Projects() {
			for _, fault := range project.Faults {
				untripped = slices.DeleteFunc(untripped, func(id string) bool { return id == fault.Rule })
			}
		}
		Expect(untripped).To(BeEmpty())
	})
})

var _ = Describe("a conforming server", func() {
	for _, project := range demo.Projects() {
		It("of "+project.Name+" passes twice in a row, with every code and refusal seen", func(ctx SpecContext) {
			url := serve(ctx, project, "")
			for range 2 {
				p := load(ctx, project, url, "")
				p.Keep(core.HTTP)
				report := p.Run(ctx, nil)
				report.Conclude()
				Expect(report.Verdict).To(Equal(reports.Pass), "%v", failing(report))
				Expect(report.Leftovers).To(BeEmpty())
				Expect(report.Coverage.Operations.Missing).To(BeEmpty())
				Expect(report.Coverage.Refusals.Missing).To(BeEmpty())
				Expect(report.Coverage.Codes.Missing).To(Or(BeEmpty(), ConsistOf(p.Contract.CLI.Unreachable.Value)))
			}
		})
	}
})
