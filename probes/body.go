package probes

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/wire"
)

// namesUnique reports whether a field's name suggests that no two things may share its value.
func namesUnique(name string) bool {
	name = core.PlainName(name)
	return strings.HasSuffix(name, "name") || strings.HasSuffix(name, "email") ||
		slices.Contains([]string{"slug", "title", "login", "handle", "sku", "key", "reference", "externalid"}, name)
}

func namesRevision(name string) bool {
	return slices.Contains([]string{"revision", "version", "etag", "rev"}, strings.TrimPrefix(strings.TrimPrefix(core.PlainName(name), "expected"), "if"))
}

// encodes reports whether conform can write a JSON value in a media type.
func encodes(media *spec.Media) bool {
	return isJSON(media) || media.Type == spec.Form || strings.HasPrefix(media.Type, "multipart/")
}

func isJSON(media *spec.Media) bool { return spec.IsJSON(spec.BareType(wire.Concrete(media))) }

// fillBody gives a request its body, or fits to this run the one that it has.
func (p *prober) fillBody(op *operation, r recipe, request *core.Request, own *thing) (err error) {
	f := &fitter{prober: p, op: op, recipe: r, own: own}
	if about := cmp.Or(p.creates[op], p.target(op)); about != nil && (about != p.creates[op] || about.byPut()) {
		f.self = p.pathOf(request)[about.position]
	}
	media := bodyOf(op)
	if media != nil {
		f.schema = media.Schema
	}
	switch {
	case request.Body != nil:
		f.body, f.asGiven = request.Body.Value, true
	case media == nil:
		return nil
	default:
		if f.body, err = p.newBody(op, media, r); err != nil {
			return err
		}
	}
	if err = f.fit(nil); err == nil && r.graft != nil {
		var branch jsonv.Location
		if f.body, branch, err = p.graft(op, media, f.body, r.graft, r.branch); err == nil {
			f.recipe, f.asGiven = recipe{generate: generate.Generator{Toward: r.graft}, literal: r.literal}, false
			err = f.fit(branch)
		}
	}
	request.Body = &core.Body{Value: f.body}
	return err
}

func (p *prober) newBody(op *operation, media *spec.Media, r recipe) (body any, err error) {
	ok := true
	switch {
	case r.example != nil:
		body = r.example.Value
	case media.Schema != nil:
		r.generate.Seed, r.generate.SmallIDs = p.seed(op, "body"), op.Reads()
		body, ok = r.generate.Value("", media.Schema.Compiled())
	case encodes(media):
		body = map[string]any{}
	default:
		body = "text"
	}
	if _, isText := body.(string); !ok || !isText && !encodes(media) {
		return nil, core.Skipf("no valid %s body could be made for %s; give it an example in the contract", media.Type, op.Name)
	}
	return body, nil
}

// A fitter fits the ids in a body to this run. One from an example may be a real
// resource's, which a write must not touch.
type fitter struct {
	*prober
	op      *operation
	recipe  recipe
	own     *thing
	self    any // the id in the path, of the thing that the request is about
	schema  *schema.Schema
	body    any
	asGiven bool // the contract's example: only the id of the thing itself is replaced
}

// fit fits every value at or below a place.
func (f *fitter) fit(at jsonv.Location) error {
	switch value, found := at.Get(f.body); value := value.(type) {
	case map[string]any:
		for _, name := range jsonv.Keys(value) {
			if err := f.fit(at.Field(name)); err != nil {
				return err
			}
		}
	case []any:
		for i := range slices.Backward(value) { // an item may go
			if err := f.fit(at.Item(i)); err != nil {
				return err
			}
		}
	default:
		if found && value != nil && len(at) > 0 {
			return f.fitValue(at, value)
		}
	}
	return nil
}

// set puts a value at a place, as it is or as text, if the body stays valid.
func (f *fitter) set(at jsonv.Location, value any) bool {
	for _, form := range []any{value, jsonv.Text(value)} {
		if changed := at.Set(f.body, form); value != nil && (f.schema.Accepts(changed) || !f.schema.Accepts(f.body)) {
			f.body = changed
			return true
		}
	}
	return false
}

// drop removes the innermost part around a place that the body can do without.
func (f *fitter) drop(at jsonv.Location) bool {
	toward := f.recipe.generate.Toward
	for ; len(at) > 0 && (len(at) > len(toward) || !slices.Equal(at, toward[:len(at)])); at = at[:len(at)-1] {
		if less := at.Delete(f.body); f.schema.Accepts(less) && !at[len(at)-1].IsIndex {
			f.body = less
			return true
		}
	}
	return false
}

func (f *fitter) fitValue(at jsonv.Location, old any) error {
	name, judge := generate.NameAt(at), generate.SchemaAt(f.schema.Compiled(), f.body, at)
	isOwnID := f.atOwnID(f.op, at) && (f.creates[f.op] != nil || f.self != nil || !f.asGiven)
	if f.asGiven && (!isOwnID || f.op.Reads() || f.drew(old)) || generate.Choices(judge) != nil {
		return nil
	}
	known, err := f.known(at, judge, isOwnID)
	if err != nil || f.set(at, known) {
		return err
	}
	written := f.recipe.example != nil || generate.IsExample(judge, old)
	_, isText := old.(string)
	var owner *resource
	if !isOwnID && (written || !isText) {
		if owner, err = f.owner(f.op, name, judge, old); err == nil {
			known, err = f.refer(f.op, owner)
		}
		if err != nil || f.set(at, known) {
			return err
		}
	}
	// What an action names besides its own thing, it may well change: "merge", "transfer".
	isID := generate.NamesID(name)
	acts := f.op.Method == http.MethodPost && f.self != nil && !f.op.Probe
	mustRenew := !f.op.Reads() && (isOwnID || (isID || owner != nil) && (acts || !written) ||
		!written && jsonv.Rat(old) != nil && f.referred(name, judge) != nil)
	// A number may have to be unique too, unless a witness adds it up.
	if f.collided && f.recipe.renew == texts && jsonv.Rat(old) != nil && !mustRenew && !f.mayRefer(name, judge) && (f.op.Witness == nil || f.op.Witness.Count != nil) {
		f.body, _ = generate.Renew(f.schema.Compiled(), f.body, at)
		return nil
	}
	renews := f.recipe.renew == texts && written && !isID || f.recipe.renew != nothing && namesUnique(name)
	if !mustRenew && (!renews || !isText || len(at) > 2) {
		return nil
	}
	renewed, bits := generate.Renew(f.schema.Compiled(), f.body, at)
	switch {
	case mustRenew && f.recipe.example == nil && !f.asGiven && f.drop(at):
	case bits >= unguessableWrite:
		value, _ := at.Get(renewed)
		f.body, f.random = renewed, append(f.random, jsonv.Text(value))
	case mustRenew && !f.drop(at):
		return core.Skipf("%s needs %q, and any value of it might be an existing id; call it from a suite", f.op.Name, name)
	}
	return nil
}

// known returns what a value has to be for the request to fit our things, or nil.
func (f *fitter) known(at jsonv.Location, judge *jsonschema.Schema, isOwnID bool) (any, error) {
	name := generate.NameAt(at)
	r := f.referred(name, judge)
	if core.PlainName(name) == "id" && len(at) > 1 { // as in customer.id
		r = f.byNoun[singular(generate.NameAt(at[:len(at)-1]))]
	}
	switch {
	case f.self != nil && (isOwnID || r != nil && r == f.target(f.op) && len(at) == 1 && strings.TrimSuffix(core.PlainName(name), "id") == r.noun):
		return f.self, nil
	case f.own != nil && namesRevision(name):
		state, _ := unwrapped(f.own.state, f.own.resource.noun).(map[string]any)
		for _, field := range jsonv.Keys(state) {
			if namesRevision(field) {
				return state[field], nil
			}
		}
	case isOwnID || f.recipe.literal && !generate.NamesID(name):
	case r == nil && generate.NamesID(name) && f.own != nil && f.own.resource.position == 0 && namesRole(name):
		return f.refer(f.op, f.own.resource)
	default:
		return f.refer(f.op, r)
	}
	return nil, nil
}

// isOwnID reports whether a body's field is the id of what the operation is about.
func (d *deriver) isOwnID(op *operation, field string) bool {
	r := d.creates[op]
	if r == nil && op.Method != http.MethodPost {
		r = d.target(op)
	}
	return core.PlainName(field) == "id" || r != nil && (core.PlainName(field) == core.PlainName(r.param.Name) || core.PlainName(field) == r.noun+"id")
}

// atOwnID is isOwnID for a place, which may be inside a list or a wrapper.
func (d *deriver) atOwnID(op *operation, at jsonv.Location) bool {
	noun := ""
	if r := cmp.Or(d.creates[op], d.target(op)); r != nil {
		noun = r.noun
	}
	return len(at) > 0 && d.isOwnID(op, at[len(at)-1].Name) && !slices.ContainsFunc(at[:len(at)-1], func(step jsonv.Step) bool {
		return !step.IsIndex && !wraps(step.Name, noun)
	})
}

// holdsID reports whether a place of an operation's body names a resource.
func (d *deriver) holdsID(op *operation, body any, at jsonv.Location) bool {
	var judge *jsonschema.Schema
	if media := bodyOf(op); media != nil {
		judge = generate.SchemaAt(media.Schema.Compiled(), body, at)
	}
	name := generate.NameAt(at)
	return generate.NamesID(name) || d.atOwnID(op, at) || d.referred(name, judge) != nil || d.mayRefer(name, judge) && slices.Contains(schema.Types(judge), "integer")
}
