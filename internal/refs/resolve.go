package refs

import (
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

// IsMetaschema reports whether ref names a schema that the validator has built in.
func IsMetaschema(ref string) bool {
	return strings.HasPrefix(ref, "https://json-schema.org/draft") || strings.HasPrefix(ref, "http://json-schema.org/draft")
}

// Resolve returns what ref points at. holder is the map that ref stands in.
func (ix *Index) Resolve(holder, ref *source.Node) (*source.Node, error) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	return ix.resolve(holder, ref)
}

func (ix *Index) resolve(holder, ref *source.Node) (*source.Node, error) {
	r, err := ix.resourceAt(ix.resourceOf(holder), ref)
	if err != nil {
		return nil, err
	}
	_, written, _ := strings.Cut(ref.Text(), "#")
	fragment, err := url.PathUnescape(written)
	if err != nil {
		fragment = written
	}
	if fragment != "" && fragment[0] != '/' {
		if target := r.anchors[fragment]; target != nil {
			return target, nil
		}
		return nil, ix.dangling(ref, nil)
	}
	root := r.root
	if r.inline && root.At(fragment) == nil {
		// A contract may name a schema as OpenAPI 3 does, whatever the spec's version.
		if root = ix.spec; root.Get("swagger") != nil && root.At(fragment) == nil {
			fragment = strings.Replace(fragment, "/components/schemas/", "/definitions/", 1)
		}
	}
	if target := root.At(fragment); target != nil {
		return target, nil
	}
	return nil, ix.dangling(ref, root.At(fragment[:max(0, strings.LastIndexByte(fragment, '/'))]))
}

func (ix *Index) dangling(ref, parent *source.Node) error {
	// A search for the name that was meant costs as much as there are names.
	const mostCompared = 200_000
	mistake := core.Mistakef(ref.Pos(), "$ref %q points at nothing", ref.Text())
	if ix.compared += len(parent.Kids()); ix.compared > mostCompared {
		return mistake
	}
	var names []string
	for name := range parent.Members() {
		names = append(names, name)
	}
	if near := core.Nearest(path.Base(ref.Text()), names); near != "" {
		return mistake.Hintf("did you mean %q?", near)
	}
	return mistake
}

// Follow returns the object that n stands for, through any chain of references.
// Members beside a $ref win over the target's.
func (ix *Index) Follow(n *source.Node) (*source.Node, error) {
	const longestChain = 64
	var overrides []*source.Node
	for range longestChain {
		ref := n.Get("$ref")
		if ref.Kind() != source.String {
			if len(overrides) > 0 && n.Kind() == source.Map {
				return n.With(append(overrides, n.Kids()...)...), nil
			}
			return n, nil
		}
		for name, member := range n.Members() {
			if name != "$ref" {
				overrides = append(overrides, member)
			}
		}
		var err error
		if n, err = ix.Resolve(n, ref); err != nil {
			return nil, err
		}
	}
	return nil, core.Mistakef(n.Pos(), "$ref leads back to itself")
}

// DynamicAnchors returns the schemas with a $dynamicAnchor in n's resource.
func (ix *Index) DynamicAnchors(n *source.Node) []*source.Node {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	return ix.resourceOf(n).dynamic
}

// Named returns the spec's map of named schemas.
func (ix *Index) Named() *source.Node {
	if definitions := ix.spec.Get("definitions"); definitions != nil {
		return definitions
	}
	return ix.spec.Get("components").Get("schemas")
}

func (ix *Index) resourceOf(n *source.Node) *resource {
	if r := ix.nested[n]; r != nil {
		return r
	}
	if r := ix.byFile[n.Pos().File]; r != nil {
		return r
	}
	at := location(n.Pos().String())
	return &resource{base: at, file: at, root: n, inline: true}
}

// resourceAt returns the resource that ref names, opening its file if need be.
func (ix *Index) resourceAt(from *resource, ref *source.Node) (*resource, error) {
	document, _, _ := strings.Cut(ref.Text(), "#")
	if document == "" {
		return from, nil
	}
	relative, err := url.Parse(document)
	if err != nil {
		relative = &url.URL{Path: document}
	}
	// A file that has an $id still means its neighbour by a relative name.
	named, beside := from.base.ResolveReference(relative), from.file.ResolveReference(relative)
	for _, at := range []*url.URL{named, beside} {
		if r := ix.byURL[at.String()]; r != nil {
			return r, nil
		}
	}
	name, err := nameOf(beside, from.file, ref)
	if err != nil {
		return nil, err
	}
	var root *source.Node
	if err = ix.unopened[name]; err == nil {
		root, err = ix.open(name)
		ix.unopened[name] = err
	}
	if mistake, ok := errors.AsType[*core.Mistake](err); ok && mistake.Where.File != nil {
		return nil, err
	} else if err != nil {
		return nil, core.Mistakef(ref.Pos(), "$ref %q: %v", ref.Text(), err)
	}
	r := ix.addFile(root)
	ix.byURL[beside.String()] = r
	return r, nil
}

// nameOf returns the name to open target by. A local spec never reaches the
// network, and a remote one never reaches the disk.
func nameOf(target, referrer *url.URL, ref *source.Node) (string, error) {
	local := referrer.Scheme == "file"
	switch {
	case local && target.Scheme == "file" && target.Host == "":
		relative, err := filepath.Rel(path.Dir(referrer.Path), target.Path)
		return source.Beside(ref.Pos().File.Name, relative), err
	case local:
		return "", core.Mistakef(ref.Pos(), "$ref %q is a URL that no loaded $id defines", ref.Text()).
			Hintf("a local spec is never completed from the network; save that document and refer to the file")
	case IsURL(target.String()):
		return target.String(), nil
	}
	return "", core.Mistakef(ref.Pos(), "$ref %q in a remote spec must be an http or https URL", ref.Text())
}

// IsInline reports whether n is part of a schema in a contract or a suite.
func (ix *Index) IsInline(n *source.Node) bool {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	return ix.resourceOf(n).inline
}
