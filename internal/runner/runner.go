// Package runner runs cases against targets, and turns what the rules found
// into results from which secrets have been removed.
package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/secret"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/reports"
)

// Options are the settings of a run.
type Options struct {
	Contract *contract.Contract
	Targets  map[core.Surface]target.Target
	Callers  map[string]*Caller

	Jobs    int
	Repeat  int
	Rate    float64 // requests a second; 0 means no limit
	Timeout time.Duration
	Retries int
	Write   bool
	Strict  bool
	Levels  map[string]core.Level
	Waivers core.Waivers // all that are written, so that reports can show each

	Secrets   []string
	Rerun     func(*core.Case) []string // the words of the command that runs a case again
	CurlFlags []string
}

// A Runner runs cases. It is safe for concurrent use.
type Runner struct {
	Options
	judge   *rules.Judge
	limiter *rate.Limiter
	health  map[core.Surface]*health
	secrets atomic.Pointer[secret.Set]

	mu     sync.Mutex
	ledger ledger
}

// New returns a runner.
func New(o Options) *Runner {
	r := &Runner{Options: o, judge: rules.NewJudge(o.Contract), health: map[core.Surface]*health{}, ledger: newLedger()}
	if o.Rate > 0 {
		r.limiter = rate.NewLimiter(rate.Limit(o.Rate), 1)
	}
	for _, surface := range core.Surfaces() {
		r.health[surface] = &health{}
	}
	r.secrets.Store(new(secret.Set{}.With(o.Secrets...)))
	return r
}

// Close releases the targets, and judges their last words.
func (r *Runner) Close() {
	for surface, t := range r.Targets {
		t.Close()
		if server, ok := t.(interface{ LateJunk() []string }); ok {
			s := &session{Runner: r, current: &core.Case{Surface: surface}}
			s.Report(nil, rules.LateJunk(server.LateJunk())...)
			r.keepFindings(s.result(nil, 0).Findings)
		}
	}
}

// Secrets returns what must stay out of any output.
func (r *Runner) Secrets() secret.Set { return *r.secrets.Load() }

func (r *Runner) addSecrets(values []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.secrets.Store(new(r.Secrets().With(values...)))
}

// Run runs the cases, Repeat times over, and returns their results in order.
// done, which may be nil, is told of each run of a case as it ends.
func (r *Runner) Run(ctx context.Context, cases []*core.Case, done func(reports.Outcome)) []reports.Case {
	results := make([]reports.Case, len(cases))
	var repeats []repeated
	if r.Repeat > 1 {
		repeats = make([]repeated, len(cases))
	}
	for round := 0; round < max(1, r.Repeat) && (round == 0 || ctx.Err() == nil); round++ {
		r.round(cases, func(i int) {
			result := r.Case(ctx, cases[i])
			if done != nil {
				done(result.Outcome)
			}
			if repeats == nil {
				results[i] = result
			} else if round == 0 || ctx.Err() == nil {
				repeats[i].fold(&results[i], result)
			}
		})
	}
	return results
}

// round runs the cases that can share a target side by side, and then each of
// the others alone. With one job, they all run in their written order.
func (r *Runner) round(cases []*core.Case, run func(i int)) {
	alone := func(c *core.Case) bool { return c.Serial || r.Jobs == 1 }
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(r.Jobs, len(cases)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(cases); i = int(next.Add(1)) - 1 {
				if !alone(cases[i]) {
					run(i)
				}
			}
		})
	}
	workers.Wait()
	for i, c := range cases {
		if alone(c) {
			run(i)
		}
	}
}

// Case runs one case once.
func (r *Runner) Case(ctx context.Context, c *core.Case) reports.Case {
	s, start := &session{Runner: r, current: c}, time.Now()
	var err error
	if ctx.Err() != nil {
		err = core.Skipf("not run: the run was interrupted")
	} else if err = r.health[c.Surface].err(); err == nil {
		if err = guarded(func() error { return c.Run(ctx, s) }); err != nil && ctx.Err() != nil {
			err = errors.New("the run was interrupted")
		}
		s.cleanUp(ctx)
	}
	return s.result(err, time.Since(start))
}

// guarded keeps a bug in one case from costing the others their cleanup and their report.
func guarded(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("conform itself failed, which is a bug: %v", cause)
		}
	}()
	return run()
}
