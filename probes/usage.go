package probes

import (
	"slices"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
)

const (
	unknownCommand = "conform-no-such-command"
	unknownFlag    = "--conform-no-such-flag"
)

// usage adds the probes of command lines that make no sense.
func (d *deriver) usage() {
	usage := d.Contract.CLI.Usage
	if !usage.Set() {
		return
	}
	add := func(name string, where core.Pos, request func(*prober) (core.Request, error)) {
		d.probe(name, "usage", core.CLI, where, func(p *prober) error {
			r, err := request(p)
			if err != nil {
				return err
			}
			x, err := p.do(r)
			if err == nil {
				p.session.Report(x, rules.Usage(p.Contract, x)...)
			}
			return err
		})
	}
	bare := func(word, note string) func(*prober) (core.Request, error) {
		return func(p *prober) (core.Request, error) {
			return core.Request{Exec: &core.Exec{Args: []string{word}}, Note: note}, p.anyWorks()
		}
	}
	add("usage/unknown-flag", usage.Where, bare(unknownFlag, "an unknown flag"))
	// A CLI without commands would take the word for its argument, and act on it.
	if !slices.ContainsFunc(d.Contract.Operations, func(op *operation) bool {
		return op.On(core.CLI) && (len(op.Command) == 0 || op.Command[0].Refs() != nil)
	}) {
		add("usage/unknown-command", usage.Where, bare(unknownCommand, "an unknown command"))
	}
	// Only on reads: a CLI that overlooks the flag carries the command out.
	for _, op := range d.bound(core.CLI, true) {
		add(op.Name+"/usage", op.Where, func(p *prober) (core.Request, error) {
			p.joined = p.sameBackend()
			worked, err := p.start(op)
			if err != nil {
				return core.Request{}, err
			}
			request := noted(worked.request, "an unknown flag")
			request.Flags = []string{unknownFlag}
			return request, nil
		})
	}
}

// bound returns the reads, or the writes, that probes may use on a surface.
func (d *deriver) bound(surface core.Surface, reads bool) []*operation {
	return slices.DeleteFunc(slices.Clone(d.Contract.Operations), func(op *operation) bool {
		return !op.On(surface) || op.Exclude || op.Reads() != reads || op.Flaw() != nil
	})
}

// tools checks that each bound tool is listed, without calling any.
func (d *deriver) tools() {
	bound := slices.DeleteFunc(slices.Clone(d.Contract.Operations), func(op *operation) bool { return !op.On(core.MCP) })
	if len(bound) == 0 {
		return
	}
	d.probe("tools", "tools", core.MCP, bound[0].Tool.Where, func(p *prober) error {
		for _, op := range bound {
			x, err := p.do(core.Request{Tool: &core.Tool{Name: op.Tool.Value, Lookup: true}, Synthetic: true, Waive: op.Waive})
			if err != nil {
				return err
			}
			if x.Flagged {
				return core.Skipf("the server did not list its tools: %s", x.Outcome())
			}
			p.session.Report(x, rules.ToolExists(op, x)...)
		}
		return nil
	})
}
