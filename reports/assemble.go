package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/conform/conform/internal/core"
)

// Assemble turns stored reports into the runs that they tell of. The shards of
// one name become one run. Of several runs of one thing the latest is returned,
// with the others as its History.
func Assemble(stored []*Report) ([]*Report, error) {
	var names []string
	byName := map[string][]*Report{}
	for _, r := range stored {
		if byName[r.Name] == nil {
			names = append(names, r.Name)
		}
		byName[r.Name] = append(byName[r.Name], r)
	}
	var runs []*Report
	for _, name := range names {
		whole, err := wholeRuns(byName[name])
		if err != nil {
			return nil, err
		}
		latest := foldHistory(whole)
		for _, r := range latest {
			if len(latest) > 1 || len(names) > 1 && name == "" { // the name cannot tell them apart
				r.Name = r.File
			}
		}
		runs = append(runs, latest...)
	}
	return runs, nil
}

// wholeRuns merges the shards among some reports, and returns the runs, oldest first.
func wholeRuns(stored []*Report) ([]*Report, error) {
	var runs, shards []*Report
	for _, r := range stored {
		if r.Run.Shard.Count > 1 {
			shards = append(shards, r)
		} else {
			runs = append(runs, r)
		}
	}
	if shards != nil {
		merged, err := mergeShards(shards)
		if err != nil {
			return nil, err
		}
		runs = append(runs, merged)
	}
	slices.SortStableFunc(runs, func(a, b *Report) int { return a.Started.Compare(b.Started) })
	for i := 1; i < len(runs); i++ {
		if a, b := runs[i-1], runs[i]; a.Started.Equal(b.Started) && a.Seconds == b.Seconds && a.Verdict == b.Verdict && maps.Equal(a.Run.Targets, b.Run.Targets) {
			return nil, core.Mistakef(core.Pos{}, "%s and %s hold the same run", a.File, b.File).Hintf("give each run once")
		}
	}
	return runs, nil
}

func mergeShards(shards []*Report) (*Report, error) {
	slices.SortStableFunc(shards, func(a, b *Report) int { return cmp.Compare(a.Run.Shard.Index, b.Run.Shard.Index) })
	first := shards[0]
	merged := first.Frame()
	merged.File, merged.Run.Shard = first.File, Shard{}
	given := make([]*Report, first.Run.Shard.Count)
	for _, shard := range shards {
		if what := mismatch(first, shard); what != "" {
			return nil, core.Mistakef(core.Pos{}, "%s and %s are not shards of one run: they differ in %s", first.File, shard.File, what).
				Hintf("run every shard with the same files, flags and version of conform")
		}
		at := shard.Run.Shard
		if twin := given[at.Index-1]; twin != nil {
			return nil, core.Mistakef(core.Pos{}, "%s and %s are both shard %d/%d", twin.File, shard.File, at.Index, at.Count).
				Hintf("give each shard once; for a trend, first merge each night's shards with --report json:FILE")
		}
		given[at.Index-1] = shard
		merged.Add(shard, "")
		shard.Cases = nil // so that they are not in memory twice
	}
	for i, shard := range given {
		if shard == nil {
			merged.Run.Missing = append(merged.Run.Missing, i+1)
		}
	}
	slices.SortStableFunc(merged.Cases, func(a, b Case) int { return cmp.Compare(a.Order, b.Order) })
	slices.SortStableFunc(merged.Leftovers, func(a, b Leftover) int { return cmp.Compare(a.Case, b.Case) })
	if err := merged.checkOrder(); err != nil {
		return nil, err
	}
	merged.Conclude()
	return merged, nil
}

// mismatch names a thing that two shards of one run would share, and these do
// not. Their targets may differ, since each shard may start its own.
func mismatch(a, b *Report) string {
	for _, check := range []struct {
		what string
		same bool
	}{
		{fmt.Sprintf("the number of shards (%d and %d)", a.Run.Shard.Count, b.Run.Shard.Count), a.Run.Shard.Count == b.Run.Shard.Count},
		{fmt.Sprintf("the version of conform (%s and %s)", a.Version, b.Version), a.Version == b.Version},
		{"the spec", a.Inputs.Spec == b.Inputs.Spec},
		{"the contract", a.Inputs.Contract == b.Inputs.Contract},
		{"the suites", a.Inputs.Suites == b.Inputs.Suites},
		{fmt.Sprintf("--seed (%d and %d)", a.Seed, b.Seed), a.Seed == b.Seed},
		{"the surfaces", slices.Equal(a.Surfaces(), b.Surfaces())},
		{"--strict", a.Run.Strict == b.Run.Strict},
		{"--write", a.Run.Write == b.Run.Write},
		{"--repeat", a.Run.Repeat == b.Run.Repeat},
		{"--only or --label-filter", a.Run.Filtered == b.Run.Filtered},
		{"--min-coverage", maps.Equal(a.Run.MinCoverage, b.Run.MinCoverage)},
		{"the levels of rules", maps.Equal(a.Run.Rules, b.Run.Rules)},
	} {
		if !check.same {
			return check.what
		}
	}
	return ""
}

// checkOrder makes sure that merged shards were cut from one list of cases.
// That list also depends on what no report records, such as the identities.
func (r *Report) checkOrder() error {
	complete := r.Run.Missing == nil && !r.Run.Filtered
	for i := range r.Cases {
		if c := &r.Cases[i]; i > 0 && c.Order == r.Cases[i-1].Order || complete && c.Order != i {
			return core.Mistakef(core.Pos{}, "the shards are not of one run: their lists of cases part at %s", c.Title()).
				Hintf("give every shard the same --no-probes, vars, params and identities")
		}
	}
	return nil
}

// foldHistory makes each run, of some that are oldest first, the history of a
// later run of the same thing. It returns those that have none after them.
func foldHistory(runs []*Report) []*Report {
	var latest []*Report
	for _, r := range runs {
		i := slices.IndexFunc(latest, r.follows)
		if i < 0 {
			latest = append(latest, r)
			continue
		}
		r.History = append(latest[i].History, latest[i].Night())
		latest[i] = r
	}
	return latest
}

// follows reports whether r tests again what an earlier run of its name did. Only
// then may its verdict stand for both: a pass on one surface, or of one suite,
// must not hide a failure of another.
func (r *Report) follows(earlier *Report) bool {
	if r.Name == "" && !maps.Equal(r.Run.Targets, earlier.Run.Targets) {
		return false
	}
	for surface := range earlier.Run.Targets {
		if _, tested := r.Run.Targets[surface]; !tested {
			return false
		}
	}
	if r.Run.Missing != nil { // it cannot pass
		return true
	}
	cases, shared := r.index(), 0
	for i := range earlier.Cases {
		if cases[earlier.Cases[i].id()] != nil {
			shared++
		}
	}
	return shared == len(earlier.Cases) || !r.Run.Filtered && 2*shared > len(earlier.Cases)
}

// Rejudge concludes a stored run again, after a change to its settings or its baseline.
func (r *Report) Rejudge() {
	for i := range r.Findings {
		r.Findings[i].Known = false
	}
	for i := range r.Cases {
		c := &r.Cases[i]
		for j := range c.Findings {
			c.Findings[j].Known = false
			if !c.Findings[j].Fails(r.Run.Strict) {
				continue
			}
			if c.Outcome == Skip && c.Detail != nil { // on a failed case, a reason tells of an error
				c.Reason = ""
			}
			c.Outcome = Fail
		}
	}
	r.Conclude()
}

type caseID struct {
	name    string
	surface core.Surface
}

func (c *Case) id() caseID { return caseID{c.Name, c.Surface} }

func (r *Report) index() map[caseID]*Case {
	cases := make(map[caseID]*Case, len(r.Cases))
	for i := range r.Cases {
		cases[r.Cases[i].id()] = &r.Cases[i]
	}
	return cases
}
