package reports

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"

	"github.com/conform/conform/internal/core"
)

// How much the console shows; reports hold the rest.
const (
	mostCauses = 50
	mostGroups = 20
	mostNames  = 6
)

type console struct {
	*bufio.Writer
	report   *Report
	coloured bool
}

// WriteConsole writes a run for a person: what went wrong, then a summary.
// Passing cases stay quiet.
func WriteConsole(w io.Writer, r *Report, coloured bool) error {
	c := console{bufio.NewWriter(w), r, coloured}
	c.causes()
	c.groups("ERROR", r.Ended(Error))
	c.groups("SKIP", r.Ended(Skip))
	c.groups("LEFT OUT", r.Omitted())
	c.remarks()
	c.coverage()
	for _, reason := range r.Reasons {
		c.linef("%s", reason)
	}
	fmt.Fprintf(c, "%s  %s in %.2fs\n", c.paint(strings.ToUpper(string(r.Verdict))), r.Summary(), r.Seconds)
	return c.Flush()
}

func (c console) paint(label string) string {
	shades := map[string]color.Attribute{"PASS": color.FgGreen, "FAIL": color.FgRed, "ERROR": color.FgRed, "LEFTOVER": color.FgRed}
	shade, special := shades[label]
	if !special {
		shade = color.FgYellow
	}
	brush := color.New(shade, color.Bold)
	if brush.EnableColor(); !c.coloured {
		return Plain(label)
	}
	return brush.Sprint(Plain(label))
}

func (c console) linef(format string, args ...any) {
	fmt.Fprintln(c, Plain(fmt.Sprintf(format, args...)))
}

func (c console) headf(label, format string, args ...any) {
	fmt.Fprint(c, c.paint(label), " ")
	c.linef(format, args...)
}

func (c console) causes() {
	causes := c.report.Causes()
	for i, cause := range causes {
		if cause.Known {
			break // they come last, and the summary counts them
		}
		if i == mostCauses {
			c.linef("... and %d more; --report html:FILE shows them all", len(causes)-i)
			fmt.Fprintln(c)
			break
		}
		c.headf(cause.Label(), "%s  %s", cause.Title(), cause.Rule)
		fmt.Fprint(c, cause.Describe())
		if rerun := cause.Rerun(c.report); rerun != "" {
			c.linef("  rerun  %s", rerun)
		}
		if others := cause.Others(); others != nil {
			c.linef("  also   in %s: %s", core.Count(len(others), "more case"), some(others, 3))
		}
		fmt.Fprintln(c)
	}
}

func (c console) groups(label string, groups []*Group) {
	for i, group := range groups {
		if i == mostGroups {
			c.linef("... and %d more reasons; --report html:FILE shows them all", len(groups)-i)
			break
		}
		c.headf(label, "%s", group.Title())
		c.linef("  %s", group.Reason)
	}
	if groups != nil {
		fmt.Fprintln(c)
	}
}

func (c console) remarks() {
	r, flakes := c.report, c.report.Flakes()
	for _, flake := range flakes {
		c.headf("FLAKY", "%s  %v", flake.Title(), flake.Flaky)
	}
	for _, left := range r.Leftovers {
		c.headf("LEFTOVER", "%s (%s)  %s", left.Case, left.Surface, left.What)
	}
	for _, w := range r.Waivers {
		c.headf("WAIVED", "%s at %s: %s", w.Rule, w.Where, w.Reason)
	}
	for _, note := range r.Notes {
		c.headf("NOTE", "%s", note)
	}
	if len(flakes)+len(r.Leftovers)+len(r.Waivers)+len(r.Notes) > 0 {
		fmt.Fprintln(c)
	}
}

func (c console) coverage() {
	heading := "coverage"
	for _, part := range c.report.Coverage.Parts() {
		if part.Total() == 0 {
			continue
		}
		line := fmt.Sprintf("%-9s %s %s", heading, part.Name, part.Ratio())
		if len(c.report.Run.Targets) > 1 {
			line += " (" + c.report.bySurface(part) + ")"
		}
		if len(part.Missing) > 0 {
			line += "; missing " + some(part.Missing, mostNames)
		}
		c.linef("%s", line)
		heading = ""
	}
}

// Surfaces returns the surfaces that were tested, in order.
func (r *Report) Surfaces() []core.Surface {
	var tested []core.Surface
	for _, surface := range core.Surfaces() {
		if _, ok := r.Run.Targets[surface]; ok {
			tested = append(tested, surface)
		}
	}
	return tested
}

func (r *Report) bySurface(part Part) string {
	var counts []string
	for _, surface := range r.Surfaces() {
		counts = append(counts, fmt.Sprintf("%s %d", surface, len(part.Surfaces[surface])))
	}
	return strings.Join(counts, ", ")
}

// Summary counts the cases by how they ended.
func (r *Report) Summary() string {
	counts := r.Count()
	words := []string{fmt.Sprintf("%d passed", counts[Pass])}
	add := func(n int, word string) {
		if n > 0 {
			words = append(words, fmt.Sprintf("%d %s", n, word))
		}
	}
	add(counts[Fail], "failed")
	add(counts[Known], "known")
	add(counts[Error], "not judged")
	add(counts[Skip], "skipped")
	return strings.Join(words, ", ")
}
