package probes

import (
	"slices"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
)

// A trial is a request that worked, with one thing made wrong.
type trial struct {
	request core.Request // its Note says what is wrong
	sound   core.Request // before the change
	rule    *rules.Rule
	promise contract.Promise
	also    []contract.Promise // other answers that are right too
	where   core.Pos           // the constraint that is broken
	// mayPass marks a wrong that a server may overlook, though not crash on.
	mayPass bool
}

// A family is the trials of one case.
type family struct {
	name, detail string
	// start adapts the sample, if the trials need more than any request that works.
	start  func(*prober, *sample) (*sample, error)
	trials func(valid core.Request) []trial
	// keepsThing is set if the trials go on with the thing that one of them changed.
	keepsThing bool
	// usuallyWorks is set if a trial is worth the witness only once it has been turned down.
	usuallyWorks bool
}

func (s subject) trial(valid core.Request, note string, rule *rules.Rule, situation contract.Situation) trial {
	valid.Note = note
	return trial{request: valid, rule: rule, promise: s.Contract.Promise(s.op, situation)}
}

// try runs a family's trials.
func (p *prober) try(op *operation, f family) error {
	worked, err := p.start(op)
	if err == nil && f.start != nil {
		worked, err = f.start(p, worked)
	}
	if err != nil {
		return err
	}
	sent, err := p.each(worked, f, func(t trial) (*core.Exchange, error) {
		x, err := p.send(t)
		if err == nil {
			err = p.judge(t, x, worked)
		}
		return x, err
	})
	if err == nil && sent == 0 {
		return core.Skipf("no request that %s can carry breaks this input", p.surface)
	}
	return err
}

// each calls run with each trial that the surface can carry, and counts them.
func (p *prober) each(worked *sample, f family, run func(trial) (*core.Exchange, error)) (sent int, err error) {
	var trials []trial
	var valid core.Request
	for i, stale := 0, true; stale || i < len(trials); i++ {
		if stale { // the last request may have used up its thing
			if valid, err = p.next(worked); err != nil {
				return sent, err
			}
			if trials, stale = f.trials(valid), false; i >= len(trials) {
				break
			}
		}
		if p.session.Carries(trials[i].request) != nil {
			continue
		}
		trials[i].sound = valid
		x, err := run(trials[i])
		if err != nil {
			return sent, err
		}
		sent, stale = sent+1, x.Class != core.Failure && i+1 < len(trials) && !f.keepsThing
	}
	return sent, nil
}

func (p *prober) send(t trial) (*core.Exchange, error) {
	p.claim(t)
	t.request.Expects = slices.Concat(t.request.Expects, t.promise.Answers)
	return p.do(t.request)
}

func (p *prober) kept(t trial, x *core.Exchange) bool {
	c := p.Contract
	// A CLI or an MCP server may turn bad input down before any backend sees it.
	itself := x.CLI != nil && x.Codes == nil && x.Flagged && slices.Contains(c.CLI.Usage.Value, x.CLI.Exit) || x.MCP != nil && x.MCP.InvalidArguments()
	return c.Keeps(x, t.promise) || t.mayPass && x.Class != core.Failure || itself && t.rule != rules.InputNotFound ||
		slices.ContainsFunc(t.also, func(other contract.Promise) bool { return c.Keeps(x, other) })
}

// judge reports a trial's wrong answer, unless the valid request gets it too by
// now, as when a token has expired or another case has removed a listed id.
func (p *prober) judge(t trial, x *core.Exchange, worked *sample) error {
	if p.kept(t, x) {
		return nil
	}
	if x.Class != core.Success {
		request, err := p.next(worked)
		if err != nil {
			return err
		}
		control, err := p.do(request)
		if err != nil {
			return err
		}
		if control.Class == core.Failure && control.Outcome() == x.Outcome() {
			return core.Skipf("the request that had worked now gets %s", p.told(control))
		}
	}
	if t.mayPass && !t.promise.Stated() { // the other rules have judged it
		return nil
	}
	p.session.Report(x, rules.Rejected(p.Contract, t.rule, t.promise, x, t.where)...)
	return nil
}
