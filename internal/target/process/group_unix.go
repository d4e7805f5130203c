//go:build unix

package process

import (
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// HasSignals reports whether Signal can do more than kill.
const HasSignals = true

// A session of its own also keeps a program from prompting on the user's terminal.
func ownGroup() *syscall.SysProcAttr { return endingWithUs(&syscall.SysProcAttr{Setsid: true}) }

// Signal sends a signal to the whole process group, as a terminal does, and
// reports whether anything was there to get it.
func (p *Process) Signal(name string) bool {
	return unix.Kill(-p.cmd.Process.Pid, unix.SignalNum(name)) == nil
}

func (p pending) Read(b []byte) (n int, err error) {
	raw, err := p.file.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { n, _ = unix.Read(int(fd), b) })
	}
	if err != nil || n <= 0 {
		return 0, io.EOF
	}
	return n, nil
}

func endOf(state *os.ProcessState) End {
	const shellOffset = 128
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return End{Exit: shellOffset + int(status.Signal()), KilledBy: unix.SignalName(status.Signal())}
	}
	return End{Exit: state.ExitCode()}
}
