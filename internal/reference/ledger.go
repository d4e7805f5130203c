package reference

import (
	"net/http"
	"sync"
)

// replayHeader marks an answer that came from the ledger.
const replayHeader = "Idempotent-Replayed"

// A ledger remembers the first answer to each idempotency key.
type ledger struct {
	reject  Rejecter
	mu      sync.Mutex
	entries map[scopedKey]entry
}

type scopedKey struct{ scope, key string }

type entry struct {
	fingerprint string
	answer      *Answer
}

func newLedger(reject Rejecter) *ledger {
	return &ledger{reject: reject, entries: map[scopedKey]entry{}}
}

func (l *ledger) deduplicate(c *Call, next Handler) *Answer {
	if c.Op.Key == KeyIgnored || c.Key == "" {
		return next(c)
	}
	// Handlers of keyed operations never wait, so holding the lock across one
	// is cheap, and it makes a duplicate in flight queue for its replay.
	l.mu.Lock()
	defer l.mu.Unlock()

	key := scopedKey{c.Scope, c.Key}
	first, seen := l.entries[key]
	switch {
	case seen && first.fingerprint == c.Fingerprint:
		return first.answer.clone().With(replayHeader, "true")
	case seen:
		return l.reject(KeyMismatch, "This key belongs to a different request. Use a new key.")
	}
	answer := next(c)
	// A failure of the server is forgotten, or no retry could ever succeed.
	if answer.Status < http.StatusInternalServerError {
		l.entries[key] = entry{c.Fingerprint, answer.clone()}
	}
	return answer
}
