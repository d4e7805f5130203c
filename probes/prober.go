package probes

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/template"
)

// A prober is one run of one probe.
type prober struct {
	*deriver
	ctx     context.Context //nolint:containedctx // a prober lives no longer than its case's Run
	session core.Session
	surface core.Surface

	offline bool         // no target may be asked for an id
	errand  bool         // answers are only looked at, and no rule judges them
	joined  bool         // the surface has the same things as HTTP
	serving bool         // calls only prepare, witness or clean up
	judging *rules.Judge // set while every answer has been flawless, if that is asked

	// collided is set once a creation meets a conflict, or is turned down after it had worked.
	collided bool
	accepted time.Time // of the latest 202
	sent     int       // requests so far

	working  map[call]*sample
	making   []*resource
	made     map[thingID]*thing
	stubborn []*thing // those whose removal was turned down
	before   map[collection][]string
	random   []string // values that we drew, so that no older thing can have them
}

// A call is an operation on the surface that carries it.
type call struct {
	op  *operation
	via core.Surface
}

func newProber(ctx context.Context, d *deriver, s core.Session, surface core.Surface) *prober {
	return &prober{
		deriver: d, ctx: ctx, session: s, surface: surface,
		working: map[call]*sample{}, made: map[thingID]*thing{}, before: map[collection][]string{},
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
	unsent  bool // another case had the answer, to a request like this one
}

// via returns the surface for a call: the probe's own, or else HTTP. That also
// takes what only serves a probe of the CLI, where it saves a process.
func (p *prober) via(op *operation) core.Surface {
	if p.has(core.HTTP) && (!op.On(p.surface) || p.serving && p.joined && p.surface == core.CLI && p.sameCaller()) {
		return core.HTTP
	}
	return p.surface
}

// serve marks the calls that follow as not under test, until done is called.
func (p *prober) serve() (done func()) {
	was := p.serving
	p.serving = true
	return func() { p.serving = was }
}

// do sends a request. Whatever it makes, rightly or not, is removed afterwards.
func (p *prober) do(request core.Request) (*core.Exchange, error) {
	if err := p.survey(request); err != nil {
		return nil, err
	}
	request = p.withFreshKey(request)
	request.Synthetic = request.Synthetic || p.errand
	p.sent++
	op, running := p.Contract.Operation(request.Operation), p.ctx.Err() == nil
	x, err := p.session.Do(p.ctx, request)
	if err != nil {
		if r := p.creates[op]; r != nil && r.deleter != nil && (errors.Is(err, core.ErrUnanswered) || running && p.ctx.Err() != nil) {
			p.leave("%s got no answer, and may have made a %s", op.Name, r.noun)
		}
		p.judging = nil
		return nil, err
	}
	if p.creates[op] != nil && x.Class == core.Failure && request.Expects == nil {
		p.collided = p.collided || p.working[call{op, request.Via}] != nil || p.Contract.Among(x, core.Answers{{Status: http.StatusConflict}})
	}
	if p.track(x); p.judging != nil {
		again := *x
		again.Class, again.Refusals = "", nil
		if findings, err := p.judging.Exchange(&again); findings != nil || err != nil {
			p.judging = nil
		}
	}
	return x, nil
}

// withFreshKey replaces a key in a body, which would make a replay when it is sent again.
func (p *prober) withFreshKey(request core.Request) core.Request {
	if op := p.Contract.Operation(request.Operation); op != nil && op.Idempotent.Value && request.Key == (core.Key{}) &&
		p.Contract.Idempotency.Field != nil && p.Contract.Idempotency.Travels(request.Via, op) {
		request.Key.Value = template.UUID()
	}
	return request
}

// A stuck error says that no request worked. It is a skip.
type stuck struct {
	error
	last *core.Exchange // nil if nothing could be sent
}

func (s stuck) Unwrap() error { return s.error }

// work returns a sample whose request has just been a success or, failing that, a refusal.
func (p *prober) work(op *operation) (*sample, error) {
	key := call{op, p.via(op)}
	if known := p.working[key]; known != nil {
		return known, nil
	}
	s, err := p.search(op, p.recipes(op))
	if none, isStuck := errors.AsType[stuck](err); isStuck && none.last != nil && !p.turnedAway(none.last) {
		if prepared, failure := p.prepared(op); !core.IsSkip(failure) {
			s, err = prepared, failure
		}
	}
	if err == nil && s.answer.Class == core.Success {
		p.working[key] = s
	}
	return s, err
}

// search tries recipes until one works.
func (p *prober) search(op *operation, recipes []recipe) (*sample, error) {
	var refused *sample
	failure := stuck{error: core.Skipf("no valid request of %s could be made", op.Name)}
	for _, origin := range p.origins(op) {
		for _, r := range recipes {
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
				return s, nil
			case s.answer.Class == core.Refusal && refused == nil:
				refused = s
			case failure.last == nil:
				failure = stuck{core.Skipf("no request of %s worked: it answered %s%s", op.Name, p.told(s.answer), p.advice(op, s.answer)), s.answer}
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

var (
	token    = regexp.MustCompile(`[\w-]+`)
	freeText = regexp.MustCompile(`^[a-z]{12}$`) // as it is generated
)

// told describes an answer in a skip's reason. It leaves out ids and random
// text, so that equal reasons can be shown as one.
func (p *prober) told(x *core.Exchange) string {
	var sent []string
	for _, value := range p.pathOf(x.Request) {
		sent = append(sent, jsonv.Text(value))
	}
	if x.Request.Body != nil {
		for text := range jsonv.Strings(x.Request.Body.Value) {
			sent = append(sent, slices.DeleteFunc(token.FindAllString(text, 8), func(word string) bool { return !freeText.MatchString(word) })...)
		}
	}
	message := strings.TrimPrefix(rules.Outcome(p.Contract, x), x.Outcome())
	return x.Outcome() + token.ReplaceAllStringFunc(message, func(word string) string {
		if slices.Contains(sent, word) || len(word) >= 8 && strings.ContainsAny(word, "0123456789") ||
			slices.ContainsFunc(p.random, func(drawn string) bool { return strings.Contains(word, drawn) }) {
			return "…"
		}
		return word
	})
}

func (p *prober) attempt(s *sample) (err error) {
	if s.request, err = p.build(s); err == nil {
		err = p.tryTwice(s.request)
	}
	if err == nil {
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
	if p.target(op) != nil && p.Contract.Among(x, core.Answers{{Status: http.StatusConflict}}) {
		return "; if it needs a state that probes cannot bring about, call it from a suite"
	}
	return "; give it an example in the contract"
}

// anyWorks returns a skip if requests are tried and none works. A target that
// turns everything down would otherwise pass, or fail, every negative probe.
func (p *prober) anyWorks() error {
	const most = 5
	candidates := slices.DeleteFunc(slices.Clone(p.Contract.Operations), func(op *operation) bool {
		return op.Exclude || !op.On(p.surface) || op.Flaw() != nil || !op.Reads() && (!p.Write || !p.canAddress(op))
	})
	// Plain reads come first, and secured ones show more than an open health check.
	rank := func(op *operation) int {
		model, _ := op.Model()
		return 4*boolInt(!op.Reads()) + 2*boolInt(p.target(op) != nil) + boolInt(model.Security == nil)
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
