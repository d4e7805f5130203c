package probes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/target"
)

// A thing is a resource that a probe has made, and so may change and must remove.
type thing struct {
	resource *resource
	path     []any // the values of its item route
	via      core.Surface
	creation *core.Exchange
	removed  bool
	due      time.Time // by when it should be there, if its creation was only accepted
	// What the latest answers have shown, for a write that must name its revision.
	tag   string
	state any
}

type thingID struct {
	resource *resource
	path     string
}

func idOf(r *resource, path []any) thingID { return thingID{r, jsonv.Encode(path)} }

// A collection is where a resource's things are listed, on one surface.
type collection struct {
	resource *resource
	via      core.Surface
}

// create makes a new thing, with a setting if one is given.
func (p *prober) create(r *resource, with *setting) (*thing, error) {
	if slices.Contains(p.making, r) || !r.creator.On(p.via(r.creator)) {
		return nil, core.Skipf("%s cannot be used to make a %s here", r.creator.Name, r.noun)
	}
	p.making = append(p.making, r)
	defer func() { p.making = p.making[:len(p.making)-1] }()
	_, repeated := p.working[call{r.creator, p.via(r.creator)}]
	s, err := p.work(r.creator)
	if err == nil && (repeated || with != nil) {
		s = &sample{op: s.op, recipe: s.recipe, origin: s.origin}
		s.recipe.setting = with
		err = p.attempt(s)
	}
	if err != nil {
		return nil, err
	}
	if own := p.thingOf(s.answer); own != nil && own.creation == s.answer {
		return own, p.await(own)
	}
	return nil, core.Skipf("%s gave no id that is surely of a new %s (it answered %s); a Location header or an OpenAPI link would", r.creator.Name, r.noun, s.answer.Outcome())
}

// appearing is how long a thing may take to appear after a 202.
const appearing = 2 * time.Second

// await waits until a thing whose creation was only accepted can be read.
func (p *prober) await(own *thing) error {
	reader := own.resource.reader
	if reader == nil || reader.Flaw() != nil || !p.reaches(reader, own) {
		return nil
	}
	for pause := 10 * time.Millisecond; time.Now().Before(own.due); pause += pause / 2 {
		x, err := p.peek(reader, own.path)
		if err != nil || !p.Contract.Gone(x) {
			own.due = time.Time{}
			return err
		}
		if err := target.Sleep(p.ctx, pause); err != nil {
			return err
		}
	}
	return nil
}

// provide makes a thing for another operation to be tried on.
func (p *prober) provide(r *resource, with *setting) (*thing, error) {
	defer p.serve()()
	return p.create(r, with)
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
	id := r.linked(x)
	if x.HTTP != nil {
		id = cmp.Or(r.idAt(x.HTTP.Header.Get("Location")), id)
	}
	if id == nil {
		// After a 202, a short id may well be a job's, and an older thing's too.
		if id = r.idIn(x.Content.Value); x.Status() == http.StatusAccepted && !distinctive(id) {
			return nil
		}
	}
	if id == nil && x.Request.Body != nil { // the caller chose it, even if it should have been refused
		sent := r.chosenIn(x.Request.Body.Value)
		if echoed := jsonv.Equal(sent, r.chosenIn(x.Content.Value)); echoed && x.Status() == http.StatusCreated || p.drew(sent) && (echoed || x.Content.Value == nil) {
			id = sent
		}
	}
	if id == nil {
		return nil
	}
	return append(path[:r.position:r.position], id)
}

// thingOf returns the thing of ours that a call has made or was about, or nil.
func (p *prober) thingOf(x *core.Exchange) *thing {
	op := p.Contract.Operation(x.Request.Operation)
	if r := p.creates[op]; r != nil {
		return p.made[idOf(r, p.pathMade(r, x))]
	}
	if r := p.target(op); r != nil {
		return p.made[idOf(r, p.pathOf(x.Request)[:r.position+1])]
	}
	return nil
}

// distinctive reports whether an id is too long to mean two things by chance.
func distinctive(id any) bool {
	const least = 12
	return len(jsonv.Text(id)) >= least
}

// track notes what an answer has made or removed.
func (p *prober) track(x *core.Exchange) {
	op := p.Contract.Operation(x.Request.Operation)
	if op == nil || x.Class != core.Success || p.Contract.Disguised(x) != nil {
		return
	}
	r, about, path := p.creates[op], p.target(op), p.pathOf(x.Request)
	if own := p.thingOf(x); own != nil && (r == nil || r.byPut()) {
		own.update(op, x)
	}
	if x.Status() == http.StatusAccepted {
		p.accepted = time.Now()
	}
	switch {
	case op.Reads():
		return
	case r != nil:
		path = p.pathMade(r, x)
	case about != nil && op.Method == http.MethodPut && len(path) == about.position+1 && slices.Contains(p.random, jsonv.Text(path[about.position])):
		r = about // a PUT to an id that did not exist
	default:
		return
	}
	switch {
	case path == nil && r.deleter != nil:
		p.leave("%s made a %s, but its answer has no id to remove it by", x.Line(), r.noun)
	case path != nil && (p.made[idOf(r, path)] == nil || p.made[idOf(r, path)].removed) && p.isNew(r, x, path):
		own := &thing{resource: r, path: path, via: x.Surface, creation: x, tag: x.Header().Get("ETag"), state: x.Content.Value}
		if x.Status() == http.StatusAccepted {
			own.due = time.Now().Add(appearing)
		}
		if len(p.made) == 0 {
			p.session.Cleanup(p.retryRemovals)
		}
		p.made[idOf(r, path)] = own
		p.memory.ours.put(idOf(r, path), true)
		p.session.Cleanup(func(ctx context.Context) error {
			err := p.remove(ctx, own)
			if errors.As(err, new(kept)) {
				p.stubborn, err = append(p.stubborn, own), nil
			}
			return err
		})
	}
}

// leave reports a leftover that there is no way to remove.
func (p *prober) leave(format string, args ...any) {
	p.session.Cleanup(func(context.Context) error { return fmt.Errorf(format, args...) })
}

// update notes the success of an operation on the thing.
func (t *thing) update(op *operation, x *core.Exchange) {
	switch r := t.resource; {
	case op == r.deleter:
		t.removed = true
	case shapeOf(op.Template) == shapeOf(r.item):
		if t.tag = x.Header().Get("ETag"); x.Content.Value != nil {
			t.state = x.Content.Value
		}
	case !op.Reads():
		t.tag = ""
	}
}

// A kept error says that a target answered a removal with no.
type kept struct{ error }

// retryRemovals runs last: an older thing may have come to depend on a newer one.
func (p *prober) retryRemovals(context.Context) error {
	for _, own := range p.stubborn {
		p.session.Cleanup(func(ctx context.Context) error { return p.remove(ctx, own) })
	}
	return nil
}

// sharesState reports whether a thing's id means the same on a surface as where
// it was made. Two targets may well keep two stores, each with its task 1.
func (p *prober) sharesState(own *thing, via core.Surface) bool {
	return own.via == via || p.joined || distinctive(own.path[own.resource.position])
}

// reaches reports whether an operation can be called on a thing.
func (p *prober) reaches(op *operation, own *thing) bool {
	return op.On(p.via(op)) && p.sharesState(own, p.via(op))
}

func (p *prober) remove(ctx context.Context, own *thing) error {
	defer p.serve()()
	deleter := own.resource.deleter
	if own.removed || deleter == nil || !deleter.On(p.via(deleter)) {
		return nil
	}
	what := fmt.Sprintf("the %s %s was not removed", own.resource.noun, jsonv.Text(own.path[own.resource.position]))
	if !p.reaches(deleter, own) {
		return fmt.Errorf("%s: %s is not bound on %s", what, deleter.Name, own.via)
	}
	p.ctx = ctx
	_ = p.await(own) // the removal is worth a try in any case
	request, err := p.requestAt(deleter, own.path)
	var x *core.Exchange
	for _, as := range slices.Compact([]string{own.creation.Request.As, ""}) { // its maker may not be allowed to
		if request.As, request.Synthetic = as, p.errand; err == nil {
			x, err = p.session.Do(ctx, request)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", what, err)
		}
		if x.Class == core.Success || p.Contract.Gone(x) {
			return nil
		}
	}
	return kept{fmt.Errorf("%s: %s answered %s", what, deleter.Name, rules.Outcome(p.Contract, x))}
}
