package spec

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
)

// An Operation is one method on one path.
type Operation struct {
	Name       string // its operationId, or else its Route
	Method     string
	Path       string
	Template   Template
	Where      core.Pos
	Documented bool // by a spec, and not only named by a contract
	// Node and Item are the operation and its path as they are written.
	Node, Item *source.Node

	model func() (*Model, error)
	flaw  func() error
}

func newOperation(method, path string, where core.Pos) *Operation {
	return &Operation{Name: method + " " + path, Method: method, Path: path, Template: ParseTemplate(path), Where: where}
}

func (op *Operation) setModel(build func() (*Model, error)) {
	op.model = sync.OnceValues(build)
	op.flaw = sync.OnceValue(func() error {
		m, err := op.model()
		if err != nil {
			return err
		}
		for _, s := range m.Schemas() {
			if err := s.Flaw(); err != nil {
				return err
			}
		}
		return nil
	})
}

// Route returns "METHOD /path".
func (op *Operation) Route() string { return op.Method + " " + op.Path }

// Model returns what the spec says of the operation, or the flaw that prevents it.
func (op *Operation) Model() (*Model, error) { return op.model() }

// Flaw compiles every schema of the operation, and returns the first flaw.
func (op *Operation) Flaw() error { return op.flaw() }

// SuccessSchemas returns the schema of each 2xx response's JSON. One is nil if
// that response has none.
func (op *Operation) SuccessSchemas() []*schema.Schema {
	m, err := op.Model()
	if err != nil {
		return nil
	}
	var all []*schema.Schema
	for _, r := range m.Successes() {
		var s *schema.Schema
		if media := r.Content.Preferred(); media != nil && (IsJSON(media.Type) || media.Type == "*/*") {
			s = media.Schema
		}
		all = append(all, s)
	}
	return all
}

// IsSafe reports whether a method only reads (RFC 9110 §9.2.1).
func IsSafe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// withPathParams makes params agree with the path: a spec may forget to declare
// a name in braces, or declare one that is not there.
func (op *Operation) withPathParams(params []*Param) []*Param {
	names := op.Template.Names()
	params = slices.DeleteFunc(params, func(p *Param) bool { return p.In == InPath && !slices.Contains(names, p.Name) })
	for _, name := range names {
		if !slices.ContainsFunc(params, func(p *Param) bool { return p.In == InPath && p.Name == name }) {
			params = append(params, &Param{Name: name, In: InPath, Required: true, Style: openapi3.SerializationSimple, Where: op.Where})
		}
	}
	return params
}

// A Model is an operation's inputs and answers.
type Model struct {
	Params    []*Param
	Body      *Body
	Responses []*Response
	// Security lists alternatives, each of which needs all of its schemes.
	// It is empty if the operation may be called with none.
	Security [][]*openapi3.SecurityScheme
}

// The places of a parameter.
const (
	InPath        = openapi3.ParameterInPath
	InQuery       = openapi3.ParameterInQuery
	InHeader      = openapi3.ParameterInHeader
	InCookie      = openapi3.ParameterInCookie
	InQueryString = "querystring"
)

// A Param is a parameter, a response header, or a field of a form.
type Param struct {
	Name, In      string
	Required      bool
	Style         string
	Explode       bool
	Delimiter     string // between an array's items, where it is not a comma
	AllowReserved bool
	MediaType     string // set if the value is encoded whole, in place of a style
	Schema        *schema.Schema
	Examples      []Example
	Where         core.Pos
}

// ID names the parameter even where two places have one name.
func (p *Param) ID() string { return p.In + ":" + p.Name }

// From returns the parameter's value among those of a request.
func (p *Param) From(values map[string]any) (value any, given bool) {
	if value, given = values[p.Name]; !given && len(values) > 0 {
		value, given = values[p.ID()]
	}
	return value, given
}

// An Example is a value from the spec, with its name if it has one.
type Example struct {
	Name  string
	Value any
	Where core.Pos
}

// A Body is an operation's request body.
type Body struct {
	Required bool
	Content  Content
	Where    core.Pos
}

// A Media is a body in one media type.
type Media struct {
	Type     string // lower case, without parameters; it may hold a wildcard
	Declared string // as the spec writes it
	Schema   *schema.Schema
	Items    *schema.Schema // for each value of a sequence, such as JSON Lines
	Examples []Example
	Fields   map[string]*Param // how a form's fields are encoded
}

// Content is the media types of a body.
type Content []*Media

// Match returns the most specific entry for a media type, or nil.
func (c Content) Match(mediaType string) *Media {
	family, _, _ := strings.Cut(mediaType, "/")
	for _, fits := range [...]func(string) bool{
		func(t string) bool { return t == mediaType },
		func(t string) bool { return t == "application/*+json" && IsJSON(mediaType) },
		func(t string) bool { return t == family+"/*" },
		func(t string) bool { return t == "*/*" },
		// A +json type is JSON, so it keeps a promise of application/json.
		func(t string) bool { return t == JSON && strings.HasSuffix(mediaType, "+json") },
	} {
		for _, media := range c {
			if fits(media.Type) {
				return media
			}
		}
	}
	return nil
}

// Preferred returns the entry that conform sends or expects by default.
func (c Content) Preferred() *Media {
	for _, fits := range [...]func(string) bool{
		func(t string) bool { return t == JSON },
		IsJSON,
		func(t string) bool { return t == Form },
		func(t string) bool { return t == Multipart },
		func(string) bool { return true },
	} {
		for _, media := range c {
			if fits(media.Type) {
				return media
			}
		}
	}
	return nil
}

// Types returns the media types.
func (c Content) Types() []string {
	types := make([]string, len(c))
	for i, media := range c {
		types[i] = media.Type
	}
	return types
}

// A Response is a documented answer.
type Response struct {
	Status  string // such as 200, 4XX or DEFAULT
	Headers []*Param
	Content Content
	Links   []*openapi3.Link
	Where   core.Pos
}

// Response returns the most specific response for a status, or nil.
func (m *Model) Response(status int) *Response {
	exact := strconv.Itoa(status)
	var best *Response
	for _, r := range m.Responses {
		switch {
		case r.Status == exact:
			return r
		case r.Status[0] == exact[0] && r.Status[1:] == "XX", r.Status == "DEFAULT" && best == nil:
			best = r
		}
	}
	return best
}

// Successes returns the 2xx responses.
func (m *Model) Successes() []*Response {
	return slices.DeleteFunc(slices.Clone(m.Responses), func(r *Response) bool { return r.Status[0] != '2' })
}

// Param returns the parameter called "name" or "in:name", or nil.
func (m *Model) Param(name string) *Param {
	for _, p := range m.Params {
		if p.Name == name || len(name) == len(p.In)+1+len(p.Name) && p.ID() == name {
			return p
		}
	}
	return nil
}

// Schemas returns every schema of the operation; some may be nil.
func (m *Model) Schemas() []*schema.Schema {
	var all []*schema.Schema
	add := func(params []*Param, content Content) {
		for _, p := range params {
			all = append(all, p.Schema)
		}
		for _, media := range content {
			all = append(all, media.Schema, media.Items)
		}
	}
	add(m.Params, nil)
	if m.Body != nil {
		add(nil, m.Body.Content)
	}
	for _, r := range m.Responses {
		add(r.Headers, r.Content)
	}
	return all
}

// ParamNames returns the names of the parameters.
func (m *Model) ParamNames() []string {
	names := make([]string, len(m.Params))
	for i, p := range m.Params {
		names[i] = p.Name
	}
	return names
}
