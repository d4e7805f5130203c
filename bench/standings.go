//go:build unix

package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// A sample is the cost of one run, in seconds and MiB. CPU time and the peak cover a command's children.
type sample struct {
	wall, cpu, peak float64
	calls           int
}

// A metric is one figure of a sample.
type metric string

const (
	wall metric = "wall time"
	cpu  metric = "CPU time"
	peak metric = "peak memory"
)

func (m metric) of(s sample) float64 {
	return map[metric]float64{wall: s.wall, cpu: s.cpu, peak: s.peak}[m]
}

// standings are the samples of a workload, by contender.
type standings struct {
	*workload
	samples map[string][]sample
}

// sorted returns one figure of each of a contender's runs.
func (s *standings) sorted(name string, m metric) []float64 {
	var figures []float64
	for _, taken := range s.samples[name] {
		figures = append(figures, m.of(taken))
	}
	slices.Sort(figures)
	return figures
}

func (s *standings) median(name string, m metric) float64 {
	figures := s.sorted(name, m)
	return (figures[len(figures)/2] + figures[(len(figures)-1)/2]) / 2
}

func (s *standings) ran(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return s.samples[name] == nil })
}

// print writes the table, then the targets, then the growth since a smaller workload of the family.
func (s *standings) print(w io.Writer, previous *standings) {
	fmt.Fprintf(w, "\n%s: %s\n", s.name, s.title)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%-24s\twall s\trange\tCPU s\tpeak MiB\tcalls\t\n", "")
	var lines []string
	for _, c := range s.contenders {
		if !s.ran(c.name) {
			fmt.Fprintf(table, "%-24s\tfailed\t\t\t\t\t\n", c.name)
			continue
		}
		walls := s.sorted(c.name, wall)
		fmt.Fprintf(table, "%-24s\t%.3f\t%.3f-%.3f\t%.3f\t%.0f\t%d\t\n", c.name, s.median(c.name, wall), walls[0], walls[len(walls)-1],
			s.median(c.name, cpu), s.median(c.name, peak), s.samples[c.name][0].calls)
		if c.program == conform {
			for _, judge := range s.targets {
				lines = append(lines, judge(s, c.name))
			}
		}
		if s.family != "" && previous != nil && previous.family == s.family && previous.ran(c.name) {
			lines = append(lines, s.growth(previous, c.name))
		}
	}
	_ = table.Flush() // nothing can be said if stdout is gone
	for _, line := range lines {
		if line != "" {
			fmt.Fprintln(w, "  "+line)
		}
	}
}

func (s *standings) growth(smaller *standings, name string) string {
	var parts []string
	for _, m := range []metric{wall, cpu, peak} {
		parts = append(parts, fmt.Sprintf("%.1f× the %s", s.median(name, m)/smaller.median(name, m), m))
	}
	return fmt.Sprintf("growth  %s at %.1f× the size: %s", name, float64(s.size)/float64(smaller.size), strings.Join(parts, ", "))
}

// A target words how one of conform's commands did, or is empty if its peer did not run.
type target func(s *standings, name string) string

func verdict(met bool, format string, args ...any) string {
	return map[bool]string{true: "met     ", false: "MISSED  "}[met] + fmt.Sprintf(format, args...)
}

// faster wants a peer to cost at least some times as much as conform.
func faster(peer string, m metric, times float64) target {
	return func(s *standings, name string) string {
		if !s.ran(peer) {
			return ""
		}
		ratio := s.median(peer, m) / s.median(name, m)
		return verdict(ratio >= times, "%s takes %.2f× the %s of %s (target: at least %g×)", peer, ratio, m, name, times)
	}
}

// near wants conform to take at most some times as long as a peer.
func near(peer string, times float64) target {
	return func(s *standings, name string) string {
		if !s.ran(peer) {
			return ""
		}
		ratio := s.median(name, wall) / s.median(peer, wall)
		return verdict(ratio <= times, "%s takes %.2f× the %s of %s (target: at most %g×)", name, ratio, wall, peer, times)
	}
}

func under(mebibytes float64) target {
	return func(s *standings, name string) string {
		return verdict(s.median(name, peak) < mebibytes, "%s peaks at %.0f MiB (target: under %g)", name, s.median(name, peak), mebibytes)
	}
}
