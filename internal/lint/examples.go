package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/template"
	"github.com/conform/conform/internal/wire"
)

// examples judges the examples that an object of the spec holds.
func (w *walker) examples(o object) {
	switch o.kind {
	case schemaKind:
		for _, example := range slices.Concat([]*source.Node{o.Get("example"), o.Get("default")}, listed(o.Get("examples"))) {
			w.schemaExample(o, example)
		}
	case parameterKind, headerKind:
		w.named(o, true)
	case mediaKind:
		if spec.IsJSON(spec.BareType(o.Key())) {
			w.named(o, false)
		}
	case responseKind: // in Swagger 2, by media type
		for mediaType, example := range o.Get("examples").Members() {
			if spec.IsJSON(spec.BareType(mediaType)) {
				w.example(w.doc.Schemas.Schema(o.Get("schema"), o.direction), example, false)
			}
		}
	default:
	}
}

func listed(n *source.Node) []*source.Node {
	if n.Kind() != source.List {
		return nil
	}
	return n.Kids()
}

// schemaExample allows what fits in either direction, since a schema has none.
func (w *walker) schemaExample(o object, example *source.Node) {
	if example.Given() {
		either := w.doc.Schemas.Schema(o.Node, schema.Response)
		if value := example.Value(); !either.Accepts(value) && !w.doc.Schemas.Schema(o.Node, schema.Request).Accepts(value) {
			w.example(either, example, false)
		}
	}
}

func (w *walker) named(o object, asText bool) {
	s := w.doc.Schemas.Schema(o.Get("schema"), o.direction)
	w.example(s, o.Get("example"), asText)
	for name, written := range o.Get("examples").Members() {
		// A request that is named after a code may be meant to be wrong.
		if row := w.Contract.Row(name); o.direction == schema.Response || row == nil || row.Name != name {
			example, _ := w.doc.Refs.Follow(written) // a reference that dangles is reported where it stands
			w.example(s, cmp.Or(example.Get("value"), example.Get("dataValue")), asText)
		}
	}
}

func (w *walker) example(s *schema.Schema, example *source.Node, asText bool) {
	if !example.Given() {
		return
	}
	if broken := breach(s, example.Value(), asText); broken != "" {
		noun := "example"
		if example.Key() == "default" {
			noun = "default"
		}
		w.warnf(example.KeyPos(), "the %s breaks its schema: %s", noun, broken)
	}
}

// breach words the first way in which a value breaks a schema, if it is known to.
func breach(s *schema.Schema, value any, asText bool) string {
	violations, _ := s.Validate(value) // a flaw is reported where it stands
	if len(violations) == 0 || asText && s.Accepts(wire.AsText(s.Compiled(), value)) {
		return ""
	}
	return "want " + violations[0].Want + ", but " + violations[0].Got
}

// contractExamples judges the requests that the contract says will work.
func (l *linter) contractExamples() {
	for _, op := range l.Contract.Operations {
		if model, flaw := op.Model(); op.Example != nil && op.Documented && flaw == nil {
			l.contractExample(op, model)
		}
	}
}

func (l *linter) contractExample(op *contract.Operation, model *spec.Model) {
	fail := func(what, broken string) {
		if broken != "" {
			l.add(core.Error, op.Example.Where, "the example of %s breaks the schema of %s: %s", op.Name, what, broken)
		}
	}
	params, _ := op.Example.Params.Object(l.scope) // one with a var that is not set cannot be judged
	for _, name := range jsonv.Keys(params) {
		if p := model.Param(name); p != nil {
			fail("the parameter "+jsonv.Encode(name), breach(p.Schema, params[name], true))
		} else {
			l.add(core.Error, op.Example.Where, "%s has no parameter %q", op.Name, name).Suggest(name, model.ParamNames())
		}
	}
	if op.Example.Body == nil || model.Body == nil || len(model.Body.Content) == 0 {
		return
	}
	media := model.Body.Content.Preferred()
	form := media.Type == spec.Form || media.Type == spec.Multipart
	if body, err := op.Example.Body.Fill(l.scope); err == nil && (form || spec.IsJSON(media.Type) || strings.Contains(media.Type, "*")) {
		if field := l.Contract.Idempotency.Field; field != nil && op.Idempotent.Value { // a run adds the key
			body = field.Set(body, template.UUID())
		}
		fail("its body", breach(media.Schema, body, form))
	}
}

func (l *linter) scope(ref *template.Ref) (any, error) {
	switch value, set := ref.Into(l.Vars[ref.Head]); {
	case ref.Name == "unique":
		return template.Unique(), nil
	case ref.Name == "uuid":
		return template.UUID(), nil
	case set && value != nil:
		return value, nil
	}
	return nil, template.Unset(ref)
}
