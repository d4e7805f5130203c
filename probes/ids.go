package probes

import (
	"slices"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/template"
	"github.com/conform/conform/internal/wire"
)

// An origin is where the last id of a path comes from. Only made ones are written to.
type origin int

const (
	given      origin = iota // the contract's example, or params in conform.yaml
	made                     // a creation of this probe
	discovered               // a link or a listing
	documented               // the spec's examples
	invented                 // generated, which suits a value that is no id
)

// An unaddressed error says that an origin has no id. It is a skip.
type unaddressed struct{ error }

func (u unaddressed) Unwrap() error { return u.error }

func noID(op *operation, s slot) error {
	return unaddressed{core.Skipf("%s needs a value for %q; give one under params in conform.yaml", op.Name, s.param.Name)}
}

func (p *prober) origins(op *operation) []origin {
	r := p.target(op)
	switch {
	case r == nil || !op.Reads():
		return []origin{made}
	case p.canMake(r) && r.creator.On(p.via(r.creator)):
		return []origin{given, made, discovered, documented, invented}
	}
	return []origin{given, discovered, documented, invented}
}

// address returns the values of an operation's path, and the thing of ours that
// they name, if any.
func (p *prober) address(op *operation, from origin, with *setting) (path []any, own *thing, err error) {
	slots, r := p.slots[op], p.target(op)
	if makes := p.creates[op]; makes != nil {
		if path, err = p.addressParent(makes); err != nil || !makes.byPut() {
			return p.complete(op, path), nil, err
		}
		id, _ := makes.randomID()
		p.random = append(p.random, jsonv.Text(id))
		return append(p.complete(op, path)[:makes.position], id), nil, nil
	}
	switch {
	case r == nil:
	case from == made:
		if own, err = p.thingFor(op, r, with); err != nil {
			return nil, nil, err
		}
		path = own.path
	default:
		for _, s := range slots[:r.position+1] {
			origins := []origin{given, discovered, documented, invented}
			if s.resource == r {
				origins = []origin{from}
			}
			value, err := p.readable(op, s, path, origins...)
			if err != nil {
				return nil, nil, err
			}
			path = append(path, value)
		}
	}
	return p.complete(op, path), own, nil
}

// thingFor makes a thing for an operation to be called on.
func (p *prober) thingFor(op *operation, r *resource, with *setting) (*thing, error) {
	own, err := p.provide(r, with)
	switch {
	case err != nil && with != nil: // another setting may do
		return nil, err
	case err != nil:
		return nil, unaddressed{err}
	case !op.Reads() && !p.sharesState(own, p.via(op)):
		return nil, unaddressed{core.Skipf("%s is not bound on %s, and an id from %s might name something else there", r.creator.Name, p.via(op), own.via)}
	}
	return own, nil
}

// addressParent returns the path values of the collection that a resource is made in.
func (p *prober) addressParent(r *resource) (path []any, err error) {
	parent := p.parent(r)
	if parent == nil {
		return nil, nil
	}
	if !p.lent(r) {
		own, err := p.thingFor(r.creator, parent, nil)
		if err != nil {
			return nil, err
		}
		return own.path, nil
	}
	for _, s := range p.above(r) {
		value, err := p.readable(r.creator, s, path, given)
		if err != nil {
			return nil, err
		}
		path = append(path, value)
	}
	return path, nil
}

// complete fills the rest of a path, where only choices are left.
func (p *prober) complete(op *operation, path []any) []any {
	path = slices.Clip(path)
	for _, s := range p.slots[op][min(len(path), len(p.slots[op])):] {
		value, _ := p.plausible(op, s.param)
		path = append(path, value)
	}
	return path
}

// readable returns an id that may be read, from the first origin that has one.
func (p *prober) readable(op *operation, s slot, parents []any, origins ...origin) (any, error) {
	for _, from := range origins {
		var value any
		var found bool
		switch {
		case s.resource == nil || from == invented:
			value, found = p.plausible(op, s.param)
		case from == given:
			value, found = p.given(op, s.param, p.scope(template.Unique()))
		case from == documented:
			value, found = p.documented(s.param)
		default:
			ids, err := p.discover(s.resource, parents)
			if err != nil && !core.IsSkip(err) {
				return nil, err
			}
			if found = len(ids) > 0; found {
				value = ids[0]
			}
		}
		if found && wire.CheckPathValue("", value) == nil {
			return value, nil
		}
	}
	return nil, noID(op, s)
}

// given returns what the user gave for a parameter. With no scope, it only tells
// whether there is a value.
func (d *deriver) given(op *operation, param *spec.Param, scope template.Scope) (any, bool) {
	if value, found := param.From(d.Params); found {
		return value, true
	}
	if op.Example == nil {
		return nil, false
	}
	if scope == nil {
		scope = template.Verbatim
	}
	values, _ := op.Example.Params.Object(scope) // a missing var is reported when the example is used
	return param.From(values)
}

// documented returns a parameter's first example that is meant to work.
func (d *deriver) documented(param *spec.Param) (any, bool) {
	for _, example := range param.Examples {
		if value := wire.AsText(param.Schema.Compiled(), example.Value); !d.namesAnswer(example) && param.Schema.Accepts(value) {
			return value, true
		}
	}
	return generate.Example(param.Schema.Compiled())
}

// plausible returns a valid value for a parameter that is no id.
func (p *prober) plausible(op *operation, param *spec.Param) (any, bool) {
	if value, found := p.given(op, param, p.scope(template.Unique())); found && (op.Reads() || !generate.NamesID(param.Name)) {
		return value, true
	}
	if value, found := p.documented(param); found && (op.Reads() || !generate.NamesID(param.Name)) {
		return value, true
	}
	if id, bits := generate.ID(param.Schema.Compiled(), nil); bits > 0 && !op.Reads() && generate.NamesID(param.Name) {
		return id, true
	}
	return generate.Generator{Seed: p.seed(op, param.ID()), SmallIDs: op.Reads()}.Value(param.Name, param.Schema.Compiled())
}

// discover returns ids of a resource that exist, from a link or else a listing.
func (p *prober) discover(r *resource, parents []any) ([]any, error) {
	defer p.serve()()
	for _, l := range r.links {
		if !l.from.Reads() || p.target(l.from) == r || slices.Contains(p.making, r) || !l.from.On(p.via(l.from)) || l.from.Flaw() != nil {
			continue
		}
		p.making = append(p.making, r) // links may go round in a circle
		s, err := p.work(l.from)
		if p.making = p.making[:len(p.making)-1]; err != nil && !core.IsSkip(err) {
			return nil, err
		} else if err == nil {
			if id := l.evaluate(s.answer); id != nil {
				return []any{id}, nil
			}
		}
	}
	return p.list(r, parents)
}

func (p *prober) list(r *resource, parents []any) ([]any, error) {
	if r.lister == nil || !r.lister.On(p.via(r.lister)) || r.lister.Flaw() != nil {
		return nil, nil
	}
	request, err := p.requestAt(r.lister, parents)
	if err != nil {
		return nil, err
	}
	x, err := p.do(request)
	if err == nil && p.errand && p.Contract.Busy(x) { // only a request that is judged is retried
		x, err = p.session.Do(p.ctx, request)
	}
	if err != nil || x.Class != core.Success {
		return nil, err
	}
	var ids []any
	for _, item := range items(x.Content.Value, r.noun, 2) {
		if id := r.idIn(item); id != nil {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
