// Package spec reads Swagger 2 and OpenAPI 3 documents. Operations are listed
// at once but modelled only when first used, so that a large document costs
// little and a flaw costs only the operations that touch it.
package spec

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
)

var (
	supported      = regexp.MustCompile(`^3(\.[012]([.-].*)?)?$`)
	serverVariable = regexp.MustCompile(`\{[^}]*\}`)
)

// A Document is a spec. Without a Root it is the empty one.
type Document struct {
	Root       *source.Node
	Refs       *refs.Index
	Schemas    *schema.Compiler
	Operations []*Operation
	// Flaws are those that hide operations, so that no operation can own them.
	Flaws []error

	swagger, legacy bool
	byName          map[string][]*Operation
}

// Load reads the spec at root, which may be nil.
func Load(root *source.Node, open refs.Opener) (*Document, error) {
	d := &Document{Root: root, byName: map[string][]*Operation{}}
	var err error
	if d.legacy, err = d.readVersion(); err != nil {
		return nil, err
	}
	if d.Refs, err = refs.Load(root, !d.legacy, open); err != nil {
		return nil, err
	}
	d.Schemas = schema.NewCompiler(d.Refs, d.legacy)
	paths, err := d.Refs.Follow(root.Get("paths"))
	if err != nil {
		return nil, err
	}
	if paths.Given() && paths.Kind() != source.Map {
		return nil, core.Mistakef(paths.Pos(), `"paths" must be a map, not %v`, paths.Kind())
	}
	for path, item := range paths.Members() {
		if !strings.HasPrefix(path, "x-") {
			d.listOperations(path, item)
		}
	}
	return d, nil
}

// readVersion reports whether schemas are in the dialect from before 3.1.
func (d *Document) readVersion() (legacy bool, err error) {
	openapi, swagger := d.Root.Get("openapi"), d.Root.Get("swagger")
	switch {
	case d.Root == nil:
		return false, nil
	case supported.MatchString(openapi.Text()):
		return !strings.HasPrefix(openapi.Text(), "3.1") && !strings.HasPrefix(openapi.Text(), "3.2"), nil
	case openapi == nil && strings.HasPrefix(swagger.Text(), "2"):
		d.swagger = true
		return true, nil
	case openapi == nil && swagger == nil:
		return false, core.Mistakef(d.Root.Pos(), `not an OpenAPI document: it has neither "openapi" nor "swagger"`).
			Hintf("a file that holds only the x-conform block goes to --contract")
	}
	return false, core.Mistakef(openapi.Pos().Or(swagger.Pos()), "version %q is not supported", openapi.Text()+swagger.Text()).
		Hintf("conform reads Swagger 2 and OpenAPI 3.0, 3.1 and 3.2")
}

// IsSwagger reports whether the document is Swagger 2.
func (d *Document) IsSwagger() bool { return d.swagger }

// IsLegacy reports whether its schemas are in the dialect from before OpenAPI 3.1.
func (d *Document) IsLegacy() bool { return d.legacy }

func (d *Document) listOperations(path string, item *source.Node) {
	item, err := d.Refs.Follow(item)
	if err != nil {
		d.Flaws = append(d.Flaws, err)
		return
	}
	for key, member := range item.Members() {
		switch key {
		case "get", "put", "post", "delete", "options", "head", "patch", "trace", "query":
			d.add(strings.ToUpper(key), path, item, member)
		case "additionalOperations":
			for method, operation := range member.Members() {
				d.add(method, path, item, operation)
			}
		}
	}
}

func (d *Document) add(method, path string, item, n *source.Node) {
	op := newOperation(method, path, n.KeyPos())
	n, err := d.Refs.Follow(n) // not in the standard, but common in specs that are split into files
	op.Documented, op.Node, op.Item = true, n, item
	op.setModel(func() (*Model, error) {
		if err != nil {
			return nil, err
		}
		return d.model(op, item, n)
	})
	d.register(op, n.Get("operationId").Text())
}

func (d *Document) register(op *Operation, id string) {
	d.byName[op.Name] = append(d.byName[op.Name], op)
	if id != "" && id != op.Name {
		if len(d.byName[id]) == 0 {
			op.Name = id
		}
		d.byName[id] = append(d.byName[id], op)
	}
	d.Operations = append(d.Operations, op)
}

// Define adds an operation that no spec describes.
func (d *Document) Define(method, path string, where core.Pos) *Operation {
	op := newOperation(method, path, where)
	op.setModel(func() (*Model, error) { return &Model{Params: op.withPathParams(nil)}, nil })
	d.register(op, "")
	return op
}

// Find returns the operation with this operationId or this "METHOD /path".
func (d *Document) Find(name string) (*Operation, error) {
	switch found := d.byName[name]; len(found) {
	case 1:
		return found[0], nil
	case 0:
		mistake := core.Mistakef(core.Pos{}, "unknown operation %q", name)
		if len(d.Operations) == 0 {
			return nil, mistake.Hintf("no operation is known; name a spec with --spec")
		}
		var names []string
		for _, op := range d.Operations {
			if strings.Contains(name, " /") {
				names = append(names, op.Route())
			} else {
				names = append(names, op.Name)
			}
		}
		return nil, mistake.Suggest(name, names)
	default:
		return nil, core.Mistakef(core.Pos{}, "%d operations have the id %q", len(found), name).
			Hintf("name one by its route, such as %q", found[0].Route())
	}
}

// Servers returns the base URLs that the spec names; some may be relative.
// No request is ever sent to one.
func (d *Document) Servers() []*url.URL {
	var texts []string
	if d.swagger {
		host := d.Root.Get("host").Text()
		if host != "" {
			host = "//" + host
		}
		texts = append(texts, host+d.Root.Get("basePath").Text())
	}
	for _, server := range d.Root.Get("servers").Kids() {
		texts = append(texts, serverVariable.ReplaceAllStringFunc(server.Get("url").Text(), func(name string) string {
			return server.Get("variables").Get(strings.Trim(name, "{}")).Get("default").Text()
		}))
	}
	var servers []*url.URL
	for _, text := range texts {
		if server, err := url.Parse(strings.TrimRight(text, "/")); err == nil {
			servers = append(servers, server)
		}
	}
	return servers
}
