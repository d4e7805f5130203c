package probes

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
)

// A memory is what the probes of a run have learnt, so that each need not ask
// again. It never holds a finding: which case has one must not depend on the order.
type memory struct {
	joined   cells[core.Surface, bool]
	proven   cells[*operation, proven]
	preludes cells[call, *prelude]
	listed   cells[collection, []string] // the ids that were there before we made any
	existing cells[lookup, bool]
	found    cells[lookup, []any]    // the id that a body finds, where it should make one
	finders  cells[*operation, bool] // creations that have found a thing
	ours     cells[thingID, bool]    // a server may give an id out again
}

// A cells holds one lazily filled value for each key.
type cells[K comparable, V any] struct {
	mu    sync.Mutex
	cells map[K]*cell[V]
}

type cell[V any] struct {
	sync.Mutex
	value V
	known bool
}

// lock returns a key's cell, which the caller unlocks.
func (c *cells[K, V]) lock(key K) *cell[V] {
	c.mu.Lock()
	if c.cells == nil {
		c.cells = map[K]*cell[V]{}
	}
	if c.cells[key] == nil {
		c.cells[key] = &cell[V]{}
	}
	found := c.cells[key]
	c.mu.Unlock()
	found.Lock()
	return found
}

func (c *cells[K, V]) get(key K) (V, bool) {
	found := c.lock(key)
	defer found.Unlock()
	return found.value, found.known
}

func (c *cells[K, V]) put(key K, value V) {
	found := c.lock(key)
	defer found.Unlock()
	found.value, found.known = value, true
}

// A proven is the way in which an operation last worked on the CLI.
type proven struct {
	recipe recipe
	origin origin
	at     time.Time
}

// justNow is how long a request counts as having just worked.
const justNow = 2 * time.Second

// start returns the sample that a negative probe starts from. On the CLI, where
// each request is a process, the probes of an operation share one that was flawless.
func (p *prober) start(op *operation) (*sample, error) {
	if p.surface != core.CLI {
		return p.work(op)
	}
	last := p.memory.proven.lock(op)
	if last.known && time.Since(last.value.at) < justNow {
		s := &sample{op: op, recipe: last.value.recipe, origin: last.value.origin}
		last.Unlock()
		var err error
		s.request, err = p.build(s)
		s.unsent = true
		return s, err
	}
	if last.known && last.value.at.IsZero() { // it cannot be shared, so nobody need wait
		last.Unlock()
		return p.work(op)
	}
	defer last.Unlock()
	last.value, last.known = proven{}, true
	p.judging = rules.NewJudge(p.Contract)
	s, err := p.work(op)
	if p.judging != nil && err == nil {
		last.value = proven{s.recipe, s.origin, time.Now()}
	}
	p.judging = nil
	return s, err
}

// sameBackend reports whether the probe's surface is shown to keep its things
// where the HTTP one does: it reads back something new that was made over HTTP.
// A setting is no proof, since a CLI that overlooks it has its own task 1.
func (p *prober) sameBackend() bool {
	if p.surface == core.HTTP || !p.has(core.HTTP) || !p.Write {
		return false
	}
	answer := p.memory.joined.lock(p.surface)
	defer answer.Unlock()
	if !answer.known {
		answer.value, answer.known = p.readsBack(), true
	}
	return answer.value
}

func (p *prober) readsBack() bool {
	const most = 3
	// The proof is an errand of the run, so its answers are judged by other cases.
	maker, reader := newProber(p.ctx, p.deriver, p.session, core.HTTP), newProber(p.ctx, p.deriver, p.session, p.surface)
	maker.errand, reader.errand = true, true
	tried := 0
	for _, op := range p.bound(p.surface, true) {
		r := p.target(op)
		if r == nil || r.reader != op {
			r = p.lists[op]
		}
		if r == nil || !p.canMake(r) {
			continue
		}
		if tried++; tried > most {
			break
		}
		own, err := maker.create(r, nil)
		if err != nil {
			continue
		}
		marks := maker.marks(own.creation)
		if id := own.path[r.position]; distinctive(id) {
			marks = append(marks, jsonv.Text(id))
		}
		if x, _ := reader.visit(op, own); x != nil && x.Class == core.Success && shows(x, marks) {
			return true
		}
	}
	return false
}

// sameCaller reports whether the default identity is one caller on HTTP and on the CLI.
func (d *deriver) sameCaller() bool {
	id := d.Identities[core.DefaultIdentity]
	presented := strings.Join(slices.AppendSeq(slices.Collect(maps.Values(id.Headers)), maps.Values(id.Query)), " ")
	return presented == "" && len(id.Env) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(id.Env)), func(value string) bool {
		return slices.Contains(strings.Fields(presented), value)
	})
}
