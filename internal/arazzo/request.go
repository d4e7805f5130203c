package arazzo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/template"
	"github.com/conform/conform/internal/wire"
)

// A request is what a step sends, with its expressions still open.
type request struct {
	op      *contract.Operation
	path    object // which cannot be left out
	params  object // by "in:name"
	headers object // those that the operation does not declare
	body    *body
	expects func() core.Answers
}

type body struct {
	mediaType    string
	payload      value
	written      bool // the payload is the body's text, not its value
	replacements []replacement
}

type replacement struct {
	target *source.Node
	path   *jsonv.Path
	tokens []string
	value  value
}

// A parameter is a Parameter Object, of a step or of all the steps of a workflow.
type parameter struct {
	name, in string
	node     *source.Node
	shared   bool
}

func (p parameter) same(other parameter) bool {
	return p.in == other.in && (p.name == other.name || p.in == spec.InHeader && strings.EqualFold(p.name, other.name))
}

// parameters returns a list's own parameters, and the shared ones that they do not override.
func (s scope) parameters(own, shared *source.Node) []parameter {
	var all []parameter
	for _, list := range []*source.Node{own, shared} {
		for _, item := range s.List(list) {
			n := s.reusable(item, "parameters")
			s.fields(n, "name", "in", "value", "description")
			p := parameter{name: s.Text(s.Need(n, "name")), node: n, shared: list == shared}
			p.in = s.Choice(n.Get("in"), spec.InPath, spec.InQuery, spec.InHeader, spec.InCookie, spec.InQueryString)
			switch twin := slices.IndexFunc(all, p.same); {
			case s.Need(n, "value") == nil || n.Get("name") == nil:
			case twin < 0:
				all = append(all, p)
			case all[twin].shared == p.shared:
				s.Failf(item.Pos(), "duplicate parameter %q", p.name)
			}
		}
	}
	return all
}

// pass compiles the inputs that a call gives its workflow.
func (s scope) pass(c *call, own, shared *source.Node) {
	for _, p := range s.parameters(own, shared) {
		if slices.ContainsFunc(c.inputs, func(f field) bool { return f.name == p.name }) {
			continue
		}
		if w := c.workflow; w != nil && !p.shared && w.declared[p.name] == nil {
			if near := core.Nearest(p.name, jsonv.Keys(w.declared)); near != "" {
				s.Failf(p.node.Get("name").Pos(), "the workflow %s has no input %q", w.id, p.name).Hintf("did you mean %q?", near)
			}
		}
		c.inputs = append(c.inputs, field{p.name, s.value(p.node.Get("value"))})
	}
}

func (s scope) request(op *contract.Operation) *request {
	st, c := s.step, s.Contract
	r := &request{op: op, expects: sync.OnceValue(func() core.Answers { return st.expects(c) })}
	var model *spec.Model
	if op != nil {
		model, _ = op.Model() // a flawed operation is no mistake of the workflow: its case ends in "error"
	}
	sound := true
	for _, p := range s.parameters(st.node.Get("parameters"), s.workflow.node.Get("parameters")) {
		sound = s.parameter(r, p, model) && sound
	}
	if model != nil && sound {
		for _, p := range model.Params {
			if p.In == spec.InPath && !slices.ContainsFunc(r.path, func(f field) bool { return f.name == p.ID() }) {
				s.Failf(st.node.Pos(), "%s needs the path parameter %q", op.Name, p.Name).Hintf("add {name: %s, in: path, value: VALUE} to its parameters", p.Name)
			}
		}
	}
	if n := st.node.Get("requestBody"); s.Is(n, source.Map) {
		r.body = s.body(n, model)
	}
	return r
}

// parameter adds a parameter to a request, and reports whether it was sound. One
// that the operation does not declare is sent all the same, as credentials are,
// unless it looks like a slip for one that it does.
func (s scope) parameter(r *request, p parameter, model *spec.Model) bool {
	if model == nil {
		s.value(p.node.Get("value"))
		return true
	}
	at := p.node.Get("name").Pos()
	var declared *spec.Param
	var names []string
	for _, other := range model.Params {
		if p.same(parameter{name: other.Name, in: other.In}) {
			declared = other
		} else if other.In == p.in {
			names = append(names, other.Name)
		}
	}
	switch elsewhere := model.Param(p.name); {
	case declared != nil:
	case p.shared && (p.in == "" || p.in == spec.InPath):
		return true // it is for other steps
	case p.in == "":
		s.Failf(p.node.Pos(), `"in" is missing`).Hintf("use path, query, header or cookie")
		return false
	case p.in == spec.InHeader && !httpguts.ValidHeaderFieldName(p.name):
		s.Failf(at, "%q cannot be the name of a header", p.name)
	case p.shared || p.in == spec.InQueryString:
	case elsewhere != nil:
		s.Failf(at, "%s takes %q in the %s, not in the %s", r.op.Name, p.name, elsewhere.In, p.in)
		return false
	case p.in == spec.InPath || p.in != spec.InHeader && core.Nearest(p.name, names) != "":
		s.Failf(at, "%s has no %s parameter %q", r.op.Name, p.in, p.name).Suggest(p.name, names)
		return false
	}
	s.needed = declared != nil && declared.Required || p.in == spec.InPath
	v := s.value(p.node.Get("value"))
	switch {
	case p.in == spec.InQueryString:
		if t, isText := v.(*text); isText {
			t.escape = inQuery
		}
		r.params = append(r.params, field{p.in + ":", v})
	case p.in == spec.InPath:
		r.path = append(r.path, field{declared.ID(), v})
	case declared != nil:
		r.params = append(r.params, field{declared.ID(), v})
	case p.in == spec.InHeader:
		r.headers = append(r.headers, field{p.name, v})
	default:
		r.params = append(r.params, field{p.in + ":" + p.name, v})
	}
	return true
}

func inQuery(_, value string) string { return wire.Escape(value) }

func (s scope) body(n *source.Node, model *spec.Model) *body {
	s.fields(n, "contentType", "payload", "replacements")
	b := &body{mediaType: s.Text(n.Get("contentType")), payload: object{}}
	mediaType := spec.BareType(b.mediaType)
	if mediaType == "" && model != nil && model.Body != nil && model.Body.Content != nil {
		mediaType = model.Body.Content.Preferred().Type
	}
	mediaType = cmp.Or(mediaType, spec.JSON)
	if payload := n.Get("payload"); payload != nil {
		whole := s
		whole.needed = payload.Kind() == source.String
		b.payload = whole.value(payload)
	} else if n.Get("replacements") == nil {
		b.payload = &text{between: []string{""}}
	}
	if t, isText := b.payload.(*text); isText {
		if b.written = true; spec.IsJSON(mediaType) {
			t.escape = template.InQuotes
		} else if mediaType == spec.Form {
			t.escape = inQuery
		}
	}
	for _, item := range s.List(n.Get("replacements")) {
		s.fields(item, "target", "targetSelectorType", "value")
		r := replacement{target: s.Need(item, "target"), value: s.value(s.Need(item, "value"))}
		language := s.language(item.Get("targetSelectorType"), nil, jsonPointer, jsonPath)
		switch stated := item.Get("targetSelectorType") != nil; {
		case r.target == nil || stated && language == "":
		case strings.HasSuffix(mediaType, "xml"):
			s.Check(n.Pos(), unsupported(r.target.Pos(), "XPath, which a replacement in XML needs,"))
		case b.written && !spec.IsJSON(mediaType):
			s.Failf(r.target.Pos(), "nothing can be replaced in text of type %s", mediaType).Hintf("write the payload as a map")
		default:
			r.path, r.tokens = s.place(r.target, cmp.Or(language, jsonPointer))
		}
		b.replacements = append(b.replacements, r)
	}
	return b
}

func (r *request) fill(f *frame, st *step) (filled core.Request, err error) {
	filled = core.Request{Operation: r.op.Name, Step: st.number, Where: st.node.Pos(), Expects: r.expects()}
	if filled.Params, err = r.params.members(f); err != nil {
		return filled, err
	}
	for _, p := range r.path {
		if filled.Params[p.name], err = p.value.eval(f); err != nil {
			return filled, err
		}
	}
	headers, err := r.headers.members(f)
	if err == nil && r.body != nil {
		filled.Body, err = r.body.fill(f)
	}
	filled.Headers = make(map[string]string, len(headers))
	for name, v := range headers {
		if filled.Body != nil && strings.EqualFold(name, "Content-Type") { // it decides how the body is encoded
			filled.Body.MediaType = cmp.Or(filled.Body.MediaType, jsonv.Text(v))
		} else if v != nil {
			filled.Headers[name] = wire.Param(&spec.Param{In: spec.InHeader}, v)
		}
	}
	return filled, err
}

func (b *body) fill(f *frame) (*core.Body, error) {
	payload, err := b.payload.eval(f)
	if err != nil {
		return nil, err
	}
	if b.written {
		raw := append([]byte{}, jsonv.Text(payload)...)
		if b.replacements == nil {
			return &core.Body{Raw: raw, MediaType: b.mediaType}, nil
		}
		decoded := jsonv.Decode(raw)
		if !decoded.IsJSON {
			return nil, fmt.Errorf("the payload is not JSON, so nothing can be replaced in it: %w", decoded.Invalid)
		}
		payload = decoded.Value
	}
	for _, r := range b.replacements {
		if payload, err = r.apply(f, payload); err != nil {
			return nil, err
		}
	}
	return &core.Body{Value: payload, MediaType: b.mediaType}, nil
}

func (r replacement) apply(f *frame, payload any) (any, error) {
	v, given, err := optional(f, r.value)
	if !given {
		return payload, err
	}
	places := []jsonv.Location{locate(payload, r.tokens)}
	if r.path != nil {
		if places[0] = r.path.Fixed(); places[0] == nil {
			places = r.path.Locate(payload)
		}
	}
	if len(places) == 0 || !settable(payload, places[0]) {
		return nil, fmt.Errorf("the payload has no place for the target %s at %v", r.target.Text(), r.target.Pos())
	}
	for _, at := range places {
		payload = at.Set(payload, v)
	}
	return payload, nil
}

// settable reports whether a place exists, or can be added without losing or inventing anything.
func settable(v any, at jsonv.Location) bool {
	for i, to := range at {
		items, isList := v.([]any)
		_, isObject := v.(map[string]any)
		if v != nil && !isList && !isObject || isList && !to.IsIndex || to.IsIndex && (isObject || to.Index > len(items)) {
			return false
		}
		v, _ = at[i : i+1].Get(v)
	}
	return true
}
