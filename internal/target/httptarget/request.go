package httptarget

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/net/http/httpguts"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/wire"
)

// A draft is a request on its way to being built.
type draft struct {
	method, path string
	query        []string
	header       http.Header
	model        *spec.Model
}

// build gives a call its HTTP form, and records that in x.
func (t *Target) build(call *target.Call, x *core.Exchange) (*http.Request, error) {
	d := &draft{header: http.Header{"User-Agent": {"conform"}}, model: &spec.Model{}}
	var err error
	if call.Route != nil {
		err = t.route(d, call, x)
	} else {
		err = d.operation(call)
	}
	if err != nil {
		return nil, err
	}
	d.identify(call.Identity)
	if d.header["Accept"] == nil {
		d.header["Accept"] = []string{accept(d.model)}
	}
	body, err := t.content(d, call)
	if err != nil {
		return nil, err
	}
	if err := d.override(call.Headers); err != nil {
		return nil, err
	}
	if t.base.RawQuery != "" {
		d.query = append(d.query, t.base.RawQuery)
	}
	line := d.path
	if call.Route == nil || !call.Route.Linked {
		line = t.basePath + line
	}
	if len(d.query) > 0 {
		line += "?" + strings.Join(d.query, "&")
	}
	address, err := url.ParseRequestURI(line)
	if err != nil {
		return nil, err
	}
	address.Scheme, address.Host = t.base.Scheme, t.base.Host
	x.HTTP = &core.HTTPExchange{Method: d.method, URL: address.Scheme + "://" + address.Host + line, RequestHeader: d.header, RequestBody: body}
	x.Presented = Presented(t.contract, d.header, address.RawQuery)
	if name := t.contract.Idempotency.Header; name != "" {
		x.Key = d.header.Get(name)
	} else if call.Route != nil && call.Body != nil {
		key, _ := t.contract.Idempotency.Field.Get(call.Body.Value)
		x.Key, _ = key.(string)
	}
	return &http.Request{
		Method: d.method, URL: address, Header: d.header,
		Host:          d.header.Get("Host"),
		ContentLength: int64(len(body)),
		Close:         strings.EqualFold(d.header.Get("Connection"), "close"),
	}, nil
}

func (t *Target) route(d *draft, call *target.Call, x *core.Exchange) error {
	line, _, _ := strings.Cut(call.Route.Path, "#")
	if call.Route.Linked {
		link, err := t.base.Parse(line)
		if err != nil || !SameOrigin(link, t.base) {
			return fmt.Errorf("%s is not on the target %s, so nothing was sent", line, t.base.Host)
		}
		if line = link.RequestURI(); !strings.HasPrefix(line, t.basePath+"/") && strings.HasPrefix(call.Route.Path, "/") {
			line = t.basePath + line
		}
	}
	path, query, _ := strings.Cut(wire.EscapeTarget(line), "?")
	if d.method, d.path = call.Route.Method, path; query != "" {
		d.query = append(d.query, query)
	}
	if call.Route.Linked {
		path = strings.TrimPrefix(path, t.basePath)
	}
	if op := t.contract.Match(d.method, path+"?"+query); op != nil {
		model, err := op.Model()
		if err != nil {
			return err
		}
		x.Operation, d.model = op.Name, model
	}
	return nil
}

func (d *draft) operation(call *target.Call) (err error) {
	if d.model, err = call.Op.Model(); err != nil {
		return err
	}
	d.method = call.Op.Method
	for i, part := range call.Op.Template {
		if i%2 == 0 {
			part = wire.EscapeTarget(part)
		} else if part, err = d.pathValue(part, call.Params); err != nil {
			return err
		}
		d.path += part
	}
	if path, fixed, found := strings.Cut(d.path, "?"); found {
		d.path, d.query = path, append(d.query, fixed)
	}
	for _, p := range d.model.Params {
		if value, given := p.From(call.Params); given && value != nil {
			d.place(p, wire.Param(p, value))
		}
	}
	for key, value := range call.Params {
		if value != nil && d.model.Param(key) == nil {
			d.undeclared(call)
			break
		}
	}
	return nil
}

// undeclared places the parameters that the operation does not declare: where
// their keys say or, with no spec to say otherwise, in the query.
func (d *draft) undeclared(call *target.Call) {
	for _, key := range jsonv.Keys(call.Params) {
		in, name, _ := strings.Cut(key, ":")
		value := call.Params[key]
		p := &spec.Param{Name: name, In: in, Style: openapi3.SerializationForm, Explode: true}
		switch {
		case value == nil || d.model.Param(key) != nil:
		case in == spec.InQueryString:
			d.query = append(d.query, wire.EscapeTarget(jsonv.Text(value)))
		case name != "" && (in == spec.InQuery || in == spec.InCookie):
			d.place(p, wire.Param(p, value))
		case !call.Op.Documented:
			p.Name, p.In = key, spec.InQuery
			d.place(p, wire.Param(p, value))
		}
	}
}

func (d *draft) pathValue(name string, params map[string]any) (string, error) {
	p := d.model.Params[slices.IndexFunc(d.model.Params, func(p *spec.Param) bool { return p.In == spec.InPath && p.Name == name })]
	value, _ := p.From(params)
	if err := wire.CheckPathValue(name, value); err != nil {
		return "", err
	}
	return wire.Param(p, value), nil
}

func (d *draft) place(p *spec.Param, text string) {
	switch {
	case p.In == spec.InHeader:
		d.header.Set(p.Name, text)
	case text == "" || p.In == spec.InPath:
	case p.In == spec.InCookie:
		d.addCookie(text)
	default:
		d.query = append(d.query, text)
	}
}

func (d *draft) addCookie(pairs string) {
	if earlier := d.header.Get("Cookie"); earlier != "" {
		pairs = earlier + "; " + pairs
	}
	d.header.Set("Cookie", pairs)
}

// identify adds what the identity presents, unless a parameter already has.
func (d *draft) identify(id *core.Identity) {
	for name, value := range id.Headers {
		switch name = http.CanonicalHeaderKey(name); {
		case name == "Cookie":
			d.addCookie(value)
		case d.header[name] == nil, name == "User-Agent":
			d.header[name] = []string{value}
		}
	}
	for _, name := range jsonv.Keys(id.Query) {
		d.query = append(d.query, wire.Escape(name)+"="+wire.Escape(id.Query[name]))
	}
}

// content encodes the body, and puts the key where the contract wants it.
func (t *Target) content(d *draft, call *target.Call) ([]byte, error) {
	body, keys := call.Body, t.contract.Idempotency
	switch {
	case call.Key == "":
	case keys.Field != nil:
		body = target.WithKey(body, keys.Field, call)
	case call.Request.Key.Value == "" && d.header.Get(keys.Header) != "":
		// a parameter gave the key
	case keys.Quoted:
		d.header.Set(keys.Header, jsonv.Encode(call.Key))
	default:
		d.header.Set(keys.Header, call.Key)
	}
	if body == nil {
		return nil, nil
	}
	var content spec.Content
	if d.model.Body != nil {
		content = d.model.Body.Content
	}
	encoded, contentType, err := wire.Body(body, content)
	if body.MediaType != "" || d.header["Content-Type"] == nil || strings.HasPrefix(contentType, "multipart/") {
		d.header.Set("Content-Type", contentType)
	}
	return encoded, err
}

func (d *draft) override(headers map[string]string) error {
	for name, value := range headers {
		d.header.Set(name, value)
	}
	// The body decides its own framing, and the record shows only what is sent.
	delete(d.header, "Content-Length")
	delete(d.header, "Transfer-Encoding")
	for name, values := range d.header {
		// A token read from a file ends in a line break, which is not part of it.
		values[0] = strings.TrimSpace(values[0])
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(values[0]) {
			return errors.New("the header " + jsonv.Encode(name) + " holds a character that HTTP forbids there, so nothing was sent")
		}
	}
	return nil
}

// accept asks for what the spec documents, so that a server which negotiates
// does not answer with its page for browsers.
func accept(model *spec.Model) string {
	var types []string
	for _, r := range model.Responses {
		media := r.Content.Preferred()
		if media != nil && (types != nil || r.Status[0] == '2') && !slices.Contains(types, media.Type) && strings.Contains(media.Type, "/") {
			types = append(types, media.Type)
		}
	}
	return cmp.Or(strings.Join(types, ", "), "*/*")
}
