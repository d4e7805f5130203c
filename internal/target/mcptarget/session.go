package mcptarget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/version"
)

// The revisions of the protocol.
const (
	modern      = "2026-07-28" // has no handshake
	handshaking = "2025-11-25" // the last that has one; a server may answer with an older one
)

// discovering is how long server/discover is waited for at first. A server of an
// older revision may ignore it.
const discovering = time.Second

// A session is one identity's conversation with the server.
type session struct {
	connect  func(*core.Identity) (transport, error)
	identity *core.Identity
	log      *junkLog
	calls    sync.WaitGroup // that are under way
	lastID   atomic.Int64

	mu sync.Mutex // held while the session opens
	transport
	revision string
	tools    map[string]*listing
	greeting []string // junk from before the first call, which concerns every call
	// A session that failed to open is not tried again, unless it was only turned away.
	failure error
	broken  *reply
}

func (s *session) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hangUp()
}

func (s *session) hangUp() {
	if s.transport != nil {
		s.transport.close()
		s.log.note(s.junk(), false)
	}
	s.transport, s.revision, s.tools = nil, "", nil
}

// ready opens the session if need be, and readies a tool call.
func (s *session) ready(ctx context.Context, call *target.Call, tool core.Tool, x *core.MCPExchange) (ask, error) {
	instead, err := s.ensure(ctx, call)
	if err != nil || instead != nil {
		return func(context.Context) (*reply, error) { return instead, nil }, err
	}
	listed := s.tools[tool.Name]
	if x.Revision, x.Listed = s.revision, listed != nil; listed != nil {
		x.Output = listed.output()
	}
	if tool.Lookup {
		nothing := core.Content{Value: map[string]any{"result": map[string]any{"content": []any{}}}}
		return func(context.Context) (*reply, error) { return &reply{content: nothing, junk: s.greeting}, nil }, nil
	}
	m := s.request("tools/call", map[string]any{"name": tool.Name, "arguments": tool.Arguments}, call.Timeout)
	if m.grace = call.Grace(); s.revision == modern {
		listed.mirror(tool, m.headers)
	}
	send, err := s.transport.ready(ctx, m)
	return func(ctx context.Context) (*reply, error) {
		r, err := send(ctx)
		if err == nil {
			r.junk = slices.Concat(s.junk(), s.greeting)
			s.log.note(r.junk, true)
		}
		return r, err
	}, err
}

// ensure opens the session. If the server answered but did not let it open,
// that reply stands for the call's.
func (s *session) ensure(ctx context.Context, call *target.Call) (instead *reply, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tools != nil || s.failure != nil || s.broken != nil {
		return s.broken, s.failure
	}
	step, r, err := s.open(ctx, call)
	if err == nil && r == nil {
		s.greeting = s.junk()
		return nil, nil
	}
	if err == nil {
		r.junk = s.junk()
		s.log.note(r.junk, true)
	}
	s.hangUp()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		s.failure = err
	case r.silence != "":
		r.silence, s.broken = step+": "+r.silence, r
	case r.unreadable != "" && !r.foreign:
		r.unreadable, s.broken = step+": "+r.unreadable, r
	case turnedAway(r.status):
		return r, nil
	default:
		s.failure = fmt.Errorf("the MCP server answered %s with %v", step, r)
	}
	return s.broken, s.failure
}

// turnedAway reports whether an HTTP status is about the caller or the moment,
// and not about the message.
func turnedAway(status int) bool {
	return slices.Contains([]int{http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusTooManyRequests, http.StatusServiceUnavailable}, status)
}

// open agrees on a revision and lists the tools. It returns the step that did not
// succeed with its reply, or none.
func (s *session) open(ctx context.Context, call *target.Call) (step string, failed *reply, err error) {
	if s.transport, err = s.connect(call.Identity); err != nil {
		return "", nil, err
	}
	first, err := s.discover(ctx, min(discovering, call.Timeout))
	if errors.Is(err, errExited) { // some servers die of a method that they do not know
		s.hangUp()
		first = &reply{}
		s.transport, err = s.connect(call.Identity)
	}
	if err == nil && s.revision == "" {
		failed, err = s.initialize(ctx, call.Timeout)
	}
	if failed != nil && failed.silence == "" && first.silence != "" { // it was only slow to start
		_, err = s.discover(ctx, call.Timeout)
	}
	if failed != nil && err == nil && turnedAway(first.status) { // a modern server has no other handshake to try
		failed = first
	}
	if err != nil || s.revision == "" {
		return "initialize", failed, err
	}
	s.tools, failed, err = s.list(ctx, call.Timeout)
	if failed != nil && !call.AsDefault() { // what the tool says to this caller is still to be seen
		s.tools, failed = map[string]*listing{}, nil
	}
	return "tools/list", failed, err
}

func client() map[string]any { return map[string]any{"name": "conform", "version": version.String()} }

// discover sets the revision if the server speaks the modern one.
func (s *session) discover(ctx context.Context, timeout time.Duration) (*reply, error) {
	s.revision = modern
	r, err := s.exchange(ctx, s.request("server/discover", map[string]any{}, timeout))
	if err != nil || !slices.Contains(member[[]any](r.result(), "supportedVersions"), any(modern)) {
		s.revision = ""
	}
	return r, err
}

func (s *session) initialize(ctx context.Context, timeout time.Duration) (failed *reply, err error) {
	offer := map[string]any{"protocolVersion": handshaking, "capabilities": map[string]any{}, "clientInfo": client()}
	r, err := s.exchange(ctx, s.request("initialize", offer, timeout))
	if err != nil || r.result() == nil {
		return r, err
	}
	s.revision = cmp.Or(member[string](r.result(), "protocolVersion"), handshaking)
	done := s.request("notifications/initialized", map[string]any{}, timeout)
	done.id = 0
	_, err = s.exchange(ctx, done)
	return nil, err
}

// request returns a message in the session's revision.
func (s *session) request(method string, params map[string]any, timeout time.Duration) *message {
	m := &message{id: s.lastID.Add(1), method: method, params: params, timeout: timeout, headers: map[string]string{}}
	if s.revision != "" {
		m.headers[revisionHeader] = s.revision
	}
	if s.revision == modern {
		const prefix = "io.modelcontextprotocol/"
		m.headers["Mcp-Method"] = method
		params["_meta"] = map[string]any{prefix + "protocolVersion": modern, prefix + "clientInfo": client(), prefix + "clientCapabilities": map[string]any{}}
	}
	return m
}

func (s *session) exchange(ctx context.Context, m *message) (*reply, error) {
	send, err := s.transport.ready(ctx, m)
	if err != nil {
		return nil, err
	}
	return send(ctx)
}
