package probes

import (
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/schema"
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
			variant := &sample{op: s.op, recipe: r, origin: worked.origin}
			err := p.attempt(variant)
			if err == nil {
				err = s.readBack(p, variant.answer)
			}
			if err != nil && !core.IsSkip(err) {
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
		// An option of a write, such as "all", is only safe on a thing of ours.
		if p.supplied(s.op, param) || !s.takes("params", param.Name) || !s.op.Reads() && (param.In != spec.InQuery || p.thingOf(worked.answer) == nil) {
			continue
		}
		values := generate.Choices(param.Schema.Compiled())
		if !s.op.Reads() && values == nil {
			continue
		}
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
	for _, setting := range append(s.settings(s.op, 2), nulls(s.op)...) {
		if s.takes("body", setting.field) {
			changes = append(changes, func(r *core.Request) { *r = setting.apply(s.op, *r) })
		}
	}
	for _, change := range changes[:min(mostChoices, len(changes))] {
		request, err := p.next(worked)
		if err == nil {
			change(&request)
			var x *core.Exchange
			if x, err = p.do(request); err == nil {
				err = s.readBack(p, x)
			}
		}
		if err != nil && !core.IsSkip(err) {
			return err
		}
	}
	return nil
}

// nulls returns a setting for each field of an operation's body that may be null.
func nulls(op *operation) (all []*setting) {
	if media := bodyOf(op); media != nil && isJSON(media) {
		for _, name := range media.Schema.Properties() {
			if s := property(media, name); schema.Types(s) != nil && schema.Fits(s, nil) {
				all = append(all, &setting{field: name})
			}
		}
	}
	return all
}

// readBack reads the thing that a write has made or changed, since a fault may show
// only with some field or in some state.
func (s subject) readBack(p *prober, x *core.Exchange) (err error) {
	if own := p.thingOf(x); own != nil && !own.removed && own.due.IsZero() && !s.op.Reads() && x.Class == core.Success && s.surface != core.CLI {
		_, err = p.visit(own.resource.reader, own)
	}
	return err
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
