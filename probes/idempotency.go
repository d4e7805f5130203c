package probes

import (
	"cmp"
	"maps"
	"math/big"
	"net/http"
	"slices"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/template"
)

// A keyed is one run of an idempotency probe.
type keyed struct {
	*prober
	subject subject
	worked  *sample
	meter   *meter
	where   core.Pos
	wary    bool // its requests are known to collide at times
}

func (s subject) idempotency() {
	if !s.op.Idempotent.Value || !s.Contract.Idempotency.Travels(s.surface, s.op) {
		return
	}
	witness, media := s.witnessed(), bodyOf(s.op)
	if witness == nil {
		s.leaveOut(s.op, "it has no witness, so its idempotency is judged on answers alone", "give it a witness to prove one effect")
	}
	add := func(name string, witness *contract.Witness, run func(*keyed) error) *core.Case {
		c := s.add("idempotency", name, func(p *prober) error {
			k := &keyed{prober: p, subject: s, where: s.op.Idempotent.Where, wary: p.collided}
			var blind, err error
			if k.worked, err = p.work(s.op); err != nil {
				return err
			}
			// What the answers show is still judged, but a blind witness leaves the case a skip.
			if k.meter, blind = p.calibrate(witness, k.worked); blind != nil && !core.IsSkip(blind) {
				return blind
			} else if blind != nil {
				k.meter = nil
			}
			if err := cmp.Or(run(k), blind); err != nil {
				return err
			}
			return k.meter.stillSees(k.worked)
		})
		c.Serial = witness != nil
		return c
	}
	add("replay", witness, (*keyed).replay)
	hasBody := media != nil || s.op.Example != nil && s.op.Example.Body != nil
	if hasBody {
		add("mismatch", witness, (*keyed).mismatch)
	}
	if s.op.Method == http.MethodPost && (s.addsTo(s.op) || s.target(s.op) == nil || witness != nil) {
		add("fresh-key", witness, (*keyed).freshKey)
	}
	if s.op.Method == http.MethodPost && s.target(s.op) != nil && s.canMake(s.target(s.op)) {
		add("other-path", nil, (*keyed).otherPath)
	}
	add("race", witness, (*keyed).race)
	if private := s.Contract.Idempotency.Private; s.stranger() != "" && (private.Value || !private.Set()) {
		add("scope", nil, (*keyed).scope).Serial = witness != nil
	} else if private.Value {
		s.leaveOut(s.op, "no second identity can try its keys", "add one under identities in conform.yaml")
	}
	if param := s.model.Param(spec.InHeader + ":" + s.Contract.Idempotency.Header); s.surface == core.HTTP && !s.op.KeyRequired &&
		s.Contract.Idempotency.Field == nil && (param == nil || !param.Required) {
		add("no-key", nil, (*keyed).noKey)
	}
	if s.surface == core.HTTP {
		add("lost-answer", witness, (*keyed).lostAnswer)
	}
	if s.surface == core.HTTP && hasBody && (media == nil || isJSON(media) && len(media.Schema.Properties()) != 1) {
		add("key-order", nil, (*keyed).keyOrder)
	}
}

func (s subject) keyMissing() []family {
	if !s.op.KeyRequired || s.surface != core.HTTP {
		return nil
	}
	return []family{{name: "idempotency", detail: "key-missing", trials: func(valid core.Request) []trial {
		t := s.trial(valid, "no idempotency key", rules.IdempotencyKeyMissing, contract.KeyMissing)
		t.request.Key.None, t.where = true, s.op.Idempotent.Where
		if field := s.Contract.Idempotency.Field; field != nil && valid.Body != nil {
			t.request.Body = &core.Body{Value: field.Delete(valid.Body.Value)}
		}
		return []trial{t}
	}}}
}

// stranger returns another identity that is in good standing, if there is one.
func (s subject) stranger() string {
	own := s.Identities[core.DefaultIdentity]
	for _, name := range jsonv.Keys(s.Identities) {
		id := s.Identities[name]
		rejected := slices.ContainsFunc(s.Rejected, func(r Rejected) bool {
			return r.Identity == name && (r.Operations == nil || slices.Contains(r.Operations, s.op.Name))
		})
		same := maps.Equal(id.Headers, own.Headers) && maps.Equal(id.Query, own.Query) && maps.Equal(id.Env, own.Env) && !id.LogsIn
		if name != core.DefaultIdentity && !rejected && !same && s.carries(s.surface, name) {
			return name
		}
	}
	return ""
}

func withKey(request core.Request, note string) core.Request {
	request.Key, request.Note = core.Key{Value: template.UUID()}, note
	return request
}

func noted(request core.Request, note string) core.Request {
	request.Note = note
	return request
}

// first sends a new request with a new key, which must succeed for the rest to mean anything.
func (k *keyed) first() (core.Request, *core.Exchange, error) {
	request, err := k.build(k.worked)
	if err != nil {
		return request, nil, err
	}
	request = withKey(request, "a request with a new key")
	x, err := k.succeed(request)
	return request, x, err
}

func (k *keyed) succeed(request core.Request) (*core.Exchange, error) {
	x, err := k.do(request)
	if err == nil && x.Class != core.Success {
		err = core.Skipf("%s did not succeed again: it answered %s", request.Operation, k.told(x))
	}
	return x, err
}

// watched sends a request, and returns how far it moved the witness.
func (k *keyed) watched(request core.Request) (x *core.Exchange, moved *big.Rat, err error) {
	moved, err = k.meter.around(request, func() (err error) {
		x, err = k.do(request)
		return err
	})
	return x, moved, err
}

func (k *keyed) tooMany(rule *rules.Rule, x *core.Exchange, moved *big.Rat, effects int64) {
	if excess := k.meter.exceeds(moved, effects); excess != "" {
		want := map[int64]string{0: "no effect", 1: "one effect"}[effects] + " of " + x.Request.Note
		k.session.Report(x, rule.Broken(want, excess, k.meter.witness.Where)...)
	}
}

// again replays a request, and judges both the answer and the effect.
func (k *keyed) again(request core.Request, first *core.Exchange) error {
	x, moved, err := k.watched(request)
	if err == nil {
		k.session.Report(x, rules.Replayed(k.Contract, rules.IdempotencyReplay, first, x, k.where)...)
		k.tooMany(rules.IdempotencyOneEffect, x, moved, 0)
	}
	return err
}

// replay repeats a request at once, again, and once more after another key has
// been used, since a store may keep a key for one use, or keep only the last one.
func (k *keyed) replay() error {
	request, first, err := k.first()
	for i := 0; err == nil && i < 2; i++ {
		err = k.again(noted(request, "a replay"), first)
	}
	if err != nil {
		return err
	}
	if _, _, err := k.first(); err != nil && !core.IsSkip(err) {
		return err
	}
	if err := k.again(noted(request, "a replay"), first); err != nil {
		return err
	}
	return k.afterUpdate(request, first)
}

// afterUpdate replays a creation once its thing has changed. A store that keeps the
// thing and not the answer then shows, which only warns: the caller still gets its id.
func (k *keyed) afterUpdate(request core.Request, first *core.Exchange) error {
	own := k.thingOf(first)
	if own == nil || own.creation != first || k.surface != core.HTTP {
		return nil
	}
	item := k.byShape[shapeOf(own.resource.item)]
	if update, err := k.visit(cmp.Or(item[http.MethodPatch], item[http.MethodPut]), own); update == nil || update.Class != core.Success {
		return err
	}
	x, err := k.do(noted(request, "a replay after an update"))
	if err != nil {
		return err
	}
	findings := rules.Replayed(k.Contract, rules.IdempotencyReplay, first, x, k.where)
	for i := range findings {
		findings[i].Level = core.Warning
	}
	k.session.Report(x, findings...)
	return nil
}

// noKey sends two requests with no key, which a store may take for one key.
func (k *keyed) noKey() error {
	var things []*thing
	for range 2 {
		request, err := k.build(k.worked)
		if err != nil {
			return err
		}
		request.Key.None = true
		x, err := k.do(noted(request, "a request with no key"))
		if err != nil {
			return err
		}
		switch own := k.thingOf(x); {
		case x.Class != core.Success && things == nil:
			return nil
		case x.Class == core.Failure:
			// Only the same request with a key can tell that from a conflict.
			if control, err := k.do(withKey(request, "the same request with a key")); err != nil || control.Class != core.Success {
				return err
			}
			fallthrough
		case own != nil && k.addsTo(k.subject.op) && slices.Contains(things, own):
			k.session.Report(x, rules.IdempotencyFreshKey.Broken("requests with no key to have nothing to do with each other", x.Outcome()+", as if they had one key", k.where)...)
		default:
			things = append(things, own)
		}
	}
	return nil
}

func (k *keyed) freshKey() error {
	request, first, err := k.first()
	if err != nil {
		return err
	}
	x, moved, err := k.watched(withKey(request, "the same request with another key"))
	if err != nil || x.Outcome() != first.Outcome() { // to answer otherwise, the server had to look at it anew
		return err
	}
	same := rules.Difference(k.Contract, first, x) == ""
	if r := k.creates[k.subject.op]; r != nil {
		before, after := k.pathMade(r, first), k.pathMade(r, x)
		if before != nil && request.Body != nil && r.idIn(request.Body.Value) != nil && jsonv.Equal(r.idIn(request.Body.Value), before[r.position]) {
			return nil // the caller chose the id, so it is the same thing
		}
		if same = same && k.meter != nil; before != nil && jsonv.Equal(before, after) {
			k.session.Report(x, rules.IdempotencyFreshKey.Broken("a new "+r.noun+" for a new key", "the same one, "+jsonv.Encode(after[r.position]), k.where)...)
			return nil
		}
	}
	switch {
	case k.meter != nil && moved.Sign() == 0 && same:
		if repeatable, err := k.repeatable(request, first); !repeatable {
			return err
		}
		k.session.Report(x, rules.IdempotencyFreshKey.Broken("a new effect for a new key", "the first answer again, and the witness did not move", k.where)...)
	case k.meter == nil && same:
		return core.Skipf("the answers are alike, and only a witness could tell whether there was a new effect")
	}
	return nil
}

// repeatable reports whether a second call must have an effect of its own. An
// action need not, as with "star", unless it creates or has one without a key.
func (k *keyed) repeatable(request core.Request, first *core.Exchange) (bool, error) {
	op := k.subject.op
	if k.addsTo(op) || k.target(op) == nil || first.Status() == http.StatusCreated {
		return true, nil
	}
	request.Key, request.Note = core.Key{None: true}, "the same request with no key"
	if op.KeyRequired || k.Contract.Idempotency.Field != nil {
		return false, nil
	}
	_, moved, err := k.watched(request)
	return err == nil && moved.Sign() != 0, err
}
