//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/conform/conform/bench/server"
)

// patience ends a command that hangs.
const patience = 15 * time.Minute

// A workload is one job, and the commands that do it.
type workload struct {
	name, title string
	family      string // workloads of one family differ only in size
	size        int
	base        string // the API's path on the server
	inputs      []input
	proof       proof
	planted     bool // first, each contender that checks schemas must find the planted body
	contenders  []contender
	targets     []target
}

// A proof is what shows that a command did the whole job.
type proof struct {
	exit   int
	calls  int    // requests to the server and calls of tiny
	orMore bool   // conform chooses how many
	says   string // in the output of conform and conformtest
}

// A contender is one command.
type contender struct {
	name, program string
	args          []string // baseURL stands for the API's
	inputs        []input  // that it alone needs
	checksSchemas bool
	offline       bool // it does only the part of the job that needs no call
}

const baseURL = "$URL"

// A track is a workload with its folder and its server.
type track struct {
	*workload
	tools  *toolbox
	api    *server.Server
	origin string
	folder string
}

// race times every contender in turn, so that a change in the machine's load falls on all alike.
// One that fails its proof gets no figures.
func (t *track) race(ctx context.Context, runs int) (*standings, error) {
	s := &standings{workload: t.workload, samples: map[string][]sample{}}
	if err := t.prepare(ctx, t.inputs); err != nil {
		return s, fmt.Errorf("%s: %w", t.name, err)
	}
	var failures []error
	running := slices.Clone(t.contenders)
	each := func(do func(contender) error) {
		running = slices.DeleteFunc(running, func(c contender) bool {
			err := do(c)
			if err != nil {
				delete(s.samples, c.name)
				failures = append(failures, fmt.Errorf("%s, %s: %w", t.name, c.name, err))
			}
			return err != nil
		})
	}
	each(func(c contender) error { return t.qualify(ctx, c) })
	for range runs {
		each(func(c contender) error {
			taken, err := t.run(ctx, c, t.base, t.proof)
			s.samples[c.name] = append(s.samples[c.name], taken)
			return err
		})
	}
	return s, errors.Join(failures...)
}

func (t *track) prepare(ctx context.Context, inputs []input) error {
	if err := os.MkdirAll(t.folder, 0o700); err != nil {
		return err
	}
	for _, write := range inputs {
		if err := write(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// qualify gets a contender ready, and has it find the planted body.
func (t *track) qualify(ctx context.Context, c contender) error {
	if err := t.prepare(ctx, c.inputs); err != nil {
		return err
	}
	if _, err := t.tools.path(ctx, c.program); err != nil || !t.planted || !c.checksSchemas {
		return err
	}
	// A tool may end a scenario at its first failure, which saves one call.
	found := proof{exit: 1, calls: t.proof.calls - 1, orMore: true, says: spoiled}
	if c.program == k6 {
		found.exit = 99 // a threshold was crossed
	}
	if _, err := t.run(ctx, c, server.Planted, found); err != nil {
		return fmt.Errorf("with a planted body: %w", err)
	}
	return nil
}

func (t *track) command(program string, c contender, base string) []string {
	words := []string{program}
	for _, arg := range c.args {
		words = append(words, strings.ReplaceAll(arg, baseURL, t.origin+base))
	}
	return words
}

func (t *track) printCommands(w io.Writer) {
	fmt.Fprintln(w, "  cd", shellescape.Quote(t.folder), "&& PATH="+shellescape.Quote(t.tools.built)+":$PATH")
	for _, c := range t.contenders {
		fmt.Fprintln(w, " ", shellescape.QuoteCommand(t.command(t.tools.paths[c.program], c, t.base)))
	}
}

// run measures one run of a contender, and checks its proof.
func (t *track) run(ctx context.Context, c contender, base string, want proof) (sample, error) {
	program, err1 := t.tools.path(ctx, c.program)
	launcher, err2 := t.tools.path(ctx, measure)
	if err := errors.Join(err1, err2); err != nil {
		return sample{}, err
	}
	output, err := os.Create(filepath.Join(t.folder, c.name+".out"))
	if err != nil {
		return sample{}, err
	}
	defer output.Close()

	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, launcher, t.command(program, c, base)...)
	cmd.Dir, cmd.Stderr = t.folder, output
	cmd.Env = append(withoutTelemetry(), "HOME="+t.folder, "PATH="+t.tools.built+string(os.PathListSeparator)+os.Getenv("PATH"))
	// Ending the launcher alone would leave the contender running.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	var s sample
	var exit int
	before := t.calls()
	figures, err := cmd.Output()
	if err == nil {
		_, err = fmt.Sscan(string(figures), &exit, &s.wall, &s.cpu, &s.peak)
	}
	s.calls, s.peak = t.calls()-before, s.peak/(1<<20)
	said, unread := os.ReadFile(output.Name())
	if c.program != conform && c.program != conformtest {
		want.says = ""
	}
	if c.offline {
		want.calls = 0
	}
	if err := errors.Join(err, unread, want.check(exit, s.calls, said)); err != nil {
		return s, fmt.Errorf("%w; its output ends:\n%s", err, said[max(0, len(said)-1000):])
	}
	return s, nil
}

// calls returns how many calls the server and tiny have had.
func (t *track) calls() int {
	calls := t.api.Requests.Load()
	if tally, err := os.Stat(filepath.Join(t.folder, "calls")); err == nil {
		calls += tally.Size()
	}
	return int(calls)
}

func (p proof) check(exit, calls int, said []byte) error {
	switch {
	case exit != p.exit:
		return fmt.Errorf("exit %d, want %d", exit, p.exit)
	case calls < p.calls || calls > p.calls && !p.orMore:
		return fmt.Errorf("%d calls, want %d", calls, p.calls)
	case !bytes.Contains(said, []byte(p.says)):
		return fmt.Errorf("it does not say %q", p.says)
	}
	return nil
}
