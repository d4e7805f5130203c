package lint

import (
	"slices"
	"strings"

	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

// operations reports what only shows across objects, and the flaws that cost
// operations their checks.
func (l *linter) operations() {
	doc := l.Contract.Spec
	for _, flaw := range doc.Flaws {
		l.warn(flaw, doc.Root.Pos()).Hintf("the operations of this path are left out")
	}
	l.costs()
	ids, routes := map[string]*spec.Operation{}, map[string]*spec.Operation{}
	for _, op := range doc.Operations {
		id, route := op.Node.Get("operationId"), op.Method+" "+op.Template.Shape()
		if first := ids[id.Text()]; first != nil {
			l.warnf(id.Pos(), "the operationId %q is also that of %s", id.Text(), first.Route()).
				Hintf("suites and contracts must name both by their routes")
		} else if id.Text() != "" {
			ids[id.Text()] = op
		}
		if first := routes[route]; first == nil {
			routes[route] = op
		} else if !strings.Contains(op.Path+first.Path, "#") {
			l.warnf(op.Where, "%s cannot be told from %s", op.Route(), first.Route())
		}
		if op.Documented {
			l.parameters(op)
			l.security(op.Node)
		}
	}
	l.security(doc.Root)
}

func (l *linter) costs() {
	var flaws []error
	costs := map[string][]string{}
	for _, op := range l.Contract.Spec.Operations {
		if flaw := op.Flaw(); flaw != nil {
			if costs[flaw.Error()] == nil {
				flaws = append(flaws, flaw)
			}
			costs[flaw.Error()] = append(costs[flaw.Error()], op.Name)
		}
	}
	for _, flaw := range flaws {
		warning := l.warn(flaw, l.Contract.Spec.Root.Pos())
		warning.Hint = strings.TrimSpace(warning.Hint + " This keeps " + some(costs[flaw.Error()]) + " from being checked.")
	}
}

func (l *linter) parameters(op *spec.Operation) {
	inPath := op.Template.Names()
	declared := map[string]bool{}
	for _, holder := range []*source.Node{op.Item, op.Node} {
		seen := map[[2]string]bool{}
		for _, written := range holder.Get("parameters").Kids() {
			p, _ := l.Contract.Spec.Refs.Follow(written) // a reference that dangles is reported where it stands
			in, name := p.Get("in").Text(), p.Get("name").Text()
			if seen[[2]string{in, name}] && name != "" {
				l.warnf(written.Pos(), "the %s parameter %q is declared twice", in, name).Hintf("the first one counts")
			}
			if seen[[2]string{in, name}] = true; in != spec.InPath {
				continue
			}
			if declared[name] = true; !slices.Contains(inPath, name) {
				l.warnf(written.Pos(), "the path parameter %q is not in %s", name, op.Path)
			}
		}
	}
	for _, name := range inPath {
		if !declared[name] {
			l.warnf(op.Where, "%s does not declare its path parameter %q", op.Route(), name).Hintf("it is taken for any text")
		}
	}
}

func (l *linter) security(holder *source.Node) {
	for _, requirement := range holder.Get("security").Kids() {
		for name, member := range requirement.Members() {
			if l.Contract.Schemes[name] == nil {
				l.warnf(member.KeyPos(), "the security scheme %q is not defined", name)
			}
		}
	}
}
