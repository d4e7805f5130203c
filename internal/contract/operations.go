package contract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

var routeName = regexp.MustCompile(`^([A-Z]+) (/\S*)$`)

func (l *loader) operations(table *source.Node) {
	c, entries := l.contract, l.Map(table)
	if c.Spec.Root == nil {
		for _, n := range entries {
			if route := routeName.FindStringSubmatch(n.Key()); route != nil {
				c.Spec.Define(route[1], route[2], n.KeyPos())
			}
		}
	}
	for _, described := range c.Spec.Operations {
		op := &Operation{Operation: described}
		c.Operations, c.operations[op.Name] = append(c.Operations, op), op
	}
	seen := map[*Operation]*source.Node{}
	for _, n := range entries {
		op, err := c.Find(n.Key())
		switch {
		case err != nil && c.Spec.Root == nil:
			l.Failf(n.KeyPos(), "unknown operation %q", n.Key()).Hintf(`name a spec with --spec, or define the operation as "POST /path"`)
		case !l.Check(n.KeyPos(), err):
		case seen[op] != nil:
			l.Failf(n.KeyPos(), "%q and %q are the same operation", seen[op].Key(), n.Key())
		default:
			seen[op] = n
			l.operation(op, n)
		}
	}
	for _, op := range c.Operations {
		if w := op.Witness; w != nil && !w.Call.Reads() {
			l.Failf(w.Where, "a witness must only read, but %s is a %s", w.Call.Name, w.Call.Method).
				Hintf("if it changes nothing, mark it readOnly: true")
		}
	}
}

func (l *loader) operation(op *Operation, n *source.Node) {
	l.Fields(n, "idempotent", "witness", "example", "cli", "tool", "answers", "readOnly", "probe", "exclude", "waive")
	op.Idempotent = stated(n.Get("idempotent"), func(n *source.Node) bool {
		return l.Choice(n, "true", "false", "required") != "false"
	})
	op.KeyRequired = n.Get("idempotent").Text() == "required"
	op.Witness, op.Example = l.witness(n.Get("witness")), l.example(n.Get("example"))
	op.Tool, op.Answers = stated(n.Get("tool"), l.Text), l.answers(n.Get("answers"))
	op.ReadOnly, op.Probe, op.Exclude = l.Bool(n.Get("readOnly")), l.Bool(n.Get("probe")), l.Bool(n.Get("exclude"))
	op.Waive = ReadWaivers(&l.Checker, n.Get("waive"), l.rules)
	if n.Get("cli").Kind() == source.List {
		op.Command = []*template.Value{}
	}
	for _, item := range l.List(n.Get("cli")) {
		word := template.ParseScalar(&l.Checker, item)
		for _, ref := range word.Refs() {
			l.bindingRef(op, ref)
		}
		op.Command = append(op.Command, word)
	}
}

func (l *loader) bindingRef(op *Operation, ref *template.Ref) {
	model, flaw := op.Model()
	switch {
	case ref.Head == "body", ref.Name == "key":
	case ref.Head != "params" || len(ref.Tail) == 0:
		l.Failf(ref.Where, "${%s} cannot be used in a binding", ref.Name).Hintf("use ${params.NAME}, ${body.FIELD}, ${body} or ${key}")
	case flaw == nil && op.Documented && model.Param(ref.Tail[0]) == nil:
		l.Failf(ref.Where, "%s has no parameter %q", op.Name, ref.Tail[0]).Suggest(ref.Tail[0], model.ParamNames())
	}
}

// template parses a value of the contract, which travels between people and so
// must not be able to read the secrets of whoever runs it.
func (l *loader) template(n *source.Node) *template.Value {
	value := template.Parse(&l.Checker, n)
	l.refuseEnv(value.Refs())
	return value
}

func (l *loader) refuseEnv(refs []*template.Ref) {
	for _, ref := range refs {
		if ref.Head == "env" {
			l.Failf(ref.Where, "a contract cannot read ${%s}", ref.Name).Hintf("use a var, and set it in conform.yaml or with --var")
		}
	}
}

func (l *loader) witness(n *source.Node) *Witness {
	if !l.Fields(n, "call", "params", "count", "value") {
		return nil
	}
	l.Map(n.Get("params"))
	w := &Witness{Params: l.template(n.Get("params")), Count: l.Path(n.Get("count")), Value: l.Path(n.Get("value")), Where: n.KeyPos()}
	if (n.Get("count") == nil) == (n.Get("value") == nil) {
		l.Failf(n.Pos(), `a witness takes either "count" or "value"`)
	}
	call := l.Need(n, "call")
	var err error
	if w.Call, err = l.contract.Find(l.Text(call)); call == nil || !l.Check(call.Pos(), err) {
		return nil
	}
	return w
}

func (l *loader) example(n *source.Node) *Example {
	if !l.Fields(n, "params", "body", "headers") {
		return nil
	}
	l.Map(n.Get("params"))
	e := &Example{
		Params: l.template(n.Get("params")), Body: l.template(n.Get("body")),
		Headers: template.ParseTextMap(&l.Checker, n.Get("headers")), Where: n.KeyPos(),
	}
	l.refuseEnv(e.Headers.Refs())
	return e
}

// ReadWaivers reads a "waive" map, whose keys must be among rules.
func ReadWaivers(check *source.Checker, n *source.Node, rules []string) core.Waivers {
	var waivers core.Waivers
	for _, member := range check.Map(n) {
		if !slices.Contains(rules, member.Key()) {
			check.Failf(member.KeyPos(), "unknown rule %q", member.Key()).Suggest(member.Key(), rules)
		}
		if member.Kind() != source.String || strings.TrimSpace(member.Text()) == "" {
			check.Failf(member.Pos(), "a waiver needs its reason, in words")
		}
		waivers = append(waivers, &core.Waiver{Rule: member.Key(), Reason: member.Text(), Where: member.KeyPos()})
	}
	return waivers
}
