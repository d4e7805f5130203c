package probes

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
)

// A thing is a resource that a probe has made, and so may change and must remove.
type thing struct {
	resource *resource
	path     []any // the values of its item route
	via      core.Surface
	creation *core.Exchange
	removed  bool
}

type thingID struct {
	resource *resource
	path     string
}

func idOf(r *resource, path []any) thingID { return thingID{r, jsonv.Encode(path)} }

// create makes a new thing.
func (p *prober) create(r *resource) (*thing, error) {
	if slices.Contains(p.making, r) || !r.creator.On(p.via(r.creator)) {
		return nil, core.Skipf("%s cannot be used to make a %s here", r.creator.Name, r.noun)
	}
	p.making = append(p.making, r)
	defer func() { p.making = p.making[:len(p.making)-1] }()
	_, repeated := p.working[r.creator]
	s, err := p.work(r.creator)
	if err == nil && repeated {
		s = &sample{op: s.op, recipe: s.recipe, origin: s.origin}
		err = p.attempt(s)
	}
	if err != nil {
		return nil, err
	}
	if own := p.made[idOf(r, p.pathMade(r, s.answer))]; own != nil && s.answer.Class == core.Success {
		return own, nil
	}
	return nil, core.Skipf("%s gave no id that is surely of a new %s (it answered %s); a Location header or an OpenAPI link would", r.creator.Name, r.noun, s.answer.Outcome())
}

// pathOf returns the values in a call's path.
func (p *prober) pathOf(request *core.Request) []any {
	var path []any
	for _, s := range p.slots[p.Contract.Operation(request.Operation)] {
		value, _ := s.param.From(request.Params)
		path = append(path, value)
	}
	return path
}

// pathMade returns the item route's values for what a creation answered, or nil.
func (p *prober) pathMade(r *resource, x *core.Exchange) []any {
	path := p.pathOf(x.Request)
	if r.byPut() {
		return path
	}
	var id any
	for _, l := range r.links {
		if l.from == r.creator && id == nil {
			id = r.asID(l.evaluate(x))
		}
	}
	if x.HTTP != nil && id == nil {
		id = r.idAt(x.HTTP.Header.Get("Location"))
	}
	if id == nil {
		// After a 202, a short id may well be a job's, and an older thing's too.
		if id = r.idIn(x.Content.Value); x.Status() == http.StatusAccepted && !distinctive(id) {
			return nil
		}
	}
	if id == nil {
		return nil
	}
	return append(path[:r.position:r.position], id)
}

// distinctive reports whether an id is too long to mean two things by chance.
func distinctive(id any) bool {
	const least = 12
	return len(jsonv.Text(id)) >= least
}

// survey lists a collection before the first creation in it whose answer will
// not tell a new thing from an old one, as with "get or create".
func (p *prober) survey(request core.Request) error {
	op := p.Contract.Operation(request.Operation)
	r := p.creates[op]
	if _, done := p.before[r]; r == nil || done || r.byPut() || p.parent(r) != nil && !p.lent(r) {
		return nil
	}
	p.before[r] = nil
	model, _ := op.Model()
	if created := model.Response(http.StatusCreated); created != nil && created.Status == "201" && len(model.Successes()) == 1 {
		return nil
	}
	ids, err := p.list(r, p.pathOf(&request))
	for _, id := range ids {
		p.before[r] = append(p.before[r], jsonv.Text(id))
	}
	if core.IsSkip(err) {
		return nil
	}
	return err
}

// isNew reports whether a creation's id cannot be that of an older thing.
func (p *prober) isNew(r *resource, x *core.Exchange, id any) bool {
	text := jsonv.Text(id)
	if slices.ContainsFunc(p.random, func(drawn string) bool { return strings.Contains(text, drawn) }) {
		return true
	}
	if known, given := r.param.From(p.Params); r.byPut() || given && jsonv.Text(known) == text || slices.Contains(p.before[r], text) {
		return false
	}
	if x.Status() == http.StatusCreated {
		return true
	}
	// An id that only repeats what we sent, and that we did not draw, is an example's.
	var sent any
	if x.Request.Body != nil {
		sent = x.Request.Body.Value
	}
	if own := r.idIn(sent); own != nil && jsonv.Text(own) == text {
		return false
	}
	model, _ := r.creator.Model()
	created := model.Response(http.StatusCreated)
	return x.HTTP == nil || x.Status() == http.StatusAccepted || created == nil || created.Status != "201" || len(model.Successes()) == 1
}

// track notes what an answer has made or removed.
func (p *prober) track(x *core.Exchange) {
	op := p.Contract.Operation(x.Request.Operation)
	if op == nil || op.Reads() || x.Class != core.Success || x.Request.Synthetic || p.Contract.Disguised(x) != nil {
		return
	}
	r, path := p.creates[op], p.pathOf(x.Request)
	switch target := p.target(op); {
	case r != nil:
		path = p.pathMade(r, x)
	case target != nil && op == target.deleter:
		if own := p.made[idOf(target, path)]; own != nil {
			own.removed = true
		}
		return
	case target != nil && op.Method == http.MethodPut && len(path) == target.position+1 && slices.Contains(p.random, jsonv.Text(path[target.position])):
		r = target // a PUT to an id that did not exist
	default:
		return
	}
	switch {
	case path == nil && r.deleter != nil:
		p.session.Cleanup(func(context.Context) error {
			return fmt.Errorf("%s made a %s, but its answer has no id to remove it by", x.Line(), r.noun)
		})
	case path != nil && p.made[idOf(r, path)] == nil && p.isNew(r, x, path[r.position]):
		own := &thing{resource: r, path: path, via: x.Surface, creation: x}
		p.made[idOf(r, path)] = own
		p.session.Cleanup(func(ctx context.Context) error { return p.remove(ctx, own) })
	}
}

// sharesState reports whether a thing's id means the same on HTTP and on this
// probe's surface. Two targets may well keep two stores, each with its task 1.
func (p *prober) sharesState(own *thing) bool {
	cli := p.Contract.CLI
	return distinctive(own.path[own.resource.position]) || p.surface == core.CLI && cli.BackendEnv+cli.BackendFlag != ""
}

func (p *prober) remove(ctx context.Context, own *thing) error {
	deleter := own.resource.deleter
	if own.removed || deleter == nil || !deleter.On(p.via(deleter)) {
		return nil
	}
	what := fmt.Sprintf("the %s %s was not removed", own.resource.noun, jsonv.Text(own.path[own.resource.position]))
	if p.via(deleter) != own.via && !p.sharesState(own) {
		return fmt.Errorf("%s: %s is not bound on %s", what, deleter.Name, own.via)
	}
	p.ctx = ctx
	request, err := p.requestAt(deleter, own.path)
	var x *core.Exchange
	for _, as := range slices.Compact([]string{own.creation.Request.As, ""}) { // its maker may not be allowed to
		if request.As = as; err == nil {
			x, err = p.session.Do(ctx, request)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", what, err)
		}
		if x.Class == core.Success || p.Contract.Gone(x) {
			return nil
		}
	}
	return fmt.Errorf("%s: %s answered %s", what, deleter.Name, rules.Outcome(p.Contract, x))
}
