package arazzo

import (
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

type workflow struct {
	id       string
	node     *source.Node
	document *document

	declared map[string]*source.Node // the schemas of its inputs
	required []string
	given    map[string]any // the inputs that it has without a caller

	dependsOn []*workflow
	steps     []*step
	byID      map[string]*step
	outputs   []*output

	reads   []read
	calls   []*call
	callers []*call
	foreign error // a skip, if a step is for an API that is not under test
}

// A call runs a workflow from a step or an action.
type call struct {
	from, workflow *workflow
	inputs         object
	// inherits is set for an action, which in Arazzo 1.0 has no other way to pass inputs.
	inherits bool
}

type output struct {
	name  string
	value value
	node  *source.Node
}

func (c *Compiler) define(w *workflow) {
	n, s := w.node, scope{Compiler: c, workflow: w}
	c.fields(n, "workflowId", "summary", "description", "inputs", "dependsOn", "steps", "successActions", "failureActions", "outputs", "parameters")
	for _, item := range c.List(n.Get("dependsOn")) {
		w.dependsOn = append(w.dependsOn, c.findWorkflow(w.document, c.Text(item), item.Pos()))
	}
	w.byID = map[string]*step{}
	for i, item := range c.items(n, "steps") {
		st := &step{node: item, number: i + 1}
		st.id = identify(c, w.byID, item, "stepId", st)
		if called := item.Get("workflowId"); called != nil {
			st.call = s.call(called)
		}
		w.steps = append(w.steps, st)
	}
	for _, s.step = range w.steps {
		s.defineStep()
	}
	s.step, s.answered = nil, true
	w.outputs = s.outputs(n.Get("outputs"))
	c.order(w)
}

func (s scope) call(id *source.Node) *call {
	c := &call{from: s.workflow, workflow: s.findWorkflow(s.workflow.document, s.Text(id), id.Pos())}
	if c.workflow != nil {
		s.workflow.calls, c.workflow.callers = append(s.workflow.calls, c), append(c.workflow.callers, c)
	}
	return c
}

func (s scope) outputs(n *source.Node) []*output {
	var outputs []*output
	for _, member := range s.Map(n) {
		outputs = append(outputs, &output{member.Key(), s.value(member), member})
	}
	return outputs
}

// order puts each step after those that it depends on. Without "dependsOn" the
// written order stands, and only a jump can reach a later step's outputs.
func (c *Compiler) order(w *workflow) {
	declared := slices.ContainsFunc(w.steps, func(st *step) bool { return st.after != nil })
	jumps := slices.ContainsFunc(w.steps, (*step).jumps)
	for _, r := range w.reads {
		switch {
		case r.step == nil || r.by == nil || jumps:
		case r.step != r.by && declared:
			r.by.after = append(r.by.after, r.step)
		case r.step.number > r.by.number || r.step == r.by && r.early:
			c.Failf(r.where, "%s is read before the step %s has run", r.text, r.step.id).Hintf("steps run in the order in which they are written")
		}
	}
	sorted, loop := inOrder(w.steps, func(st *step) []*step { return st.after })
	if loop != nil {
		c.Failf(loop.node.Pos(), "the step %s depends on itself", loop.id).Hintf("follow its dependsOn, and the outputs that it reads")
		return
	}
	for i := 1; i < len(sorted); i++ {
		sorted[i-1].next = sorted[i]
	}
	w.steps = sorted
}

// inOrder returns the items, each after all that it needs, or else one that needs itself.
func inOrder[T any](items []*T, needs func(*T) []*T) (sorted []*T, loop *T) {
	done := map[*T]bool{}
	var visit func([]*T)
	visit = func(items []*T) {
		for _, item := range items {
			finished, met := done[item]
			if met && !finished && loop == nil {
				loop = item
			}
			if !met && item != nil {
				done[item] = false
				visit(needs(item))
				done[item], sorted = true, append(sorted, item)
			}
		}
	}
	visit(items)
	return sorted, loop
}

// reach returns every workflow that may run when w does.
func (w *workflow) reach() []*workflow {
	reached, _ := inOrder([]*workflow{w}, func(w *workflow) []*workflow {
		next := slices.Clone(w.dependsOn)
		for _, c := range w.calls {
			next = append(next, c.workflow)
		}
		return next
	})
	return reached
}

// link makes a workflow depend on one whose outputs it reads, if nothing else would run that.
func (c *Compiler) link(all []*workflow) {
	for _, w := range all {
		for _, r := range w.reads {
			if r.origin == fromWorkflows && r.part == fromOutputs && !slices.Contains(w.reach(), r.workflow) && !slices.Contains(r.workflow.reach(), w) {
				w.dependsOn = append(w.dependsOn, r.workflow)
			}
		}
	}
	if _, loop := inOrder(all, func(w *workflow) []*workflow { return w.dependsOn }); loop != nil {
		c.Failf(loop.node.Get("dependsOn").KeyPos().Or(loop.node.Pos()), "the workflow %s depends on itself", loop.id).Hintf("follow its dependsOn")
	}
}

// unfit returns a skip if the workflow cannot run as a case of its own, so that
// it never stops half-way for a reason that was known from the start.
func (w *workflow) unfit() error {
	reached := w.reach()
	for _, r := range w.reads {
		if r.origin == fromWorkflows && !slices.Contains(reached, r.workflow) && slices.Contains(r.workflow.reach(), w) {
			return core.Skipf("it reads %s, and so runs only as a part of %s", r.text, r.workflow.id)
		}
	}
	for _, c := range w.callers {
		for _, input := range c.inputs {
			if _, given := w.given[input.name]; !given && !slices.Contains(reached, c.from) && w.uses(input.name) {
				return core.Skipf("it runs as a part of %s; to run it alone too, give --var %s=VALUE", c.from.id, input.name)
			}
		}
	}
	entries := []*call{{workflow: w}}
	for _, other := range reached {
		if entries = append(entries, other.calls...); other.foreign != nil {
			return other.foreign
		}
		for _, needed := range other.dependsOn {
			entries = append(entries, &call{workflow: needed})
		}
	}
	for _, c := range entries {
		if name := c.lacks(); name != "" {
			return noInput(name)
		}
	}
	return nil
}

func noInput(name string) error {
	return core.Skipf("the input %q is not set; give it with --var %s=VALUE or under vars in conform.yaml", name, name)
}

func (w *workflow) uses(input string) bool {
	return slices.ContainsFunc(w.reads, func(r read) bool {
		return r.origin == fromInputs && strings.HasPrefix(strings.Join(r.fields, ".")+".", input+".")
	})
}

// lacks returns an input that the called workflow needs and would not get.
func (c *call) lacks() string {
	w, has := c.workflow, map[string]bool{}
	for name := range w.given {
		has[name] = true
	}
	for _, input := range c.inputs {
		has[input.name] = true
	}
	if c.inherits {
		for name := range c.from.declared {
			has[name] = true
		}
	}
	for _, name := range w.required {
		if !has[name] {
			return name
		}
	}
	for _, r := range w.reads {
		_, _, given := member(r.expression, has)
		_, _, declared := member(r.expression, w.declared)
		if r.origin == fromInputs && !given && (r.needed || !declared) {
			return r.fields[0]
		}
	}
	return ""
}
