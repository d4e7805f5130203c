package reports

import (
	"maps"
	"slices"
	"strings"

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
	// Probes are counted apart, since runs of two suites have them in common.
	cases, all, shared := r.index(), map[bool]int{}, map[bool]int{}
	for i := range earlier.Cases {
		derived := strings.HasPrefix(earlier.Cases[i].Name, "probe/")
		if all[derived]++; cases[earlier.Cases[i].id()] != nil {
			shared[derived]++
		}
	}
	enough := func(derived bool) bool {
		return shared[derived] == all[derived] || !r.Run.Filtered && 2*shared[derived] > all[derived]
	}
	return enough(true) && enough(false)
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
