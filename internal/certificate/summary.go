package certificate

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/reports"
)

// Summarise writes what was certified, for a person. compared has the inputs that
// the reader has held against it.
func (s *Statement) Summarise(w io.Writer, compared reports.Inputs) error {
	out, p, run := bufio.NewWriter(w), &s.Predicate, &s.Predicate.Run
	line := func(label, text string) {
		if text != "" {
			fmt.Fprintf(out, "%-9s %s\n", label, reports.Plain(text))
		}
	}
	line("vendor", run.Name)
	line("grade", string(run.Grade))
	line("run", fmt.Sprintf("%s, by conform %s with seed %d", run.Started.Format(time.RFC3339), run.Version, run.Seed))
	for _, surface := range core.Surfaces() {
		line(string(surface), run.Targets[surface])
	}
	for _, subject := range s.Subject {
		if subject.Digest.String() != run.Report {
			line("program", subject.Digest.String()+"  "+subject.Name)
		}
	}
	for i, input := range inputs(run.Inputs) {
		switch yours := inputs(compared)[i].digest; {
		case input.digest == "":
		case yours == "":
			line(input.name, input.digest+"  not compared")
		case yours == input.digest:
			line(input.name, input.digest+"  same as yours")
		default:
			line(input.name, input.digest+"  differs from yours")
		}
	}
	line("report", run.Report)
	line("cases", fmt.Sprintf("%d passed (%d with warnings), %d skipped", len(p.Passed)+len(p.Warned), len(p.Warned), len(run.Skipped)))
	var ratios []string
	for _, part := range run.Coverage.Parts() {
		if part.Total() > 0 {
			ratios = append(ratios, part.Name+" "+part.Ratio())
		}
	}
	line("coverage", strings.Join(ratios, ", "))
	for _, waiver := range run.Waivers {
		line("waived", waiver.Rule+" at "+waiver.Where+": "+waiver.Reason)
	}
	for _, skip := range run.Skipped {
		line("skipped", fmt.Sprintf("%s (%s): %s", skip.Case, skip.Surface, skip.Reason))
	}
	for _, left := range run.LeftOut {
		line("left out", left.Operation+": "+left.Reason)
	}
	line("command", run.Command)
	return out.Flush()
}
