// Package target is what the runner needs of a surface. Targets record what
// happened, and judge nothing.
package target

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/spec"
)

// A Target sends requests on one surface. It is safe for concurrent use.
type Target interface {
	// Carries returns a skip if the surface cannot send all of the call.
	Carries(*Call) error
	// Ready does all that comes before sending, such as connecting.
	Ready(context.Context, *Call) (Send, error)
	Close()
}

// A Send sends a readied call exactly once. It must be called; under a context
// that is done, it only releases what was held.
type Send func(context.Context) (*core.Exchange, error)

// A Call is a request with all that the session has looked up for it.
type Call struct {
	*core.Request
	Op       *contract.Operation // nil for a raw request
	Identity *core.Identity
	Key      string // the idempotency key, if any
	Timeout  time.Duration
	Scratch  func() (string, error)
}

// Exchange returns the start of the call's record.
func (c *Call) Exchange(surface core.Surface) *core.Exchange {
	x := &core.Exchange{Surface: surface, Request: c.Request, Key: c.Key}
	if c.Op != nil {
		x.Operation = c.Op.Name
	}
	return x
}

// PlainParams returns the parameters that have a value, by their names alone,
// for a surface that has no places to tell apart.
func (c *Call) PlainParams() map[string]any {
	params := make(map[string]any, len(c.Params))
	model, flaw := c.Op.Model()
	for name, value := range c.Params {
		if flaw == nil && model.Param(name) != nil {
			name = model.Param(name).Name
		}
		if value != nil {
			params[name] = value
		}
	}
	return params
}

// NeedsEnv returns a skip if the call's identity has credentials, but none that
// a process can be given.
func (c *Call) NeedsEnv() error {
	if id := c.Identity; len(id.Env) == 0 && len(id.Headers)+len(id.Query) > 0 && id.Name != core.DefaultIdentity {
		return core.Skipf("the identity %q has no env", id.Name)
	}
	return nil
}

// Grace returns how long the call may still take after an interruption.
func (c *Call) Grace() time.Duration {
	if c.Op != nil && c.Op.Reads() || c.Route != nil && spec.IsSafe(c.Route.Method) {
		return 0
	}
	return Grace
}

// Grace is how long a write that is under way may still take after an
// interruption. Its answer tells cleanup what to remove.
const Grace = 2 * time.Second

// ErrDown is wrapped when a target cannot be reached or started.
var ErrDown = errors.New("the target is down")

type down struct{ error }

func (down) Is(other error) bool { return other == ErrDown }

// Downf returns an error that wraps ErrDown.
func Downf(format string, args ...any) error { return down{fmt.Errorf(format, args...)} }

// Sleep waits for d, or until the context is done.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// WithKey returns a body with the call's idempotency key in a field. A body
// that is no JSON object, or has its own key, stays as it is.
func WithKey(body *core.Body, field jsonv.Location, call *Call) *core.Body {
	keyed := core.Body{Value: map[string]any{}}
	if body != nil {
		keyed = *body
	}
	_, isObject := keyed.Value.(map[string]any)
	if _, written := field.Get(keyed.Value); !isObject || written && call.Request.Key.Value == "" {
		return body
	}
	keyed.Value = field.Set(keyed.Value, call.Key)
	return &keyed
}
