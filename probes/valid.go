package probes

import (
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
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
		variants := []recipe{worked.recipe} // again, since some faults only show the second time
		for _, r := range p.recipes(s.op) {
			if r.after == nil && (r.example != nil && r.renew == worked.recipe.renew || r.generate.Full) {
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

// eachChoice gives each optional parameter of a read, and each listed value of an
// input, a request of its own.
func (s subject) eachChoice(p *prober, worked *sample) error {
	const most = 40
	var changes []func(*core.Request)
	for _, param := range s.model.Params {
		if !s.op.Reads() || p.supplied(s.op, param) || !s.takes("params", param.Name) {
			continue
		}
		values := generate.Choices(param.Schema.Compiled())
		if value, ok := p.plausible(s.op, param); ok && values == nil && !param.Required {
			values = []any{value}
		}
		for _, value := range values {
			changes = append(changes, func(r *core.Request) { setParam(r, s.model, param, value) })
		}
	}
	if media := bodyOf(s.op); media != nil && worked.request.Body != nil && encodes(media) {
		for _, name := range media.Schema.Properties() {
			for _, value := range generate.Choices(property(media, name)) {
				changes = append(changes, func(r *core.Request) {
					if body := (jsonv.Location{}).Field(name).Set(r.Body.Value, value); s.takes("body", name) && media.Schema.Accepts(body) {
						r.Body = &core.Body{Value: body}
					}
				})
			}
		}
	}
	for _, change := range changes[:min(most, len(changes))] {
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
	own, err := p.create(r)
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
	if worked.op.Reads() {
		return worked.request, nil
	}
	return p.build(worked)
}
