package probes

import (
	"net/http"
	"slices"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
)

// A prelude brings a new thing into the state that a write needs, as "complete"
// needs "claim", and "refund" a payment that was made with capture set.
type prelude struct {
	creation *setting
	actions  []*operation
	update   *setting // of the last action
}

// A setting is one value of one field of a body.
type setting struct {
	field string
	value any
}

// apply returns a request with the setting, which may be nil, if that leaves it valid.
func (s *setting) apply(op *operation, request core.Request) core.Request {
	if s != nil && request.Body != nil {
		if body := (jsonv.Location{}).Field(s.field).Set(request.Body.Value, s.value); bodyOf(op).Schema.Accepts(body) {
			request.Body = &core.Body{Value: body}
		}
	}
	return request
}

// settings returns, for each field of an operation's body that is no id, the
// values that it lists and the given number of its edges.
func (d *deriver) settings(op *operation, edges int) []*setting {
	media := bodyOf(op)
	if media == nil || !encodes(media) {
		return nil
	}
	var all []*setting
	for _, name := range media.Schema.Properties() {
		s := property(media, name)
		values := generate.Choices(s)
		if !generate.NamesID(name) && !d.mayRefer(name, s) && !d.isOwnID(op, name) {
			limits := generate.Edges(s)
			values = slices.Concat(values, limits[:min(edges, len(limits))])
		}
		for _, value := range values {
			all = append(all, &setting{name, value})
		}
	}
	return all
}

// preludes returns the ways to prepare for a write, the likeliest first.
func (d *deriver) preludes(op *operation) []*prelude {
	const mostOfAKind = 8
	r := d.target(op)
	if r == nil || op.Reads() || !d.canMake(r) || d.creates[op] != nil {
		return nil
	}
	var actions, updates, creations []*prelude
	var earlier []*operation // a spec tends to list actions in the order of a thing's life
	for _, other := range r.actions {
		switch {
		case other == op && len(earlier) > 1:
			actions = slices.Insert(actions, 0, &prelude{actions: slices.Clone(earlier)})
		case other == op || other.Flaw() != nil:
		case other.Method == http.MethodPost || bodyOf(other) == nil:
			actions, earlier = append(actions, &prelude{actions: []*operation{other}}), append(earlier, other)
		default:
			for _, s := range d.settings(other, 0) {
				updates = append(updates, &prelude{actions: []*operation{other}, update: s})
			}
		}
	}
	if len(earlier) > 1 {
		actions = slices.Insert(actions, min(len(actions), mostOfAKind-1), &prelude{actions: earlier})
	}
	for _, s := range d.settings(r.creator, 1) {
		if _, isText := s.value.(string); !isText || generate.Choices(property(bodyOf(r.creator), s.field)) != nil {
			creations = append(creations, &prelude{creation: s})
		}
	}
	first := func(all []*prelude) []*prelude { return all[:min(mostOfAKind, len(all))] }
	return slices.Concat(first(actions), first(updates), first(creations))
}

// prepared looks for a prelude after which a write works. The search is long, so
// the run remembers how it ended.
func (p *prober) prepared(op *operation) (*sample, error) {
	key, candidates := call{op, p.via(op)}, p.preludes(op)
	if known, searched := p.memory.preludes.get(key); known != nil {
		candidates = slices.Insert(candidates, 0, known)
	} else if searched {
		candidates = nil
	}
	var recipes []recipe
	for _, candidate := range candidates {
		r := p.recipes(op)[0]
		r.prelude = candidate
		recipes = append(recipes, r)
	}
	s, err := p.search(op, recipes)
	if err == nil {
		p.memory.preludes.put(key, s.recipe.prelude)
	} else if core.IsSkip(err) {
		p.memory.preludes.put(key, nil)
	}
	return s, err
}

// perform calls a prelude's actions on a thing. Whether they worked shows afterwards.
func (p *prober) perform(steps *prelude, own *thing) error {
	defer p.serve()()
	for _, action := range steps.actions {
		if !p.reaches(action, own) {
			return core.Skipf("%s is not bound on %s", action.Name, own.via)
		}
		request, err := p.requestAt(action, own.path)
		if err == nil {
			_, err = p.do(steps.update.apply(action, request))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
