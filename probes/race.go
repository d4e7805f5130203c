package probes

import (
	"slices"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/target"
)

// inFlightFor is how long a key may stay "in flight" once nobody waits for it.
const inFlightFor = 5 * time.Second

// race releases duplicates at one instant. From outside an overlap cannot be
// forced, so it is tried several times.
func (k *keyed) race() error {
	rounds, copies := 3, 16
	if k.surface == core.CLI { // each copy is a process, and they never start close enough to need more
		rounds, copies = 1, 8
	}
	for range rounds {
		request, err := k.build(k.worked)
		if err != nil {
			return err
		}
		request = withKey(request, core.Count(copies, "simultaneous duplicate"))
		request.Expects = k.Contract.Promise(k.subject.op, contract.KeyInFlight).Answers
		var answers []*core.Exchange
		var last *core.Exchange
		moved, err := k.meter.around(request, func() (err error) {
			answers, err = k.session.Race(k.ctx, slices.Repeat([]core.Request{request}, copies)...)
			for _, x := range answers {
				if x != nil {
					k.track(x)
				}
			}
			if err == nil {
				last, err = k.settled(noted(request, "a replay after simultaneous duplicates"))
			}
			return err
		})
		if err != nil {
			return err
		}
		if failed, err := k.judgeRace(answers, last); failed || err != nil {
			return err
		}
		k.tooMany(rules.IdempotencyRace, answers[0], moved, 1)
	}
	return nil
}

func (k *keyed) judgeRace(answers []*core.Exchange, last *core.Exchange) (failed bool, err error) {
	all := append(answers, last)
	winner := slices.IndexFunc(all, func(x *core.Exchange) bool { return x.Class == core.Success })
	if winner < 0 {
		if err := k.blameKey(last); err != nil {
			return false, err
		}
		return k.session.Report(last, rules.IdempotencyRace.Broken("one of the duplicates to succeed", "none did; at last "+last.Outcome(), k.where)...), nil
	}
	for _, x := range all {
		if x != last && rules.InFlight(k.Contract, x) {
			continue
		}
		if difference := rules.Difference(k.Contract, all[winner], x); difference != "" {
			return k.session.Report(x, rules.IdempotencyRace.Broken("one answer for all duplicates, or key-in-flight", difference, k.where)...), nil
		}
	}
	return false, nil
}

// blameKey returns a skip if an error may be about the request, and not about its key.
func (k *keyed) blameKey(x *core.Exchange) error {
	if k.wary {
		return core.Skipf("%s answered %s, which may be a conflict with another thing", k.subject.op.Name, k.told(x))
	}
	_, _, err := k.first()
	return err
}

// settled sends a request until it is no longer answered as in flight.
func (k *keyed) settled(request core.Request) (*core.Exchange, error) {
	request.Expects = k.Contract.Promise(k.subject.op, contract.KeyInFlight).Answers
	for deadline, pause := time.Now().Add(inFlightFor), 10*time.Millisecond; ; pause = min(2*pause, time.Second) {
		x, err := k.do(request)
		if err != nil || !rules.InFlight(k.Contract, x) || time.Now().After(deadline) {
			return x, err
		}
		if err := target.Sleep(k.ctx, pause); err != nil {
			return nil, err
		}
	}
}

// lostAnswer hangs up before the answer and retries: once while the handler may
// still be running, and once after it has ended.
func (k *keyed) lostAnswer() error {
	handling := min(k.worked.answer.Took*2+60*time.Millisecond, inFlightFor)
	for _, delay := range []time.Duration{2 * time.Millisecond, handling} {
		request, err := k.build(k.worked)
		if err != nil {
			return err
		}
		request = withKey(request, "a request whose answer was lost, and its retry")
		var retry *core.Exchange
		moved, err := k.meter.around(request, func() error {
			lost := request
			lost.Abandon = true
			_, err := k.do(lost)
			if err == nil {
				err = target.Sleep(k.ctx, delay)
			}
			if err == nil {
				retry, err = k.settled(request)
			}
			if err == nil {
				err = target.Sleep(k.ctx, handling-delay)
			}
			return err
		})
		if err != nil {
			return err
		}
		if retry.Class != core.Success {
			if err := k.blameKey(retry); err != nil {
				return err
			}
			k.session.Report(retry, rules.IdempotencyLostAnswer.Broken("the retry to get the answer that was lost", rules.Outcome(k.Contract, retry), k.where)...)
			return nil
		}
		if k.tooMany(rules.IdempotencyLostAnswer, retry, moved, 1); k.meter != nil && moved.Sign() == 0 {
			if _, err := k.calibrate(k.meter.witness, k.worked); err != nil {
				return err
			}
			k.session.Report(retry, rules.IdempotencyLostAnswer.Broken("one effect of "+request.Note, retry.Outcome()+", yet the witness did not move", k.meter.witness.Where)...)
		}
		replay, err := k.do(noted(request, "a replay after a lost answer"))
		if err != nil {
			return err
		}
		k.session.Report(replay, rules.Replayed(k.Contract, rules.IdempotencyLostAnswer, retry, replay, k.where)...)
	}
	return nil
}
