package reference

import (
	"sync"
	"time"
)

// window is how long the timing faults stay open: enough for simultaneous
// requests to fall into it, and too short to slow a run.
const window = 25 * time.Millisecond

// Unkeyed runs the rest of a call as if it had no idempotency key.
func Unkeyed(c *Call, next Handler) *Answer {
	bare := *c
	bare.Key = ""
	return next(&bare)
}

// RunAgainOn runs the handler behind the matching answers, which should have
// had no effect, and still sends them.
func RunAgainOn(operation string, match Match) Hook {
	return Around(Deduplicate, operation, func(c *Call, next Handler) *Answer {
		a := next(c)
		if match(c, a) {
			Unkeyed(c, next)
		}
		return a
	})
}

// RaceWindow records a key only some time after it arrives, so duplicates that
// come meanwhile all take effect.
func RaceWindow(operation string) Hook {
	var recorded sync.Map // by key; false while its window is open
	return Around(Deduplicate, operation, func(c *Call, next Handler) *Answer {
		done, seen := recorded.LoadOrStore(c.Key, false)
		if !seen {
			time.Sleep(window)
			defer recorded.Store(c.Key, true)
		} else if done == any(false) {
			return Unkeyed(c, next)
		}
		return next(c)
	})
}

// ForgetOnHangUp lets a call take effect but drops its key if the client
// leaves before the answer.
func ForgetOnHangUp(operation string) Hook {
	return Around(Deduplicate, operation, func(c *Call, next Handler) *Answer {
		select {
		case <-c.Request.Context().Done():
			return Unkeyed(c, next)
		case <-time.After(window):
			return next(c)
		}
	})
}
