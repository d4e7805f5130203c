package reference

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// KeyHeader carries the idempotency key.
const KeyHeader = "Idempotency-Key"

// A Place is where a parameter travels.
type Place int

// The places of a parameter.
const (
	InPath Place = iota
	InQuery
	InHeader
)

// A Param is an input outside the body. One in the path is always required.
type Param struct {
	Name     string
	In       Place
	Required bool
	Schema   *Schema
}

// KeyUse says what an operation does with an idempotency key.
type KeyUse int

// The uses of a key.
const (
	KeyIgnored KeyUse = iota
	KeyOptional
	KeyRequired
)

// A Shape derives the schema of an answer from its Go type, as jsonschema.For does.
type Shape func(*jsonschema.ForOptions) (*jsonschema.Schema, error)

// An Operation is one endpoint, and what the CLI and MCP need in order to offer it.
type Operation struct {
	ID      string
	Summary string
	Method  string
	Path    string // with {name} for each path parameter
	Params  []Param
	Body    *Schema
	Key     KeyUse
	Public  bool // needs no credential
	Handle  Handler

	Command string // the CLI's words for it, if any
	Tool    string // the MCP tool's name, if any
	Answers []Shape
}

// An Input is what a client has gathered for one call.
type Input struct {
	Params map[string]string
	Body   []byte
	Key    string
}

// NewRequest writes an input as an HTTP request to the server at base.
func (op *Operation) NewRequest(ctx context.Context, base string, in Input) (*http.Request, error) {
	path, query, header := op.Path, url.Values{}, http.Header{}
	for _, p := range op.Params {
		value, given := in.Params[p.Name]
		switch {
		case p.In == InPath:
			path = strings.Replace(path, "{"+p.Name+"}", url.PathEscape(value), 1)
		case given && p.In == InQuery:
			query.Set(p.Name, value)
		case given:
			header.Set(p.Name, value)
		}
	}
	if in.Key != "" {
		header.Set(KeyHeader, in.Key)
	}
	if op.Body != nil {
		header.Set("Content-Type", jsonType)
	}
	r, err := http.NewRequestWithContext(ctx, op.Method, strings.TrimSuffix(base, "/")+path, bytes.NewReader(in.Body))
	if err != nil {
		return nil, fmt.Errorf("building the request for %s: %w", op.ID, err)
	}
	r.URL.RawQuery, r.Header = query.Encode(), header
	return r, nil
}

// match returns the path parameters if the escaped path fits the template.
func (op *Operation) match(escapedPath string) (map[string]string, bool) {
	want, got := strings.Split(op.Path, "/"), strings.Split(escapedPath, "/")
	if len(want) != len(got) {
		return nil, false
	}
	params := map[string]string{}
	for i, segment := range want {
		value, err := url.PathUnescape(got[i])
		switch {
		case err != nil:
			return nil, false
		case strings.HasPrefix(segment, "{"):
			params[strings.Trim(segment, "{}")] = value
		case segment != value:
			return nil, false
		}
	}
	return params, true
}

// readParams gives each parameter of a request its JSON type.
func (op *Operation) readParams(r *http.Request, inPath map[string]string) Object {
	params, query := Object{}, r.URL.Query()
	for _, p := range op.Params {
		var texts []string
		switch p.In {
		case InPath:
			texts = []string{inPath[p.Name]}
		case InQuery:
			texts = query[p.Name]
		case InHeader:
			texts = r.Header.Values(p.Name)
		}
		if len(texts) == 0 {
			continue
		}
		// Text that is no integer stays a string, for validation to reject.
		text := strings.Join(texts, ",")
		params[p.Name] = text
		if n, err := strconv.Atoi(text); err == nil && p.Schema.Type == "integer" {
			params[p.Name] = float64(n)
		}
	}
	return params
}

// paramSchema describes all the parameters as one object.
func (op *Operation) paramSchema() *Schema {
	s := Record(Fields{})
	for _, p := range op.Params {
		s.Properties[p.Name] = p.Schema
		if p.Required || p.In == InPath {
			s.Required = append(s.Required, p.Name)
		}
	}
	return s
}
