// Package clitarget runs a CLI, once for each request.
package clitarget

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/target/process"
)

// A Target is a CLI binary.
type Target struct {
	contract *contract.Contract
	program  *process.Program
	backend  string
	gate     target.Gate
}

// New returns the target that a command starts. backend, if given, is the
// server that it is pointed at.
func New(c *contract.Contract, command []string, backend string) *Target {
	return &Target{contract: c, program: process.Find(command), backend: backend, gate: target.NewGate()}
}

// Close implements target.Target. No process outlives its request.
func (*Target) Close() {}

// Carries implements target.Target.
func (t *Target) Carries(call *target.Call) error {
	if err := call.NeedsEnv(); err != nil {
		return err
	}
	if call.Signal != nil && !process.HasSignals {
		return core.Skipf("this system has no signals")
	}
	_, err := arguments(&t.contract.Idempotency, call)
	return err
}

// Ready implements target.Target.
func (t *Target) Ready(_ context.Context, call *target.Call) (target.Send, error) {
	args, err := arguments(&t.contract.Idempotency, call)
	if err != nil {
		return nil, err
	}
	launch := t.program.Launch(t.contract.CLI, cmp.Or(call.Backend, t.backend), call.Identity)
	if launch.Home, err = call.Scratch(); err != nil {
		return nil, err
	}
	x, raw := call.Exchange(core.CLI), cmp.Or(call.Exec, &core.Exec{})
	if err := prepare(raw, launch.Home); err != nil {
		return nil, err
	}
	maps.Copy(launch.Env, raw.Env)
	launch.Args, launch.Dir, launch.Stdin = append(launch.Args, args...), raw.Dir, raw.Stdin != ""
	x.CLI, x.Presented = &core.CLIExchange{Args: launch.Args, Env: launch.Env, Dir: raw.Dir, Stdin: raw.Stdin}, launch.Presented()
	return func(ctx context.Context) (*core.Exchange, error) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		start := time.Now()
		p, err := t.program.Start(launch)
		if err != nil {
			return nil, target.Downf("cannot start %s: %w", launch.Args[0], err)
		}
		defer p.Close()
		err = t.attend(ctx, p, call, x)
		x.Took = time.Since(start)
		return x, err
	}, nil
}

// prepare writes a step's files, and checks its folder, so that a failure to
// start is always the program's.
func prepare(raw *core.Exec, scratch string) error {
	if len(raw.Files) > 0 {
		if err := writeFiles(scratch, raw.Files); err != nil {
			return err
		}
	}
	if raw.Dir != "" {
		if info, err := os.Stat(raw.Dir); err != nil || !info.IsDir() {
			return fmt.Errorf("there is no folder %s to run in", raw.Dir)
		}
	}
	return nil
}

// writeFiles stays inside the scratch folder, also where the program has left a link there.
func writeFiles(scratch string, files map[string]string) error {
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, text := range files {
		if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		if err := root.WriteFile(name, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// attend sees a process to its end, and records that in x.
func (t *Target) attend(ctx context.Context, p *process.Process, call *target.Call, x *core.Exchange) error {
	watchdog := target.Watch(ctx, call.Timeout, call.Grace(), p.Close)
	pass := t.gate.Pass(watchdog)
	defer pass.Return()
	if p.Stdin != nil {
		go func() {
			_, _ = io.WriteString(p.Stdin, x.CLI.Stdin) // a program need not read it all
			_ = p.Stdin.Close()
		}()
	}
	var readers sync.WaitGroup
	var flooded atomic.Bool
	for pipe, text := range map[*process.Pipe]*[]byte{p.Stdout: &x.Text, p.Stderr: &x.CLI.Stderr} {
		readers.Go(func() {
			var err error
			if *text, err = target.ReadAll(pass.Meter(pipe)); err != nil {
				flooded.Store(true)
				p.Close()
			}
		})
	}
	signalled := signalLater(p, call.Signal)
	end := p.Wait()
	x.CLI.Exit, x.CLI.KilledBy, x.CLI.Interrupted = end.Exit, end.KilledBy, signalled()
	readers.Wait()
	switch aborted := watchdog.Stop(); {
	case aborted && ctx.Err() != nil:
		return context.Cause(ctx)
	case flooded.Load():
		x.Unreadable = "output of " + target.ErrTooLarge.Error()
	case aborted:
		x.Silence = fmt.Sprintf("no end within %v", call.Timeout)
	case end.KilledBy != "" && !x.CLI.Interrupted:
		x.Unreadable = end.String()
	default:
		decode(x, t.contract.CLI.Errors)
	}
	return nil
}

// signalLater sends a signal when it is due. The function that it returns is for
// when the process has ended, and tells whether the signal came before that.
func signalLater(p *process.Process, signal *core.Signal) (sent func() bool) {
	if signal == nil {
		return func() bool { return false }
	}
	var due <-chan time.Time
	if signal.On == nil {
		due = time.After(signal.After)
	}
	ended, result := make(chan struct{}), make(chan bool, 1)
	go func() {
		select {
		case <-ended:
			result <- false
			return
		case <-due:
		case <-signal.On:
		}
		result <- p.Signal(signal.Name)
	}()
	return func() bool {
		close(ended)
		return <-result
	}
}
