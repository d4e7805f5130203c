package probes

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
)

// invalidInput returns a family for each parameter and each field of the body.
func (s subject) invalidInput() []family {
	var families []family
	for _, param := range s.model.Params {
		if s.supplied(s.op, param) || !s.takes("params", param.Name) {
			continue
		}
		f := family{name: "invalid", detail: param.In + "." + param.Name, trials: func(valid core.Request) []trial { return s.paramTrials(param, valid) }}
		if f.trials(core.Request{Params: map[string]any{}}) != nil { // a free string cannot be wrong
			families = append(families, f)
		}
	}
	media := bodyOf(s.op)
	if media == nil || media.Schema == nil || !encodes(media) {
		return families
	}
	layout := s.layout(media.Schema.Compiled())
	if layout.more {
		s.leaveOut(s.op, "its body has over 200 fields, and the deepest were not broken", "a suite can send those")
	}
	for _, site := range layout.sites {
		at := site.at
		if len(at) > 0 && (!s.takes("body", at[0].Name) || slices.Equal(at, s.Contract.Idempotency.Field)) || !s.breakable(media, site) {
			continue
		}
		for i, branch := range site.branches {
			f := family{
				name: "invalid", detail: "body" + at.String()[1:],
				start:  func(p *prober, worked *sample) (*sample, error) { return p.reach(worked, media, at, branch) },
				trials: func(valid core.Request) []trial { return s.bodyTrials(media, at, valid) },
			}
			if i > 0 {
				f.detail += "/" + strconv.Itoa(i+1)
			}
			families = append(families, f)
		}
	}
	return families
}

// takes reports whether the surface has a place for an input.
func (s subject) takes(part, name string) bool {
	return s.surface != core.CLI || s.op.Takes(part, name)
}

func property(media *spec.Media, name string) *jsonschema.Schema {
	return schema.Property(media.Schema.Compiled(), name)
}

// breakable reports whether a place can be made wrong at all, so that a field
// which takes anything gets no case.
func (s subject) breakable(media *spec.Media, here site) bool {
	return here.body == nil || s.bodyTrials(media, here.at, core.Request{Body: &core.Body{Value: here.body}}) != nil
}

// reach returns a sample that works and whose body has a place to break.
func (p *prober) reach(worked *sample, media *spec.Media, at jsonv.Location, branch generate.Branch) (*sample, error) {
	reached := worked.request.Body != nil && branch.Reaches(media.Schema.Compiled(), worked.request.Body.Value, at)
	if reached && !p.unproven(worked, media, at) {
		return worked, nil
	}
	grafted, anew := worked.recipe, recipe{generate: generate.Generator{Examples: true, Toward: at, Branch: branch.Number}, renew: p.renewals(worked.op)[0], literal: worked.recipe.literal, prelude: worked.recipe.prelude}
	grafted.graft, grafted.branch = at, branch
	outcome := "none could be made"
	for _, r := range []recipe{grafted, anew} {
		s := &sample{op: worked.op, recipe: r, origin: worked.origin}
		switch err := p.attempt(s); {
		case core.IsSkip(err):
		case err != nil:
			return nil, err
		case s.answer.Class != core.Failure && branch.Reaches(media.Schema.Compiled(), s.request.Body.Value, at):
			return s, nil
		default:
			outcome = "it answered " + p.told(s.answer)
		}
	}
	if reached {
		return worked, nil
	}
	return nil, core.Skipf("no request of %s with body%s worked: %s; add that field to its example", worked.op.Name, at.String()[1:], outcome)
}

// unproven reports whether a body lacks a list, an object or an id. One that is
// only made up might be turned down for more than what is broken in it.
func (p *prober) unproven(worked *sample, media *spec.Media, at jsonv.Location) bool {
	body := worked.request.Body.Value
	_, present := at.Get(body)
	types := schema.Types(generate.SchemaAt(media.Schema.Compiled(), body, at))
	return !present && (slices.Contains(types, "array") || slices.Contains(types, "object") || !p.atOwnID(worked.op, at) && p.holdsID(worked.op, body, at))
}

// graft adds to a body the valid part that leads to a place, and tells where.
func (p *prober) graft(op *operation, media *spec.Media, body any, at jsonv.Location, branch generate.Branch) (any, jsonv.Location, error) {
	donor, _ := generate.Generator{Seed: p.seed(op, "body"), Examples: true, Toward: at, Branch: branch.Number}.Value("", media.Schema.Compiled())
	for depth := len(at); depth > 0; depth-- {
		part, found := at[:depth].Get(donor)
		if grafted := at[:depth].Set(body, part); found && media.Schema.Accepts(grafted) && branch.Reaches(media.Schema.Compiled(), grafted, at) {
			return grafted, at[:depth], nil
		}
	}
	return body, nil, core.Skipf("the field does not go with the rest of the example")
}

func (s subject) bodyTrials(media *spec.Media, at jsonv.Location, valid core.Request) []trial {
	var trials []trial
	var last generate.Breach
	compiled := media.Schema.Compiled()
	asText := s.surface == core.HTTP && !isJSON(media) || s.surface == core.CLI && !s.op.Binds("body")
	breaches := generate.Breaches(compiled, valid.Body.Value, at)
	for _, b := range breaches {
		if asText && len(at) > 1 && emptied(b, at) {
			b.Root = withSibling(compiled, b.Root, at)
		}
		value, _ := at.Get(b.Root)
		_, isObject := b.Root.(map[string]any)
		unknownField := len(at) == 0 && b.Keyword == "additionalProperties"
		switch {
		case asText && !unknownField && !survivesAsText(compiled, b, at, breaches[0].Keyword == "required"):
		// The body's fields are arguments among others there, so it has no outside.
		case len(at) == 0 && (s.surface == core.MCP || s.surface == core.CLI && asText) && (!isObject || unknownField):
		case !s.op.Reads() && s.holdsID(s.op, valid.Body.Value, at) && b.Keyword == "type" && mayNameAnother(value, at, valid.Body.Value):
		case s.exceedsLimit(b.Root):
		default:
			t := s.breach(valid, "body"+at.String()[1:], media.Schema, b)
			if t.request.Body = (&core.Body{Value: b.Root}); len(at) == 0 && b.Keyword == "type" {
				t.also = append(t.also, s.Contract.Promise(s.op, contract.MalformedBody))
			}
			trials, last = append(trials, t), b
		}
	}
	if later, ok := generate.InLaterItem(compiled, valid.Body.Value, at, last); ok && !asText && !s.exceedsLimit(later.Root) {
		t := s.breach(valid, "body"+at.String()[1:], media.Schema, later)
		t.request.Body = &core.Body{Value: later.Root}
		trials = append(trials, t)
	}
	if !asText && s.surface == core.HTTP {
		trials = append(trials, s.oddities(compiled, at, valid)...)
	}
	return trials
}

// oddities are values that a server may take as it likes, so only a crash is wrong.
func (s subject) oddities(compiled *jsonschema.Schema, at jsonv.Location, valid core.Request) (trials []trial) {
	add := func(what string, body *core.Body) {
		t := s.trial(valid, "body"+at.String()[1:]+": "+what, rules.InputInvalid, contract.InvalidInput)
		t.request.Body, t.promise, t.mayPass = body, contract.Promise{}, true
		trials = append(trials, t)
	}
	body := valid.Body.Value
	judge := generate.SchemaAt(compiled, body, at)
	if slices.Equal(schema.Types(judge), []string{"integer"}) {
		add("too large for a float", &core.Body{Value: at.Set(body, json.Number("1e999"))})
	}
	if len(at) == 0 && schema.Breaks(compiled, nil) {
		add("null", &core.Body{Raw: []byte("null")})
	}
	if s.referred(generate.NameAt(at), judge) != nil && !s.atOwnID(s.op, at) {
		if renewed, bits := generate.Renew(compiled, body, at); bits >= unguessableWrite {
			add("an id that does not exist", &core.Body{Value: renewed})
		}
	}
	return trials
}

func (s subject) exceedsLimit(body any) bool {
	return s.Contract.MaxBodyBytes > 0 && len(jsonv.Encode(body)) > s.Contract.MaxBodyBytes
}

// mayNameAnother reports whether a lenient server could read a wrong value as a
// small id, other than the one at its place in the valid body.
func mayNameAnother(wrong any, at jsonv.Location, valid any) bool {
	id := jsonv.Rat(jsonv.Decode([]byte(jsonv.Text(wrong))).Value)
	if id == nil {
		return wrong == true
	}
	near, _ := id.Float64()
	own, _ := at.Get(valid)
	return near < 1<<unguessableRead && jsonv.Text(own) != strconv.Itoa(int(near))
}

func (s subject) breach(valid core.Request, place string, judge *schema.Schema, b generate.Breach) trial {
	t := s.trial(valid, place+": "+b.What, rules.InputInvalid, contract.InvalidInput)
	// JSON Schema leaves it to a server whether to check a format. One that does not may look the value up.
	if t.mayPass = b.Keyword == "format"; t.mayPass {
		t.also = append(t.also, s.Contract.Promise(s.op, contract.NotFound))
	}
	violations, _ := judge.Validate(b.Root)
	for _, v := range violations {
		if t.where.File == nil || v.Keyword == b.Keyword {
			t.where = v.Where
		}
	}
	return t
}

func (s subject) paramTrials(param *spec.Param, valid core.Request) []trial {
	const mostPlaces = 10
	var trials []trial
	name, compiled := param.In+"."+param.Name, param.Schema.Compiled()
	if param.Required && param.In != spec.InPath {
		t := s.trial(valid, name+": left out", rules.InputInvalid, contract.InvalidInput)
		setParam(&t.request, s.model, param, nil)
		t.where = param.Where
		trials = append(trials, t)
	}
	if compiled == nil {
		return trials
	}
	places, _ := generate.Places(compiled, mostPlaces)
	for _, at := range places {
		root, given := param.From(valid.Params)
		if !given || !generate.Reaches(compiled, root, at) {
			if root, given = (generate.Generator{Examples: s.op.Reads(), SmallIDs: s.op.Reads(), Toward: at}).Value(param.Name, compiled); !given {
				continue
			}
		}
		for _, b := range generate.Breaches(compiled, root, at) {
			if s.sendable(param, b, at) {
				t := s.breach(valid, name+at.String()[1:], param.Schema, b)
				if setParam(&t.request, s.model, param, b.Root); param.In == spec.InPath { // a router may not even match it
					t.also = []contract.Promise{s.Contract.Promise(s.op, contract.NotFound), s.Contract.Answers[contract.UnknownRoute], {Answers: core.Answers{{Status: http.StatusNotFound}}}}
					t.also = slices.DeleteFunc(t.also, func(p contract.Promise) bool { return p.Answers == nil })
				}
				trials = append(trials, t)
			}
		}
	}
	return trials
}
