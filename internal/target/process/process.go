// Package process starts the programs under test: with no shell, with an
// environment of our own, and in a process group that can be ended as one.
package process

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/secret"
)

// A Program is a command that the user named.
type Program struct {
	Words []string
	// Path finds the file of the first word. It is absolute, since a step may
	// run in another folder.
	Path func() (string, error)
}

// Find returns the program that a command starts.
func Find(words []string) *Program {
	return &Program{Words: words, Path: sync.OnceValues(func() (string, error) {
		path, err := exec.LookPath(words[0])
		if failure, ok := errors.AsType[*exec.Error](err); ok {
			return "", failure.Err
		}
		return filepath.Abs(path)
	})}
}

// A Launch is how one process is to be started.
type Launch struct {
	Args      []string // the program's own words come first
	Env       map[string]string
	Home, Dir string
	Stdin     bool // otherwise it reads nothing there
}

// Launch returns the start of a command line, pointed at a backend if one is given.
func (p *Program) Launch(cli contract.CLI, backend string, identity *core.Identity) Launch {
	l := Launch{Args: append([]string(nil), p.Words...), Env: map[string]string{}}
	maps.Copy(l.Env, identity.Env)
	switch {
	case backend == "":
	case cli.BackendEnv != "":
		l.Env[cli.BackendEnv] = backend
	case cli.BackendFlag != "": // before the command, where every parser takes a global flag
		l.Args = append(l.Args, cli.BackendFlag, backend)
	}
	return l
}

// Presented returns the credentials among the variables.
func (l *Launch) Presented() []core.Credential {
	var found []core.Credential
	for name, value := range l.Env {
		if secret.NamesCredential(name) {
			found = append(found, core.Credential{Place: name, Value: value})
		}
	}
	return found
}

// A Process is a running program.
type Process struct {
	Stdin          io.WriteCloser // nil unless it was asked for
	Stdout, Stderr *Pipe

	cmd   *exec.Cmd
	ended atomic.Bool
}

// Start starts a process. The caller must Wait for it, and then Close it.
func (p *Program) Start(l Launch) (_ *Process, err error) {
	cmd := &exec.Cmd{Args: l.Args, Dir: l.Dir, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + l.Home}, SysProcAttr: ownGroup()}
	if cmd.Path, err = p.Path(); err != nil {
		return nil, err
	}
	for name, value := range l.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	started := &Process{cmd: cmd, Stdout: &Pipe{}, Stderr: &Pipe{}}
	for stream, pipe := range map[*io.Writer]*Pipe{&cmd.Stdout: started.Stdout, &cmd.Stderr: started.Stderr} {
		var theirs *os.File
		if pipe.file, theirs, err = os.Pipe(); err != nil {
			break
		}
		defer theirs.Close()
		*stream = theirs
	}
	if err == nil && l.Stdin {
		started.Stdin, err = cmd.StdinPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		started.closePipes()
		return nil, err
	}
	return started, nil
}

// An End is how a process ended.
type End struct {
	Exit     int    // 128 plus the signal's number after death by a signal
	KilledBy string // that signal
}

func (e End) String() string {
	if e.KilledBy != "" {
		return "death by " + e.KilledBy
	}
	return fmt.Sprint("exit ", e.Exit)
}

// Wait waits for the process itself. Its pipes end soon after, even if a
// grandchild holds them open.
func (p *Process) Wait() End {
	_ = p.cmd.Wait() // the state tells how it ended
	p.ended.Store(true)
	p.Stdout.orphan()
	p.Stderr.orphan()
	return endOf(p.cmd.ProcessState)
}

// Close ends whatever is left of the process group, and any read of its pipes.
func (p *Process) Close() {
	p.Signal("SIGKILL")
	// The wider search costs as much as a short run, so it needs a sign that it will find something.
	if !p.ended.Load() || p.Stdout.held.Load() || p.Stderr.held.Load() {
		killSession(p.cmd.Process.Pid)
	}
	p.closePipes()
}

func (p *Process) closePipes() {
	_ = p.Stdout.file.Close() // they may be closed already
	_ = p.Stderr.file.Close()
}

const (
	// linger is how long a process's children may go on writing after it has ended.
	linger = 200 * time.Millisecond
	// largestPipe is the most that Linux lets an ordinary process leave unread.
	largestPipe = 1 << 20
)

// A Pipe is one of a process's output streams.
type Pipe struct {
	file *os.File
	held atomic.Bool // some child kept it open past the time to linger
	rest io.Reader   // what is left by then
}

func (p *Pipe) orphan() {
	_ = p.file.SetReadDeadline(time.Now().Add(linger)) // without deadlines, the step's timeout ends the read
}

func (p *Pipe) Read(b []byte) (n int, err error) {
	if p.rest == nil {
		if n, err = p.file.Read(b); errors.Is(err, os.ErrDeadlineExceeded) {
			// What the process left in the pipe is read however late we come to it.
			p.held.Store(true)
			p.rest = io.LimitReader(pending{p.file}, largestPipe)
		}
	}
	if p.rest != nil {
		n, err = p.rest.Read(b)
	}
	if errors.Is(err, os.ErrClosed) {
		err = io.EOF
	}
	return n, err
}

// pending reads what is in a pipe, and ends where it would have to wait.
type pending struct{ file *os.File }
