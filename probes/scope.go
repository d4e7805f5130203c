package probes

import (
	"cmp"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
)

// scope sends one caller's key as another.
func (k *keyed) scope() error {
	request, first, err := k.firstThenStranger()
	if err != nil {
		return err
	}
	x, err := k.do(noted(request, "another identity's key"))
	if err != nil {
		return err
	}
	same := rules.Difference(k.Contract, first, x) == ""
	if !same && x.Class != core.Failure {
		return nil
	}
	// The same again, with a key for each, shows what sharing the key has changed.
	request, first, err = k.firstThenStranger()
	if err != nil {
		return err
	}
	control, err := k.do(withKey(request, "the same request with a key of its own"))
	if err != nil {
		return err
	}
	got := "the first caller's answer"
	switch {
	case same && rules.Difference(k.Contract, first, control) == "":
		if swallowed, err := k.swallowed(); !swallowed {
			return err
		}
		got = "no effect, where a key of its own has one"
	case same:
	case control.Class == core.Success:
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

// firstThenStranger is first, with the request handed on to another caller.
func (k *keyed) firstThenStranger() (core.Request, *core.Exchange, error) {
	request, first, err := k.first()
	request.As = k.subject.stranger()
	return request, first, err
}

// swallowed asks the witness whether a second caller's request is taken for a
// replay, where every answer is the same.
func (k *keyed) swallowed() (_ bool, err error) {
	unseen := core.Skipf("every caller gets the same answer, so a shared key would not show")
	if k.meter, err = k.calibrate(k.subject.witnessed(), k.worked); k.meter == nil || err != nil {
		return false, cmp.Or(err, unseen)
	}
	request, _, err := k.firstThenStranger()
	if err != nil {
		return false, err
	}
	if _, moved, err := k.watched(noted(request, "another identity's key")); err != nil || moved.Sign() != 0 {
		return false, err
	}
	if _, moved, err := k.watched(withKey(request, "the same request with a key of its own")); err != nil || moved.Sign() == 0 {
		return false, cmp.Or(err, unseen)
	}
	return true, nil
}

// otherPath sends a key and its body to another thing. A server may keep its keys
// by path or call that a mismatch, but it may not answer for the first thing.
func (k *keyed) otherPath() error {
	request, first, err := k.first()
	if err != nil {
		return err
	}
	other, err := k.build(k.worked)
	if err != nil {
		return err
	}
	request.Params, request.Expects = other.Params, k.Contract.Promise(k.subject.op, contract.KeyMismatch).Answers
	x, err := k.do(noted(request, "its key on another path"))
	if err != nil || rules.Difference(k.Contract, first, x) != "" {
		return err
	}
	// Every new thing may give the same answer.
	if other, err = k.build(k.worked); err != nil {
		return err
	}
	request.Params = other.Params
	control, err := k.do(withKey(request, "the same request on a third path, with a key of its own"))
	if err == nil && control.Class == core.Success && rules.Difference(k.Contract, first, control) != "" {
		k.session.Report(x, rules.IdempotencyMismatch.Broken("a mismatch, or an answer about the other path", "the first path's answer", k.where)...)
	}
	return err
}
