// Package plan turns settings into cases and a runner. The binary and
// conformtest both go through it, so they give the same findings.
package plan

import (
	"context"
	"errors"
	"slices"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/runner"
	"github.com/conform/conform/internal/script"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/target/httptarget"
	"github.com/conform/conform/probes"
	"github.com/conform/conform/reports"
)

// A Plan is every input, read and checked. Nothing has been sent to a target.
type Plan struct {
	Settings *config.Settings
	Contract *contract.Contract
	Cases    []*core.Case
	LeftOut  []reports.LeftOut
	Levels   map[string]core.Level
	Baseline []reports.Entry
	// Command is how a rerun line starts.
	Command []string
	// Rerun returns the words of the command that runs one case again.
	Rerun func(*core.Case) []string

	surfaces  []core.Surface
	dialer    *httptarget.Dialer
	callers   map[string]*runner.Caller
	rejected  []probes.Rejected
	waivers   core.Waivers
	specFiles []*core.File
	suites    []*core.File
	secrets   []string // those that no identity shows
	notes     []string
}

// Load reads the inputs that completed settings name, and makes the cases for
// the given surfaces.
func Load(ctx context.Context, s *config.Settings, surfaces []core.Surface) (*Plan, error) {
	p, err := LoadContract(ctx, s)
	if err != nil {
		return nil, err
	}
	p.surfaces = surfaces
	compiler := p.compiler()
	if p.readIdentities(compiler); compiler.Err() != nil {
		return nil, compiler.Err()
	}
	if err := p.readSuites(compiler); err != nil {
		return nil, err
	}
	p.waivers = append(p.waivers, compiler.Waivers...)
	if !s.NoProbes && !p.Contract.Empty() {
		p.derive()
	}
	return p, p.number()
}

// LoadContract is Load for all but identities, suites and probes.
func LoadContract(ctx context.Context, s *config.Settings) (_ *Plan, err error) {
	p := &Plan{Settings: s, Command: []string{"conform", "run"}}
	p.Rerun = p.rerun
	if p.dialer, err = httptarget.NewDialer(s.CACert, s.Cert, s.Key); err != nil {
		return nil, err
	}
	if err := errors.Join(p.readLevels(), p.readBaseline()); err != nil {
		return nil, err
	}
	if err := p.readContract(ctx); err != nil {
		return nil, err
	}
	for _, op := range p.Contract.Operations {
		p.waivers = append(p.waivers, op.Waive...)
	}
	return p, nil
}

func (p *Plan) compiler() *script.Compiler {
	s := p.Settings
	return &script.Compiler{Contract: p.Contract, Surfaces: p.surfaces, Vars: s.Vars, Env: &s.Env, Rules: rules.IDs(), Files: s.Files}
}

func (p *Plan) readLevels() error {
	var check source.Checker
	p.Levels = map[string]core.Level{}
	for _, n := range check.Map(p.Settings.Rules) {
		if ids := rules.IDs(); !slices.Contains(ids, n.Key()) {
			check.Failf(n.KeyPos(), "unknown rule %q", n.Key()).Suggest(n.Key(), ids)
		}
		p.Levels[n.Key()] = core.Level(check.Choice(n, string(core.Error), string(core.Warning), string(core.Off)))
	}
	return check.Err()
}

func (p *Plan) derive() {
	s := p.Settings
	options := probes.Options{
		Contract: p.Contract, Surfaces: p.surfaces, Write: s.Write, Seed: s.Seed,
		Params: s.Params, Vars: s.Vars, Rejected: p.rejected, Identities: map[string]*core.Identity{}, MCPOverHTTP: s.MCP.IsURL(),
	}
	for name, caller := range p.callers {
		options.Identities[name] = caller.Identity
	}
	derived, left := probes.Derive(options)
	p.Cases, p.LeftOut = append(p.Cases, derived...), left
}

// number gives each case its place, and refuses two of one name on one surface.
func (p *Plan) number() error {
	type id struct {
		name    string
		surface core.Surface
	}
	var check source.Checker
	first, reported := make(map[id]*core.Case, len(p.Cases)), map[core.Pos]bool{}
	for i, c := range p.Cases {
		c.Order = i
		twin := first[id{c.Name, c.Surface}]
		switch {
		case twin == nil:
			first[id{c.Name, c.Surface}] = c
		case c.Derived && !twin.Derived:
			check.Failf(twin.Where, "the name %q belongs to a probe", c.Name)
		case !c.Derived && !reported[c.Where]:
			reported[c.Where] = true
			check.Failf(c.Where, "duplicate case name %q", c.Name).Hintf("it is first used at %v", twin.Where)
		}
	}
	return check.Err()
}
