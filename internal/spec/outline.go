package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
)

// originKey leads from an object of kin-openapi's model back to its node.
const originKey = "x-conform-origin"

var statusKey = regexp.MustCompile(`^([1-5](\d\d|XX)|DEFAULT)$`)

// IsStatusKey reports whether a key of "responses" names any status.
func IsStatusKey(key string) bool { return statusKey.MatchString(strings.ToUpper(key)) }

type object = map[string]any

// An outline is one operation made ready for kin-openapi: references followed,
// scalars of the type that it insists on, and schemas and examples left out,
// since its model would round their numbers.
type outline struct {
	doc     *Document
	origins []*source.Node
	flaw    error
}

// load has kin-openapi model an operation, converting it from Swagger 2.
func (o *outline) load(item, n *source.Node) (*openapi3.Operation, error) {
	text := jsonv.Append(nil, o.operation(item, n))
	if o.flaw != nil {
		return nil, o.flaw
	}
	if !o.doc.swagger {
		var op openapi3.Operation
		return &op, op.UnmarshalJSON(text)
	}
	var op openapi2.Operation
	if err := op.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	return openapi2conv.ToV3Operation(&openapi3.Components{}, nil, &op, nil)
}

func (o *outline) origin(extensions map[string]any) *source.Node {
	if i, ok := extensions[originKey].(float64); ok {
		return o.origins[int(i)]
	}
	return nil
}

func (o *outline) follow(n *source.Node) *source.Node {
	target, err := o.doc.Refs.Follow(n)
	if err == nil && target.Given() && target.Kind() != source.Map {
		err = core.Mistakef(target.Pos(), "expected a map, not %v", target.Kind())
	}
	o.flaw = cmp.Or(o.flaw, err)
	return target
}

// start copies the named members of n, and marks the copy with its origin.
func (o *outline) start(n *source.Node, texts []string, flags ...string) object {
	out := object{originKey: jsonv.Int(len(o.origins))}
	o.origins = append(o.origins, n)
	for name, member := range n.Members() {
		switch {
		case !member.Given():
		case slices.Contains(texts, name):
			out[name] = member.Text()
		case slices.Contains(flags, name):
			out[name] = member.True()
		}
	}
	return out
}

func (o *outline) each(members *source.Node, copyOne func(*source.Node) object) object {
	out := object{}
	for name, member := range members.Members() {
		out[name] = copyOne(o.follow(member))
	}
	return out
}

func (o *outline) operation(item, n *source.Node) object {
	params := o.parameters(item, n)
	responses := object{}
	for status, response := range o.follow(n.Get("responses")).Members() {
		if IsStatusKey(status) {
			responses[status] = o.response(response)
		}
	}
	out := object{"parameters": params, "responses": responses}
	if o.doc.swagger {
		out["consumes"], out["produces"] = o.mediaTypes(n, "consumes"), o.mediaTypes(n, "produces")
	} else if body := o.follow(n.Get("requestBody")); body.Given() {
		copied := o.start(body, nil, "required")
		copied["content"] = o.each(body.Get("content"), o.media)
		out["requestBody"] = copied
	}
	return out
}

// parameters merges the path's parameters with the operation's, which win.
func (o *outline) parameters(item, n *source.Node) []any {
	params, seen := []any{}, map[string]bool{}
	for _, p := range slices.Concat(n.Get("parameters").Kids(), item.Get("parameters").Kids()) {
		p = o.follow(p)
		in, name := p.Get("in").Text(), p.Get("name").Text()
		if in == "body" {
			name = "body"
		}
		if o.flaw == nil && (in == "" || name == "") {
			o.flaw = core.Mistakef(p.Pos(), `a parameter needs "name" and "in"`)
		}
		if !seen[in+":"+name] {
			seen[in+":"+name], params = true, append(params, o.parameter(p))
		}
	}
	return params
}

func (o *outline) parameter(n *source.Node) object {
	if !o.doc.swagger {
		out := o.start(n, []string{"name", "in", "style"}, "required", "explode", "allowReserved")
		out["content"] = o.each(n.Get("content"), o.media)
		return out
	}
	out := o.start(n, []string{"name", "in"}, "required")
	if n.Get("type").Text() == "array" { // the converter does not know that csv is the default
		out["type"], out["collectionFormat"] = "array", cmp.Or(n.Get("collectionFormat").Text(), "csv")
	}
	if n.Get("in").Text() == "body" {
		out["schema"] = object{}
	}
	return out
}

func (o *outline) media(n *source.Node) object {
	out := o.start(n, nil)
	out["encoding"] = o.each(n.Get("encoding"), func(field *source.Node) object {
		return o.start(field, []string{"contentType", "style"}, "explode", "allowReserved")
	})
	return out
}

func (o *outline) response(written *source.Node) object {
	n := o.follow(written)
	out := o.start(n, nil)
	out["headers"] = o.each(n.Get("headers"), o.parameter)
	if o.doc.swagger {
		if responseSchema(n) != nil {
			out["schema"] = object{}
		}
		return out
	}
	out["content"] = o.each(n.Get("content"), o.media)
	links := object{}
	for name, link := range n.Get("links").Members() {
		if link, err := o.doc.Refs.Follow(link); err == nil { // a link is a help, not a promise
			copied := o.start(link, []string{"operationId", "operationRef"})
			if link.Get("parameters").Kind() == source.Map {
				copied["parameters"] = link.Get("parameters").Value()
			}
			links[name] = copied
		}
	}
	out["links"] = links
	return out
}

// responseSchema returns a Swagger 2 response's schema. Some generators point a
// response straight at a definition, which is then the schema.
func responseSchema(n *source.Node) *source.Node {
	if n.Get("schema").Given() {
		return n.Get("schema")
	}
	if n.Get("type") != nil || n.Get("properties") != nil || n.Get("allOf") != nil {
		return n
	}
	return nil
}

// mediaTypes returns "consumes" or "produces". The converter would lose the
// document's own list, and take silence for a promise of JSON.
func (o *outline) mediaTypes(n *source.Node, key string) []any {
	var types []any
	for _, item := range cmp.Or(n.Get(key), o.doc.Root.Get(key)).Kids() {
		types = append(types, item.Text())
	}
	if len(types) == 0 {
		return []any{"*/*"}
	}
	return types
}
