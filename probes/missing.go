package probes

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
)

func (d *deriver) unguessable(op *operation, r *resource, like any) (any, bool) {
	s := d.slots[op][r.position]
	if like == nil {
		like, _ = d.documented(s.param)
	}
	id, bits := generate.ID(s.param.Schema.Compiled(), like)
	return id, bits >= unguessableWrite || bits >= unguessableRead && op.Reads()
}

// notFound asks for a resource that does not exist.
func (s subject) notFound() {
	r := s.target(s.op)
	if r == nil || r.byPut() && r.creator == s.op || !s.takes("params", s.slots[s.op][r.position].param.Name) {
		return
	}
	if _, ok := s.unguessable(s.op, r, nil); !ok {
		s.leaveOut(s.op, "its ids are too few for one to be surely missing", "ask for a missing one from a suite")
		return
	}
	s.add("not-found", "", func(p *prober) error {
		paths, err := p.nowhere(s.op, r)
		for i := 0; err == nil && i < len(paths); i++ {
			err = s.askFor(p, r, paths[i])
		}
		return err
	})
}

func (s subject) askFor(p *prober, r *resource, path []any) error {
	request, err := p.requestAt(s.op, path)
	if err != nil {
		return err
	}
	t := s.trial(request, "an id that does not exist", rules.InputNotFound, contract.NotFound)
	t.mayPass = !s.promisesNotFound(r)
	x, err := p.send(t)
	if err != nil || p.kept(t, x) {
		return err
	}
	if x.Class == core.Failure {
		if err := p.blameless(s.op, x); err != nil {
			return err
		}
	}
	p.session.Report(x, rules.Rejected(p.Contract, t.rule, t.promise, x, s.op.Where)...)
	return nil
}

// promisesNotFound reports whether a success would be wrong. It is not for a name
// that is only an argument, for a PUT that creates, or for a DELETE or a listing
// that is documented never to fail.
func (s subject) promisesNotFound(r *resource) bool {
	switch {
	case s.op.Answers[contract.NotFound].Stated():
		return true
	case s.op.Method == http.MethodPut && documentsStatus(s.op, "201"):
		return false
	case documentsStatus(s.op, "404", "410"):
		return true
	case s.op.Method == http.MethodPut:
		return false
	case s.Contract.Answers[contract.NotFound].Stated():
	case s.op.Method == http.MethodDelete, s.op.Reads() && shapeOf(s.op.Template) != shapeOf(r.item):
		return false
	}
	return r.creator != nil || r.lister != nil || strings.HasSuffix(core.PlainName(r.param.Name), "id")
}

// nowhere returns paths whose last id is random: under a parent of ours, where the
// id itself is looked up, and under one that is read or is as unreal as the id.
func (p *prober) nowhere(op *operation, r *resource) (paths [][]any, err error) {
	var parents []any
	var parent *resource
	for _, s := range p.slots[op][:r.position] {
		value, err := p.readable(op, s, parents, given, discovered, documented, invented)
		if err != nil {
			return nil, err
		}
		// A write might create under its parent.
		if parent = cmp.Or(s.resource, parent); s.resource != nil && (!op.Reads() || p.canMake(s.resource)) {
			var ok bool
			if value, ok = p.unguessable(op, s.resource, value); !ok {
				return nil, core.Skipf("the ids of %q are too few for one to be surely missing", s.param.Name)
			}
		}
		parents = append(parents, value)
	}
	paths = [][]any{parents}
	if parent != nil && p.canMake(parent) {
		if own, err := p.thingFor(op, parent, nil); err == nil {
			paths = slices.Insert(paths, 0, p.complete(op, own.path)[:r.position:r.position])
		} else if !core.IsSkip(err) {
			return nil, err
		}
	}
	like, err := p.readable(op, p.slots[op][r.position], paths[0], given, documented, discovered)
	if err != nil && !core.IsSkip(err) {
		return nil, err
	}
	if like == nil && p.canMake(r) {
		if own, err := p.provide(r, nil); err == nil {
			like = own.path[r.position]
		} else if !core.IsSkip(err) {
			return nil, err
		}
	}
	id, ok := p.unguessable(op, r, like)
	if !ok {
		id, _ = p.unguessable(op, r, "") // the schema alone allows enough
	}
	p.random = append(p.random, jsonv.Text(id))
	for i := range paths {
		paths[i] = append(paths[i], id)
	}
	return paths, nil
}

// blameless returns a skip if an error may be about something else than the id:
// the credentials, or a body that the server does not like.
func (p *prober) blameless(op *operation, x *core.Exchange) error {
	if p.Contract.Among(x, core.Answers{{Class: 5}}) {
		return nil
	}
	var err error = stuck{error: core.Skipf("no request of %s is known to work, so its answer %s may not be about the id", op.Name, x.Outcome())}
	if op.Reads() || p.canAddress(op) {
		_, err = p.work(op)
	}
	if !errors.As(err, new(stuck)) {
		return err
	}
	forbidden := p.turnedAway(x) || p.Contract.Among(x, core.Answers{{Status: http.StatusForbidden}})
	if forbidden || x.Request.Body != nil || len(x.Request.Params) > len(p.slots[op]) {
		return err
	}
	return p.anyWorks()
}
