// Package ginkgo_test is a Go team's entry point, for the benchmark to time.
// It takes the arguments of conform run after "--".
package ginkgo_test

import (
	"flag"
	"testing"

	"github.com/conform/conform/conformtest"
)

func TestContract(t *testing.T) { conformtest.Run(t, conformtest.Options{Flags: flag.Args()}) }
