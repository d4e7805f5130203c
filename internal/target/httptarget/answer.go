package httptarget

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/target"
)

// EventStream is the media type of an answer that is meant never to end.
const EventStream = "text/event-stream"

const (
	// How long an event stream is read before it counts as answered: by a probe,
	// which judges only its start, and by a step, which may look for an event.
	glance, listening = 250 * time.Millisecond, 3 * time.Second
	// closing is how long a stream may take to end after the event that was awaited.
	closing = 20 * time.Millisecond
)

// A Listener reads an event stream up to the event that answers a call.
type Listener func(stream io.Reader) (answer []byte, content core.Content, err error)

// A malformedAnswer came from a target that was plainly up.
type malformedAnswer struct{ error }

func isMalformed(err error) bool {
	_, malformed := errors.AsType[malformedAnswer](err)
	return malformed || errors.Is(err, target.ErrTooLarge)
}

// flaw words why an answer that had begun could not be read.
func flaw(err error) string {
	switch {
	case errors.Is(err, target.ErrTooLarge):
		return "a body of " + target.ErrTooLarge.Error()
	case isMalformed(err):
		return err.Error()
	}
	return "the body was cut off: " + err.Error()
}

// Receive records in x an answer that somebody else asked for. A body that
// cannot be read is recorded as that; the error is for one that was cut off.
func Receive(x *core.Exchange, response *http.Response) (err error) {
	recordHead(x.HTTP, response)
	if x.Text, err = readBody(x.HTTP.Method, response, &target.Pass{}); err == nil {
		decode(x)
		return nil
	}
	if x.Unreadable = flaw(err); isMalformed(err) {
		return nil
	}
	return fmt.Errorf("reading the answer: %w", err)
}

func recordHead(h *core.HTTPExchange, response *http.Response) {
	h.Proto, h.Status, h.Header = response.Proto, response.StatusCode, response.Header
	h.MediaType = spec.BareType(h.Header.Get("Content-Type"))
}

// exchange sends a request and reads its answer into x.
func exchange(c conn, request *http.Request, x *core.Exchange, watchdog *target.Watchdog, pass *target.Pass, listen Listener) (reusable bool, err error) {
	response, err := c.roundTrip(request, x.HTTP.RequestBody) //nolint:bodyclose // the connection is finished or closed instead
	if err != nil {
		return false, err
	}
	recordHead(x.HTTP, response)
	switch streams := x.HTTP.MediaType == EventStream; {
	case streams && listen != nil && response.StatusCode == http.StatusOK:
		if x.Text, x.Content, err = listen(pass.Meter(unpacked(response))); err != nil {
			return false, err
		}
		watchdog.Hurry(closing)
		if _, err = io.Copy(io.Discard, response.Body); err != nil {
			return false, nil
		}
	case streams:
		if watchdog.Hurry(listening); x.Request.Step == 0 {
			watchdog.Hurry(glance)
		}
		x.Text, err = readBody(request.Method, response, pass)
		if isMalformed(err) {
			return false, err
		}
		return false, nil
	default:
		if x.Text, err = readBody(request.Method, response, pass); err != nil {
			return false, err
		}
	}
	reusable, x.HTTP.Stray = c.finish(response)
	return reusable, nil
}

func readBody(method string, response *http.Response, pass *target.Pass) ([]byte, error) {
	switch {
	case response.Body == nil || response.Body == http.NoBody || method == http.MethodHead:
		return nil, nil
	case response.ContentLength > core.MaxAnswerBytes && response.StatusCode != http.StatusNotModified:
		return nil, target.ErrTooLarge
	}
	return target.ReadAll(pass.Meter(unpacked(response)))
}

func decode(x *core.Exchange) {
	x.Flagged = x.HTTP.Status >= http.StatusBadRequest
	// Whatever its label says, an answer that is JSON is judged as JSON too.
	if len(x.Text) > 0 && !x.Content.IsJSON {
		x.Content = jsonv.Decode(x.Text)
	}
	if errors.Is(x.Content.Invalid, jsonv.ErrTooDeep) {
		x.Unreadable = "JSON " + x.Content.Invalid.Error()
	}
}
