package httptarget

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/conform/conform/internal/target"
)

// A conn carries one exchange at a time.
type conn interface {
	roundTrip(request *http.Request, body []byte) (*http.Response, error)
	// finish follows the reading of a body. stray reports content after an
	// answer that must have none.
	finish(*http.Response) (reusable, stray bool)
	// abandon sends a request without waiting for its answer.
	abandon(request *http.Request, body []byte) error
	// usable reports whether the server still holds an idle connection open.
	usable() bool
	close()
}

// errUndelivered means that a connection ended, and the server is known not to
// have taken the request. Sending it on another is still sending it once.
var errUndelivered = errors.New("the server closed the connection before the request reached it")

// A server may close an idle connection at any time. A request that crosses such
// a close looks like a hang-up, and cannot be sent again. So a connection is used
// again only at once, and only if the server has shown that it keeps them: by
// leaving one open for the length of a trial, or while it answered on several more.
const (
	longestIdle = 10 * time.Millisecond
	trial       = 2 * longestIdle
	several     = 12
)

// A habit is what a server has shown of how it treats idle connections.
type habit int

const (
	unknown habit = iota
	keeps
	drops
)

type idleConn struct {
	conn
	since time.Time
}

type pool struct {
	dial func(context.Context) (conn, error)

	mu      sync.Mutex
	idle    []idleConn // the oldest first
	habit   habit
	sweeper *time.Timer // set while a sweep is due
}

func (p *pool) get(ctx context.Context, timeout time.Duration) (c conn, reused bool, err error) {
	if c = p.take(); c != nil {
		if c.usable() {
			return c, true, nil
		}
		c.close()
	}
	c, err = p.fresh(ctx, timeout)
	return c, false, err
}

func (p *pool) take() conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) >= several {
		p.learn(p.idle)
	}
	last := len(p.idle) - 1
	if p.habit != keeps || last < 0 || time.Since(p.idle[last].since) > longestIdle {
		return nil
	}
	c := p.idle[last].conn
	p.idle = p.idle[:last]
	return c
}

// learn settles the server's habit by connections that it has had time to close.
func (p *pool) learn(tried []idleConn) {
	if p.habit != unknown || len(tried) == 0 {
		return
	}
	if p.habit = keeps; slices.ContainsFunc(tried, func(c idleConn) bool { return !c.usable() }) {
		p.habit = drops
	}
}

// sweep closes the connections that are past use. Left open, they would block
// a server that attends to one connection at a time.
func (p *pool) sweep() {
	p.mu.Lock()
	old := 0
	for old < len(p.idle) && time.Since(p.idle[old].since) >= trial {
		old++
	}
	stale := slices.Clone(p.idle[:old])
	p.learn(stale)
	if p.idle, p.sweeper = slices.Delete(p.idle, 0, old), nil; len(p.idle) > 0 {
		p.sweeper = time.AfterFunc(trial-time.Since(p.idle[0].since), p.sweep)
	}
	p.mu.Unlock()
	for _, c := range stale {
		c.close()
	}
}

// fresh connects. Nothing has been sent yet, so a connection that a full
// backlog reset can safely be tried again.
func (p *pool) fresh(ctx context.Context, timeout time.Duration) (conn, error) {
	const attempts, pause = 3, 50 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		c, err := p.dial(ctx)
		if attempt == attempts || !errors.Is(err, syscall.ECONNRESET) || target.Sleep(ctx, pause) != nil {
			return c, err
		}
	}
}

func (p *pool) put(c conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.habit == drops {
		c.close()
		return
	}
	if p.idle = append(p.idle, idleConn{c, time.Now()}); p.sweeper == nil {
		p.sweeper = time.AfterFunc(trial, p.sweep)
	}
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.idle {
		c.close()
	}
	p.idle = nil
}
