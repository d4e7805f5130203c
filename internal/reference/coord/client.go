package coord

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/conform/conform/internal/reference"
)

const (
	callTimeout    = 30 * time.Second
	maxAnswerBytes = 64 << 20
)

// A client is how the CLI and the MCP server reach the daemon.
type client struct {
	url, token string
}

func newClient(getenv func(string) string) client {
	return client{url: getenv("COORD_URL"), token: getenv("COORD_TOKEN")}
}

// keyed gives a call that can take a key one, so that it is safe to send again.
func keyed(op *reference.Operation, in reference.Input) reference.Input {
	if op.Key != reference.KeyIgnored && in.Key == "" {
		in.Key = reference.NewID("key-")
	}
	return in
}

// send makes one attempt. Whatever goes wrong comes back as an envelope.
func (c client) send(ctx context.Context, op *reference.Operation, in reference.Input) *reference.Answer {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	r, err := op.NewRequest(ctx, c.url, in)
	if err != nil || r.URL.Host == "" {
		return fail(daemonUnreachable, "Set COORD_URL to the URL of the daemon.", nil)
	}
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	for name := range r.Header {
		if strings.ContainsFunc(r.Header.Get(name), unicode.IsControl) {
			return fail(badRequest, name+" may not hold control characters.", nil)
		}
	}
	answer, err := exchange(r)
	if err != nil {
		return transportFailure(err)
	}
	if answer.Failed() && answer.Code() == "" {
		return failInternally()
	}
	return answer
}

func exchange(r *http.Request) (*reference.Answer, error) {
	// On a connection that it reuses, net/http may resend a request unasked.
	transport := http.Transport{DisableKeepAlives: true}
	response, err := transport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	return &reference.Answer{Status: response.StatusCode, Header: response.Header, Body: body}, errors.Join(err, response.Body.Close())
}

func transportFailure(err error) *reference.Answer {
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		return fail(daemonUnreachable, "No daemon answers at COORD_URL. Start one.", nil)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fail(timedOut, "The daemon did not answer in time. Retry with the same key.", nil)
	}
	return fail(outcomeUnknown, "The daemon's answer was lost. Retry with the same key.", nil)
}
