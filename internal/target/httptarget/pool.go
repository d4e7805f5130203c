package httptarget

import (
	"context"
	"errors"
	"net/http"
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

// longestIdle is well below the time after which servers close an idle
// connection. A request that crossed such a close would look like a hang-up,
// and could not be sent again.
const longestIdle = 900 * time.Millisecond

type idleConn struct {
	conn
	since time.Time
}

type pool struct {
	dial func(context.Context) (conn, error)

	mu   sync.Mutex
	idle []idleConn
}

func (p *pool) get(ctx context.Context, timeout time.Duration) (conn, error) {
	for {
		p.mu.Lock()
		if len(p.idle) == 0 {
			p.mu.Unlock()
			return p.fresh(ctx, timeout)
		}
		c := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		p.mu.Unlock()
		if time.Since(c.since) < longestIdle && c.usable() {
			return c.conn, nil
		}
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
	p.idle = append(p.idle, idleConn{c, time.Now()})
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.idle {
		c.close()
	}
	p.idle = nil
}
