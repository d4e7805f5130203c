package arazzo

import (
	"cmp"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

// The types of source.
const (
	typeOpenAPI  = "openapi"
	typeAsyncAPI = "asyncapi"
	typeArazzo   = "arazzo"
)

// A sourceDescription is an API, or another file of workflows.
type sourceDescription struct {
	name     string
	node     *source.Node
	kind     string
	isSpec   bool      // it is the file of the run's spec
	document *document // of an Arazzo source
}

// localFile returns the file that a source names, or "" if it is elsewhere.
func localFile(n *source.Node) string {
	name := n.Get("url").Text()
	if u, err := url.Parse(name); err == nil && !filepath.IsAbs(name) {
		if u.Host != "" || u.Scheme != "" && u.Scheme != "file" {
			return ""
		}
		name = u.Path
	}
	if name == "" {
		return ""
	}
	return source.Beside(n.Pos().File.Name, name)
}

// kindOf returns a source's type, which its file tells if the source does not.
func kindOf(files fs.FS, n *source.Node) string {
	if stated := n.Get("type"); stated != nil {
		return stated.Text()
	}
	if Named(n.Get("url").Text()) {
		return typeArazzo
	}
	root, _ := source.Read(files, localFile(n)) // whoever needs the file reports why it cannot be read
	for _, kind := range []string{typeArazzo, typeAsyncAPI} {
		if root.Get(kind) != nil {
			return kind
		}
	}
	return typeOpenAPI
}

// Spec returns the first OpenAPI source of a file that is on this machine, and
// where it is named. The name is empty if there is none.
func Spec(files fs.FS, root *source.Node) (name string, where core.Pos) {
	const mostFiles = 100
	queue := []*source.Node{root}
	for i := 0; i < len(queue) && i < mostFiles; i++ {
		for _, n := range queue[i].Get("sourceDescriptions").Kids() {
			switch name, kind := localFile(n), kindOf(files, n); {
			case name != "" && kind == typeOpenAPI:
				return name, n.Get("url").Pos()
			case name != "" && kind == typeArazzo:
				other, _ := source.Read(files, name) // compiling reports it
				queue = append(queue, other)
			}
		}
	}
	return "", core.Pos{}
}

func (c *Compiler) openSources(d *document) {
	for _, n := range c.items(d.root, "sourceDescriptions") {
		c.fields(n, "name", "url", "type")
		c.Text(c.Need(n, "url"))
		c.Choice(n.Get("type"), typeOpenAPI, typeArazzo, typeAsyncAPI)
		named := &sourceDescription{node: n, kind: kindOf(c.Files, n)}
		named.name = identify(c, d.sources, n, "name", named)
		switch spec := c.Contract.Spec.Root; {
		case named.kind == typeAsyncAPI:
			c.Check(n.Pos(), unsupported(n.Get("type").Pos().Or(n.Pos()), "AsyncAPI"))
		case named.kind == typeArazzo:
			named.document = c.openDocument(n)
		case spec == nil:
			c.Failf(n.Get("url").Pos().Or(n.Pos()), "the source %q was not read", named.name).
				Hintf("name it, or a copy of it, with --spec; conform fetches nothing that only a suite names")
		default:
			file := spec.Pos().File.Name
			named.isSpec = n.Get("url").Text() == file || source.SamePath(localFile(n), file)
			d.apis = append(d.apis, named)
		}
	}
}

func (c *Compiler) openDocument(n *source.Node) *document {
	address, name := n.Get("url"), localFile(n)
	for _, d := range c.documents {
		if self := d.root.Get("$self"); self != nil && self.Text() == address.Text() || source.SamePath(name, d.root.Pos().File.Name) {
			return d
		}
	}
	if name == "" {
		c.Failf(address.Pos().Or(n.Pos()), "the source is not a local file").Hintf("conform fetches nothing that only a suite names; save a copy and refer to that")
		return nil
	}
	root, err := source.Read(c.Files, name)
	if !c.Check(address.Pos(), err) {
		return nil
	}
	c.Read = append(c.Read, root.Pos().File)
	return c.declare(root)
}

func (c *Compiler) findSource(d *document, name string, where core.Pos) *sourceDescription {
	return lookUp(c, d.sources, "source", name, where)
}

// qualified splits $sourceDescriptions.SOURCE.ID. Any other text is only an id.
func (c *Compiler) qualified(d *document, text string, where core.Pos) (from *sourceDescription, id string, sound bool) {
	rest, found := strings.CutPrefix(text, "$"+fromSources+".")
	if !found {
		return nil, text, true
	}
	name, id, _ := strings.Cut(rest, ".")
	from = c.findSource(d, name, where)
	return from, id, from != nil
}

func (c *Compiler) findWorkflow(d *document, text string, where core.Pos) *workflow {
	from, id, sound := c.qualified(d, text, where)
	if from != nil {
		if d = from.document; from.kind != typeArazzo {
			c.Failf(where, "the source %q holds no workflows", from.name).Hintf("its type is %s, not arazzo", from.kind)
		}
	}
	if !sound || d == nil {
		return nil
	}
	return lookUp(c, d.byID, "workflow", id, where)
}

// operation finds the operation of an operationId or an operationPath. It is nil
// after a mistake, and for an API other than the one under test.
func (s scope) operation(n *source.Node) *contract.Operation {
	d, written, find := s.workflow.document, s.Text(n), s.Contract.Find
	if n.Key() == "operationPath" {
		address, pointer, _ := strings.Cut(written, "#")
		written = strings.Trim(address, "{}")
		if !strings.HasPrefix(written, "$"+fromSources+".") || !strings.HasPrefix(pointer, "/paths/") {
			s.Failf(n.Pos(), "bad operationPath").Hintf("write it like '{$sourceDescriptions.NAME.url}#/paths/~1tasks~1{id}/get'")
			return nil
		}
		find = func(string) (*contract.Operation, error) { return s.operationAt(pointer) }
	}
	from, id, sound := s.qualified(d, written, n.Pos())
	switch {
	case !sound || s.Contract.Spec.Root == nil || from != nil && from.kind == typeAsyncAPI:
		return nil
	case from != nil && from.kind == typeArazzo:
		s.Failf(n.Pos(), "the source %q holds workflows, not operations", from.name).Hintf("use workflowId")
		return nil
	}
	op, err := find(id)
	// The run has one spec and one URL. The spec stands in for a file's only API; a
	// request that is meant for another API must never go to that URL.
	if from != nil && len(d.apis) > 1 && !from.isSpec && (err != nil || slices.ContainsFunc(d.apis, func(api *sourceDescription) bool { return api.isSpec })) {
		s.workflow.foreign = cmp.Or(s.workflow.foreign, core.Skipf("the step %s calls the source %q, and this run tests %s",
			s.step.id, from.name, s.Contract.Spec.Root.Pos().File.Name))
		return nil
	}
	s.Check(n.Pos(), err)
	return op
}

func (s scope) operationAt(pointer string) (*contract.Operation, error) {
	if plain, err := url.PathUnescape(pointer); err == nil {
		pointer = plain
	}
	tokens, _ := parsePointer(pointer) // it starts with /paths/
	if len(tokens) < 3 {
		return nil, core.Mistakef(core.Pos{}, "the operationPath names no method").Hintf("end it with one, such as /get")
	}
	return s.Contract.Find(strings.ToUpper(tokens[len(tokens)-1]) + " " + tokens[1])
}
