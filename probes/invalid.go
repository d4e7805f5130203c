package probes

import (
	"net/http"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/wire"
)

const (
	mostFields = 200
	// longestText keeps a request line or a header within what every server reads.
	longestText = 2000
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
	places, more := generate.Places(media.Schema.Compiled(), mostFields)
	if more {
		s.leaveOut(s.op, "its body has over 200 fields, and the deepest were not broken", "a suite can send those")
	}
	for _, at := range places {
		if len(at) > 0 && (!s.takes("body", at[0].Name) || slices.Equal(at, s.Contract.Idempotency.Field)) || !s.breakable(media, at) {
			continue
		}
		families = append(families, family{
			name: "invalid", detail: "body" + at.String()[1:],
			start:  func(p *prober, worked *sample) (*sample, error) { return p.reach(worked, media, at) },
			trials: func(valid core.Request) []trial { return s.bodyTrials(media, at, valid) },
		})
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
func (s subject) breakable(media *spec.Media, at jsonv.Location) bool {
	toward := at
	if n := len(at); n > 0 && !at[n-1].IsIndex {
		toward = at[:n-1]
	}
	body, ok := generate.Generator{Examples: true, Toward: toward}.Value("", media.Schema.Compiled())
	if !ok || !generate.Reaches(media.Schema.Compiled(), body, at) {
		return true // only the run can tell
	}
	return s.bodyTrials(media, at, core.Request{Body: &core.Body{Value: body}}) != nil
}

// reach returns a sample that works and whose body has a place to break.
func (p *prober) reach(worked *sample, media *spec.Media, at jsonv.Location) (*sample, error) {
	if worked.request.Body != nil && generate.Reaches(media.Schema.Compiled(), worked.request.Body.Value, at) {
		return worked, nil
	}
	grafted, anew := worked.recipe, recipe{generate: generate.Generator{Examples: true, Toward: at}, renew: true, after: worked.recipe.after}
	grafted.graft = at
	outcome := "none could be made"
	for _, r := range []recipe{grafted, anew} {
		s := &sample{op: worked.op, recipe: r, origin: worked.origin}
		switch err := p.attempt(s); {
		case core.IsSkip(err):
		case err != nil:
			return nil, err
		case s.answer.Class != core.Failure && generate.Reaches(media.Schema.Compiled(), s.request.Body.Value, at):
			return s, nil
		default:
			outcome = "it answered " + rules.Outcome(p.Contract, s.answer)
		}
	}
	return nil, core.Skipf("no request of %s with body%s worked: %s; add that field to its example", worked.op.Name, at.String()[1:], outcome)
}

// graft adds to a body the valid branch that leads to a place.
func (p *prober) graft(op *operation, media *spec.Media, body any, at jsonv.Location) (any, error) {
	donor, _ := generate.Generator{Seed: p.seed(op, "body"), Examples: true, Toward: at}.Value("", media.Schema.Compiled())
	for depth := len(at); depth > 0; depth-- {
		branch, found := at[:depth].Get(donor)
		if grafted := at[:depth].Set(body, branch); found && media.Schema.Accepts(grafted) {
			return grafted, nil
		}
	}
	return nil, core.Skipf("the field does not go with the rest of the example")
}

func (s subject) bodyTrials(media *spec.Media, at jsonv.Location, valid core.Request) []trial {
	var trials []trial
	compiled := media.Schema.Compiled()
	asText := s.surface == core.HTTP && !isJSON(media) || s.surface == core.CLI && !s.op.Binds("body")
	breaches := generate.Breaches(compiled, valid.Body.Value, at)
	for _, b := range breaches {
		value, _ := at.Get(b.Root)
		_, isObject := b.Root.(map[string]any)
		switch {
		case asText && !survivesAsText(compiled, b, value, breaches[0].Keyword == "required"):
		// The body's fields are arguments among others there, so it has no outside.
		case len(at) == 0 && (s.surface == core.MCP || s.surface == core.CLI && asText) && (!isObject || b.Keyword == "additionalProperties"):
		case !s.op.Reads() && value == true && len(at) > 0 && namesID(at[len(at)-1].Name): // it may be coerced to the id 1
		case s.Contract.MaxBodyBytes > 0 && len(jsonv.Encode(b.Root)) > s.Contract.MaxBodyBytes:
		default:
			t := s.breach(valid, "body"+at.String()[1:], media.Schema, b)
			if t.request.Body = (&core.Body{Value: b.Root}); len(at) == 0 && b.Keyword == "type" {
				t.also = append(t.also, s.Contract.Promise(s.op, contract.MalformedBody))
			}
			trials = append(trials, t)
		}
	}
	return trials
}

func (s subject) breach(valid core.Request, place string, judge *schema.Schema, b generate.Breach) trial {
	t := s.trial(valid, place+": "+b.What, rules.InputInvalid, contract.InvalidInput)
	t.mayPass = b.Keyword == "format" // JSON Schema leaves it to a server whether to check one
	violations, _ := judge.Validate(b.Root)
	for _, v := range violations {
		if t.where.File == nil || v.Keyword == b.Keyword {
			t.where = v.Where
		}
	}
	return t
}

// survivesAsText reports whether a breach is still one after a way that only carries
// text: "2" is then the same as 2, and an empty value much the same as none.
func survivesAsText(compiled *jsonschema.Schema, b generate.Breach, value any, required bool) bool {
	switch value := value.(type) {
	case nil:
		return b.Keyword == "required"
	case []any:
		if b.Keyword == "type" || len(value) == 0 && !required {
			return false
		}
	case map[string]any:
		if b.Keyword == "type" || b.Keyword == "additionalProperties" || len(value) == 0 && !required {
			return false
		}
	default:
		// 1 is a common spelling of true.
		if text := jsonv.Text(value); text == "" && !required || b.Keyword == "type" && (text == "1" || text == "text") {
			return false
		}
	}
	return schema.Breaks(compiled, wire.AsText(compiled, b.Root))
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
			if root, given = (generate.Generator{Examples: s.op.Reads(), Toward: at}).Value(param.Name, compiled); !given {
				continue
			}
		}
		for _, b := range generate.Breaches(compiled, root, at) {
			if value, _ := at.Get(b.Root); s.sendable(param, b, value) {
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

func (s subject) sendable(param *spec.Param, b generate.Breach, value any) bool {
	text := wire.Param(param, b.Root)
	_, isText := value.(string)
	switch {
	case len(text) > longestText, param.In == spec.InHeader && strings.TrimSpace(text) != text:
		return false
	case param.In == spec.InPath && wire.CheckPathValue("", b.Root) != nil:
		return false
	// A lenient server could read 0, 1.5 or a short text as an id that is not ours.
	case !s.op.Reads() && (param.In == spec.InPath || namesID(param.Name)) && (!isText || len(text) < 8):
		return false
	}
	return spec.IsJSON(param.MediaType) || survivesAsText(param.Schema.Compiled(), b, value, param.Required)
}
