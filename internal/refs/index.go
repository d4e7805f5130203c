// Package refs resolves $ref across the files of a spec, by pointer, $id and
// $anchor. It works on the raw trees, so that every target keeps its position
// and its exact numbers, and a bad reference costs only those who follow it.
package refs

import (
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

// An Opener reads a document by its file name or, for a remote spec, its URL.
type Opener func(name string) (*source.Node, error)

// A resource is a file, or a part of one that has an $id.
type resource struct {
	base    *url.URL
	file    *url.URL
	root    *source.Node
	anchors map[string]*source.Node
	dynamic []*source.Node // the schemas with a $dynamicAnchor
	inline  bool           // a schema in a contract or a suite, which may point into the spec
}

// An Index knows every document that has been reached. It is safe for
// concurrent use.
type Index struct {
	open Opener
	spec *source.Node
	ids  bool // $id and $anchor count, as they do from OpenAPI 3.1

	mu      sync.Mutex
	byURL   map[string]*resource
	byFile  map[*core.File]*resource
	nested  map[*source.Node]*resource // maps whose resource is not their file
	pending []*source.Node             // references to other files, still to be opened
}

// Load indexes a spec, which may be nil, and every file that it refers to.
func Load(spec *source.Node, ids bool, open Opener) (*Index, error) {
	ix := &Index{
		open: open, spec: spec, ids: ids,
		byURL:  map[string]*resource{},
		byFile: map[*core.File]*resource{},
		nested: map[*source.Node]*resource{},
	}
	if spec == nil {
		return ix, nil
	}
	ix.addFile(spec)
	return ix, ix.openPending()
}

// Adopt indexes a schema that stands in a contract or a suite.
func (ix *Index) Adopt(schema *source.Node) error {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	at := location(schema.Pos().File.Name)
	ix.walk(schema, &resource{base: at, file: at, root: schema, inline: true}, false)
	return ix.openPending()
}

// Files returns every document that has been read, in no fixed order.
func (ix *Index) Files() []*core.File {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	var files []*core.File
	for file := range ix.byFile {
		files = append(files, file)
	}
	return files
}

// IsURL reports whether a spec's name is a URL rather than a file's.
func IsURL(name string) bool {
	return strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}

func location(name string) *url.URL {
	if remote, err := url.Parse(name); err == nil && IsURL(name) {
		return remote
	}
	absolute, _ := filepath.Abs(name) // it fails only without a working folder, where no file opens
	return &url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(absolute))}
}

func (ix *Index) addFile(root *source.Node) *resource {
	at := location(root.Pos().File.Name)
	r := &resource{base: at, file: at, root: root}
	ix.byURL[at.String()], ix.byFile[root.Pos().File] = r, r
	if self, err := at.Parse(root.Get("$self").Text()); err == nil {
		ix.byURL[self.String()] = r
	}
	ix.walk(root, r, false)
	return r
}

// walk finds the identifiers and the references to other files below n. If
// named is set, n's keys are names that an author chose, not keywords.
func (ix *Index) walk(n *source.Node, r *resource, named bool) {
	if n.Kind() == source.Map && !named {
		r = ix.identify(n, r)
		if r.inline || r.root != ix.byFile[n.Pos().File].rootOrNil() {
			ix.nested[n] = r
		}
		if ref := n.Get("$ref"); ref.Kind() == source.String && ref.Text() != "" && ref.Text()[0] != '#' {
			ix.pending = append(ix.pending, n)
		}
	}
	for _, kid := range n.Kids() {
		if kid.Kind() >= source.List && (named || !holdsData(kid.Key())) {
			ix.walk(kid, r, !named && kid.Kind() == source.Map && holdsNames(kid.Key()))
		}
	}
}

func (r *resource) rootOrNil() *source.Node {
	if r == nil {
		return nil
	}
	return r.root
}

// identify records n's $id and anchors, and returns the resource that n is in.
func (ix *Index) identify(n *source.Node, r *resource) *resource {
	if !ix.ids && !r.inline {
		return r
	}
	id, anchor, _ := strings.Cut(n.Get("$id").Text(), "#")
	if base, err := r.base.Parse(id); id != "" && err == nil {
		if n != r.root {
			r = &resource{file: r.file, root: n}
		}
		r.base = base
		ix.byURL[base.String()] = r
	}
	dynamic := n.Get("$dynamicAnchor").Text()
	if dynamic != "" {
		r.dynamic = append(r.dynamic, n)
	}
	for _, name := range [...]string{anchor, dynamic, n.Get("$anchor").Text()} {
		if name == "" {
			continue
		}
		if r.anchors == nil {
			r.anchors = map[string]*source.Node{}
		}
		r.anchors[name] = n
	}
	return r
}

// holdsData reports whether a "$ref" below this keyword is only an example's
// content or another tool's business.
func holdsData(keyword string) bool {
	switch keyword {
	case "const", "enum", "default", "example", "examples", "description", "info", "tags", "externalDocs":
		return true
	}
	return strings.HasPrefix(keyword, "x-")
}

func holdsNames(keyword string) bool {
	switch keyword {
	case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions", "schemas",
		"responses", "parameters", "headers", "requestBodies", "encoding", "pathItems":
		return true
	}
	return false
}

// openPending opens every file that is referred to. A reference that fails is
// tried again at the end, since a later file may define its $id.
func (ix *Index) openPending() error {
	var failed []*source.Node
	for i := 0; i < len(ix.pending); i++ {
		if n := ix.pending[i]; ix.tryOpen(n) != nil {
			failed = append(failed, n)
		}
	}
	var mistakes []error
	reported := map[string]bool{}
	for _, n := range failed {
		document, _, _ := strings.Cut(n.Get("$ref").Text(), "#")
		if err := ix.tryOpen(n); err != nil && !reported[document] {
			mistakes, reported[document] = append(mistakes, err), true
		}
	}
	ix.pending = nil
	return errors.Join(mistakes...)
}

func (ix *Index) tryOpen(holder *source.Node) error {
	ref := holder.Get("$ref")
	if IsMetaschema(ref.Text()) {
		return nil
	}
	_, err := ix.resourceAt(ix.resourceOf(holder), ref)
	return err
}
