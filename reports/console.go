package reports

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"
)

// How much the console shows; reports hold the rest.
const (
	mostCauses = 20
	mostGroups = 10
	mostNames  = 4
	mostLines  = 20
)

type console struct {
	*bufio.Writer
	coloured bool
}

// WriteConsole writes a run for a person: what went wrong, then a summary.
// Passing cases stay quiet.
func WriteConsole(w io.Writer, r *Report, coloured bool) error {
	c := console{bufio.NewWriter(w), coloured}
	c.run(r)
	return c.Flush()
}

// WriteComparison writes several runs for a person: each alone, then side by side.
func WriteComparison(w io.Writer, runs []*Report, coloured bool) error {
	c := console{bufio.NewWriter(w), coloured}
	for _, r := range runs {
		c.linef("== %s", r.Name)
		c.run(r)
		c.linef("")
	}
	if note := unlike(runs); note != "" {
		c.headf("NOTE", "%s", note)
	}
	c.table(comparison(runs))
	return c.Flush()
}

// WriteDiff writes the change between two runs for a person.
func WriteDiff(w io.Writer, d *Diff, coloured bool) error {
	c := console{bufio.NewWriter(w), coloured}
	c.causes(d.New, "NEW ", d.Appeared)
	c.groups("NO LONGER JUDGED", d.Unjudged)
	c.groups("NOT SHOWN FIXED", d.Unproven)
	for _, remark := range d.changes() {
		c.remark(remark)
	}
	fmt.Fprintf(c, "%s  %s\n", c.paint(d.Label()), d.Summary())
	return c.Flush()
}

func (c console) run(r *Report) {
	// The summary counts the known failures.
	c.causes(r, "", slices.DeleteFunc(r.Causes(), func(cause *Cause) bool { return cause.Known }))
	c.groups("ERROR", r.Ended(Error))
	c.groups("SKIP", r.Ended(Skip))
	c.groups("LEFT OUT", r.Omitted())
	for _, remark := range r.Remarks() {
		c.remark(remark)
	}
	if nights := r.Trend(); nights != nil {
		c.table(trendTable(nights))
		c.linef("")
	}
	c.matrix(r)
	c.coverage(r)
	c.lines(shortened(r.Reasons, mostLines))
	fmt.Fprintf(c, "%s  %s in %.2fs\n", c.paint(r.Verdict.Label()), r.Summary(), r.Seconds)
}

// paint colours a text if it is one of our labels, and makes it safe to print.
func (c console) paint(text string) string {
	var shade color.Attribute
	switch text {
	case "PASS", "FIXED", "GAINED", "NO REGRESSION", string(Conforms):
		shade = color.FgGreen
	case "FAIL", "NEW FAIL", "ERROR", "LEFTOVER", "LOST", "NO LONGER JUDGED", "REGRESSION", string(Broken):
		shade = color.FgRed
	case "WARN", "NEW WARN", "NEW KNOWN", "SKIP", "LEFT OUT", "FLAKY", "WAIVED", "NOTE", "NOT SHOWN FIXED":
		shade = color.FgYellow
	}
	if !c.coloured || shade == 0 {
		return Line(text)
	}
	brush := color.New(shade, color.Bold)
	brush.EnableColor()
	return brush.Sprint(text)
}

func (c console) linef(format string, args ...any) {
	fmt.Fprintln(c, Line(fmt.Sprintf(format, args...)))
}

func (c console) lines(lines []string) {
	for _, line := range lines {
		c.linef("%s", line)
	}
}

func (c console) headf(label, format string, args ...any) {
	fmt.Fprint(c, c.paint(label), " ")
	c.linef(format, args...)
}

func (c console) causes(r *Report, prefix string, causes []*Cause) {
	if len(causes) > mostCauses {
		causes = spread(causes)
	}
	for _, cause := range causes[:min(len(causes), mostCauses)] {
		c.headf(prefix+cause.Weight.String(), "%s  %s", cause.Title(), cause.Rule)
		c.lines(cause.lines(r))
		c.linef("")
	}
	if len(causes) > mostCauses {
		c.linef("... and %s; --report html:FILE shows them all", rest(causes[mostCauses:]))
		c.linef("")
	}
}

// rest sums up the causes that there is no room for.
func rest(causes []*Cause) string {
	var g grouper
	for _, cause := range causes {
		g.add(cause.Rule, "")
	}
	rules := make([]string, len(g.groups))
	for i, group := range g.groups {
		rules[i] = fmt.Sprintf("%d of %s", len(group.Names), group.Reason)
	}
	return fmt.Sprintf("%d more (%s)", len(causes), some(rules, mostLines))
}

func (c console) groups(label string, groups []*Group) {
	for _, group := range groups[:min(len(groups), mostGroups)] {
		c.headf(label, "%s", group.Title())
		c.lines(group.lines())
	}
	if len(groups) > mostGroups {
		c.linef("... and %d more, for other reasons; --report html:FILE shows them all", members(groups[mostGroups:]))
	}
	if groups != nil {
		c.linef("")
	}
}

func (c console) remark(remark Remark) {
	for _, line := range shortened(remark.Lines, mostLines) {
		c.headf(remark.Label, "%s", line)
	}
	c.linef("")
}

// table pads by hand, since a tabwriter would count the bytes of a colour.
func (c console) table(rows table) {
	width := func(cell string) int { return utf8.RuneCountInString(Line(cell)) }
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(c.paint(cell) + strings.Repeat(" ", widths[i]-width(cell)+2))
		}
		fmt.Fprintln(c, strings.TrimRight(line.String(), " "))
	}
}

// matrix shows the codes that are broken on any surface, and how the others fare.
func (c console) matrix(r *Report) {
	broken := slices.DeleteFunc(r.Coverage.Codes.Matrix(r.Surfaces()), func(m MatrixRow) bool { return !m.Has(Broken) })
	if len(broken) == 0 {
		return
	}
	c.table(matrixTable("code", r.Surfaces(), broken[:min(len(broken), mostLines)], func(s State) string { return string(s) }))
	if len(broken) > mostLines {
		c.linef("... and %d more broken codes", len(broken)-mostLines)
	}
	c.linef("")
}

func (c console) coverage(r *Report) {
	heading := "coverage"
	for _, part := range r.Coverage.Parts() {
		if part.Total() == 0 {
			continue
		}
		line := fmt.Sprintf("%-9s %s %s", heading, part.Name, part.Ratio())
		if len(r.Run.Targets) > 1 {
			line += " (" + part.bySurface(r.Surfaces()) + ")"
		}
		if len(part.Missing) > 0 && !r.Run.Filtered && r.Run.Shard.Count <= 1 { // a part of a run is meant to miss things
			line += "; missing " + some(part.Missing, 2*mostNames)
		}
		c.linef("%s", line)
		heading = ""
	}
}
