package target

import (
	"context"
	"sync"
	"time"
)

// A Watchdog aborts an exchange when its time is up or the run is interrupted.
type Watchdog struct {
	mu      sync.Mutex
	timer   *time.Timer
	due     time.Time
	hurried bool // so a pause no longer puts it off
	paused  int
	expired bool
	unhook  func() bool
}

// Watch calls abort after the timeout, or grace after the context is done.
func Watch(ctx context.Context, timeout, grace time.Duration, abort func()) *Watchdog {
	w := &Watchdog{timer: time.AfterFunc(timeout, abort), due: time.Now().Add(timeout)}
	w.unhook = context.AfterFunc(ctx, func() { w.Hurry(grace) })
	return w
}

// Stop ends the watch, and reports whether the exchange was aborted.
func (w *Watchdog) Stop() (aborted bool) {
	w.unhook()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hold()
	return w.expired
}

// Hurry leaves the exchange at most d more.
func (w *Watchdog) Hurry(d time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hold()
	if due := time.Now().Add(d); due.Before(w.due) {
		w.due, w.hurried = due, true
	}
	w.resume()
}

// pause stops the clock while wait runs.
func (w *Watchdog) pause(wait func()) {
	w.mu.Lock()
	w.hold()
	w.mu.Unlock()
	start := time.Now()
	wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.hurried {
		w.due = w.due.Add(time.Since(start))
	}
	w.resume()
}

func (w *Watchdog) hold() {
	if w.paused++; w.paused == 1 && !w.expired {
		w.expired = !w.timer.Stop()
	}
}

func (w *Watchdog) resume() {
	if w.paused--; w.paused == 0 && !w.expired {
		w.timer.Reset(time.Until(w.due))
	}
}
