package reference

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"
)

// A Hook wraps one stage of a Server, so that no handler knows about faults.
type Hook struct {
	stage     Stage
	operation string
	around    func(*Call, Handler) *Answer
}

// Everywhere stands for every operation where one may be named.
const Everywhere = ""

// Around takes over a stage of one operation; next runs the stage and those after it.
func Around(stage Stage, operation string, around func(c *Call, next Handler) *Answer) Hook {
	return Hook{stage, operation, around}
}

// Before changes a call of one operation just before a stage.
func Before(stage Stage, operation string, change func(*Call)) Hook {
	return Around(stage, operation, func(c *Call, next Handler) *Answer {
		change(c)
		return next(c)
	})
}

// Repair replaces an input, if it is there, before validation can object to it.
func Repair(operation, input string, repair func(value any) any) Hook {
	return Before(Validate, operation, func(c *Call) {
		if c.Has(input) {
			c.Set(input, repair(c.Value(input)))
		}
	})
}

// Rewrite edits the matching answers as they leave the server.
func Rewrite(match Match, edits ...Edit) Hook {
	return Around(Route, Everywhere, func(c *Call, next Handler) *Answer {
		a := next(c)
		if match(c, a) {
			for _, edit := range edits {
				edit(c, a)
			}
		}
		return a
	})
}

func (h Hook) apply(stage Stage, next Handler) Handler {
	if h.around == nil || h.stage != stage {
		return next
	}
	return func(c *Call) *Answer {
		if !c.is(h.operation) {
			return next(c)
		}
		return h.around(c, next)
	}
}

func (c *Call) is(operation string) bool {
	return operation == Everywhere || c.Op != nil && c.Op.ID == operation
}

// A Match selects answers.
type Match func(*Call, *Answer) bool

// Success matches an operation's answers that are not errors.
func Success(operation string) Match {
	return func(c *Call, a *Answer) bool { return c.is(operation) && !a.Failed() }
}

// Failure matches an operation's answers with an error code.
func Failure(operation, code string) Match {
	return func(c *Call, a *Answer) bool { return c.is(operation) && a.Failed() && a.Code() == code }
}

// Code matches every answer with an error code.
func Code(code string) Match { return Failure(Everywhere, code) }

// Holding matches answers that have a value at a dotted path.
func Holding[V string | bool](path string, value V) Match {
	return func(_ *Call, a *Answer) bool { return a.Get(path) == any(value) }
}

// AnyFailure matches every error.
func AnyFailure(_ *Call, a *Answer) bool { return a.Failed() }

// Replay matches answers that repeat the first one to their key.
func Replay(_ *Call, a *Answer) bool { return a.Header.Get(replayHeader) != "" }

// NoSuchPath matches the answer to a path that no operation has.
func NoSuchPath(c *Call, a *Answer) bool { return c.Op == nil && !NoSuchMethod(c, a) }

// NoSuchMethod matches the answer to a method that a known path does not take.
func NoSuchMethod(_ *Call, a *Answer) bool { return a.Header.Get("Allow") != "" }

// Again narrows a match to URLs that it has matched before.
func Again(match Match) Match {
	var seen sync.Map
	return func(c *Call, a *Answer) bool {
		if !match(c, a) {
			return false
		}
		_, again := seen.LoadOrStore(c.Request.URL.String(), true)
		return again
	}
}

// An Edit changes an answer.
type Edit func(*Call, *Answer)

// Set puts a JSON value at a dotted path of the body.
func Set(path string, value any) Edit { return func(_ *Call, a *Answer) { a.Set(path, value) } }

// Drop removes the value at a dotted path of the body.
func Drop(path string) Edit { return Set(path, nil) }

// Status changes the status.
func Status(status int) Edit { return func(_ *Call, a *Answer) { a.Status = status } }

// SetHeader sets a header.
func SetHeader(name, value string) Edit { return func(_ *Call, a *Answer) { a.With(name, value) } }

// DropHeader removes a header.
func DropHeader(name string) Edit { return func(_ *Call, a *Answer) { a.Header.Del(name) } }

// Body replaces the body.
func Body(text string) Edit { return func(_ *Call, a *Answer) { a.Body = []byte(text) } }

// Splice replaces the first occurrence of old in the body's bytes.
func Splice(old, replacement string) Edit {
	return func(_ *Call, a *Answer) { a.Body = bytes.Replace(a.Body, []byte(old), []byte(replacement), 1) }
}

// HangUp closes the connection without a word.
func HangUp(_ *Call, a *Answer) { a.wire = []byte{} }

// Force sends the body under a Content-Length that is off by extra bytes, even
// where net/http would withhold both: after HEAD and with 204.
func Force(extra int) Edit {
	return func(_ *Call, a *Answer) {
		wire := bytes.NewBuffer(fmt.Appendf(nil, "HTTP/1.1 %d %s\r\n", a.Status, http.StatusText(a.Status)))
		_ = a.Header.Write(wire) // a Buffer accepts every write
		a.wire = fmt.Appendf(wire.Bytes(), "Content-Length: %d\r\nConnection: close\r\n\r\n%s", len(a.Body)+extra, a.Body)
	}
}
