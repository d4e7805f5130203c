package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/conform/conform/internal/core"
)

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
