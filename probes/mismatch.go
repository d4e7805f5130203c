package probes

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/target"
)

// mismatch changes each field in turn, since a digest may leave one out.
func (k *keyed) mismatch() error {
	most := 24
	if k.surface == core.CLI { // each field costs four processes
		most = 2
	}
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
		if err != nil {
			return err
		} else if !ok {
			continue
		}
		request := withKey(pair[0], "a request with a new key")
		first, err := k.succeed(request)
		if core.IsSkip(err) {
			continue
		} else if err != nil {
			return err
		}
		other := noted(pair[1], "its key with another body"+at.String()[1:])
		other.Key, other.Expects = request.Key, promise.Answers
		x, moved, err := k.watched(other)
		if err != nil {
			return err
		}
		if k.session.Report(x, rules.Mismatched(k.Contract, promise, first, x, k.where)...) {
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
	body := k.worked.request.Body.Value
	places := leaves(nil, body)
	if fields, isObject := body.(map[string]any); isObject && bodyOf(k.subject.op) != nil {
		for _, name := range bodyOf(k.subject.op).Schema.Properties() {
			if _, has := fields[name]; !has {
				places = append(places, jsonv.Location{}.Field(name))
			}
		}
	}
	// Another key is no mismatch.
	return slices.DeleteFunc(places, func(at jsonv.Location) bool {
		return slices.Equal(at, k.Contract.Idempotency.Field) || !k.subject.takes("body", at[0].Name)
	})
}

// leaves returns the places below one that hold a plain value; of a list, the first.
func leaves(at jsonv.Location, value any) (places []jsonv.Location) {
	list, _ := value.([]any)
	switch fields, isObject := value.(map[string]any); {
	case isObject:
		for _, name := range jsonv.Keys(fields) {
			places = append(places, leaves(at.Field(name), fields[name])...)
		}
	case len(list) > 0:
		return leaves(at.Item(0), list[0])
	case len(at) > 0:
		places = append(places, at)
	}
	return places
}

// another returns a body with another valid value at a place.
func (k *keyed) another(body any, at jsonv.Location) (other any, ok bool, err error) {
	// Any other id might be a real one, so it comes from a new request.
	if old, present := at.Get(body); k.holdsID(k.subject.op, body, at) || k.isOurs(old) {
		if !present || k.atOwnID(k.subject.op, at) && k.creates[k.subject.op] == nil {
			return nil, false, nil
		}
		request, err := k.build(k.worked)
		if err != nil {
			return nil, false, err
		}
		id, found := at.Get(request.Body.Value)
		return at.Set(body, id), found && !jsonv.Equal(id, old), nil
	}
	var compiled *jsonschema.Schema
	if media := bodyOf(k.subject.op); media != nil {
		compiled = media.Schema.Compiled()
	}
	// An example is the likeliest to be accepted, but one of an object or a list may hold ids.
	types := schema.Types(generate.SchemaAt(compiled, body, at))
	harmless := !slices.Contains(types, "object") && !slices.Contains(types, "array") && !k.collided && !namesUnique(generate.NameAt(at))
	other, ok = generate.Generator{Seed: k.Seed, Examples: harmless}.Other(compiled, body, at)
	return other, ok, nil
}

// changed returns a new request, and the same with another value at a place.
func (k *keyed) changed(at jsonv.Location) (pair [2]core.Request, ok bool, err error) {
	request, err := k.build(k.worked)
	if err != nil {
		return pair, true, err
	}
	_, present := at.Get(request.Body.Value)
	body, ok, err := k.another(request.Body.Value, at)
	if !present && ok { // to a server, one value may be the same as none
		request.Body = &core.Body{Value: body}
		body, ok, err = k.another(body, at)
	}
	if err != nil {
		return pair, true, err
	}
	pair = [2]core.Request{request, noted(request, "a valid request with another body")}
	pair[1].Body = &core.Body{Value: body}
	return pair, ok && k.session.Carries(pair[1]) == nil, nil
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
		if len(at) == 1 && string(reordered()) == jsonv.Encode(request.Body.Value) {
			if body, ok, _ := k.another(request.Body.Value, at); ok {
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
