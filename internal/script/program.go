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
	rows []row
	refs []*template.Ref // those of the step that is being read
}

func (c *Compiler) program(steps, cleanup *source.Node, vars map[string]any, rows []row) *program {
	b := &builder{Compiler: c, program: &program{contract: c.Contract, vars: vars}, rows: rows}
	var unknown, used []*template.Ref
	for _, r := range rows {
		unknown = append(unknown, b.bind(r.written.Refs())...)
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
		c.Failf(steps.KeyPos(), "there are no steps")
	}
	b.explain(unknown, used)
	return b.program
}

// bind checks references against what is known so far, and returns the rest.
func (b *builder) bind(refs []*template.Ref) (unknown []*template.Ref) {
	for _, ref := range refs {
		_, isVar := b.vars[ref.Head]
		switch {
		case ref.Head == "env":
			value, err := b.Env.Resolve(ref)
			if b.Check(ref.Where, err); b.env == nil {
				b.env = map[string]any{}
			}
			b.env[ref.Name] = value
		case ref.Head == "row":
			b.bindRow(ref)
		case !isVar && !slices.Contains(b.saves, ref.Head) && template.CheckName(ref.Head) == nil:
			unknown = append(unknown, ref)
		}
	}
	return unknown
}

func (b *builder) bindRow(ref *template.Ref) {
	if b.rows == nil {
		b.Failf(ref.Where, `${%s} needs "each"`, ref.Name)
	}
	for _, r := range b.rows {
		if len(ref.Tail) > 0 && r.node.Get(ref.Tail[0]) == nil {
			var fields []string
			for name := range r.node.Members() {
				fields = append(fields, name)
			}
			b.Failf(ref.Where, "the row at %v has no %q", r.node.Pos(), ref.Tail[0]).Suggest(ref.Tail[0], fields)
			return
		}
	}
}

// explain tells a var that was not given, which skips the case, from a slip.
func (b *builder) explain(unknown, used []*template.Ref) {
	unused := slices.DeleteFunc(slices.Clone(b.saves), func(name string) bool {
		return slices.ContainsFunc(used, func(ref *template.Ref) bool { return ref.Head == name })
	})
	for _, ref := range unknown {
		near := core.Nearest(ref.Head, append(unused, "unique"))
		switch {
		case slices.Contains(b.saves, ref.Head):
			b.Failf(ref.Where, "${%s} is used before the step that saves it", ref.Head)
		case near != "" && (near != "unique" || len(ref.Head) >= len(near)-1):
			b.Failf(ref.Where, "${%s} is neither saved nor a var", ref.Head).Hintf("did you mean ${%s}?", near)
		default:
			b.missing = cmp.Or(b.missing, ref)
		}
	}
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
