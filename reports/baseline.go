package reports

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
)

// An Entry is a known failure. One with no Case is of a run-wide rule.
type Entry struct {
	Case    string       `json:"case,omitempty" yaml:"case,omitempty"`
	Surface core.Surface `json:"surface,omitempty" yaml:"surface,omitempty"`
	Rule    string       `json:"rule" yaml:"rule"`
	Reason  string       `json:"reason,omitempty" yaml:"reason,omitempty"`
	Expires string       `json:"expires,omitempty" yaml:"expires,omitempty"` // the last day on which it holds, in UTC
}

// Key returns the entry without its reason and its expiry.
func (e Entry) Key() Entry { return Entry{Case: e.Case, Surface: e.Surface, Rule: e.Rule} }

func (e Entry) String() string {
	if e.Case == "" {
		return e.Rule + " over the run"
	}
	return e.Rule + " in " + e.Case + " (" + string(e.Surface) + ")"
}

func (e Entry) expired(now time.Time) bool {
	return e.Expires != "" && now.UTC().Format(time.DateOnly) > e.Expires
}

func compareEntries(a, b Entry) int {
	return cmp.Or(strings.Compare(a.Case, b.Case), cmp.Compare(a.Surface, b.Surface), strings.Compare(a.Rule, b.Rule))
}

// failures calls visit with each finding that fails, and the entry that would excuse it.
func (r *Report) failures(visit func(Entry, *Finding)) {
	each := func(name string, surface core.Surface, findings []Finding) {
		for i := range findings {
			if f := &findings[i]; f.Fails(r.Run.Strict) {
				visit(Entry{Case: name, Surface: surface, Rule: f.Rule}, f)
			}
		}
	}
	each("", "", r.Findings)
	for i := range r.Cases {
		each(r.Cases[i].Name, r.Cases[i].Surface, r.Cases[i].Findings)
	}
}

// isWhole reports whether no case was selected away, lost or cut short.
func (r *Report) isWhole() bool {
	return r.Run.Shard.Count <= 1 && !r.Run.Filtered && !r.Run.Interrupted && r.Run.Missing == nil
}

// cleared returns a test for whether the run shows that an entry's failure is
// gone. A case that did not get to its end shows nothing, nor does one with a new
// failure, which may have stopped it; nor a part of a run about a run-wide rule.
func (r *Report) cleared(baseline []Entry) func(Entry) bool {
	present, finished, listed := map[Entry]bool{}, map[Entry]bool{}, map[Entry]bool{}
	for _, e := range baseline {
		listed[e.Key()] = true
	}
	note := func(name string, surface core.Surface, findings []Finding) {
		for _, f := range findings { // a warning counts, so one file serves runs with and without --strict
			present[Entry{Case: name, Surface: surface, Rule: f.Rule}] = true
		}
	}
	whole := r.isWhole() && len(r.Cases) > 0
	note("", "", r.Findings)
	for i := range r.Cases {
		c := &r.Cases[i]
		note(c.Name, c.Surface, c.Findings)
		finished[Entry{Case: c.Name, Surface: c.Surface}] = c.More().Reason == "" && !slices.ContainsFunc(c.Findings, func(f Finding) bool {
			return f.Level == core.Error && !listed[Entry{Case: c.Name, Surface: c.Surface, Rule: f.Rule}]
		})
		whole = whole && c.Outcome != Error
	}
	finished[Entry{}] = whole
	return func(e Entry) bool {
		return finished[Entry{Case: e.Case, Surface: e.Surface}] && !present[e.Key()] && (e.Case != "" || r.couldBreak(e.Rule))
	}
}

// couldBreak reports whether the run has seen enough to break a run-wide rule, had
// its values been all alike or not. A run of one small suite has not.
func (r *Report) couldBreak(id string) bool {
	rule := rules.Find(id)
	if rule == nil || rule.Run == nil || r.Tally == nil {
		return r.Tally != nil
	}
	var supposed rules.Tally
	supposed.Merge(r.Tally, strings.Clone)
	return slices.ContainsFunc([][]string{{"a"}, {"a", "b"}}, func(values []string) bool {
		for _, samples := range []map[string]*rules.Sample{supposed.RequestIDs, supposed.Messages} {
			for _, sample := range samples {
				sample.Values = values[:max(1, min(len(values), sample.Count))]
			}
		}
		return len(rule.Run(&supposed)) > 0
	})
}

// applyBaseline marks known findings and cases, and returns why entries fail the run.
func (r *Report) applyBaseline() (reasons []string) {
	if len(r.Baseline) == 0 {
		return nil
	}
	r.noteStrays()
	excuses, cleared := map[Entry]bool{}, r.cleared(r.Baseline)
	for _, e := range r.Baseline {
		switch {
		case cleared(e):
			reasons = append(reasons, "stale baseline entry: "+e.String()+" no longer fails; remove it, or use --update-baseline")
		case e.expired(r.Started):
			reasons = append(reasons, "expired baseline entry: "+e.String()+" held until "+e.Expires)
		default:
			excuses[e.Key()] = true
		}
	}
	r.failures(func(e Entry, f *Finding) { f.Known = excuses[e] })
	for i := range r.Cases {
		c := &r.Cases[i]
		switch {
		case c.Outcome != Fail && c.Outcome != Known:
		case slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.Fails(r.Run.Strict) && !f.Known }):
			c.Outcome = Fail
		case c.More().Reason != "":
			c.Outcome = Error // what could not be judged is never excused
		default:
			c.Outcome = Known
		}
	}
	return reasons
}

// noteStrays tells of entries for cases that a whole run does not have. They fail
// nothing, since a run with other suites or with --write may have them.
func (r *Report) noteStrays() {
	if !r.isWhole() {
		return
	}
	known := map[Entry]bool{}
	for i := range r.Cases {
		known[Entry{Case: r.Cases[i].Name, Surface: r.Cases[i].Surface}] = true
	}
	var strays []string
	for _, e := range r.Baseline {
		if _, tested := r.Run.Targets[e.Surface]; tested && !known[Entry{Case: e.Case, Surface: e.Surface}] {
			strays = append(strays, e.String())
		}
	}
	if strays != nil {
		slices.Sort(strays)
		r.Notes = appendNew(r.Notes, []string{"the baseline names cases that this run does not have; remove those that are gone: " + some(strays, 3)})
	}
}

// UpdatedBaseline returns the entries that excuse every failure of the run. Old
// entries keep their reasons, and stay unless the run shows them to be stale.
func (r *Report) UpdatedBaseline(old []Entry) []Entry {
	entries := slices.DeleteFunc(slices.Clone(old), r.cleared(old))
	r.failures(func(e Entry, _ *Finding) { entries = append(entries, e) })
	slices.SortStableFunc(entries, compareEntries)
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Key() == b.Key() })
}
