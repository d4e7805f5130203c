package cli

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/conform/conform/reports"
)

// A progress line counts cases on a terminal, and is wiped when they are done.
type progress struct {
	done, failed atomic.Int64
	stop         func()
}

func startProgress(out *os.File, total int) *progress {
	p := &progress{stop: func() {}}
	if !isTerminal(out) {
		return p
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		line := ""
		for start, tick := time.Now(), time.Tick(100*time.Millisecond); ; {
			select {
			case <-tick:
				line = fmt.Sprintf("%d/%d cases, %d failed, %v", p.done.Load(), total, p.failed.Load(), time.Since(start).Truncate(time.Second))
				fmt.Fprint(out, "\r", line, " ")
			case <-stopping:
				fmt.Fprint(out, "\r", strings.Repeat(" ", len(line)+1), "\r")
				return
			}
		}
	}()
	p.stop = func() {
		close(stopping)
		<-stopped
	}
	return p
}

func (p *progress) count(outcome reports.Outcome) {
	if p.done.Add(1); outcome == reports.Fail {
		p.failed.Add(1)
	}
}
