package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
)

// A Diff is what changed from one run to another.
type Diff struct {
	Old, New *Report

	Appeared, Fixed []*Cause
	Unchanged       int      // findings that both runs have
	Unjudged        []*Group // cases that passed, and now have no verdict
	Unproven        []*Group // cases with findings, of which the new run cannot say that they are gone
	Removed         []string // cases that left with a change to the inputs
	Added           int
	Lost, Gained    []*Group // coverage, by kind
}

// Compare returns what changed from one run to another.
func Compare(before, after *Report) (*Diff, error) {
	if a, b := before.Run.Shard, after.Run.Shard; a != b && max(a.Count, b.Count) > 1 {
		return nil, core.Mistakef(core.Pos{}, "%s and %s are not the same part of a run", before.File, after.File).
			Hintf("first merge the shards, with conform report SHARD.json... --report json:FILE")
	}
	d := &Diff{Old: before, New: after}
	appeared, fixed := after.Frame(), before.Frame()
	appeared.Findings, fixed.Findings = d.pair(before.Findings, after.Findings)
	if !after.isWhole() || after.Count()[Error] > 0 {
		fixed.Findings = nil // a part of a run shows nothing about the whole
	}
	keep := func(into *Report, c Case, findings []Finding) {
		if c.Findings = findings; findings != nil {
			into.Cases = append(into.Cases, c)
		}
	}
	var unjudged, unproven []Case
	olds := before.index()
	for i := range after.Cases {
		c := &after.Cases[i]
		old := olds[c.id()]
		if delete(olds, c.id()); old == nil {
			d.Added, old = d.Added+1, &Case{}
		}
		fresh, gone := d.pair(old.Findings, c.Findings)
		keep(appeared, *c, fresh)
		switch judged := c.Outcome != Skip && c.Outcome != Error; {
		case !judged && old.Outcome == Pass:
			unjudged = append(unjudged, *c)
		case gone == nil:
		// A step that fails stops its case, so it says nothing of later ones.
		case judged && c.More().Reason == "" && !slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.Level == core.Error && f.Step < gone[0].Step }):
			keep(fixed, *old, gone)
		default:
			unproven = append(unproven, *c)
		}
	}
	lost, unsettled := d.absent(olds)
	d.Appeared, d.Fixed = appeared.Causes(), fixed.Causes()
	d.Unjudged, d.Unproven = byReason(append(unjudged, lost...), nil), byReason(append(unproven, unsettled...), nil)
	d.Lost, d.Gained = unseen(before, after), unseen(after, before)
	return d, nil
}

// absent sorts out the old cases that the new run lacks. A whole run of other
// inputs may rightly have other cases; if they mattered, coverage shows it.
func (d *Diff) absent(olds map[caseID]*Case) (passed, broken []Case) {
	edited := d.Old.Inputs != d.New.Inputs && !d.New.Run.Filtered && d.New.Run.Missing == nil && d.Old.Run.Write == d.New.Run.Write
	for _, c := range d.Old.Cases {
		if olds[c.id()] == nil {
			continue
		}
		_, tested := d.New.Run.Targets[c.Surface]
		switch c.Detail = (&Detail{Reason: "not in the new run"}); {
		case edited && tested:
			d.Removed = append(d.Removed, c.Title())
		case c.Outcome == Pass:
			passed = append(passed, c)
		case len(c.Findings) > 0:
			broken = append(broken, c)
		}
	}
	return passed, broken
}

// pair matches the old findings of one case with its new ones, and returns those
// that have no match. A want may hold an id, and an edit may move or reword a
// promise, so any one of the three is enough to know a finding again.
func (d *Diff) pair(olds, news []Finding) (fresh, gone []Finding) {
	if len(olds)+len(news) == 0 {
		return nil, nil
	}
	type key struct {
		rule, operation, mark string
		fails                 bool
	}
	fresh, gone = news, olds
	for _, mark := range []func(*Finding) string{
		func(f *Finding) string { return f.Where + " " + steady(f.Want) },
		func(f *Finding) string { return f.Promise + " " + steady(f.Want) },
		func(f *Finding) string { return f.Where },
		func(f *Finding) string { return steady(f.Want) },
		func(f *Finding) string { return cmp.Or(f.Promise, f.Where) },
	} {
		keys := func(r *Report, findings []Finding) []key {
			all := make([]key, len(findings))
			for i := range findings {
				f := &findings[i]
				all[i] = key{f.Rule, f.Operation, mark(f), f.Fails(r.Run.Strict)}
			}
			return all
		}
		if len(fresh) > 0 && len(gone) > 0 {
			oldKeys, newKeys := keys(d.Old, gone), keys(d.New, fresh)
			fresh, gone = unmatched(fresh, newKeys, oldKeys), unmatched(gone, oldKeys, newKeys)
		}
	}
	d.Unchanged += len(news) - len(fresh)
	return append([]Finding(nil), fresh...), append([]Finding(nil), gone...)
}

// unmatched returns the findings whose keys are left once each of others has taken one.
func unmatched[K comparable](findings []Finding, keys, others []K) []Finding {
	spare := map[K]int{}
	for _, k := range others {
		spare[k]++
	}
	var rest []Finding
	for i, k := range keys {
		if spare[k]--; spare[k] < 0 {
			rest = append(rest, findings[i])
		}
	}
	return rest
}

// unseen returns what one run saw and the other did not, though its contract has it.
func unseen(saw, other *Report) []*Group {
	var groups []*Group
	note := func(kind string, names []string) {
		if len(names) > 0 {
			groups = append(groups, &Group{Reason: kind, Names: names})
		}
	}
	for i, part := range saw.Coverage.Parts() {
		theirs := other.Coverage.Parts()[i]
		note(part.Name, sift(part.Seen, theirs.Missing, true))
		for _, surface := range other.Surfaces() {
			note(part.Name+" on "+string(surface), sift(sift(part.Surfaces[surface], theirs.Seen, true), theirs.Surfaces[surface], false))
		}
	}
	return groups
}

// sift keeps the names that are among others, or else those that are not.
func sift(names, others []string, among bool) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found != among
	})
}

// Regressed reports whether the new run is worse than the old in any way that
// counts. A new warning counts only in a strict run.
func (d *Diff) Regressed() bool {
	return d.Unjudged != nil || d.Lost != nil || slices.ContainsFunc(d.Appeared, func(c *Cause) bool { return c.Fails(d.New.Run.Strict) })
}

// Label returns the verdict on the change.
func (d *Diff) Label() string {
	if d.Regressed() {
		return "REGRESSION"
	}
	return "NO REGRESSION"
}

// Summary counts what changed.
func (d *Diff) Summary() string {
	findings := func(causes []*Cause) (n int) {
		for _, c := range causes {
			n += c.Findings
		}
		return n
	}
	words := []string{core.Count(findings(d.Appeared), "new finding"), fmt.Sprintf("%d fixed", findings(d.Fixed)), fmt.Sprintf("%d unchanged", d.Unchanged)}
	if n := members(d.Unjudged); n > 0 {
		words = append(words, core.Count(n, "case")+" no longer judged")
	}
	if n := members(d.Lost); n > 0 {
		words = append(words, fmt.Sprintf("%d lost from coverage", n))
	}
	return strings.Join(words, ", ")
}

// notes returns what else a reader should know of the two runs.
func (d *Diff) notes() []string {
	var remarks []string
	note := func(holds bool, remark string) {
		if holds {
			remarks = append(remarks, remark)
		}
	}
	old, now := d.Old, d.New
	note(old.Inputs.Spec != now.Inputs.Spec, "the spec has changed")
	note(old.Inputs.Contract != now.Inputs.Contract, "the contract has changed")
	note(old.Inputs.Suites != now.Inputs.Suites, "the suites have changed")
	note(old.Seed != now.Seed, "the seed has changed")
	note(old.Version != now.Version, "the runs were made by conform "+old.Version+" and "+now.Version)
	note(old.Run.Strict != now.Run.Strict, "only one of the runs is strict")
	note(now.Started.Before(old.Started), now.File+" was made before "+old.File)
	note(d.Added > 0, core.Count(d.Added, "case")+" added")
	note(d.Removed != nil, core.Count(len(d.Removed), "case")+" removed: "+some(d.Removed, mostNames))
	return remarks
}

// changes returns, a line each, what needs no more than that.
func (d *Diff) changes() []Remark {
	fixed := Remark{Label: "FIXED"}
	for _, c := range d.Fixed {
		fixed.Lines = append(fixed.Lines, strings.TrimSpace(c.Title()+"  "+c.Rule+"  "+c.Also()))
	}
	coverage := func(label string, groups []*Group) Remark {
		remark := Remark{Label: label}
		for _, group := range groups {
			remark.Lines = append(remark.Lines, "coverage of "+group.Reason+": "+some(group.Names, mostLines))
		}
		return remark
	}
	return filled(coverage("LOST", d.Lost), fixed, coverage("GAINED", d.Gained), Remark{"NOTE", d.notes()})
}
