package probes

import (
	"net/http"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/template"
	"github.com/conform/conform/internal/wire"
)

// routes adds the probes of what the API does not have: a path, and a method.
func (d *deriver) routes() {
	promise := d.Contract.Promise(nil, contract.UnknownRoute)
	d.probe("unknown-route", "unknown-route", core.HTTP, promise.Where, func(p *prober) error {
		paths := d.unknownPaths()
		if paths == nil {
			return core.Skipf("every path that was tried fits an operation")
		}
		for _, path := range paths {
			if err := p.misroute(http.MethodGet, path, "a path that does not exist", rules.InputUnknownRoute, promise); err != nil {
				return err
			}
		}
		return nil
	})
	for _, shape := range jsonv.Keys(d.byShape) {
		d.wrongMethod(d.byShape[shape])
	}
}

// unknownPaths returns one at the root and, if all paths share a prefix, one below
// that: a router is often mounted there, with a handler of its own for the rest.
func (d *deriver) unknownPaths() []string {
	prefixes := []string{""}
	if ops := d.Contract.Operations; len(ops) > 0 {
		first, _, nested := strings.Cut(ops[0].Template[0][1:], "/")
		if nested && !slices.ContainsFunc(ops, func(op *operation) bool { return !strings.HasPrefix(op.Template[0], "/"+first+"/") }) {
			prefixes = append(prefixes, "/"+first)
		}
	}
	var paths []string
	for _, path := range prefixes {
		for range 4 {
			if path += "/conform-" + template.Unique(); d.Contract.Spec.At(path) == nil {
				paths = append(paths, path)
				break
			}
		}
	}
	return paths
}

// misroute sends a request that no operation serves. Where the contract is silent
// about it, the answer is the framework's, so every finding only warns.
func (p *prober) misroute(method, path, note string, rule *rules.Rule, promise contract.Promise, also ...contract.Promise) error {
	t := trial{rule: rule, promise: promise, also: also}
	t.request = core.Request{Route: &core.Route{Method: method, Path: path}, Note: note, Lenient: !promise.Stated()}
	x, err := p.send(t)
	if err != nil || p.kept(t, x) {
		return err
	}
	if x.Class == core.Failure {
		if err := p.anyWorks(); err != nil {
			return err
		}
		if len(p.working) == 0 && p.turnedAway(x) {
			return core.Skipf("it answered %s before it looked at the route", x.Outcome())
		}
	}
	p.session.Report(x, rules.Rejected(p.Contract, rule, promise, x, core.Pos{})...)
	return nil
}

// wrongMethod tries on one path the methods that it lacks. A method that writes is
// only aimed at an id that is ours or random: a server might carry it out.
func (d *deriver) wrongMethod(ops map[string]*operation) {
	op := ops[jsonv.Keys(ops)[0]]
	for _, other := range ops {
		if other.Exclude || !other.Documented || other.Flaw() != nil {
			return
		}
	}
	r, methods := d.target(op), []string{}
	if r != nil && d.Write {
		if _, bits := r.randomID(); bits >= unguessableWrite || d.canMake(r) {
			methods = []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
		}
	}
	methods = slices.DeleteFunc(append([]string{http.MethodGet}, methods...), func(method string) bool { return ops[method] != nil })
	if len(methods) == 0 || strings.ContainsAny(op.Path, "?#") {
		return
	}
	d.probe("wrong-method"+op.Path, "wrong-method", core.HTTP, op.Where, func(p *prober) error {
		if err := p.anyWorks(); err != nil {
			return err
		}
		sent := 0
		for _, method := range methods {
			path, exists, err := p.harmlessPath(op)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(d.Contract.Operations, func(other *operation) bool {
				_, fits := other.Template.Match(path)
				return fits && other.Method == method
			}) {
				continue // a wider path has that method
			}
			var also []contract.Promise
			if !exists {
				also = append(also, d.Contract.Promise(op, contract.NotFound))
			}
			if err := p.misroute(method, path, method+", which the path does not have", rules.InputWrongMethod, d.Contract.Promise(op, contract.WrongMethod), also...); err != nil {
				return err
			}
			sent++
		}
		if sent == 0 {
			return core.Skipf("other paths serve every method that this one lacks")
		}
		return nil
	})
}

// harmlessPath returns an operation's path to a thing of ours, or else to none.
func (p *prober) harmlessPath(op *operation) (path string, exists bool, err error) {
	var values []any
	r := p.target(op)
	if exists = r == nil || p.canMake(r); exists && r != nil {
		var own *thing
		if own, err = p.create(r, nil); err == nil {
			values = own.path
		}
	}
	if !exists || core.IsSkip(err) {
		exists, values, err = false, nil, nil
		for _, s := range p.slots[op][:r.position+1] {
			value, _ := p.plausible(op, s.param)
			if s.resource != nil {
				id, bits := s.resource.randomID()
				if value = id; bits < unguessableWrite && (p.Write || bits == 0) {
					return "", false, core.Skipf("the ids of %q are too few for one to be surely missing", s.param.Name)
				}
			}
			values = append(values, value)
		}
	}
	values = p.complete(op, values)
	for i, part := range op.Template {
		if i%2 == 1 {
			part = wire.Param(p.slots[op][i/2].param, values[i/2])
		}
		path += part
	}
	return path, exists, err
}
