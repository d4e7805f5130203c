package runner

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/target"
)

// These end a run that would only sit through one wait after another.
const (
	mostSilences = 16
	mostPutOff   = 32
)

// health is whether a target is worth more requests.
type health struct {
	down     atomic.Pointer[error]
	silences atomic.Int32 // in a row
	putOffs  atomic.Int32
	served   atomic.Bool // so one operation that is always busy stops nothing
}

func (h *health) err() error {
	if cause := h.down.Load(); cause != nil {
		return fmt.Errorf("not run: %w", *cause)
	}
	return nil
}

func (r *Runner) observeHealth(surface core.Surface, x *core.Exchange, err error) {
	switch h := r.health[surface]; {
	case errors.Is(err, target.ErrDown):
		h.down.CompareAndSwap(nil, new(err))
	case err != nil:
	case x.Answered():
		h.silences.Store(0)
		if !h.served.Load() && !r.Contract.Busy(x) {
			h.served.Store(true)
		}
	case x.Took >= r.Timeout && h.silences.Add(1) >= mostSilences:
		h.down.CompareAndSwap(nil, new(target.Downf("%d requests in a row had no answer within %v", mostSilences, r.Timeout)))
	}
}

// putOff counts a request that was given up because the target stayed busy.
func (h *health) putOff(x *core.Exchange) {
	if !h.served.Load() && h.putOffs.Add(1) >= mostPutOff {
		h.down.CompareAndSwap(nil, new(target.Downf("%d requests were told to come back later (%s), and none was served", mostPutOff, x.Outcome())))
	}
}
