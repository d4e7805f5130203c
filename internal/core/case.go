// Package core holds the vocabulary that every other package speaks: cases,
// requests, exchanges and findings. It imports nothing else of conform.
package core

import (
	"context"
	"errors"
	"fmt"
)

// A Surface is one way to reach the implementation.
type Surface string

// The surfaces.
const (
	HTTP Surface = "http"
	CLI  Surface = "cli"
	MCP  Surface = "mcp"
)

// Surfaces lists every surface, in the order of reports.
func Surfaces() []Surface { return []Surface{HTTP, CLI, MCP} }

// A Case is a named function over a session. Name plus Surface is unique.
type Case struct {
	Name    string
	Surface Surface
	Labels  []string
	Where   Pos
	Order   int // among all the cases of a run, before any selection
	Serial  bool
	Derived bool // a probe, which the safety rules bind
	// Run's error means skipped or could not judge, never "failed": a case
	// fails by its findings alone.
	Run func(context.Context, Session) error
}

// A Session is the one gate between a case and its targets. Every exchange
// that passes through it is judged by every rule.
type Session interface {
	// Do sends a request. An answer that never came, or a target that stayed
	// busy, is an error.
	Do(context.Context, Request) (*Exchange, error)
	// Race readies all the requests, then releases them at the same instant.
	Race(context.Context, ...Request) ([]*Exchange, error)
	// Carries returns a skip if the request's surface cannot send it whole.
	Carries(Request) error
	// Report records findings about x, which may be nil, and tells whether any
	// of them stood as an error once waivers and levels were applied.
	Report(x *Exchange, findings ...Finding) bool
	// Cleanup runs undo after the case, under a fresh deadline, also after an
	// interruption. Later calls run first. An error is reported as a leftover.
	Cleanup(undo func(context.Context) error)
	// Scratch returns the case's own folder, which is removed afterwards.
	Scratch() (string, error)
}

// ErrBusy is wrapped by the error of a target that kept saying "not now".
var ErrBusy = errors.New("the target is busy")

// ErrRetried is the ErrBusy of a request that may be sent again, but has had its retries.
var ErrRetried = fmt.Errorf("%w", ErrBusy)

// ErrUnanswered is wrapped by the error of a request that was sent and got no
// usable answer. A finding says why.
var ErrUnanswered = errors.New("no usable answer")

type skip struct{ reason string }

func (s *skip) Error() string { return s.reason }

// Skipf returns the error by which a case says that it does not apply.
func Skipf(format string, args ...any) error {
	return &skip{fmt.Sprintf(format, args...)}
}

// IsSkip reports whether err comes from Skipf.
func IsSkip(err error) bool {
	_, ok := errors.AsType[*skip](err)
	return ok
}
