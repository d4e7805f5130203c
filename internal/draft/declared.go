package draft

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

// A response is an answer as the spec declares it.
type response struct {
	op       *operation
	status   string // such as 404, 4XX or DEFAULT
	about    string
	hasBody  bool
	isJSON   bool
	schema   *source.Node // of its JSON body, if it has one
	problem  bool         // the body is problem+json, and nothing else
	examples []any
}

func (r *response) succeeds() bool { return r.status[0] == '2' }

// responses reads an operation's answers from the spec's own tree, since the
// model keeps neither the names of schemas nor the examples of answers.
func (d *drafter) responses(op *operation) []*response {
	written := d.follow(op.node.Get("responses"))
	var all []*response
	for status, n := range written.Members() {
		i := slices.IndexFunc(op.model.Responses, func(r *spec.Response) bool { return r.Status == strings.ToUpper(status) })
		if i < 0 {
			continue
		}
		n = d.follow(n)
		content := op.model.Responses[i].Content
		r := &response{op: op, status: strings.ToUpper(status), about: n.Get("description").Text(), hasBody: len(content) > 0}
		all = append(all, r)
		media := content.Preferred()
		if media == nil || !spec.IsJSON(media.Type) && media.Type != "*/*" {
			continue
		}
		body := cmp.Or(d.follow(n.Get("content").Get(media.Declared)), n)
		r.isJSON, r.schema, r.problem = true, body.Get("schema"), media.Type == spec.Problem && len(content) == 1
		if media.Type == "*/*" && len(d.shape(r.schema, 1).fields) == 0 { // a string may then be plain text
			r.schema = nil
		}
		if body.Get("example").Given() {
			r.examples = append(r.examples, body.Get("example").Value())
		}
		for _, example := range body.Get("examples").Kids() {
			if !d.contract.Spec.IsSwagger() {
				example = cmp.Or(d.follow(example).Get("value"), d.follow(example).Get("dataValue"))
			}
			r.examples = append(r.examples, example.Value())
		}
	}
	return all
}

// success returns the shape of an operation's first JSON success.
func (d *drafter) success(op *operation, depth int) shape {
	for _, r := range op.responses {
		if r.succeeds() && r.schema != nil {
			return d.shape(r.schema, depth)
		}
	}
	return shape{}
}

// declaredErrors returns the responses that an error may be judged by.
func (d *drafter) declaredErrors() []*response {
	var all []*response
	for _, op := range d.operations {
		documentsSuccess := slices.ContainsFunc(op.responses, func(r *response) bool { return r.status[0] < '4' })
		for _, r := range op.responses {
			switch {
			case op.Method == http.MethodHead || r.status[0] < '4':
			case r.status == "DEFAULT" && !documentsSuccess: // its schema is the success's, and says nothing of errors
				all = append(all, &response{op: op, status: r.status})
			default:
				all = append(all, r)
			}
		}
	}
	return all
}

// errorsInSuccesses finds an API that declares its errors inside a 2xx: as one
// variant of the body, or by a flag beside an error field in most operations.
func (d *drafter) errorsInSuccesses() (*flag, []*response) {
	var marked *flag
	var found []*response
	bodies := 0
	for _, op := range d.operations {
		for _, r := range op.responses {
			if !r.succeeds() || r.schema == nil {
				continue
			}
			bodies++
			whole := d.follow(r.schema)
			for _, variant := range slices.Concat(whole.Get("oneOf").Kids(), whole.Get("anyOf").Kids(), []*source.Node{r.schema}) {
				if f := declaredFlag(d.shape(variant, 1)); f != nil && (marked == nil || *f == *marked) {
					marked, found = f, append(found, &response{op: op, status: r.status, hasBody: true, schema: variant})
					break
				}
			}
		}
	}
	if 2*len(found) <= bodies { // a few are resources that hold an error, such as jobs
		return nil, nil
	}
	return marked, found
}

func declaredFlag(s shape) *flag {
	names := jsonv.Keys(s.fields)
	hasError := slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(plain(name), "err") })
	return flagIn(names, func(name string, value any) bool {
		field := s.fields[name]
		if len(field.values) == 1 {
			return field.values[0] == jsonv.Text(value)
		}
		return hasError && (value == false && field.only("boolean") || len(field.values) == 2 && slices.Contains(field.values, jsonv.Text(value)))
	})
}

// named returns a schema, in the spec's own names, that every one of the
// responses fits; or "" if there are too many, or one has no name.
func (d *drafter) named(responses []*response) string {
	const most = 4
	var names, bases []string
	for _, r := range responses {
		names, bases = append(names, d.reference(r.schema)), append(bases, d.base(r.schema))
	}
	names, bases = distinct(names), distinct(bases)
	if len(bases) < len(names) || slices.Contains(names, "") {
		names = bases
	}
	if len(names) > most || slices.Contains(names, "") {
		return ""
	}
	for i, name := range names {
		names[i] = "{$ref: " + quote(name) + "}"
	}
	if len(names) == 1 {
		return names[0]
	}
	return "{anyOf: " + flow(names) + "}"
}

// reference returns a schema's $ref, if it means the same in a contract.
func (d *drafter) reference(n *source.Node) string {
	ref, doc := n.Get("$ref").Text(), d.contract.Spec
	if !strings.HasPrefix(ref, "#/") || n.Pos().File != doc.Root.Pos().File || n.Get("$id") != nil || n.Get("nullable").True() {
		return ""
	}
	if target := d.target(n); target == nil || doc.Schemas.Schema(target, schema.Response).Flaw() != nil {
		return ""
	}
	return ref
}

// base returns the reference to what a schema narrows with allOf, or else to itself.
func (d *drafter) base(n *source.Node) string {
	for _, part := range d.follow(n).Get("allOf").Kids() {
		if ref := d.reference(part); ref != "" {
			return ref
		}
	}
	return d.reference(n)
}
