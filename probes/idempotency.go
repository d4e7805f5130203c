package probes

import (
	"cmp"
	"maps"
	"math/big"
	"net/http"
	"slices"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/template"
)

// A keyed is one run of an idempotency probe.
type keyed struct {
	*prober
	subject subject
	worked  *sample
	meter   *meter
	where   core.Pos
}

func (s subject) idempotency() {
	if !s.op.Idempotent.Value || !s.Contract.Idempotency.Travels(s.surface, s.op) {
		return
	}
	witness, media := s.witnessed(), bodyOf(s.op)
	if witness == nil {
		s.leaveOut(s.op, "it has no witness, so its idempotency is judged on answers alone", "give it a witness to prove one effect")
	}
	add := func(name string, witness *contract.Witness, run func(*keyed) error) {
		s.add("idempotency", name, func(p *prober) error {
			k := &keyed{prober: p, subject: s, where: s.op.Idempotent.Where}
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
			return cmp.Or(run(k), blind)
		}).Serial = witness != nil
	}
	add("replay", witness, (*keyed).replay)
	hasBody := media != nil || s.op.Example != nil && s.op.Example.Body != nil
	if hasBody {
		add("mismatch", witness, (*keyed).mismatch)
	}
	if s.op.Method == http.MethodPost && (s.addsTo(s.op) || s.target(s.op) == nil) {
		add("fresh-key", witness, (*keyed).freshKey)
	}
	add("race", witness, (*keyed).race)
	if private := s.Contract.Idempotency.Private; s.stranger() != "" && (private.Value || !private.Set()) {
		add("scope", nil, (*keyed).scope)
	} else if private.Value {
		s.leaveOut(s.op, "no second identity can try its keys", "add one under identities in conform.yaml")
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
		err = core.Skipf("%s did not succeed again: it answered %s", request.Operation, rules.Outcome(k.Contract, x))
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
	return k.again(noted(request, "a replay"), first)
}

// mismatch changes each field in turn, since a digest may leave one out.
func (k *keyed) mismatch() error {
	const most = 8
	promise, tried := k.Contract.Promise(k.subject.op, contract.KeyMismatch), 0
	for _, at := range k.changeable() {
		// The changed request must work by itself, or validation would answer first.
		control, ok, err := k.changed(at)
		if err == nil && ok {
			_, err = k.succeed(control[1])
		}
		if !ok || core.IsSkip(err) {
			continue
		} else if err != nil {
			return err
		}
		pair, ok, err := k.changed(at)
		if err != nil || !ok {
			return cmp.Or(err, core.Skipf("the request could not be made again"))
		}
		request := withKey(pair[0], "a request with a new key")
		first, err := k.succeed(request)
		if err != nil {
			return err
		}
		other := noted(pair[1], "its key with another body"+at.String()[1:])
		other.Key, other.Expects = request.Key, promise.Answers
		x, moved, err := k.watched(other)
		if err != nil {
			return err
		}
		if k.session.Report(x, rules.Rejected(k.Contract, rules.IdempotencyMismatch, promise, x, k.where)...) {
			return nil
		}
		k.session.Report(x, rules.NoEffect(x, k.meter.exceeds(moved, 0), k.where)...)
		if err := k.again(noted(request, "a replay after a mismatch"), first); err != nil {
			return err
		}
		if tried++; tried == most {
			break
		}
	}
	if tried == 0 {
		return core.Skipf("no other valid body of %s worked; give its fields examples", k.subject.op.Name)
	}
	return nil
}

// changeable returns the places of the body that can be given another value: those
// that it has, and then the optional fields that it lacks.
func (k *keyed) changeable() []jsonv.Location {
	var places []jsonv.Location
	var walk func(jsonv.Location, any)
	walk = func(at jsonv.Location, value any) {
		list, _ := value.([]any)
		fields, isObject := value.(map[string]any)
		switch {
		case isObject:
			for _, name := range jsonv.Keys(fields) {
				walk(at.Field(name), fields[name])
			}
		case len(list) > 0:
			walk(at.Item(0), list[0])
		case len(at) > 0:
			places = append(places, at)
		}
	}
	body := k.worked.request.Body.Value
	walk(nil, body)
	if fields, isObject := body.(map[string]any); isObject && bodyOf(k.subject.op) != nil {
		for _, name := range bodyOf(k.subject.op).Schema.Properties() {
			if _, has := fields[name]; !has {
				places = append(places, jsonv.Location{}.Field(name))
			}
		}
	}
	// Another id might be a real one, and another key is no mismatch.
	return slices.DeleteFunc(places, func(at jsonv.Location) bool {
		return slices.ContainsFunc(at, func(step jsonv.Step) bool { return namesID(step.Name) || k.isOwnID(k.subject.op, step.Name) }) ||
			slices.Equal(at, k.Contract.Idempotency.Field) || !k.subject.takes("body", at[0].Name)
	})
}

// changed returns a new request, and the same with another value at a place.
func (k *keyed) changed(at jsonv.Location) (pair [2]core.Request, ok bool, err error) {
	request, err := k.build(k.worked)
	if err != nil {
		return pair, true, err
	}
	var body any
	if media := bodyOf(k.subject.op); media != nil {
		body, ok = generate.Generator{Seed: k.Seed, Examples: true}.Other(media.Schema.Compiled(), request.Body.Value, at)
	} else {
		body, ok = generate.Generator{Seed: k.Seed}.Other(nil, request.Body.Value, at)
	}
	pair = [2]core.Request{request, noted(request, "a valid request with another body")}
	pair[1].Body = &core.Body{Value: body}
	return pair, ok && k.session.Carries(pair[1]) == nil, nil
}

func (k *keyed) freshKey() error {
	request, first, err := k.first()
	if err != nil {
		return err
	}
	x, moved, err := k.watched(withKey(request, "the same request with another key"))
	if err != nil || x.Class != core.Success { // to turn it down, the server had to look at it anew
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
		k.session.Report(x, rules.IdempotencyFreshKey.Broken("a new effect for a new key", "the first answer again, and the witness did not move", k.where)...)
	case k.meter == nil && same:
		return core.Skipf("the answers are alike, and only a witness could tell whether there was a new effect")
	}
	return nil
}

func (k *keyed) scope() error {
	request, first, err := k.first()
	if err != nil {
		return err
	}
	request.As = k.subject.stranger()
	x, err := k.do(noted(request, "another identity's key"))
	if err != nil {
		return err
	}
	// What that identity gets with a key of its own shows what the first key changed.
	control, err := k.do(withKey(request, "the same request with a key of its own"))
	if err != nil {
		return err
	}
	var got string
	switch alike := rules.Difference(k.Contract, first, control) == ""; {
	case rules.Difference(k.Contract, first, x) == "" && alike:
		return core.Skipf("every caller gets the same answer, so a shared key would not show")
	case rules.Difference(k.Contract, first, x) == "":
		got = "the first caller's answer"
	case x.Class == core.Failure && control.Class == core.Success:
		got = x.Outcome() + ", where a key of its own works"
	default:
		return nil
	}
	private := k.Contract.Idempotency.Private
	findings := rules.IdempotencyScope.Broken("a key to be private to its caller", got, private.Where.Or(k.where))
	if !private.Value {
		findings[0].Level = core.Warning
	}
	k.session.Report(x, findings...)
	return nil
}

func (k *keyed) keyOrder() error {
	request, err := k.build(k.worked)
	if err != nil {
		return err
	}
	request = withKey(request, "a request with a new key")
	if field := k.Contract.Idempotency.Field; field != nil {
		request.Body = target.WithKey(request.Body, field, &target.Call{Request: &request, Key: request.Key.Value})
	}
	reordered := func() []byte { return jsonv.AppendReversed(nil, request.Body.Value) }
	for _, at := range k.changeable() { // one field alone has no order
		if media := bodyOf(k.subject.op); media != nil && len(at) == 1 && string(reordered()) == jsonv.Encode(request.Body.Value) {
			if body, ok := (generate.Generator{Examples: true}).Other(media.Schema.Compiled(), request.Body.Value, at); ok {
				request.Body = &core.Body{Value: body}
			}
		}
	}
	if string(reordered()) == jsonv.Encode(request.Body.Value) {
		return core.Skipf("the body has no two fields to reorder")
	}
	first, err := k.succeed(request)
	if err != nil {
		return err
	}
	request.Body = &core.Body{Raw: reordered()}
	x, err := k.do(noted(request, "a retry with its fields in another order"))
	if err != nil {
		return err
	}
	rule := rules.IdempotencyKeyOrder
	if x.Class == core.Success {
		rule = rules.IdempotencyReplay
	}
	k.session.Report(x, rules.Replayed(k.Contract, rule, first, x, k.where)...)
	return nil
}
