package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
)

// A Cause is equal findings, merged: one thing to mend.
type Cause struct {
	*Finding         // the first
	Cases    []*Case // none for a run-wide finding
	Fails    bool
}

// Label returns the word that heads the cause.
func (c *Cause) Label() string {
	switch {
	case c.Known:
		return "KNOWN"
	case c.Fails:
		return "FAIL"
	}
	return "WARN"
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

// Others returns the names of the cause's cases after the first.
func (c *Cause) Others() []string {
	var names []string
	for _, other := range c.Cases[min(1, len(c.Cases)):] {
		names = append(names, other.Name)
	}
	return names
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
		k := key{rule: f.Rule, want: f.Want, where: f.Where, level: f.Level, known: f.Known}
		if strings.HasPrefix(f.Rule, "expect/") && f.Where != "" {
			k.want = "" // it differs from row to row
		}
		if c != nil {
			k.surface = c.Surface
		}
		cause := byKey[k]
		if cause == nil {
			cause = &Cause{Finding: f, Fails: f.Fails(r.Run.Strict) && !f.Known}
			causes, byKey[k] = append(causes, cause), cause
		}
		if n := len(cause.Cases); c != nil && (n == 0 || cause.Cases[n-1] != c) {
			cause.Cases = append(cause.Cases, c)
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
	rank := map[string]int{"FAIL": 0, "WARN": 1, "KNOWN": 2}
	slices.SortStableFunc(causes, func(a, b *Cause) int { return cmp.Compare(rank[a.Label()], rank[b.Label()]) })
	return causes
}

// A Group is the things that share one reason.
type Group struct {
	Reason string
	Names  []string
}

// Title returns the first few of the group's names.
func (g *Group) Title() string { return some(g.Names, mostNames) }

func grouped[T any](items []T, describe func(*T) (reason, name string)) []*Group {
	var groups []*Group
	byReason := map[string]*Group{}
	for i := range items {
		reason, name := describe(&items[i])
		if reason == "" {
			continue
		}
		if byReason[reason] == nil {
			byReason[reason] = &Group{Reason: reason}
			groups = append(groups, byReason[reason])
		}
		byReason[reason].Names = append(byReason[reason].Names, name)
	}
	return groups
}

// Ended groups the cases with an outcome by their reasons.
func (r *Report) Ended(outcome Outcome) []*Group {
	return grouped(r.Cases, func(c *Case) (string, string) {
		if c.Outcome != outcome {
			return "", ""
		}
		return c.More().Reason, c.Title()
	})
}

// Omitted groups what probes left out, by why and by how to include it.
func (r *Report) Omitted() []*Group {
	return grouped(r.LeftOut, func(l *LeftOut) (string, string) { return l.Reason + "; " + l.Remedy, l.Operation })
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
