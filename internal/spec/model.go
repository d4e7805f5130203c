package spec

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
)

// delimiters are those of Swagger 2's collection formats and OpenAPI 3's styles.
var delimiters = map[string]string{
	"ssv": " ", "tsv": "\t", "pipes": "|",
	openapi3.SerializationSpaceDelimited: " ", openapi3.SerializationPipeDelimited: "|",
}

// model joins kin-openapi's model of an operation to the raw schemas,
// examples and positions.
func (d *Document) model(op *Operation, item, n *source.Node) (*Model, error) {
	o := &outline{doc: d}
	loaded, err := o.load(item, n)
	if _, placed := errors.AsType[*core.Mistake](err); placed {
		return nil, err
	} else if err != nil {
		return nil, core.Mistakef(op.Where, "%s: %v", op.Name, err)
	}
	m := &Model{Security: d.security(n)}
	for _, ref := range loaded.Parameters {
		m.Params = append(m.Params, o.param(ref.Value, schema.Request))
	}
	m.Params = op.withPathParams(m.Params)
	if loaded.RequestBody != nil {
		m.Body = o.body(loaded.RequestBody.Value, op.Where)
	}
	written := o.follow(n.Get("responses"))
	for _, status := range jsonv.Keys(loaded.Responses.Map()) {
		r := o.answer(loaded.Responses.Value(status).Value)
		r.Status, r.Where = strings.ToUpper(status), written.Get(status).KeyPos()
		m.Responses = append(m.Responses, r)
	}
	return m, o.flaw
}

func (o *outline) param(p *openapi3.Parameter, direction schema.Direction) *Param {
	n := o.origin(p.Extensions)
	out := &Param{
		Name: p.Name, In: p.In, Required: p.Required || p.In == InPath, AllowReserved: p.AllowReserved,
		Examples: o.examples(n), Where: n.KeyPos(),
	}
	if content := o.content(p.Content, nil, direction); len(content) > 0 {
		out.MediaType, out.Schema = content[0].Type, content[0].Schema
		out.Examples = append(out.Examples, content[0].Examples...)
		return out
	}
	method, err := p.SerializationMethod()
	if err != nil {
		o.flaw = cmp.Or(o.flaw, error(core.Mistakef(n.Pos(), "%v", err)))
		return out
	}
	format := n.Get("collectionFormat").Text()
	out.Style, out.Delimiter = method.Style, delimiters[cmp.Or(format, method.Style)]
	out.Explode = method.Explode && format != "tsv"
	if n.Get("schema") != nil {
		n = n.Get("schema")
	} else if !o.doc.swagger {
		n = nil
	}
	out.Schema = o.doc.Schemas.Schema(n, direction) // in Swagger 2 a parameter is its own schema
	return out
}

func (o *outline) examples(n *source.Node) []Example {
	var examples []Example
	if one := cmp.Or(n.Get("example"), n.Get("x-example")); one.Given() {
		examples = append(examples, Example{Value: one.Value(), Where: one.KeyPos()})
	}
	for name, written := range n.Get("examples").Members() {
		example, _ := o.doc.Refs.Follow(written) // one that dangles is only one example fewer
		if value := cmp.Or(example.Get("value"), example.Get("dataValue")); value != nil {
			examples = append(examples, Example{Name: name, Value: value.Value(), Where: written.KeyPos()})
		}
	}
	return examples
}

// content reads media types. In Swagger 2 they all share one schema.
func (o *outline) content(loaded openapi3.Content, shared *source.Node, direction schema.Direction) Content {
	var content Content
	for _, declared := range jsonv.Keys(loaded) {
		n := o.origin(loaded[declared].Extensions)
		media := &Media{
			Type: BareType(declared), Declared: declared,
			Schema: o.doc.Schemas.Schema(cmp.Or(n.Get("schema"), shared), direction),
			Items:  o.doc.Schemas.Schema(n.Get("itemSchema"), direction),
			Fields: map[string]*Param{},
		}
		if direction == schema.Request {
			media.Examples = o.examples(n)
		}
		for name, encoding := range loaded[declared].Encoding {
			style := cmp.Or(encoding.Style, openapi3.SerializationForm)
			field := &Param{Name: name, In: InQuery, Style: style, Delimiter: delimiters[style], AllowReserved: encoding.AllowReserved}
			field.Explode = encoding.Explode == nil && field.Delimiter == "" || encoding.Explode != nil && *encoding.Explode
			first, _, _ := strings.Cut(encoding.ContentType, ",")
			field.MediaType = BareType(first)
			media.Fields[name] = field
		}
		content = append(content, media)
	}
	return content
}

func (o *outline) body(loaded *openapi3.RequestBody, fallback core.Pos) *Body {
	n := o.origin(loaded.Extensions)
	if n == nil {
		return o.formBody(loaded, fallback)
	}
	return &Body{Required: loaded.Required, Content: o.content(loaded.Content, n.Get("schema"), schema.Request), Where: n.KeyPos()}
}

// formBody reads the body that the converter made of Swagger 2's formData parameters.
func (o *outline) formBody(loaded *openapi3.RequestBody, where core.Pos) *Body {
	types := jsonv.Keys(loaded.Content)
	converted := loaded.Content[types[0]].Schema.Value
	media := &Media{Type: Form, Fields: map[string]*Param{}}
	if slices.Contains(types, Multipart) && !slices.Contains(types, Form) {
		media.Type = Multipart
	}
	var properties []*source.Node
	for _, name := range jsonv.Keys(converted.Properties) {
		n := o.origin(converted.Properties[name].Value.Extensions)
		properties = append(properties, n.Named(name))
		format := n.Get("collectionFormat").Text()
		media.Fields[name] = &Param{Name: name, In: InQuery, Style: openapi3.SerializationForm, Explode: format == "multi", Delimiter: delimiters[format]}
		if n.Get("type").Text() == "file" {
			media.Type = Multipart
		}
	}
	required := []any{}
	for _, name := range converted.Required {
		required = append(required, name)
	}
	form := source.FromValue(object{"type": "object", "required": required}, where)
	form = form.With(append(form.Kids(), form.With(properties...).Named("properties"))...)
	media.Declared, media.Schema = media.Type, o.doc.Schemas.Schema(form, schema.Request)
	return &Body{Required: len(required) > 0, Content: Content{media}, Where: where}
}

func (o *outline) answer(loaded *openapi3.Response) *Response {
	r := &Response{}
	var shared *source.Node
	if o.doc.swagger {
		shared = responseSchema(o.origin(loaded.Extensions))
	}
	r.Content = o.content(loaded.Content, shared, schema.Response)
	for _, name := range jsonv.Keys(loaded.Headers) {
		if !strings.EqualFold(name, "Content-Type") { // OpenAPI says to ignore it here
			header := loaded.Headers[name].Value.Parameter
			header.Name, header.In = name, InHeader
			r.Headers = append(r.Headers, o.param(&header, schema.Response))
		}
	}
	for _, name := range jsonv.Keys(loaded.Links) {
		r.Links = append(r.Links, loaded.Links[name].Value)
	}
	return r
}

func (d *Document) security(operation *source.Node) [][]*openapi3.SecurityScheme {
	var alternatives [][]*openapi3.SecurityScheme
	for _, requirement := range cmp.Or(operation.Get("security"), d.Root.Get("security")).Kids() {
		var schemes []*openapi3.SecurityScheme
		for name := range requirement.Members() {
			schemes = append(schemes, d.scheme(d.schemes().Get(name)))
		}
		if len(schemes) == 0 {
			return nil // {} makes credentials optional
		}
		alternatives = append(alternatives, schemes)
	}
	return alternatives
}

func (d *Document) schemes() *source.Node {
	return cmp.Or(d.Root.Get("securityDefinitions"), d.Root.Get("components").Get("securitySchemes"))
}

// Schemes returns the spec's security schemes by name.
func (d *Document) Schemes() map[string]*openapi3.SecurityScheme {
	schemes := map[string]*openapi3.SecurityScheme{}
	for name, n := range d.schemes().Members() {
		schemes[name] = d.scheme(n)
	}
	return schemes
}

// scheme reads where a credential goes. An undefined scheme has no Type.
func (d *Document) scheme(n *source.Node) *openapi3.SecurityScheme {
	n, _ = d.Refs.Follow(n)
	s := &openapi3.SecurityScheme{
		Type: n.Get("type").Text(), Scheme: strings.ToLower(n.Get("scheme").Text()),
		In: n.Get("in").Text(), Name: n.Get("name").Text(),
	}
	if s.Type == "basic" {
		s.Type, s.Scheme = "http", "basic"
	}
	if tokenURL := cmp.Or(n.At("/flows/clientCredentials/tokenUrl"), n.Get("tokenUrl")); tokenURL != nil {
		s.Flows = &openapi3.OAuthFlows{ClientCredentials: &openapi3.OAuthFlow{TokenURL: tokenURL.Text()}}
	}
	return s
}
