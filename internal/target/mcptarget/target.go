// Package mcptarget calls the tools of an MCP server, over stdio or streamable
// HTTP. It speaks JSON-RPC itself: an SDK's client mends, rounds or repeats what
// a server gets wrong, and so hides it.
package mcptarget

import (
	"context"
	"fmt"
	"net/url"
	"sync"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/target/httptarget"
	"github.com/conform/conform/internal/target/process"
)

// A Target is an MCP server. Each identity has a session of its own.
type Target struct {
	contract *contract.Contract
	connect  func(*core.Identity) (transport, error)
	fits     func(*target.Call) error
	release  func()

	mu       sync.Mutex
	sessions map[string]*session // by the identity's name
	closing  sync.WaitGroup
	junk     junkLog
}

// NewStdio returns the server that a command starts. backend, if given, is the
// HTTP server that it is pointed at.
func NewStdio(c *contract.Contract, command []string, backend string) *Target {
	program := process.Find(command)
	return &Target{
		contract: c, fits: (*target.Call).NeedsEnv, release: func() {}, sessions: map[string]*session{},
		connect: func(id *core.Identity) (transport, error) {
			return startStdio(program, program.Launch(c.CLI, backend, id))
		},
	}
}

// NewHTTP returns the server at a URL.
func NewHTTP(c *contract.Contract, address *url.URL, dialer *httptarget.Dialer) *Target {
	server, errands := httptarget.New(c, address, dialer), httptarget.New(c, address, dialer)
	return &Target{
		contract: c, fits: server.Carries, sessions: map[string]*session{},
		release: func() { server.Close(); errands.Close() },
		connect: func(id *core.Identity) (transport, error) { return newStreamable(server, errands, address, id), nil },
	}
}

// Close ends every session.
func (t *Target) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.sessions {
		t.closing.Go(s.close)
	}
	t.closing.Wait()
	clear(t.sessions)
	t.release()
}

// LateJunk returns, after Close, what a server printed after its last answer, if no
// exchange has shown that it prints junk.
func (t *Target) LateJunk() []string { return t.junk.unseen() }

// Carries implements target.Target.
func (t *Target) Carries(call *target.Call) error {
	if err := t.fits(call); err != nil {
		return err
	}
	_, err := toolOf(&t.contract.Idempotency, call)
	return err
}

// session returns a call's session, and what to do once the call is over.
// A credential that was tampered with is used once, and so is its session.
func (t *Target) session(call *target.Call) (s *session, done func()) {
	if call.Tamper != nil {
		s = &session{connect: t.connect, log: &t.junk}
		return s, s.close
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if s = t.sessions[call.Identity.Name]; s == nil || s.identity != call.Identity {
		if old := s; old != nil { // a login has renewed the credentials
			t.closing.Go(func() { old.calls.Wait(); old.close() })
		}
		s = &session{connect: t.connect, identity: call.Identity, log: &t.junk}
		t.sessions[call.Identity.Name] = s
	}
	s.calls.Add(1)
	return s, s.calls.Done
}

// Ready implements target.Target.
func (t *Target) Ready(ctx context.Context, call *target.Call) (target.Send, error) {
	tool, err := toolOf(&t.contract.Idempotency, call)
	if err != nil {
		return nil, err
	}
	x := call.Exchange(core.MCP)
	x.MCP = &core.MCPExchange{Tool: tool.Name, Arguments: jsonv.Append(nil, tool.Arguments)}
	if call.Op == nil && !tool.Lookup {
		x.Operation = t.boundTo(tool.Name)
	}
	s, done := t.session(call)
	ask, err := s.ready(ctx, call, tool, x.MCP)
	if err != nil {
		done()
		return nil, blame(ctx, call, err)
	}
	return func(ctx context.Context) (*core.Exchange, error) {
		defer done()
		r, err := ask(ctx)
		if err != nil {
			return nil, blame(ctx, call, err)
		}
		return x, record(x, r)
	}, nil
}

// boundTo returns the one operation that a tool stands for, or "".
func (t *Target) boundTo(tool string) string {
	name := ""
	for _, op := range t.contract.Operations {
		if op.Tool.Value == tool && name != "" {
			return ""
		} else if op.Tool.Value == tool {
			name = op.Name
		}
	}
	return name
}

// blame words a session's failure. A server may rightly refuse to start with a
// bad credential, so only the default identity's says that the target is down.
func blame(ctx context.Context, call *target.Call, err error) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case call.AsDefault():
		return target.Downf("%w", err)
	case call.Tamper != nil:
		return core.Skipf("with %s: %v", call.Note, err)
	}
	return fmt.Errorf("as %s: %s", call.Identity.Name, err.Error())
}
