package httptarget

import (
	"bufio"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/target"
)

// EventStream is the media type of an answer that is meant never to end.
const EventStream = "text/event-stream"

// listening is how long an event stream is read before it counts as answered.
const listening = 250 * time.Millisecond

// A Listener reads an event stream up to the event that answers a call.
type Listener func(stream io.Reader) (answer []byte, err error)

// A malformedAnswer came from a target that was plainly up.
type malformedAnswer struct{ error }

// exchange sends a request and reads its answer into x.
func (t *Target) exchange(c conn, request *http.Request, x *core.Exchange, watchdog *target.Watchdog, listen Listener) (reusable bool, err error) {
	response, err := c.roundTrip(request, x.HTTP.RequestBody)
	if err != nil {
		return false, err
	}
	h := x.HTTP
	h.Proto, h.Status, h.Header = response.Proto, response.StatusCode, response.Header
	h.MediaType = spec.BareType(h.Header.Get("Content-Type"))
	if h.MediaType == EventStream && listen != nil {
		return hear(response, x, watchdog, listen)
	}
	if h.MediaType == EventStream {
		watchdog.Hurry(listening)
	}
	pass := t.gate.Pass(watchdog)
	defer pass.Return()
	x.Text, err = readBody(response, pass)
	if h.MediaType == EventStream && !errors.Is(err, target.ErrTooLarge) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	reusable, h.Stray = c.finish(response)
	return reusable, nil
}

func hear(response *http.Response, x *core.Exchange, watchdog *target.Watchdog, listen Listener) (reusable bool, err error) {
	const closing = 20 * time.Millisecond // most servers end the stream with its answer
	if x.Text, err = listen(response.Body); errors.Is(err, target.ErrTooLarge) {
		return false, malformedAnswer{fmt.Errorf("an event of %w", err)}
	} else if err != nil {
		return false, err
	}
	watchdog.Hurry(closing)
	_, err = io.Copy(io.Discard, response.Body)
	return err == nil && !response.Close, nil
}

func readBody(response *http.Response, pass *target.Pass) ([]byte, error) {
	if response.Body == http.NoBody || response.Request.Method == http.MethodHead {
		return nil, nil
	}
	coding := strings.ToLower(strings.TrimSpace(response.Header.Get("Content-Encoding")))
	if coding == "" || coding == "identity" {
		text, err := pass.ReadAll(response.Body, response.ContentLength)
		if errors.Is(err, target.ErrTooLarge) {
			err = malformedAnswer{fmt.Errorf("a body of %w", err)}
		}
		return text, err
	}
	body := bufio.NewReader(response.Body)
	if _, err := body.Peek(1); errors.Is(err, io.EOF) {
		return nil, nil
	}
	plain, err := decompress(coding, body)
	var text []byte
	if err == nil {
		text, err = pass.ReadAll(plain, -1)
	}
	if err != nil {
		err = malformedAnswer{fmt.Errorf("a %s body that cannot be unpacked: %w", coding, err)}
	}
	return text, err
}

func decompress(coding string, body io.Reader) (io.Reader, error) {
	switch coding {
	case "gzip", "x-gzip":
		return gzip.NewReader(body)
	case "deflate":
		return zlib.NewReader(body)
	}
	return nil, errors.New("conform reads gzip and deflate, and asks for no other coding")
}
