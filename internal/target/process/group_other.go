//go:build !unix

package process

import (
	"io"
	"os"
	"syscall"
)

// HasSignals reports whether Signal can do more than kill.
const HasSignals = false

func ownGroup() *syscall.SysProcAttr { return nil }

// Signal ends the process, whatever the signal, and reports whether it was there.
func (p *Process) Signal(string) bool { return p.cmd.Process.Kill() == nil }

func (pending) Read([]byte) (int, error) { return 0, io.EOF }

func endOf(state *os.ProcessState) End { return End{Exit: state.ExitCode()} }
