package probes

import (
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/wire"
)

// valid sends valid requests of every kind that can be made, for the rules to
// judge their answers. One that is turned down is no finding: the spec does not
// tell all that a server may demand.
func (s subject) valid() {
	s.add("valid", "", func(p *prober) error {
		worked, err := p.work(s.op)
		if err != nil {
			return err
		}
		if s.addsTo(s.op) && documentsStatus(s.op, "409") { // a conflict is easily a crash
			if _, err := p.do(noted(worked.request, "the same creation again")); err != nil {
				return err
			}
		}
		variants := []recipe{worked.recipe} // again, since some faults only show the second time
		for _, r := range p.recipes(s.op) {
			if r.prelude = worked.recipe.prelude; r.example != nil && r.renew == worked.recipe.renew && !r.literal || r.generate.Full {
				variants = append(variants, r)
			}
		}
		for _, r := range variants {
			if err := p.attempt(&sample{op: s.op, recipe: r, origin: worked.origin}); err != nil && !core.IsSkip(err) {
				return err
			}
		}
		if err := s.eachChoice(p, worked); err != nil {
			return err
		}
		return s.filled(p)
	})
}

const mostChoices = 40

// eachChoice gives each optional parameter of a read, and each listed value and
// limit of an input, a request of its own.
func (s subject) eachChoice(p *prober, worked *sample) error {
	var changes []func(*core.Request)
	for _, param := range s.model.Params {
		if !s.op.Reads() || p.supplied(s.op, param) || !s.takes("params", param.Name) {
			continue
		}
		values := generate.Choices(param.Schema.Compiled())
		if value, ok := p.plausible(s.op, param); ok && values == nil && !param.Required {
			values = []any{value}
		}
		// The greatest number may be a time to wait.
		if edges := generate.Edges(param.Schema.Compiled()); param.In == spec.InQuery && len(edges) > 0 && wire.Param(param, edges[0]) != wire.Param(param, "") {
			values = append(values, edges[0])
		}
		for _, value := range values {
			changes = append(changes, func(r *core.Request) { setParam(r, s.model, param, value) })
		}
	}
	for _, setting := range s.settings(s.op, 2) {
		if s.takes("body", setting.field) {
			changes = append(changes, func(r *core.Request) { *r = setting.apply(s.op, *r) })
		}
	}
	for _, change := range changes[:min(mostChoices, len(changes))] {
		request, err := p.next(worked)
		if err == nil {
			change(&request)
			_, err = p.do(request)
		}
		if err != nil && !core.IsSkip(err) {
			return err
		}
	}
	return nil
}

// filled reads a listing once more with a thing in it: an empty list fits any schema.
func (s subject) filled(p *prober) error {
	r := p.lists[s.op]
	if r == nil || !p.canMake(r) {
		return nil
	}
	own, err := p.provide(r, nil)
	if err == nil {
		_, err = p.list(r, own.path[:r.position])
	}
	if core.IsSkip(err) {
		return nil
	}
	return err
}

// next returns another request like one that worked. A read can be sent again as
// it is; a write may have used up its thing or its unique names.
func (p *prober) next(worked *sample) (core.Request, error) {
	if worked.op.Reads() || worked.unsent {
		worked.unsent = false
		return worked.request, nil
	}
	return p.build(worked)
}
