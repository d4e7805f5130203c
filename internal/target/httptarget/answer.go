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

// A malformedAnswer came from a target that was plainly up.
type malformedAnswer struct{ error }

// exchange sends a request and reads its answer into x.
func (t *Target) exchange(c conn, request *http.Request, x *core.Exchange, watchdog *target.Watchdog) (reusable bool, err error) {
	response, err := c.roundTrip(request, x.HTTP.RequestBody)
	if err != nil {
		return false, err
	}
	h := x.HTTP
	h.Proto, h.Status, h.Header = response.Proto, response.StatusCode, response.Header
	h.MediaType = spec.BareType(h.Header.Get("Content-Type"))
	if h.MediaType == EventStream {
		watchdog.Hurry(listening)
	}
	x.Text, err = t.readBody(response, watchdog)
	if h.MediaType == EventStream && !errors.Is(err, target.ErrTooLarge) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	reusable, h.Stray = c.finish(response)
	return reusable, nil
}

func (t *Target) readBody(response *http.Response, watchdog *target.Watchdog) ([]byte, error) {
	if response.Body == http.NoBody || response.Request.Method == http.MethodHead {
		return nil, nil
	}
	coding := strings.ToLower(strings.TrimSpace(response.Header.Get("Content-Encoding")))
	if coding == "" || coding == "identity" {
		text, err := t.gate.ReadAll(response.Body, response.ContentLength, watchdog)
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
		text, err = t.gate.ReadAll(plain, -1, watchdog)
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
