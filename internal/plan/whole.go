package plan

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/reports"
)

// Weakened returns a mistake for each setting that makes a run easier to pass.
func Weakened(s *config.Settings) error {
	var mistakes []error
	refuse := func(given bool, flag, demand string) {
		if given {
			mistakes = append(mistakes, s.Mistakef(flag, "a certificate needs %s", demand).Hintf("leave it out, or use conform run"))
		}
	}
	refuse(s.Only != nil, "only", "every case")
	refuse(s.LabelFilter != "", "label-filter", "every case")
	refuse(s.Shard.Count > 0, "shard", "every case in one run")
	refuse(s.NoProbes, "no-probes", "the probes")
	refuse(s.DryRun, "dry-run", "a real run")
	refuse(s.Baseline != "", "baseline", "a run with no excused failure")
	for id, n := range s.Rules.Members() {
		// A rule that warns by default may still be an error under this contract.
		if level := core.Level(n.Text()); rules.Find(id) != nil && (level == core.Off || level == core.Warning) {
			mistakes = append(mistakes, core.Mistakef(n.Pos(), "%s is lowered to %s, and a certificate needs every rule at its own level", id, level).
				Hintf("leave it out; the contract's owner can waive a rule for one operation"))
		}
	}
	return errors.Join(mistakes...)
}

// Gaps returns what the project holds and the run does not take up, apart from
// what probes leave out.
func (p *Plan) Gaps() []reports.LeftOut {
	var gaps []reports.LeftOut
	add := func(what, reason, remedy string) {
		gaps = append(gaps, reports.LeftOut{Operation: what, Reason: reason, Remedy: remedy})
	}
	flags := map[core.Surface]string{core.HTTP: "--url", core.CLI: "--cli", core.MCP: "--mcp"}
	for _, surface := range core.Surfaces() {
		bound := slices.ContainsFunc(p.Contract.Operations, func(op *contract.Operation) bool { return op.On(surface) })
		if bound && !slices.Contains(p.surfaces, surface) {
			add("the "+string(surface)+" surface", "the contract has operations on it, but it was not tested", "give "+flags[surface])
		}
	}
	if p.Settings.Contract != "" && p.Contract.Spec.Root.Get("x-conform").Given() {
		add("the spec's x-conform block", "--contract replaced it", "leave --contract out")
	}
	for _, flaw := range p.Contract.Spec.Flaws {
		add("a path of the spec", flaw.Error(), "mend the spec")
	}
	for name := range p.Settings.Identities.Members() {
		if p.callers[name] == nil {
			add("the identity "+name, "its variables are not set", "set them")
		}
	}
	for _, name := range p.unnamedSuites() {
		add(name, "other suites were named", "name none, or this one too")
	}
	return gaps
}

// unnamedSuites returns those that would have been read had none been named, and were not.
func (p *Plan) unnamedSuites() []string {
	unnamed := *p.Settings
	unnamed.Suites = nil
	names, _ := (&Plan{Settings: &unnamed}).suiteNames() // a folder that cannot be read shows no more
	read := map[string]bool{}
	absolute := func(name string) string {
		name, _ = filepath.Abs(name)
		return name
	}
	for _, file := range p.suites {
		read[absolute(file.Name)] = true
	}
	return slices.DeleteFunc(names, func(name string) bool { return read[absolute(name)] })
}
