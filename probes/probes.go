// Package probes derives cases from a contract, a file for each family.
//
// A probe is an ordinary case: it sends through the session, on any surface, and
// needs no other, so it can be filtered, sharded and repeated. A negative
// probe first finds a request that works, then changes one thing in it.
package probes

import (
	"context"
	"hash/fnv"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/reports"
)

// Options say what to derive, and with what.
type Options struct {
	Contract   *contract.Contract
	Surfaces   []core.Surface
	Write      bool
	Seed       uint64
	Params     map[string]any // existing ids, which are only read
	Vars       map[string]any
	Identities map[string]*core.Identity
	Rejected   []Rejected
	// MCPOverHTTP is set if the MCP server takes an identity's headers, not its env.
	MCPOverHTTP bool
}

// A Rejected is an identity that must get a certain answer.
type Rejected struct {
	Identity   string
	Promise    contract.Promise
	Operations []string // empty means every secured one
}

type operation = contract.Operation

// A deriver holds what is known before the run. Cases only read it, apart from its memory.
type deriver struct {
	Options
	*atlas
	memory  memory
	layouts map[*jsonschema.Schema]layout
	cases   []*core.Case
	leftOut []reports.LeftOut
}

// A subject is an operation on one surface, which the families make cases for.
type subject struct {
	*deriver
	op      *operation
	model   *spec.Model
	surface core.Surface
}

// Derive returns the probes, and what they had to leave out.
func Derive(o Options) ([]*core.Case, []reports.LeftOut) {
	d := &deriver{Options: o, atlas: chart(o.Contract), layouts: map[*jsonschema.Schema]layout{}}
	for _, op := range o.Contract.Operations {
		reason, remedy := d.forbids(op)
		if reason != "" {
			d.leaveOut(op, reason, remedy)
			continue
		}
		for _, surface := range o.Surfaces {
			if op.On(surface) {
				d.operation(op, surface)
			}
		}
	}
	if d.has(core.HTTP) {
		d.routes()
	}
	if d.has(core.CLI) {
		d.usage()
		d.client()
	}
	if d.has(core.MCP) {
		d.tools()
	}
	return d.cases, d.leftOut
}

func (d *deriver) operation(op *operation, surface core.Surface) {
	s := subject{deriver: d, op: op, surface: surface}
	if flaw := op.Flaw(); flaw != nil {
		s.add("valid", "", func(*prober) error { return core.Skipf("cannot check %s: %v", op.Name, flaw) })
		return
	}
	s.model, _ = op.Model() // it has no flaw
	s.notFound()
	if !op.Reads() && !d.canAddress(op) {
		return
	}
	s.valid()
	s.lifecycle()
	s.namedExamples()
	families := slices.Concat(s.invalidInput(), s.badBodies(), s.auth(), s.keyMissing())
	for _, f := range families {
		s.add(f.name, f.detail, func(p *prober) error { return p.try(op, f) })
	}
	s.noEffect(families)
	s.idempotency()
}

func (d *deriver) has(surface core.Surface) bool { return slices.Contains(d.Surfaces, surface) }

func (d *deriver) leaveOut(op *operation, reason, remedy string) {
	entry := reports.LeftOut{Operation: op.Name, Reason: reason, Remedy: remedy}
	if !slices.Contains(d.leftOut[max(0, len(d.leftOut)-8):], entry) { // each surface comes to the same
		d.leftOut = append(d.leftOut, entry)
	}
}

// probe adds a case.
func (d *deriver) probe(name, family string, surface core.Surface, where core.Pos, run func(*prober) error) *core.Case {
	c := &core.Case{
		Name: "probe/" + name, Surface: surface, Labels: []string{"probe", family, string(surface)}, Where: where, Derived: true,
		Run: func(ctx context.Context, s core.Session) error { return run(newProber(ctx, d, s, surface)) },
	}
	d.cases = append(d.cases, c)
	return c
}

// add adds a case of the subject, as probe/OPERATION/FAMILY[/DETAIL].
func (s subject) add(family, detail string, run func(*prober) error) *core.Case {
	name := s.op.Name + "/" + family
	if detail != "" {
		name += "/" + detail
	}
	return s.probe(name, family, s.surface, s.op.Where, func(p *prober) error {
		p.joined = p.sameBackend()
		err := run(p)
		// An example that works only once has some field that must be unique.
		if core.IsSkip(err) && p.collided {
			clear(p.working)
			return run(p)
		}
		return err
	})
}

// seed returns the seed of one value, so that no other part of the spec moves it.
func (d *deriver) seed(op *operation, what string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(op.Name + "\x00" + what))
	return hash.Sum64() ^ d.Seed
}
