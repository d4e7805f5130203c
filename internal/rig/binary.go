// Package rig lets tests use the built binary as a user would. Only tests import it.
package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	// With the command among its imports, go test reruns a package when the command changes.
	_ "github.com/conform/conform/internal/cli"
)

// binaryVariable passes the built binary from Main to the tests.
const binaryVariable = "CONFORM_BINARY"

// Main builds conform, unless CONFORM_BINARY names one, and runs a package's tests.
func Main(m *testing.M) {
	if Binary() != "" {
		os.Exit(m.Run())
	}
	folder, err := os.MkdirTemp("", "conform-rig-")
	if err == nil {
		err = build(filepath.Join(folder, "conform"))
	}
	exit := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		exit = m.Run()
	}
	_ = os.RemoveAll(folder) // the tests' verdict matters more
	os.Exit(exit)
}

func build(binary string) error {
	cmd := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "./cmd/conform")
	cmd.Dir = Root()
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building conform: %w\n%s", err, output)
	}
	return os.Setenv(binaryVariable, binary)
}

// Binary returns the path of the built conform.
func Binary() string { return os.Getenv(binaryVariable) }

// Root returns the repository's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}
