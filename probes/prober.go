package probes

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/template"
)

// A prober is one run of one probe.
type prober struct {
	*deriver
	ctx     context.Context //nolint:containedctx // a prober lives no longer than its case's Run
	session core.Session
	surface core.Surface

	offline bool // no target may be asked for an id
	working map[*operation]*sample
	making  []*resource
	made    map[thingID]*thing
	before  map[*resource][]string // ids that were listed before we made any
	random  []string               // values that we drew, so that no older thing can have them
}

func newProber(ctx context.Context, d *deriver, s core.Session, surface core.Surface) *prober {
	return &prober{
		deriver: d, ctx: ctx, session: s, surface: surface,
		working: map[*operation]*sample{}, made: map[thingID]*thing{}, before: map[*resource][]string{},
	}
}

// A sample is a way to make requests of one operation.
type sample struct {
	op     *operation
	recipe recipe
	origin origin
	// The request that worked, and its answer.
	request core.Request
	answer  *core.Exchange
}

// via returns the surface for a call that only serves a probe: the probe's own,
// or else HTTP.
func (p *prober) via(op *operation) core.Surface {
	if op.On(p.surface) || !p.has(core.HTTP) {
		return p.surface
	}
	return core.HTTP
}

// do sends a request. Whatever it makes, rightly or not, is removed afterwards.
func (p *prober) do(request core.Request) (*core.Exchange, error) {
	if err := p.survey(request); err != nil {
		return nil, err
	}
	x, err := p.session.Do(p.ctx, request)
	if err == nil {
		p.track(x)
	}
	return x, err
}

// A stuck error says that no request worked. It is a skip.
type stuck struct {
	error
	last *core.Exchange // nil if nothing could be sent
}

func (s stuck) Unwrap() error { return s.error }

// work returns a sample whose request has just been a success or, failing that, a refusal.
func (p *prober) work(op *operation) (*sample, error) {
	if known := p.working[op]; known != nil {
		return known, nil
	}
	var refused *sample
	failure := stuck{error: core.Skipf("no valid request of %s could be made", op.Name)}
	for _, origin := range p.origins(op) {
		for _, r := range p.recipes(op) {
			s := &sample{op: op, recipe: r, origin: origin}
			err := p.attempt(s)
			switch {
			case core.IsSkip(err):
				if failure.last == nil {
					failure.error = err
				}
			case err != nil:
				return nil, err
			case s.answer.Class == core.Success && p.Contract.Disguised(s.answer) == nil:
				p.working[op] = s
				return s, nil
			case s.answer.Class == core.Refusal && refused == nil:
				refused = s
			case failure.last == nil:
				failure = stuck{core.Skipf("no request of %s worked: it answered %s%s", op.Name, rules.Outcome(p.Contract, s.answer), p.advice(op, s.answer)), s.answer}
			}
			if err == nil && p.turnedAway(s.answer) {
				return nil, failure
			}
			if errors.As(err, new(unaddressed)) || err == nil && p.target(op) != nil && origin != made && p.Contract.Gone(s.answer) {
				break // another body will not help
			}
		}
	}
	if refused != nil {
		return refused, nil
	}
	return nil, failure
}

func (p *prober) attempt(s *sample) (err error) {
	if s.request, err = p.build(s); err == nil {
		s.answer, err = p.do(s.request)
	}
	return err
}

// turnedAway reports whether an answer is about who is calling.
func (p *prober) turnedAway(x *core.Exchange) bool {
	answers := core.Answers{{Status: http.StatusUnauthorized}}
	for _, situation := range []contract.Situation{contract.MissingAuth, contract.BadAuth} {
		if promise := p.Contract.Promise(nil, situation); promise.Stated() {
			answers = append(answers, promise.Answers...)
		}
	}
	return p.Contract.Among(x, answers)
}

func (p *prober) advice(op *operation, x *core.Exchange) string {
	switch {
	case p.turnedAway(x):
		return "; give credentials with --header, or under identities in conform.yaml"
	case p.Contract.Gone(x) && p.target(op) != nil && op.Reads():
		return "; give an existing id under params in conform.yaml"
	}
	return "; give it an example in the contract"
}

// anyWorks returns a skip if requests are tried and none works. A target that
// turns everything down would otherwise pass, or fail, every negative probe.
func (p *prober) anyWorks(first *operation) error {
	const most = 5
	candidates := slices.DeleteFunc(slices.Clone(p.Contract.Operations), func(op *operation) bool {
		return op.Exclude || !op.On(p.surface) || op.Flaw() != nil || !op.Reads() && !(p.Write && p.canAddress(op))
	})
	// Plain reads come first, and secured ones show more than an open health check.
	rank := func(op *operation) int {
		model, _ := op.Model()
		return 8*boolInt(op != first) + 4*boolInt(!op.Reads()) + 2*boolInt(p.target(op) != nil) + boolInt(model.Security == nil)
	}
	slices.SortStableFunc(candidates, func(a, b *operation) int { return rank(a) - rank(b) })
	var failure error
	for _, op := range candidates[:min(most, len(candidates))] {
		_, err := p.work(op)
		none, isStuck := errors.AsType[stuck](err)
		switch {
		case !isStuck:
			return err
		case none.last != nil && p.turnedAway(none.last):
			return err
		case failure == nil && none.last != nil && p.target(op) == nil: // with a made-up id, a failure says nothing
			failure = err
		}
	}
	return failure
}

func boolInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// scope fills the references of the contract's own templates.
func (d *deriver) scope(unique string) template.Scope {
	return func(ref *template.Ref) (any, error) {
		switch ref.Head {
		case "uuid":
			return template.UUID(), nil
		case "unique":
			return unique, nil
		}
		if value, found := ref.Into(d.Vars[ref.Head]); found && value != nil {
			return value, nil
		}
		return nil, core.Skipf("the var %q, which the contract uses at %v, is not set", ref.Head, ref.Where)
	}
}
