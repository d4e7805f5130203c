// Package arazzo compiles the workflows of Arazzo 1.0 and 1.1 files to cases.
// Every mistake is found here, before anything is sent.
package arazzo

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

var (
	fileName  = regexp.MustCompile(`(?i)(^|[-._/])arazzo\.(ya?ml|json)$`)
	supported = regexp.MustCompile(`^1\.[01](\.|$)`)
)

// Named reports whether a file's name marks it as Arazzo.
func Named(name string) bool { return fileName.MatchString(name) }

// Is reports whether a file is Arazzo, by its content or its name.
func Is(root *source.Node) bool {
	return root.Get("arazzo") != nil || root.Get("cases") == nil && Named(root.Pos().File.Name)
}

// A Compiler compiles the Arazzo files of one run.
type Compiler struct {
	source.Checker
	Contract *contract.Contract
	Vars     map[string]any
	Files    fs.FS
	Timeout  time.Duration // the longest Retry-After that is waited for

	Read    []*core.File // the files that were reached from those given
	Secrets []string     // the inputs of format "password"

	documents []*document
}

// A document is one Arazzo file.
type document struct {
	root      *source.Node
	sources   map[string]*sourceDescription
	apis      []*sourceDescription // those of type openapi
	workflows []*workflow
	byID      map[string]*workflow
}

// Compile returns a case for each workflow of the files.
func (c *Compiler) Compile(roots []*source.Node) ([]*core.Case, error) {
	var listed []*workflow
	for _, root := range roots {
		listed = append(listed, c.declare(root).workflows...)
	}
	// Sources add documents, and every name is declared before any is looked up.
	for i := 0; i < len(c.documents); i++ {
		c.openSources(c.documents[i])
	}
	var all []*workflow
	for _, d := range c.documents {
		all = append(all, d.workflows...)
	}
	for _, w := range all {
		c.define(w)
	}
	if c.Err() == nil {
		c.link(all)
	}
	if err := c.Err(); err != nil {
		return nil, distinct(err)
	}
	namesakes := map[string]int{}
	for _, w := range listed {
		namesakes[w.id]++
	}
	cases := make([]*core.Case, len(listed))
	for i, w := range listed {
		if cases[i] = c.newCase(w); namesakes[w.id] > 1 {
			name := w.document.root.Pos().File.Name
			cases[i].Name = strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".arazzo") + "/" + w.id
		}
	}
	return cases, nil
}

// distinct drops repeats: what a workflow gives all its steps is read for each.
func distinct(err error) error {
	joined, ok := errors.AsType[interface {
		error
		Unwrap() []error
	}](err)
	if !ok {
		return err
	}
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(slices.Clone(joined.Unwrap()), func(mistake error) bool {
		repeat := seen[mistake.Error()]
		seen[mistake.Error()] = true
		return repeat
	})...)
}

// declare reads as much of a file as other files can name.
func (c *Compiler) declare(root *source.Node) *document {
	d := &document{root: root, sources: map[string]*sourceDescription{}, byID: map[string]*workflow{}}
	version := root.Get("arazzo")
	switch {
	case version == nil:
		c.Failf(root.Pos(), `not an Arazzo file: "arazzo" is missing`).Hintf("such a file starts with arazzo: 1.0.1")
		return d
	case !supported.MatchString(version.Text()):
		c.Failf(version.Pos(), "Arazzo %q is not supported", version.Text()).Hintf("conform reads Arazzo 1.0 and 1.1")
		return d
	}
	c.documents = append(c.documents, d)
	c.fields(root, "arazzo", "$self", "info", "sourceDescriptions", "workflows", "components")
	c.fields(root.Get("components"), "inputs", "parameters", "successActions", "failureActions")
	for _, n := range c.items(root, "workflows") {
		w := &workflow{document: d, node: n}
		w.id = identify(c, d.byID, n, "workflowId", w)
		d.workflows = append(d.workflows, w)
	}
	c.readInputs(d)
	return d
}

// newCase makes a serial case: Arazzo has no fresh names, so workflows that ran
// side by side would trip over each other's data.
func (c *Compiler) newCase(w *workflow) *core.Case {
	unfit, contract, timeout := w.unfit(), c.Contract, c.Timeout
	return &core.Case{
		Name: w.id, Surface: core.HTTP, Labels: []string{"arazzo", string(core.HTTP)}, Where: w.node.Get("workflowId").KeyPos(), Serial: true,
		Run: func(ctx context.Context, s core.Session) error {
			if unfit != nil {
				return unfit
			}
			e := &execution{session: s, contract: contract, timeout: timeout, latest: map[*workflow]*frame{}, ran: map[*step]bool{}}
			return e.start(ctx, w)
		},
	}
}
