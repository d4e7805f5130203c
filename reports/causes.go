package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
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
		case f.Rule == rules.ExpectSuccess.ID: // one operation that is down fails every case that starts with it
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
