// Package script compiles suites to cases. Every mistake is found here, before
// anything is sent; what is left for the run is filling in references.
package script

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

// A Compiler compiles the suites of one run, and gathers their mistakes.
type Compiler struct {
	source.Checker
	Contract *contract.Contract
	Surfaces []core.Surface // those that were given
	Vars     map[string]any
	Env      *template.Env
	Rules    []string
	Files    fs.FS
	// Identities are the names that "as" may give, once they are known.
	Identities []string

	Waivers core.Waivers
	Data    []*core.File // the files that "each" has read

	// Cases that are written out repeat these, and each is costly to compile.
	tables  map[string]*table
	paths   memo[*jsonv.Path]
	schemas memo[*schema.Schema]
}

// A definition is a case as it is written, before rows and surfaces multiply it.
type definition struct {
	*program
	name   string
	labels []string
	serial bool
	where  core.Pos
}

// Suite compiles one file.
func (c *Compiler) Suite(root *source.Node) []*core.Case {
	switch {
	case !root.Given():
		c.Failf(root.Pos(), "the suite is empty").Hintf(`a suite is a list under "cases"`)
	case root.Kind() != source.Map:
		c.Failf(root.Pos(), "a suite is a map, not %v", root.Kind()).Hintf(`put the list of cases under "cases"`)
		return nil
	}
	if !c.Fields(root, "cases", "vars", "description") {
		return nil
	}
	vars := c.Env.Vars(&c.Checker, root.Get("vars"))
	maps.Copy(vars, c.Vars) // a suite's own are defaults
	var cases []*core.Case
	list := c.Need(root, "cases")
	if list != nil && len(list.Kids()) == 0 && list.Text() == "" {
		c.Failf(list.KeyPos(), "the suite has no cases").Hintf("add one, or remove the file")
	}
	for _, n := range c.List(list) {
		if c.Is(n, source.Map) {
			cases = append(cases, c.compileCase(n, vars)...)
		}
	}
	return cases
}

func (c *Compiler) compileCase(n *source.Node, vars map[string]any) []*core.Case {
	c.Fields(n, "name", "description", "labels", "serial", "each", "steps", "cleanup")
	name := c.Need(n, "name")
	d := &definition{name: c.Text(name), serial: c.Bool(n.Get("serial")), where: name.KeyPos()}
	if name != nil && strings.TrimSpace(d.name) == "" {
		c.Failf(name.Pos(), "the name is blank").Hintf("name the case like a path, as in claim/second-is-refused")
	}
	for _, label := range c.List(n.Get("labels")) {
		// Ginkgo would end the process over a bad one.
		clean, err := types.ValidateAndCleanupLabel(c.Text(label), types.CodeLocation{})
		if err != nil {
			c.Failf(label.Pos(), "bad label %q", label.Text()).Hintf("a label is not blank, and holds none of &|!,()/")
		}
		d.labels = append(d.labels, clean)
	}
	rows := c.table(n.Get("each"))
	d.program = c.program(c.Need(n, "steps"), n.Get("cleanup"), vars, rows)
	var cases []*core.Case
	for _, surface := range d.surfaces(c.Surfaces) {
		cases = append(cases, d.cases(surface, rows)...)
	}
	return cases
}

func (d *definition) cases(surface core.Surface, t *table) []*core.Case {
	labels := append(slices.Clip(d.labels), string(surface))
	var once sync.Once
	var unfit error
	run := func(ctx context.Context, s core.Session, r *row) error {
		if once.Do(func() { unfit = d.carriedBy(s, surface) }); unfit != nil {
			return unfit
		}
		_, err := d.run(ctx, s, surface, r)
		return err
	}
	one := func(name string, r *row) *core.Case {
		return &core.Case{
			Name: name, Surface: surface, Labels: labels, Where: d.where, Serial: d.serial,
			Run: func(ctx context.Context, s core.Session) error { return run(ctx, s, r) },
		}
	}
	if t == nil {
		return []*core.Case{one(d.name, nil)}
	}
	cases := make([]*core.Case, len(t.rows))
	for i := range t.rows {
		cases[i] = one(d.name+"/"+strconv.Itoa(i+1), &t.rows[i])
	}
	return cases
}

// Login compiles the steps of a login. The function returns what they saved, or
// nil if one of them failed.
func (c *Compiler) Login(steps *source.Node) (run func(context.Context, core.Session) (map[string]any, error), saves []string) {
	p := c.program(steps, nil, c.Vars, nil)
	p.anonymous = true
	surface := p.surfaces(c.Surfaces)[0]
	return func(ctx context.Context, s core.Session) (map[string]any, error) {
		if err := p.carriedBy(s, surface); err != nil {
			return nil, err
		}
		return p.run(ctx, s, surface, nil)
	}, p.saves
}
