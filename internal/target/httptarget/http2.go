package httptarget

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
)

// An http2 connection is net/http's own, which never sends a request twice.
type http2 struct {
	client *http.ClientConn
	stream net.Conn
}

func newHTTP2(ctx context.Context, stream net.Conn, address string) (*http2, error) {
	transport := &http.Transport{
		DialTLSContext:         func(context.Context, string, string) (net.Conn, error) { return stream, nil },
		ForceAttemptHTTP2:      true,
		DisableCompression:     true, // it would remove the headers that we judge
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	client, err := transport.NewClientConn(ctx, "https", address)
	return &http2{client, stream}, err
}

func (c *http2) close() { _ = c.client.Close() }

func (c *http2) usable() bool { return c.client.Err() == nil && c.client.Available() > 0 }

func (c *http2) roundTrip(request *http.Request, body []byte) (*http.Response, error) {
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	response, err := c.client.RoundTrip(request)
	if err != nil {
		// net/http drops an alert that came before the request, as the refusal
		// of a certificate does. The stream repeats it to every later read.
		c.close()
		if _, last := c.stream.Read(make([]byte, 1)); isTLSAlert(last) {
			return nil, last
		}
	}
	if err != nil && unprocessed(err) {
		err = errUndelivered
	}
	return response, err
}

// unprocessed reports whether the server said that it did not act on a request
// (RFC 9113 §8.7), or had said that it takes no more. net/http exports none of these errors.
func unprocessed(err error) bool {
	text := err.Error()
	return strings.Contains(text, "graceful shutdown GOAWAY") || strings.Contains(text, "REFUSED_STREAM") || strings.Contains(text, "client conn not usable")
}

func (c *http2) finish(response *http.Response) (reusable, stray bool) {
	return response.Body.Close() == nil && !response.Request.Close, false
}

func (c *http2) abandon(request *http.Request, body []byte) error {
	ctx, sent := context.WithCancel(request.Context())
	defer sent()
	trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { sent() }}
	response, err := c.roundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)), body)
	if err == nil {
		return response.Body.Close()
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}
