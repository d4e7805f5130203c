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
	pending []reference
	late    map[*source.Node]bool // targets that were walked only because something refers to them

	unopened map[string]error // so that a file that fails is read once
	compared int              // names, in search of hints
}

// A reference is one that may lead to a file or a place that is not indexed yet.
type reference struct {
	holder, ref *source.Node
	optional    bool // no verdict depends on its file being there
}

// Load indexes a spec, which may be nil, and every file that it refers to.
func Load(spec *source.Node, ids bool, open Opener) (*Index, error) {
	ix := &Index{
		open: open, spec: spec, ids: ids,
		byURL:    map[string]*resource{},
		byFile:   map[*core.File]*resource{},
		nested:   map[*source.Node]*resource{},
		late:     map[*source.Node]bool{},
		unopened: map[string]error{},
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
		ix.note(n, n.Get("$ref"), false)
	}
	for _, kid := range n.Kids() {
		switch {
		case kid.Kind() < source.List:
		case named:
			ix.walk(kid, r, false)
		case kid.Key() == "examples":
			for _, example := range kid.Members() {
				ix.note(example, example.Get("$ref"), true)
			}
		case kid.Key() == "discriminator":
			for _, target := range kid.Get("mapping").Members() {
				if ix.Named().Get(target.Text()) == nil {
					ix.note(n, target, true)
				}
			}
		case !holdsData(kid.Key()):
			ix.walk(kid, r, kid.Kind() == source.Map && holdsNames(kid.Key()))
		}
	}
}

func (ix *Index) note(holder, ref *source.Node, optional bool) {
	if text := ref.Text(); ref.Kind() == source.String && text != "" && (text[0] != '#' || !optional && passedOver(text)) {
		ix.pending = append(ix.pending, reference{holder, ref, optional})
	}
}

// passedOver reports whether a reference points into what walk takes for data,
// as one into an extension does.
func passedOver(ref string) bool {
	_, pointer, _ := strings.Cut(ref, "#")
	named := false
	for token := range strings.SplitSeq(pointer, "/") {
		if !named && holdsData(token) {
			return true
		}
		named = !named && holdsNames(token)
	}
	return false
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
	case "const", "enum", "default", "example", "examples", "value", "dataValue", "description", "info", "tags", "externalDocs":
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
	var failed []reference
	for i := 0; i < len(ix.pending); i++ {
		if r := ix.pending[i]; ix.tryOpen(r) != nil && !r.optional {
			failed = append(failed, r)
		}
	}
	var mistakes []error
	reported := map[string]bool{}
	for _, r := range failed {
		document, _, _ := strings.Cut(r.ref.Text(), "#")
		if reported[document] {
			continue
		}
		if err := ix.tryOpen(r); err != nil {
			mistakes, reported[document] = append(mistakes, err), true
		}
	}
	ix.pending = nil
	return errors.Join(mistakes...)
}

func (ix *Index) tryOpen(r reference) error {
	if IsMetaschema(r.ref.Text()) {
		return nil
	}
	if _, err := ix.resourceAt(ix.resourceOf(r.holder), r.ref); err != nil || r.optional || !passedOver(r.ref.Text()) {
		return err
	}
	// A pointer at nothing is a flaw of those who follow it, and no more.
	if target, _ := ix.resolve(r.holder, r.ref); target != nil && !ix.late[target] {
		ix.late[target] = true
		ix.walk(target, ix.resourceOf(target), false)
	}
	return nil
}
