package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
)

// A Weight is what a finding does to its run.
type Weight int

// The weights, the lightest first.
const (
	Excused Weight = iota // by the baseline
	Warns
	Fails
)

func (w Weight) String() string { return [...]string{"KNOWN", "WARN", "FAIL"}[w] }

func (f *Finding) weight(strict bool) Weight {
	switch {
	case f.Known:
		return Excused
	case f.Fails(strict):
		return Fails
	}
	return Warns
}

// A Cause is equal findings, merged: one thing to mend.
type Cause struct {
	*Finding         // the first
	Cases    []*Case // none for a run-wide finding
	Findings int
	Weight   Weight

	firsts []*Finding // of each case
}

// Title returns the first case of the cause.
func (c *Cause) Title() string {
	if len(c.Cases) == 0 {
		return "the run"
	}
	return c.Cases[0].Title()
}

// Rerun returns the command that shows the cause again.
func (c *Cause) Rerun(r *Report) string {
	if len(c.Cases) == 0 {
		return r.Run.Command
	}
	return c.Cases[0].More().Rerun
}

// Also tells of the cause's cases after the first, if there are any.
func (c *Cause) Also() string {
	if len(c.Cases) < 2 {
		return ""
	}
	names := make([]string, len(c.Cases)-1)
	for i, other := range c.Cases[1:] {
		names[i] = other.Name
	}
	return "in " + core.Count(len(names), "more case") + ": " + some(names, 3)
}

// Causes merges the findings of a run: those that fail it come first.
func (r *Report) Causes() []*Cause {
	type key struct {
		rule, want, where string
		level             core.Level
		surface           core.Surface
		known             bool
	}
	var causes []*Cause
	byKey := map[key]*Cause{}
	add := func(f *Finding, c *Case) {
		k := key{rule: f.Rule, where: f.Where, level: f.Level, known: f.Known}
		switch {
		case c == nil:
			k.want = f.Want + f.Got // only these tell the surfaces apart
		case f.Rule == "expect/success": // one operation that is down fails every case that starts with it
			k.surface, k.want, k.where = c.Surface, f.Operation+" "+steady(f.Got), ""
		case strings.HasPrefix(f.Rule, "expect/") && f.Where != "":
			k.surface = c.Surface // its want differs from row to row
		default:
			k.surface, k.want = c.Surface, steady(f.Want)
		}
		cause := byKey[k]
		if cause == nil {
			cause = &Cause{Finding: f, Weight: f.weight(r.Run.Strict)}
			causes, byKey[k] = append(causes, cause), cause
		}
		cause.Findings++
		if n := len(cause.Cases); c != nil && (n == 0 || cause.Cases[n-1] != c) {
			cause.Cases, cause.firsts = append(cause.Cases, c), append(cause.firsts, f)
		}
	}
	for i := range r.Cases {
		for j := range r.Cases[i].Findings {
			add(&r.Cases[i].Findings[j], &r.Cases[i])
		}
	}
	for i := range r.Findings {
		add(&r.Findings[i], nil)
	}
	slices.SortStableFunc(causes, func(a, b *Cause) int { return cmp.Compare(b.Weight, a.Weight) })
	return causes
}

// spread orders causes for a reader who will see only the first few: within each
// weight the rules take turns, so that one which is broken everywhere hides no other.
func spread(causes []*Cause) []*Cause {
	turns, taken := make(map[*Cause]int, len(causes)), map[string]int{}
	for _, cause := range causes {
		turns[cause] = taken[cause.Rule]
		taken[cause.Rule]++
	}
	return slices.SortedStableFunc(slices.Values(causes), func(a, b *Cause) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(turns[a], turns[b]))
	})
}

// A Group is the things that share one reason.
type Group struct {
	Reason string
	Names  []string
	Rerun  string // of the first, if it is a case that could not be judged
}

// Title returns the first few of the group's names.
func (g *Group) Title() string { return some(g.Names, mostNames) }

// lines returns what follows a group's title.
func (g *Group) lines() []string { return labelled([]string{"  " + g.Reason}, "rerun", g.Rerun) }

func members(groups []*Group) (n int) {
	for _, group := range groups {
		n += len(group.Names)
	}
	return n
}

// A grouper gathers names under their reasons. Reasons that differ only in their
// ids are one, and the first speaks for all.
type grouper struct {
	groups []*Group
	byKey  map[string]*Group
}

func (g *grouper) add(reason, name string) *Group {
	if g.byKey == nil {
		g.byKey = map[string]*Group{}
	}
	key := steady(reason)
	if g.byKey[key] == nil {
		g.byKey[key] = &Group{Reason: reason}
		g.groups = append(g.groups, g.byKey[key])
	}
	group := g.byKey[key]
	group.Names = append(group.Names, name)
	return group
}

// byReason groups cases: all of them, or those that chosen picks.
func byReason(cases []Case, chosen func(*Case) bool) []*Group {
	var g grouper
	operations := map[*Group]string{}
	for i := range cases {
		c := &cases[i]
		if chosen != nil && !chosen(c) {
			continue
		}
		// One trouble, such as a bad token, stops the probes of every operation alike.
		reason, operation := c.More().Reason, probed(c.Name)
		general := strings.TrimSpace(strings.Replace(" "+reason+" ", " "+operation+" ", " the operation ", 1))
		if operation == "" {
			general = reason
		}
		switch group := g.add(general, c.Title()); {
		case len(group.Names) == 1:
			group.Reason, group.Rerun, operations[group] = reason, c.More().Rerun, operation
		case operations[group] != operation:
			group.Reason = general
		}
	}
	return g.groups
}

// probed returns the operation in a probe's name.
func probed(name string) string {
	_, rest, _ := strings.Cut(name, "probe/")
	operation, _, _ := strings.Cut(rest, "/")
	return operation
}

// Ended groups the cases with an outcome by their reasons.
func (r *Report) Ended(outcome Outcome) []*Group {
	return byReason(r.Cases, func(c *Case) bool { return c.Outcome == outcome })
}

// Omitted groups what probes left out, by why and by how to include it.
func (r *Report) Omitted() []*Group {
	var g grouper
	for _, left := range r.LeftOut {
		g.add(left.Reason+"; "+left.Remedy, left.Operation)
	}
	return g.groups
}

// Flakes returns the cases that passed only some of their runs.
func (r *Report) Flakes() []*Case {
	var flakes []*Case
	for i := range r.Cases {
		if r.Cases[i].More().Flaky != nil {
			flakes = append(flakes, &r.Cases[i])
		}
	}
	return flakes
}

// A Remark is a kind of thing that a reader should know beside the findings.
type Remark struct {
	Label string
	Lines []string
}

// Remarks returns the run's flakes, leftovers, waivers and notes.
func (r *Report) Remarks() []Remark {
	flaky, leftover, waived := Remark{Label: "FLAKY"}, Remark{Label: "LEFTOVER"}, Remark{Label: "WAIVED"}
	for _, flake := range r.Flakes() {
		flaky.Lines = append(flaky.Lines, flake.Title()+"  "+flake.Flaky.String())
	}
	for _, left := range r.Leftovers {
		leftover.Lines = append(leftover.Lines, left.Case+" ("+string(left.Surface)+")  "+left.What)
	}
	for _, w := range r.Waivers {
		waived.Lines = append(waived.Lines, w.Rule+" at "+w.Where+": "+w.Reason)
	}
	return filled(flaky, leftover, waived, Remark{"NOTE", r.Notes})
}

func filled(remarks ...Remark) []Remark {
	return slices.DeleteFunc(remarks, func(m Remark) bool { return len(m.Lines) == 0 })
}
