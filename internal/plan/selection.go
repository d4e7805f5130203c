package plan

import (
	"crypto/sha256"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
)

// Select narrows the plans' cases by --only, --label-filter and --shard. A filter
// that matches nothing is a mistake: a run of no cases must not look like a pass.
func Select(s *config.Settings, plans ...*Plan) error {
	var all []*core.Case
	for _, p := range plans {
		all = append(all, p.Cases...)
	}
	if len(all) == 0 && !s.DryRun {
		return core.Mistakef(core.Pos{}, "there is nothing to run").Hintf("name a suite, or give --spec or --contract for probes to derive cases from")
	}
	named, err := only(s, all)
	if err != nil {
		return err
	}
	labelled := func([]string) bool { return true }
	if s.LabelFilter != "" {
		if labelled, err = types.ParseLabelFilter(s.LabelFilter); err != nil {
			return s.Mistakef("label-filter", "cannot parse %q", s.LabelFilter).Hintf("join labels with &&, || and !, as in 'http && !slow'")
		}
	}
	chosen := func(c *core.Case) bool { return named(c) && labelled(c.Labels) }
	if len(all) > 0 && !slices.ContainsFunc(all, chosen) {
		var labels []string
		for _, c := range all {
			labels = append(labels, c.Labels...)
		}
		slices.Sort(labels)
		return s.Mistakef("label-filter", "%q matches no case", s.LabelFilter).Suggest(s.LabelFilter, slices.Compact(labels))
	}
	for _, p := range plans {
		p.Cases = slices.DeleteFunc(p.Cases, func(c *core.Case) bool { return !chosen(c) || !inShard(s.Shard, c) })
	}
	return nil
}

// Keep drops the cases of every surface but one.
func (p *Plan) Keep(surface core.Surface) {
	p.Cases = slices.DeleteFunc(p.Cases, func(c *core.Case) bool { return c.Surface != surface })
	p.surfaces = []core.Surface{surface}
}

func only(s *config.Settings, all []*core.Case) (func(*core.Case) bool, error) {
	var globs []*regexp.Regexp
	for _, text := range s.Only {
		glob, err := regexp.Compile("(?s)^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(text)) + "$")
		if err != nil || !slices.ContainsFunc(all, func(c *core.Case) bool { return glob.MatchString(c.Name) }) {
			mistake := s.Mistakef("only", "%q matches no case", text).Hintf("--dry-run lists the cases; * matches any part of a name")
			var names []string
			for _, c := range all {
				names = append(names, c.Name)
			}
			if near := core.Nearest(text, names); near != "" {
				return nil, mistake.Hintf("did you mean %q?", near)
			}
			return nil, mistake
		}
		globs = append(globs, glob)
	}
	return func(c *core.Case) bool {
		return globs == nil || slices.ContainsFunc(globs, func(glob *regexp.Regexp) bool { return glob.MatchString(c.Name) })
	}, nil
}

// inShard goes by a hash of the name and the surface alone, so adding a case
// moves no other. Cases that must run alone all go to the last shard, so that
// shards which share a target only have to start that one after the rest.
func inShard(shard config.Shard, c *core.Case) bool {
	if shard.Count <= 1 || c.Serial {
		return shard.Index == shard.Count
	}
	sum := sha256.Sum256([]byte(c.Name + "\x00" + string(c.Surface)))
	return binary.BigEndian.Uint64(sum[:])%uint64(shard.Count) == uint64(shard.Index-1)
}
