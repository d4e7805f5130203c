package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/template"
)

// A session is one run of one case. A case uses it from one goroutine.
type session struct {
	*Runner
	current *core.Case
	record

	loggingIn bool
	cleaning  bool
	undo      []func(context.Context) error
	scratch   string
}

// Do implements core.Session.
func (s *session) Do(ctx context.Context, request core.Request) (*core.Exchange, error) {
	call, err := s.admit(ctx, &request)
	if err != nil {
		return nil, err
	}
	x, err := s.send(ctx, call)
	return s.settle(ctx, call, x, err)
}

// Race implements core.Session.
func (s *session) Race(ctx context.Context, requests ...core.Request) ([]*core.Exchange, error) {
	calls, err := s.admitAll(ctx, requests)
	if err != nil {
		return nil, err
	}
	gate, callOff := context.WithCancel(ctx)
	defer callOff()
	answers, errs := make([]*core.Exchange, len(calls)), make([]error, len(calls))
	var done sync.WaitGroup
	ready, release := make(chan error, len(calls)), make(chan struct{})
	for i, call := range calls {
		done.Go(func() {
			var send target.Send
			send, errs[i] = s.Targets[call.Via].Ready(ctx, call)
			ready <- errs[i]
			if <-release; send != nil {
				answers[i], errs[i] = send(gate)
			}
		})
	}
	unready := gather(ready, len(calls))
	if unready != nil {
		callOff() // a race that some cannot start proves nothing
	}
	close(release)
	done.Wait()
	if unready != nil {
		s.observeHealth(calls[0].Via, nil, unready)
		return nil, unready
	}
	for i, call := range calls {
		answers[i], errs[i] = s.settle(ctx, call, answers[i], errs[i])
	}
	return answers, cmp.Or(errs...)
}

// gather waits for n requests to be ready, and returns the first error. It waits only
// a while after the first: a server that attends to one connection at a time takes no
// more once its backlog is full. The late ones leave as they can.
func gather(ready <-chan error, n int) error {
	const patience = 500 * time.Millisecond
	err := <-ready
	late := time.After(patience)
	for i := 1; i < n && err == nil; i++ {
		select {
		case err = <-ready:
		case <-late:
			return nil
		}
	}
	return err
}

func (s *session) admitAll(ctx context.Context, requests []core.Request) ([]*target.Call, error) {
	calls := make([]*target.Call, len(requests))
	for i := range requests {
		var err error
		if calls[i], err = s.admit(ctx, &requests[i]); err != nil {
			return nil, err
		}
		// They leave together, so the rate is kept on average.
		if err := s.pace(ctx); err != nil {
			return nil, err
		}
	}
	// Targets ask for the folder from several goroutines.
	if calls[0].Via == core.CLI {
		if _, err := s.Scratch(); err != nil {
			return nil, err
		}
	}
	return calls, nil
}

// Carries implements core.Session.
func (s *session) Carries(request core.Request) error {
	_, err := s.resolve(&request)
	return err
}

// resolve looks up what a request names, and checks that it can be sent whole.
func (s *session) resolve(request *core.Request) (*target.Call, error) {
	request.Via = cmp.Or(request.Via, s.current.Surface)
	call := &target.Call{Request: request, Key: request.Key.Value, Timeout: s.Timeout, Scratch: s.Scratch}
	if request.Operation != "" {
		call.Op = s.Contract.Operation(request.Operation)
		if call.Key == "" && !request.Key.None && call.Op.Idempotent.Value && s.Contract.Idempotency.Travels(request.Via, call.Op) {
			call.Key = template.UUID()
		}
	}
	caller := s.Callers[cmp.Or(request.As, core.DefaultIdentity)]
	if caller == nil {
		return nil, core.Skipf("the identity %q is not in conform.yaml", request.As)
	}
	call.Identity = caller.Identity
	t := s.Targets[request.Via]
	if t == nil {
		return nil, core.Skipf("a step needs the %s surface, which was not given", request.Via)
	}
	return call, t.Carries(call)
}

// admit is the gate that every request passes.
func (s *session) admit(ctx context.Context, request *core.Request) (*target.Call, error) {
	call, err := s.resolve(request)
	switch {
	case err != nil:
		return nil, err
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case s.current.Derived && !s.Write && s.writes(call):
		return nil, errors.New("a probe tried to write without --write, which is a bug; nothing was sent")
	case !s.cleaning: // cleanup is always worth a try
		if err := s.health[call.Via].err(); err != nil {
			return nil, err
		}
	}
	if call.Op != nil {
		if err := call.Op.Flaw(); err != nil {
			return nil, fmt.Errorf("cannot check %s: %w", call.Op.Name, err)
		}
	}
	if caller := s.Callers[call.Identity.Name]; caller.Login != nil {
		if call.Identity, err = s.signedIn(ctx, caller, nil); err != nil {
			return nil, err
		}
	}
	if request.Tamper != nil {
		call.Identity = new(request.Tamper(*call.Identity))
	}
	return call, nil
}

func (s *session) writes(call *target.Call) bool {
	switch {
	case call.Backend != "": // it goes to our own stand-in
		return false
	case call.Op != nil:
		return !call.Op.Reads()
	case call.Route != nil:
		op := s.Contract.Match(call.Route.Method, call.Route.Path)
		return !spec.IsSafe(call.Route.Method) && (op == nil || !op.ReadOnly)
	}
	return call.Tool != nil && !call.Tool.Lookup
}

func (s *session) pace(ctx context.Context) error {
	if s.limiter == nil {
		return nil
	}
	return s.limiter.Wait(ctx)
}

func (s *session) send(ctx context.Context, call *target.Call) (*core.Exchange, error) {
	if err := s.pace(ctx); err != nil {
		return nil, err
	}
	send, err := s.Targets[call.Via].Ready(ctx, call)
	if err != nil {
		return nil, err
	}
	return send(ctx)
}

// settle judges an answer, and sends the call again while the design allows it.
func (s *session) settle(ctx context.Context, call *target.Call, x *core.Exchange, err error) (*core.Exchange, error) {
	renewed := false
	for retries := 0; ; x, err = s.send(ctx, call) {
		if err == nil {
			err = s.observe(x)
		}
		if s.observeHealth(call.Via, x, err); err != nil {
			return nil, err
		}
		switch {
		case call.Abandon:
			return x, nil
		case !x.Answered():
			return nil, fmt.Errorf("%w: %s", core.ErrUnanswered, x.Silence+x.Unreadable)
		case x.Class != core.Failure || call.Synthetic || s.Contract.Expected(x):
			return x, nil
		case !renewed && s.mayRenew(call, x):
			renewed = true
			if call.Identity, err = s.signedIn(ctx, s.Callers[call.Identity.Name], call.Identity); err != nil {
				return nil, err
			}
		case !s.Contract.Busy(x):
			return x, nil
		default:
			if err := s.backOff(ctx, call, x, retries); err != nil {
				return nil, err
			}
			retries++
		}
	}
}

// backOff waits before a retry, or says why there is none.
func (s *session) backOff(ctx context.Context, call *target.Call, x *core.Exchange, retries int) error {
	const first, longest = 100 * time.Millisecond, 5 * time.Second
	wait := min(first<<min(retries, 8), longest, s.Timeout)
	if asked, ok := rules.RetryAfter(x.Header().Get("Retry-After"), time.Now()); ok {
		wait = asked
	}
	busy := func(kind error, why string) error {
		s.health[call.Via].putOff(x)
		return fmt.Errorf("%w: %s, %s", kind, x.Outcome(), why)
	}
	switch {
	case x.Key == "" && (s.writes(call) || call.Exec != nil):
		return busy(core.ErrBusy, "and a write with no idempotency key is never sent again")
	case wait > s.Timeout:
		return busy(core.ErrBusy, fmt.Sprintf("with a Retry-After beyond the timeout of %v", s.Timeout))
	case retries >= s.Retries:
		return busy(core.ErrRetried, "after "+core.Count(retries+1, "attempt"))
	}
	return target.Sleep(ctx, wait)
}

func (s *session) mayRenew(call *target.Call, x *core.Exchange) bool {
	return call.Tamper == nil && s.Callers[call.Identity.Name].Login != nil &&
		s.Contract.Among(x, core.Answers{{Status: http.StatusUnauthorized}})
}

// Cleanup implements core.Session.
func (s *session) Cleanup(undo func(context.Context) error) { s.undo = append(s.undo, undo) }

// cleanUp outlives an interruption; each of its requests has the step's timeout.
func (s *session) cleanUp(ctx context.Context) {
	s.cleaning = true
	for len(s.undo) > 0 {
		undo := s.undo[len(s.undo)-1]
		s.undo = s.undo[:len(s.undo)-1]
		if err := guarded(func() error { return undo(context.WithoutCancel(ctx)) }); err != nil {
			s.leftovers = append(s.leftovers, err.Error())
		}
	}
	if s.scratch != "" {
		if err := os.RemoveAll(s.scratch); err != nil {
			s.leftovers = append(s.leftovers, err.Error())
		}
	}
}

// Scratch implements core.Session.
func (s *session) Scratch() (_ string, err error) {
	if s.scratch == "" {
		s.scratch, err = os.MkdirTemp("", "conform-")
	}
	return s.scratch, err
}
