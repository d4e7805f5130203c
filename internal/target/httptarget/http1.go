package httptarget

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/conform/conform/internal/target"
)

const (
	maxHeaderBytes = 1 << 20
	// A larger request may fill the socket while the server is already answering.
	largeRequest = 32 << 10
	// settling is how long to listen for content after an answer that must have none.
	settling = 10 * time.Millisecond
)

// An http1 connection runs net/http's writer and parser on the caller's
// goroutine, which also spares the Transport's two hand-overs per request.
type http1 struct {
	socket *socket // below any TLS
	stream net.Conn
	limit  io.LimitedReader
	reader *bufio.Reader
	writer *bufio.Writer
	proxy  *url.URL // set if the stream ends at a proxy
}

func newHTTP1(socket *socket, stream net.Conn) *http1 {
	c := &http1{socket: socket, stream: stream, writer: bufio.NewWriter(stream)}
	c.limit.R = stream
	c.reader = bufio.NewReader(&c.limit)
	return c
}

func (c *http1) close() { _ = c.socket.Close() }

func (c *http1) abandon(request *http.Request, body []byte) error { return c.write(request, body) }

func (c *http1) write(request *http.Request, body []byte) error {
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	write := request.Write
	if c.proxy != nil {
		write = authorized(request, c.proxy).WriteProxy
	}
	if err := write(c.writer); err != nil {
		return err
	}
	return c.writer.Flush()
}

func (c *http1) roundTrip(request *http.Request, body []byte) (*http.Response, error) {
	c.socket.written.Store(0)
	if len(body) > largeRequest {
		go c.write(request, body) //nolint:errcheck // reading tells what happened
	} else {
		_ = c.write(request, body)
	}
	c.limit.N = maxHeaderBytes
	if _, err := c.reader.Peek(1); errors.Is(err, io.EOF) && len(body) <= largeRequest && c.socket.undelivered() {
		return nil, errUndelivered
	} else if err != nil {
		return nil, err
	}
	for {
		response, err := http.ReadResponse(c.reader, request)
		_, broken := errors.AsType[*net.OpError](err)
		switch {
		case err != nil && c.limit.N == 0:
			return nil, malformedAnswer{fmt.Errorf("headers of more than %d MiB", maxHeaderBytes>>20)}
		case broken || errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		case err != nil:
			return nil, malformedAnswer{err}
		case response.StatusCode == http.StatusProxyAuthRequired && c.proxy != nil:
			return nil, target.Downf("the proxy %s answered 407: check the password in HTTP_PROXY", c.proxy.Host)
		case response.StatusCode/100 != 1 || response.StatusCode == http.StatusSwitchingProtocols:
			c.limit.N = math.MaxInt64
			return response, nil
		}
	}
}

func (c *http1) finish(response *http.Response) (reusable, stray bool) {
	status, request := response.StatusCode, response.Request
	bodiless := request.Method == http.MethodHead || status == http.StatusNoContent || status == http.StatusNotModified
	announced := response.Header["Content-Length"] != nil && response.Header.Get("Content-Length") != "0" || response.TransferEncoding != nil
	if bodiless && (request.Method == http.MethodHead || announced || c.reader.Buffered() > 0) {
		return false, c.listen() == nil
	}
	// After a crash, or an upload that they may not have read, many servers close unannounced.
	unread := request.ContentLength > largeRequest || request.ContentLength > 0 && status >= http.StatusMultipleChoices
	crashed := status >= http.StatusInternalServerError
	return !response.Close && !request.Close && c.reader.Buffered() == 0 && !unread && !crashed && status >= http.StatusOK, false
}

// listen waits a moment for more bytes, and returns nil if some came.
func (c *http1) listen() error {
	_ = c.stream.SetReadDeadline(time.Now().Add(settling)) // on a closed socket, Peek fails anyway
	_, err := c.reader.Peek(1)
	_ = c.stream.SetReadDeadline(time.Time{})
	return err
}

func (c *http1) usable() bool { return c.socket.quiet() }
