package arazzo

import (
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
)

// A scope is a place in a workflow. It decides what an expression there may name.
type scope struct {
	*Compiler
	workflow *workflow
	step     *step // nil in the workflow's outputs
	answered bool  // there is an exchange to read
	needed   bool  // a value cannot be left out here
	depth    int   // of components that name components
}

// A read is an expression in its place.
type read struct {
	*expression
	by     *step
	early  bool // before the step is sent
	needed bool
}

// expression parses an expression and looks up the names in it.
func (s scope) expression(written string, where core.Pos) *expression {
	e, err := parseExpression(written, where)
	if !s.Check(where, err) {
		return &expression{text: written, constant: literal{}}
	}
	d := s.workflow.document
	switch e.origin {
	case fromInputs:
		s.bindInput(e, s.workflow)
	case fromOutputs:
		if e.workflow = s.workflow; s.step != nil && s.step.call != nil {
			e.workflow = s.step.call.workflow
		} else if s.step != nil {
			s.Failf(where, "$outputs reads the workflow that a step calls, and this step calls none").Hintf("use $steps.ID.outputs.NAME")
			break
		}
		s.bindOutput(e, e.workflow)
	case fromSteps:
		e.step = s.findStep(e.owner, where)
		s.bindStepOutput(e)
	case fromWorkflows:
		if e.workflow = s.findWorkflow(d, e.owner, where); e.part == fromOutputs {
			s.bindOutput(e, e.workflow)
		} else if e.workflow != nil {
			s.bindInput(e, e.workflow)
		}
	case fromSelf:
		e.constant = s.constant(e, d.root.Get("$self"))
	case fromSources:
		if named := s.findSource(d, e.owner, where); named != nil {
			e.constant = s.constant(e, named.node.Get(e.name))
		}
	case fromComponents:
		const deepest = 8
		if s.depth++; s.depth > deepest {
			s.Failf(where, "%s leads back to itself", written)
		} else if component := s.component(e, "parameters"); component != nil {
			e.constant = s.value(component.Get("value"))
		}
	default:
		if !s.answered {
			s.Failf(where, "%s has no value before the step is sent", written).Hintf("give an earlier step an output, and read $steps.ID.outputs.NAME")
		}
	}
	s.workflow.reads = append(s.workflow.reads, read{e, s.step, !s.answered, s.needed})
	return e
}

func (s scope) constant(e *expression, n *source.Node) value {
	if n == nil {
		s.Failf(e.where, "%s names nothing in this file", e.text)
	}
	return literal{n.Value()}
}

// bindInput tells a slip from an input that the schema only leaves undeclared.
func (s scope) bindInput(e *expression, w *workflow) {
	_, _, declared := member(e, w.declared)
	_, _, given := member(e, w.given)
	if near := core.Nearest(e.fields[0], jsonv.Keys(w.declared)); near != "" && !declared && !given {
		s.Failf(e.where, "the workflow %s has no input %q", w.id, e.fields[0]).Hintf("did you mean %q?", near)
	}
}

func (s scope) bindOutput(e *expression, w *workflow) {
	if w != nil {
		s.bindName(e, "the workflow "+w.id, w.node.Get("outputs"))
	}
}

// bindStepOutput lets a step that calls a workflow pass on that workflow's outputs.
func (s scope) bindStepOutput(e *expression) {
	switch st := e.step; {
	case st == nil:
	case st.call != nil && st.call.workflow != nil:
		s.bindName(e, "the step "+st.id, st.node.Get("outputs"), st.call.workflow.node.Get("outputs"))
	default:
		s.bindName(e, "the step "+st.id, st.node.Get("outputs"))
	}
}

func (s scope) bindName(e *expression, owner string, outputs ...*source.Node) {
	names := map[string]bool{}
	for _, n := range outputs {
		for name := range n.Members() {
			names[name] = true
		}
	}
	if _, _, found := member(e, names); !found {
		s.Failf(e.where, "%s has no output %q", owner, e.fields[0]).Hintf(`name it under "outputs" there`).Suggest(e.fields[0], jsonv.Keys(names))
	}
}

func (s scope) findStep(id string, where core.Pos) *step {
	return lookUp(s.Compiler, s.workflow.byID, "step", id, where)
}

// reusable returns the component that a Reusable Object stands for, or else the
// object itself. It is nil after a mistake.
func (s scope) reusable(n *source.Node, kind string) *source.Node {
	reference := n.Get("reference")
	switch {
	case !s.Is(n, source.Map):
		return nil
	case reference == nil:
		return n
	}
	e, err := parseExpression(s.Text(reference), reference.Pos())
	if !s.Check(reference.Pos(), err) {
		return nil
	}
	component := s.component(e, kind)
	if component == nil || kind != "parameters" {
		return component
	}
	return component.With(append([]*source.Node{n.Get("value")}, component.Kids()...)...)
}

func (s scope) component(e *expression, kind string) *source.Node {
	if e.origin != fromComponents || e.owner != kind {
		s.Failf(e.where, "%s cannot stand here", e.text).Hintf("use $components.%s.NAME", kind)
		return nil
	}
	all := map[string]*source.Node{}
	for name, n := range s.workflow.document.root.Get("components").Get(kind).Members() {
		all[name] = n
	}
	if n := lookUp(s.Compiler, all, "component", e.name, e.where); s.Is(n, source.Map) {
		return n
	}
	return nil
}

// lookUp returns the thing of a name, or records that there is none.
func lookUp[T any](c *Compiler, among map[string]*T, kind, name string, where core.Pos) *T {
	found := among[name]
	if found == nil {
		c.Failf(where, "unknown %s %q", kind, name).Suggest(name, jsonv.Keys(among))
	}
	return found
}

// fields checks the keys of a map, in which any that starts with x- is allowed.
func (c *Compiler) fields(n *source.Node, known ...string) {
	if n.Kind() == source.Map {
		n = n.With(slices.DeleteFunc(slices.Clone(n.Kids()), func(kid *source.Node) bool { return strings.HasPrefix(kid.Key(), "x-") })...)
	}
	c.Fields(n, known...)
}

// items returns the maps of a list that must have at least one.
func (c *Compiler) items(parent *source.Node, key string) []*source.Node {
	n := c.Need(parent, key)
	if n != nil && len(n.Kids()) == 0 && n.Text() == "" {
		c.Failf(n.KeyPos(), "%q is empty", key).Hintf("Arazzo asks for at least one")
	}
	return slices.DeleteFunc(slices.Clone(c.List(n)), func(item *source.Node) bool { return !c.Is(item, source.Map) })
}

// identify files a thing under the name that a key gives it, which must be new.
func identify[T any](c *Compiler, among map[string]*T, n *source.Node, key string, thing *T) string {
	id := c.Text(c.Need(n, key))
	switch {
	case n.Get(key) == nil:
	case strings.TrimSpace(id) == "":
		c.Failf(n.Get(key).Pos(), "%q is blank", key)
	case among[id] != nil:
		c.Failf(n.Get(key).Pos(), "duplicate %s %q", key, id)
	default:
		among[id] = thing
	}
	return id
}

func unsupported(where core.Pos, what string) *core.Mistake {
	return core.Mistakef(where, "%s is not supported", what).
		Hintf("conform runs OpenAPI operations over HTTP, with simple, regex and jsonpath criteria")
}
