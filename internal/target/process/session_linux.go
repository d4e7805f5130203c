package process

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// killSession ends the children that have a process group of their own, as one under
// timeout(1) has. No system call signals a session, so every process is looked at.
func killSession(leader int) {
	entries, _ := os.ReadDir("/proc") // without it, they stay
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if session, err := unix.Getsid(pid); err == nil && session == leader {
			_ = unix.Kill(pid, unix.SIGKILL) // it may have ended by now
		}
	}
}
