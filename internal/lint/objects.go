package lint

import (
	"context"
	"errors"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

// A walker has kin-openapi judge each object of a spec alone, with stubs for its
// parts. Given the whole document it would stop at the first flaw in a schema,
// know no positions in other files, and walk shared schemas once for each user.
type walker struct {
	*linter
	doc      *spec.Document
	grammar  map[kind]form
	options  []openapi3.ValidationOption
	queue    []object
	seen     map[*source.Node]bool
	verdicts map[string]error // by kind and text, since most objects have twins
}

type object struct {
	*source.Node
	kind      kind
	direction schema.Direction
	part      bool // a schema that stands inside another
}

func (l *linter) objects() {
	doc := l.Contract.Spec
	w := &walker{linter: l, doc: doc, grammar: grammar(), seen: map[*source.Node]bool{}, verdicts: map[string]error{}}
	w.options = []openapi3.ValidationOption{
		openapi3.EnableMultiError(),
		// These are judged by the schemas that a run uses.
		openapi3.DisableExamplesValidation(), openapi3.DisableSchemaDefaultsValidation(), openapi3.DisableSchemaPatternValidation(),
	}
	switch version := doc.Root.Get("openapi").Text(); {
	case strings.HasPrefix(version, "3.1"):
		w.options = append(w.options, openapi3.IsOpenAPI31OrLater())
	case strings.HasPrefix(version, "3.2"):
		w.options = append(w.options, openapi3.IsOpenAPI32OrLater(), openapi3.AllowExtraSiblingFields(unknownToKin()...))
	}
	w.visit(object{Node: doc.Root, kind: rootKind})
	for i := 0; i < len(w.queue); i++ {
		w.visit(w.queue[i])
	}
}

func (w *walker) visit(o object) {
	if !o.Given() || w.seen[o.Node] || o.kind == schemaKind && o.Kind() != source.Map {
		return
	}
	if w.seen[o.Node] = true; o.Kind() != source.Map {
		w.warnf(o.Pos(), "expected a map, not %v", o.Kind())
		return
	}
	if o.kind == parameterKind || o.kind == bodyKind {
		o.direction = schema.Request
	}
	if o.kind == schemaKind {
		w.schema(o)
	}
	if ref := o.Get("$ref"); ref.Kind() == source.String {
		w.follow(o, ref)
		if o.kind != pathKind && (o.kind != schemaKind || w.doc.IsLegacy()) {
			return
		}
	}
	form := w.grammar[o.kind]
	w.judge(o, form)
	w.examples(o)
	for name, member := range o.Members() {
		f, holds := form.fields[name]
		part := object{Node: member, kind: f.of, direction: o.direction, part: o.kind == schemaKind}
		switch {
		case form.each != "" && !strings.HasPrefix(name, "x-"):
			w.key(o, member)
			w.visit(object{Node: member, kind: form.each})
		case holds && f.many:
			for _, part.Node = range member.Kids() {
				w.visit(part)
			}
		case holds:
			w.visit(part)
		}
	}
}

// follow leaves a reference's target for later, so that no chain deepens the stack.
func (w *walker) follow(o object, ref *source.Node) {
	if refs.IsMetaschema(ref.Text()) {
		return
	}
	target, err := w.doc.Refs.Resolve(o.Node, ref)
	if err != nil {
		w.warn(err, ref.Pos())
	} else if !w.seen[target] {
		w.queue = append(w.queue, object{Node: target, kind: o.kind, direction: o.direction})
	}
}

func (w *walker) key(holder object, member *source.Node) {
	switch name := member.Key(); {
	case holder.kind == responsesKind && !spec.IsStatusKey(name):
		w.warnf(member.KeyPos(), "%q is not a status, so this response is left out", name).Hintf(`write a status as "404", "4XX" or "default"`)
	case holder.Node == w.doc.Root.Get("paths") && !strings.HasPrefix(name, "/"):
		w.warnf(member.KeyPos(), "the path %q does not start with /", name)
	}
}

func (w *walker) schema(o object) {
	if !o.part {
		if flaw := w.doc.Schemas.Schema(o.Node, o.direction).Flaw(); flaw != nil {
			w.warn(flaw, o.Pos())
		}
	}
	if nullable := o.Get("nullable"); nullable.True() && !w.doc.IsLegacy() {
		w.warnf(nullable.KeyPos(), `"nullable" has no effect from OpenAPI 3.1 on`).Hintf(`add "null" to the type, as in [string, "null"]`)
	}
}

func (w *walker) judge(o object, form form) {
	switch {
	case form.model == nil:
		return
	case w.doc.IsSwagger() && o.kind != schemaKind && o.kind != infoKind: // kin-openapi has no checks for Swagger 2's own objects
		return
	case o.Get("in").Text() == spec.InQueryString, o.Get("style").Text() == "cookie", o.Get("type").Text() == "file" && w.doc.IsSwagger():
		return
	}
	text := w.alone(o, form)
	complaints, known := w.verdicts[string(o.kind)+string(text)]
	if !known {
		m := form.model()
		if complaints = m.UnmarshalJSON(text); complaints == nil {
			complaints = m.Validate(context.Background(), w.options...)
		}
		w.verdicts[string(o.kind)+string(text)] = complaints
	}
	all, several := errors.AsType[openapi3.MultiError](complaints)
	if !several && complaints != nil {
		all = []error{complaints}
	}
	for _, complaint := range all {
		w.complain(o, complaint)
	}
}

// alone returns an object as JSON, without its parts and without what is free text.
func (w *walker) alone(o object, form form) []byte {
	text := []byte{'{'}
	for name, member := range o.Members() {
		f, holds := form.fields[name]
		value := f.stub
		switch {
		case strings.HasPrefix(name, "x-"), name == "$ref", name == "security", holds && value == "":
			continue
		case o.kind == schemaKind && (name == "example" || name == "default" || name == "discriminator" && w.doc.IsSwagger()):
			continue
		case holds:
		case name == "openapi":
			value = jsonv.Encode(member.Text())
		case isProse(name) && member.Kind() < source.List, name == "example", name == "value" && o.kind == exampleKind:
			value = `"-"`
		default:
			value = jsonv.Encode(member.Value())
		}
		if len(text) > 1 {
			text = append(text, ',')
		}
		text = append(append(jsonv.Append(text, name), ':'), value...)
	}
	return append(text, '}')
}

// isProse reports whether any scalar will do for a member, as in "version: 1.0".
func isProse(name string) bool {
	return name == "description" || name == "summary" || name == "title" || name == "version" || name == "operationId"
}
