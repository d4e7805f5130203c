// Package httptarget sends requests to an HTTP server, each exactly once.
// net/http's Transport cannot promise that: when a kept connection drops, it
// silently sends a GET, or a POST with an Idempotency-Key, a second time.
package httptarget

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/target"
)

// A Target is an HTTP server under one base URL.
type Target struct {
	contract *contract.Contract
	base     *url.URL
	basePath string // escaped, with no slash at its end
	pool     *pool
	gate     target.Gate
}

// New returns the target at base. Nothing is sent or connected yet.
func New(c *contract.Contract, base *url.URL, dialer *Dialer) *Target {
	return &Target{
		contract: c, base: base, basePath: strings.TrimRight(base.EscapedPath(), "/"),
		pool: &pool{dial: func(ctx context.Context) (conn, error) { return dialer.connect(ctx, base) }},
		gate: target.NewGate(),
	}
}

// Close closes the idle connections.
func (t *Target) Close() { t.pool.close() }

// Carries implements target.Target.
func (t *Target) Carries(call *target.Call) error {
	if id := call.Identity; len(id.Headers)+len(id.Query) == 0 && len(id.Env) > 0 && id.Name != core.DefaultIdentity {
		return core.Skipf("the identity %q has no headers", id.Name)
	}
	return nil
}

// Ready implements target.Target.
func (t *Target) Ready(ctx context.Context, call *target.Call) (target.Send, error) {
	return t.ReadyToListen(ctx, call, nil)
}

// ReadyToListen is Ready for a call whose answer may be one event of a stream.
func (t *Target) ReadyToListen(ctx context.Context, call *target.Call, listen Listener) (target.Send, error) {
	x := call.Exchange(core.HTTP)
	request, err := t.build(call, x)
	if err != nil {
		return nil, err
	}
	c, reused, err := t.pool.get(ctx, call.Timeout)
	if err != nil {
		return nil, t.unreachable(ctx, err)
	}
	return func(ctx context.Context) (*core.Exchange, error) {
		if ctx.Err() != nil {
			c.close()
			return nil, context.Cause(ctx)
		}
		aborted, err := t.send(ctx, c, call, request, x, listen)
		if reused && !aborted && errors.Is(err, errUndelivered) {
			if c, err = t.pool.fresh(ctx, call.Timeout); err != nil {
				return nil, t.unreachable(ctx, err)
			}
			aborted, err = t.send(ctx, c, call, request, x, listen)
		}
		if err != nil {
			return x, t.blame(ctx, x, err, aborted, call.Timeout)
		}
		return x, nil
	}, nil
}

// send sends a request, reads its answer into x, and gives up the connection.
func (t *Target) send(ctx context.Context, c conn, call *target.Call, request *http.Request, x *core.Exchange, listen Listener) (aborted bool, err error) {
	start, watchdog := time.Now(), target.Watch(ctx, call.Timeout, call.Grace(), c.close)
	pass := t.gate.Pass(watchdog)
	defer pass.Return() // only once the answer is decoded, which takes more memory than reading it
	var reusable bool
	if call.Abandon {
		err = c.abandon(request, x.HTTP.RequestBody)
	} else {
		reusable, err = exchange(c, request, x, watchdog, pass, listen)
	}
	aborted = watchdog.Stop()
	if x.Took = time.Since(start); reusable && !aborted {
		t.pool.put(c)
	} else {
		c.close()
	}
	if err == nil {
		decode(x)
	}
	return aborted, err
}

// blame decides whose fault a broken exchange is. If the target is still up, it
// is the target's, and is recorded in x. Otherwise nothing can be judged.
func (t *Target) blame(ctx context.Context, x *core.Exchange, cause error, aborted bool, timeout time.Duration) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(cause, target.ErrDown):
		return cause
	case isTLSAlert(cause) && x.HTTP.Status == 0:
		return t.unreachable(ctx, cause) // TLS 1.3 refuses a client's certificate only after the handshake
	case aborted && x.HTTP.Status == 0:
		x.Silence = fmt.Sprintf("no answer within %v", timeout)
	case aborted:
		x.Silence = fmt.Sprintf("the answer did not end within %v", timeout)
	case isMalformed(cause):
		x.Unreadable = flaw(cause)
		return nil
	case x.HTTP.Status == 0:
		x.Silence = "the connection closed before any answer"
	default:
		x.Unreadable = flaw(cause)
	}
	if aborted {
		return nil
	}
	// A process that dies closes its connections a moment before its port.
	const dying = 100 * time.Millisecond
	if err := target.Sleep(ctx, dying); err != nil {
		return err
	}
	if err := t.Reach(ctx, timeout); err != nil {
		x.Silence, x.Unreadable = "", ""
		return target.Downf("the target went down during %s %s: %w", x.HTTP.Method, x.HTTP.URL, err)
	}
	return nil
}

// Reach connects to the target, and sends nothing.
func (t *Target) Reach(ctx context.Context, timeout time.Duration) error {
	c, err := t.pool.fresh(ctx, timeout)
	if err != nil {
		return t.unreachable(ctx, err)
	}
	c.close()
	return nil
}

func (t *Target) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return target.Downf("cannot reach %s: %w%s", t.base.Host, err, TLSHint(err))
}
