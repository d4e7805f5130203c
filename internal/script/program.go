package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

// A program is the steps of a case or a login, with what their references need.
type program struct {
	contract       *contract.Contract
	steps, cleanup []*step
	vars           map[string]any
	env            map[string]any
	saves          []string
	missing        *template.Ref // a var that was not given
	anonymous      bool          // steps go without credentials unless they say otherwise
}

// A builder compiles one program.
type builder struct {
	*Compiler
	*program
	table  *table // nil without "each"
	checks []rowCheck
	refs   []*template.Ref // those of the step that is being read
}

func (c *Compiler) program(steps, cleanup *source.Node, vars map[string]any, t *table) *program {
	b := &builder{Compiler: c, program: &program{contract: c.Contract, vars: vars}, table: t}
	var unknown, used []*template.Ref
	for i := 0; t != nil && i < len(t.rows); i++ {
		unknown = append(unknown, b.bind(t.rows[i].written.Refs())...)
	}
	read := func(list *source.Node, first int) []*step {
		var compiled []*step
		for i, n := range c.List(list) {
			b.refs = nil
			if st := b.step(n, first+i); st != nil {
				compiled, unknown, used = append(compiled, st), append(unknown, b.bind(b.refs)...), append(used, b.refs...)
				for _, save := range st.saves {
					b.saves = append(b.saves, save.name)
				}
			}
		}
		return compiled
	}
	b.steps = read(steps, 1)
	b.cleanup = read(cleanup, len(b.steps)+1)
	if steps != nil && len(steps.Kids()) == 0 && steps.Text() == "" {
		c.Failf(steps.KeyPos(), "there are no steps").Hintf("a case that sends nothing would prove nothing")
	}
	b.explain(unknown, used)
	b.checkRows()
	return b.program
}

// surfaces returns those of the given surfaces that the program runs on. If there
// is none it returns one all the same, where the case is skipped with the reason.
func (p *program) surfaces(given []core.Surface) []core.Surface {
	if home := p.home(); home != "" {
		return []core.Surface{home}
	}
	bound := slices.DeleteFunc(slices.Clone(given), func(surface core.Surface) bool {
		return slices.ContainsFunc(p.steps, func(st *step) bool { return st.via == "" && !st.op.On(surface) })
	})
	if len(bound) == 0 {
		return given[:1]
	}
	return bound
}

// home returns the one surface of a program that has a raw step or no free one.
// HTTP steps beside others only set the scene.
func (p *program) home() core.Surface {
	var home core.Surface
	free, raw := false, false
	for _, st := range p.steps {
		free, raw = free || st.via == "", raw || st.op == nil
		if st.via != "" && (home == "" || home == core.HTTP) {
			home = st.via
		}
	}
	if free && !raw {
		return ""
	}
	return cmp.Or(home, core.HTTP)
}

// route returns where a step goes when its case runs on a surface.
func (p *program) route(st *step, surface core.Surface) core.Surface {
	if st.via == "" && !st.op.On(surface) && (st.number > len(p.steps) || p.home() != "") {
		return core.HTTP
	}
	return cmp.Or(st.via, surface)
}

// carriedBy returns a skip unless every step can be sent, so that a case never
// stops half-way for a reason that was known from the start.
func (p *program) carriedBy(s core.Session, surface core.Surface) error {
	if ref := p.missing; ref != nil {
		return core.Skipf("the var %q is not set; give it with --var %s=VALUE or under vars in conform.yaml", ref.Head, ref.Head)
	}
	for _, st := range slices.Concat(p.steps, p.cleanup) {
		via := p.route(st, surface)
		if slices.ContainsFunc(st.saves, func(s save) bool { return s.header != "" }) && via != core.HTTP {
			return core.Skipf("step %d saves a header, which only HTTP has", st.number)
		}
		request, err := st.request(template.Verbatim)
		if err != nil {
			continue // a whole reference stands where a map will; it is checked when sent
		}
		if request.Via = via; strings.Contains(request.As, "${") {
			request.As = ""
		}
		if err := s.Carries(request); err != nil {
			return err
		}
	}
	return nil
}
