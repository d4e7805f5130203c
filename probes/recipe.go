package probes

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/template"
	"github.com/conform/conform/internal/wire"
)

// A recipe is one way to come by a valid request's inputs.
type recipe struct {
	contract bool          // the contract's example, as it is
	example  *spec.Example // a body from the spec
	generate generate.Generator
	renew    renewal
	graft    jsonv.Location  // a place to add to the body
	branch   generate.Branch // of the alternatives on the way there
	literal  bool            // take only a field that is named so for an id
	setting  *setting
	prelude  *prelude
}

// A renewal is which of an example's texts are replaced with unique ones.
type renewal int

const (
	nothing renewal = iota
	names           // those that are likely to have to be unique
	texts           // all that the schema leaves free
)

// renewals returns the ways to use an example, the likeliest to work first. A
// creation that is no 201 may find a thing by any of its fields.
func (p *prober) renewals(op *operation) []renewal {
	switch {
	case op.Reads():
		return []renewal{nothing}
	case p.collided || p.addsTo(op) && !documentsStatus(op, "201", "202"):
		return []renewal{texts, names, nothing}
	}
	return []renewal{names, nothing}
}

func documentsStatus(op *operation, statuses ...string) bool {
	model, flaw := op.Model()
	return flaw == nil && slices.ContainsFunc(model.Responses, func(r *spec.Response) bool { return slices.Contains(statuses, r.Status) })
}

// recipes returns an operation's recipes, the likeliest to work first.
func (p *prober) recipes(op *operation) []recipe {
	const mostExamples = 3
	var all []recipe
	if op.Example != nil {
		all = append(all, recipe{contract: true})
	}
	if media := bodyOf(op); media == nil {
		all = append(all, recipe{})
	} else {
		var plain []recipe
		for i, example := range media.Examples {
			if len(plain) < mostExamples && !p.namesAnswer(example) && media.Schema.Accepts(example.Value) {
				plain = append(plain, recipe{example: &media.Examples[i]})
			}
		}
		for _, r := range append(plain, recipe{generate: generate.Generator{Examples: true}}) {
			for _, r.renew = range p.renewals(op) {
				all = append(all, r)
			}
		}
		all = append(all, recipe{generate: generate.Generator{Examples: true, Full: true}, renew: p.renewals(op)[0]}, recipe{})
	}
	if all[0].contract || bodyOf(op) == nil {
		return all
	}
	// A field that is named like a resource may hold a mere name.
	if slices.ContainsFunc(bodyOf(op).Schema.Properties(), func(name string) bool {
		return !generate.NamesID(name) && p.referred(name, property(bodyOf(op), name)) != nil
	}) {
		literal := all[0]
		literal.literal = true
		all = append(all, literal)
	}
	return all
}

// bodyOf returns the body that an operation takes, or nil.
func bodyOf(op *operation) *spec.Media {
	if model, flaw := op.Model(); flaw == nil && model.Body != nil && op.Method != http.MethodGet && op.Method != http.MethodHead {
		return model.Body.Content.Preferred()
	}
	return nil
}

func (d *deriver) namesAnswer(example spec.Example) bool {
	return slices.Contains(d.Contract.CodeNames(), example.Name) || d.Contract.Refusal(example.Name) != nil
}

// build makes a new request by a sample's recipe, with any thing that it needs.
func (p *prober) build(s *sample) (core.Request, error) {
	steps := cmp.Or(s.recipe.prelude, &prelude{})
	path, own, err := p.address(s.op, s.origin, steps.creation)
	if err == nil {
		err = p.perform(steps, own)
	}
	if err != nil {
		return core.Request{}, err
	}
	return p.assemble(s.op, s.recipe, path, own)
}

// requestAt makes a request to a known path, by the first recipe that gives one.
func (p *prober) requestAt(op *operation, path []any) (request core.Request, err error) {
	var own *thing
	if r := p.target(op); r != nil && len(path) > r.position {
		own = p.made[idOf(r, path[:r.position+1])]
	}
	for _, r := range p.recipes(op) {
		if request, err = p.assemble(op, r, p.complete(op, path), own); !core.IsSkip(err) {
			break
		}
	}
	return request, err
}

func (p *prober) assemble(op *operation, r recipe, path []any, own *thing) (core.Request, error) {
	request := core.Request{Operation: op.Name, Via: p.via(op), Params: map[string]any{}, Note: "a valid request"}
	model, err := op.Model()
	if err != nil {
		return request, core.Skipf("cannot check %s: %v", op.Name, err)
	}
	if r.contract {
		if err := p.fromContract(op, &request); err != nil {
			return request, err
		}
	}
	for i, s := range p.slots[op] {
		setParam(&request, model, s.param, path[i])
	}
	for _, param := range model.Params {
		if _, set := param.From(request.Params); !set && param.Required && !p.supplied(op, param) {
			value, err := p.argument(op, param, own)
			if err != nil {
				return request, err
			}
			setParam(&request, model, param, value)
		}
	}
	if err := p.fillBody(op, r, &request, own); err != nil {
		return request, err
	}
	return p.trim(op, r.setting.apply(op, request))
}

func setParam(request *core.Request, model *spec.Model, param *spec.Param, value any) {
	request.Params = maps.Clone(request.Params)
	delete(request.Params, param.ID())
	name := param.Name
	if slices.ContainsFunc(model.Params, func(other *spec.Param) bool { return other != param && other.Name == name }) {
		delete(request.Params, name)
		name = param.ID()
	}
	if request.Params[name] = value; value == nil {
		delete(request.Params, name)
	}
}

func (p *prober) fromContract(op *operation, request *core.Request) error {
	unique := template.Unique()
	p.random = append(p.random, unique)
	scope := p.scope(unique)
	params, err := op.Example.Params.Object(scope)
	if maps.Copy(request.Params, params); err != nil {
		return err
	}
	if request.Via == core.HTTP {
		if request.Headers, err = op.Example.Headers.Fill(scope); err != nil {
			return err
		}
	}
	if op.Example.Body != nil {
		request.Body = &core.Body{}
		request.Body.Value, err = op.Example.Body.Fill(scope)
	}
	return err
}

// supplied reports whether a parameter is not a probe's to fill: it is a credential,
// the idempotency key, or a header that OpenAPI says to ignore.
func (d *deriver) supplied(op *operation, param *spec.Param) bool {
	is := func(name string) bool { return strings.EqualFold(name, param.Name) }
	id := d.Identities[core.DefaultIdentity]
	for _, scheme := range d.Contract.Schemes {
		if scheme.In == param.In && is(scheme.Name) {
			return true
		}
	}
	if param.In == spec.InQuery {
		return slices.ContainsFunc(jsonv.Keys(id.Query), is)
	}
	return param.In == spec.InHeader && (slices.ContainsFunc(append(jsonv.Keys(id.Headers), "Accept", "Content-Type", "Authorization", "Content-Length", "Host"), is) ||
		op.Idempotent.Value && is(d.Contract.Idempotency.Header))
}

// argument returns a value for a required parameter outside the path.
func (p *prober) argument(op *operation, param *spec.Param, own *thing) (any, error) {
	if own != nil && own.creation.HTTP != nil && strings.EqualFold(param.Name, "If-Match") {
		return cmp.Or(own.tag, "*"), nil
	}
	if param.In == spec.InHeader && strings.Contains(strings.ToLower(param.Name), "idempotency") { // an example's key would replay
		if key := template.UUID(); param.Schema.Accepts(key) {
			return key, nil
		}
	}
	if _, given := p.given(op, param, nil); !given || !op.Reads() {
		if id, err := p.refer(op, p.referred(param.Name, param.Schema.Compiled())); id != nil || err != nil {
			return wire.AsText(param.Schema.Compiled(), id), err
		}
	}
	value, ok := p.plausible(op, param)
	if !ok {
		return nil, core.Skipf("no valid value could be made for %q of %s; give it an example", param.Name, op.Name)
	}
	if _, given := p.given(op, param, nil); given && p.target(op) == nil {
		return value, nil
	}
	owner, err := p.owner(op, param.Name, param.Schema.Compiled(), value)
	if owner == nil || err != nil {
		return value, err
	}
	if id, err := p.refer(op, owner); id != nil || err != nil {
		return wire.AsText(param.Schema.Compiled(), id), err
	}
	return nil, core.Skipf("%q of %s names an existing %s; call it from a suite", param.Name, op.Name, owner.noun)
}

// trim drops the optional inputs that the surface has no place for.
func (p *prober) trim(op *operation, request core.Request) (core.Request, error) {
	if request.Via != core.CLI {
		return request, p.session.Carries(request)
	}
	model, _ := op.Model()
	for _, param := range model.Params {
		if !param.Required && !op.Takes("params", param.Name) {
			setParam(&request, model, param, nil)
		}
	}
	if media := bodyOf(op); request.Body != nil && media != nil {
		fields, _ := request.Body.Value.(map[string]any)
		for _, name := range jsonv.Keys(fields) {
			less := jsonv.Location{}.Field(name).Delete(request.Body.Value)
			if !op.Takes("body", name) && (media.Schema == nil || schema.Fits(media.Schema.Compiled(), less)) {
				request.Body = &core.Body{Value: less}
			}
		}
	}
	return request, p.session.Carries(request)
}
