package runner

import (
	"cmp"
	"slices"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/reports"
)

// A ledger is what the run as a whole has seen.
type ledger struct {
	// sightings tells, of each thing that was seen, whether it had a finding.
	sightings         map[sighting]bool
	tally             rules.Tally
	waived            map[*core.Waiver]int
	findings          []reports.Finding
	leftovers         []reports.Leftover
	probed, succeeded bool
}

type sighting struct {
	kind    string // as in reports.Part
	name    string
	surface core.Surface
}

func newLedger() ledger {
	return ledger{sightings: map[sighting]bool{}, waived: map[*core.Waiver]int{}}
}

func (l *ledger) sight(x *core.Exchange, broken bool) {
	note := func(kind string, names ...string) {
		for _, name := range names {
			s := sighting{kind, name, x.Surface}
			l.sightings[s] = l.sightings[s] || broken
		}
	}
	if x.Answered() && x.Class != core.Failure && x.Operation != "" && !x.Request.Synthetic {
		note("operations", x.Operation)
	}
	note("codes", x.Codes...)
	if x.Request.Dictated != nil {
		note("codes", x.Request.Dictated()...)
	}
	note("refusals", x.Refusals...)
}

func (r *Runner) count(x *core.Exchange, derived bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := &r.ledger
	l.probed = l.probed || derived
	l.succeeded = l.succeeded || x.Answered() && x.Class != core.Failure && !x.Request.Synthetic && (x.Operation != "" || !derived)
	l.sight(x, false)
	l.tally.Observe(r.Contract, x, func(rule string) bool { return r.waiver(x, rule) != nil })
}

func (r *Runner) countBroken(x *core.Exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if x != nil {
		r.ledger.sight(x, true)
	}
}

func (r *Runner) countWaiver(w *core.Waiver) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ledger.waived[w]++
}

// keepFindings keeps findings that belong to no case.
func (r *Runner) keepFindings(findings []reports.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range findings {
		if !slices.ContainsFunc(r.ledger.findings, func(known reports.Finding) bool { return known.Rule == f.Rule && known.Want == f.Want }) {
			f.Exchange, f.Command = 0, ""
			r.ledger.findings = append(r.ledger.findings, f)
		}
	}
}

// Drain moves what the run as a whole has seen so far into a report.
func (r *Runner) Drain(report *reports.Report) {
	r.mu.Lock()
	l := r.ledger
	r.ledger = newLedger()
	r.mu.Unlock()
	secrets := r.Secrets()
	report.Run.Probed, report.Run.Succeeded = l.probed, l.succeeded
	report.Findings, report.Leftovers = l.findings, l.leftovers
	slices.SortStableFunc(report.Leftovers, func(a, b reports.Leftover) int { return cmp.Compare(a.Case, b.Case) })
	report.Tally = &rules.Tally{}
	report.Tally.Merge(&l.tally, func(text string) string { return secrets.Clip(text, findingBytes) })
	for _, w := range r.Waivers {
		report.Waivers = append(report.Waivers, reports.Waiver{Rule: w.Rule, Reason: w.Reason, Where: w.Where.String(), Used: l.waived[w]})
	}
	for _, part := range report.Coverage.Parts() {
		*part.Covered = l.covered(part.Name, r.coverable(part.Name))
	}
}

// coverable tells, of each thing that the contract has, whether it counts.
func (r *Runner) coverable(kind string) map[string]bool {
	c, counts := r.Contract, map[string]bool{}
	switch kind {
	case "operations":
		for _, op := range c.Operations {
			counts[op.Name] = true
		}
	case "refusals":
		for _, name := range c.RefusalNames() {
			counts[name] = true
		}
	default:
		for _, name := range c.CodeNames() {
			counts[name] = !c.Row(name).Reserved.Value && (name != c.CLI.Unreachable.Value || r.Targets[core.CLI] != nil)
		}
	}
	return counts
}

func (l *ledger) covered(kind string, coverable map[string]bool) reports.Covered {
	seen := reports.Covered{Surfaces: map[core.Surface][]string{}, Broken: map[core.Surface][]string{}}
	for name, counts := range coverable {
		if counts {
			seen.Missing = append(seen.Missing, name)
		}
	}
	for s, broken := range l.sightings {
		counts, listed := coverable[s.name]
		if s.kind != kind || !listed {
			continue
		}
		seen.Surfaces[s.surface] = append(seen.Surfaces[s.surface], s.name)
		if broken {
			seen.Broken[s.surface] = append(seen.Broken[s.surface], s.name)
		}
		if counts {
			seen.Seen = append(seen.Seen, s.name)
		}
	}
	var sorted reports.Covered
	sorted.Add(&seen, "")
	return sorted
}
