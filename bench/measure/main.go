//go:build unix

// Command measure runs a command with both of its outputs on stderr, and prints its exit code,
// its wall and CPU time in seconds, and its peak memory in bytes.
//
// It is a program of its own because Linux starts a child's peak at its parent's:
// what starts the command must be smaller than anything that is measured.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: measure COMMAND...")
	}
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	started := time.Now()
	err := cmd.Run()
	wall, state := time.Since(started), cmd.ProcessState
	if state == nil {
		log.Fatal(err)
	}
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Println(state.ExitCode(), wall.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peak)
}
