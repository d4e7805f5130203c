package draft

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/template"
)

// A sighting is one answer of the target, without its secrets.
type sighting struct {
	op        *operation         // nil for a path that does not exist
	situation contract.Situation // what was wrong with the request; empty if nothing
	anonymous bool
	status    int
	mediaType string
	body      any
	isJSON    bool
}

func (s *sighting) succeeded() bool { return s.status/100 == 2 }

// A question is a GET that shows how the target succeeds, or how it fails.
type question struct {
	op        *operation
	situation contract.Situation
	request   core.Request
}

// ofEachKind bounds the questions, so that a large API is asked no more than a small one.
const ofEachKind = 3

func (d *drafter) questions() []question {
	asked := map[contract.Situation]int{}
	var all []question
	ask := func(op *operation, situation contract.Situation, as string, params map[string]any) {
		if asked[situation]++; asked[situation] <= ofEachKind {
			all = append(all, question{op, situation, core.Request{Operation: op.Name, As: as, Params: params}})
		}
	}
	for _, op := range d.reads() {
		ids, others := op.needs()
		missing := map[string]any{}
		for _, p := range ids {
			missing[p.ID()], _ = generate.ID(p.Schema.Compiled(), nil)
		}
		switch {
		case others != nil:
			ask(op, contract.InvalidInput, "", missing)
		case ids != nil:
			ask(op, contract.NotFound, "", missing)
		case op.model.Security == nil:
			ask(op, "", core.NoIdentity, nil)
		}
		if op.model.Security != nil && others == nil {
			ask(op, contract.MissingAuth, core.NoIdentity, missing)
		}
		if i := slices.IndexFunc(op.model.Params, takesNoWords); i >= 0 && ids == nil && others == nil {
			ask(op, contract.InvalidInput, "", map[string]any{op.model.Params[i].ID(): "conform"})
		}
	}
	if path := "/conform-" + template.Unique(); d.contract.Spec.At(path) == nil {
		all = append(all, question{situation: contract.UnknownRoute, request: core.Request{Route: &core.Route{Method: http.MethodGet, Path: path}}})
	}
	return all
}

func takesNoWords(p *spec.Param) bool {
	return p.In == spec.InQuery && p.Schema.Flaw() == nil && !p.Schema.Accepts("conform") &&
		!slices.ContainsFunc(schema.Types(p.Schema.Compiled()), func(kind string) bool { return kind == "array" || kind == "object" })
}

// observe asks its questions as a probe, so the session lets nothing but reads through.
func (d *drafter) observe(ctx context.Context) (seen []*sighting, err error) {
	r := d.plan.Start(ctx)
	defer r.Close()
	r.Case(ctx, &core.Case{Name: "init", Surface: core.HTTP, Derived: true, Run: func(ctx context.Context, s core.Session) error {
		for _, q := range d.questions() {
			x, failure := s.Do(ctx, q.request)
			if errors.Is(failure, core.ErrBusy) || core.IsSkip(failure) {
				continue
			}
			if err = failure; err != nil { // each further question would cost a timeout too
				break
			}
			seen = append(seen, q.answered(x, r.Secrets().Remove))
		}
		return nil
	}})
	return seen, err
}

func (q question) answered(x *core.Exchange, hide func(string) string) *sighting {
	const longest = 256 << 10 // no envelope is longer
	s := &sighting{op: q.op, situation: q.situation, anonymous: q.request.As == core.NoIdentity, status: x.HTTP.Status, mediaType: x.HTTP.MediaType}
	if s.isJSON = x.Content.IsJSON && len(x.Text) <= longest; s.isJSON {
		s.body = hidden(x.Content.Value, hide)
	}
	if s.status == http.StatusUnauthorized {
		s.situation = contract.MissingAuth
	}
	return s
}

// hidden returns a value without secrets, also in its keys.
func hidden(value any, hide func(string) string) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = hidden(item, hide)
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for name, field := range value {
			object[hide(name)] = hidden(field, hide)
		}
		return object
	}
	if text := jsonv.Text(value); hide(text) != text {
		return hide(text)
	}
	return value
}

// findsAPI reports whether anything but a router or a web page has answered.
func findsAPI(seen []*sighting) bool {
	return slices.ContainsFunc(seen, func(s *sighting) bool {
		return s.op != nil && s.status != http.StatusNotFound && s.status/100 != 3 && s.mediaType != "text/html"
	})
}

// seenErrors returns the errors that operations answered with and, apart, those of the
// router. A crash is left out: it shows a bug, and not the envelope.
func (d *drafter) seenErrors(marked *flag) (ofOperations, ofRouter []*sighting) {
	for _, s := range d.seen {
		switch {
		case s.status/100 != 4 && (!s.succeeded() || !marked.marks(s.body)):
		case s.op != nil:
			ofOperations = append(ofOperations, s)
		default:
			ofRouter = append(ofRouter, s)
		}
	}
	return ofOperations, ofRouter
}

func (f *flag) marks(body any) bool {
	object, _ := body.(map[string]any)
	return f != nil && jsonv.Equal(object[f.name], f.value)
}

// seenFlag finds an API that sends its errors with 200. One that also uses error
// statuses has a bug there instead, which must not become its contract.
func (d *drafter) seenFlag() *flag {
	if rejected, _ := d.seenErrors(nil); slices.ContainsFunc(rejected, func(s *sighting) bool { return s.situation != contract.MissingAuth }) {
		return nil
	}
	for _, s := range d.seen {
		object, _ := s.body.(map[string]any)
		if f := flagOfBody(object); f != nil && s.succeeded() && s.situation != "" {
			return f
		}
	}
	return nil
}

func flagOfBody(object map[string]any) *flag {
	return flagIn(jsonv.Keys(object), func(name string, value any) bool { return jsonv.Equal(object[name], value) })
}
