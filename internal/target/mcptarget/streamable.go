package mcptarget

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/target/httptarget"
)

const (
	sessionHeader  = "Mcp-Session-Id"
	revisionHeader = "Mcp-Protocol-Version"
)

// A streamable transport posts each message to one URL.
type streamable struct {
	server   *httptarget.Target
	errands  *httptarget.Target // the same server behind another gate, since a stream that holds one may need an errand run
	path     string             // what the server's base path lacks of the URL's
	identity *core.Identity
	standing map[string]string // the session's headers, set while it opens
}

func newStreamable(server, errands *httptarget.Target, address *url.URL, identity *core.Identity) *streamable {
	t := &streamable{server: server, errands: errands, identity: identity}
	if address.Path == "" || strings.HasSuffix(address.Path, "/") {
		t.path = "/"
	}
	return t
}

func (*streamable) junk() []string { return nil }

func (t *streamable) call(method string, timeout time.Duration) *target.Call {
	headers := map[string]string{"Accept": spec.JSON + ", " + httptarget.EventStream}
	maps.Copy(headers, t.standing)
	return &target.Call{Request: &core.Request{Route: &core.Route{Method: method, Path: t.path}, Headers: headers}, Identity: t.identity, Timeout: timeout}
}

// post returns the request that carries a text, with the headers of m.
func (t *streamable) post(text []byte, m *message) *target.Call {
	call := t.call(http.MethodPost, m.timeout)
	call.Body = &core.Body{Raw: text, MediaType: spec.JSON}
	maps.Copy(call.Headers, m.headers)
	return call
}

func (t *streamable) ready(ctx context.Context, m *message) (ask, error) {
	send, err := t.server.ReadyToListen(ctx, t.post(m.encode(), m), func(stream io.Reader) ([]byte, core.Content, error) {
		return t.response(ctx, stream, m)
	})
	return func(ctx context.Context) (*reply, error) {
		x, err := send(ctx)
		if err != nil {
			return nil, err
		}
		if id := x.HTTP.Header.Get(sessionHeader); m.method == "initialize" && id != "" {
			revision := member[string](x.Content.Value, "result", "protocolVersion")
			t.standing = map[string]string{sessionHeader: id, revisionHeader: cmp.Or(revision, handshaking)}
		}
		return replyOf(x, m), nil
	}, err
}

func replyOf(x *core.Exchange, m *message) *reply {
	r := &reply{text: x.Text, content: x.Content, header: x.HTTP.Header, silence: x.Silence, unreadable: x.Unreadable, presented: x.Presented, took: x.Took}
	isMessage, method, id := kindOf(x.Content.Value)
	switch status := x.HTTP.Status; {
	case r.silence+r.unreadable != "":
	case turnedAway(status) || status >= http.StatusMultipleChoices && !isMessage:
		r.status = status
	case !isMessage || method != "" || id != m.key() && r.rpcError() == nil:
		r.unreadable, r.foreign = x.HTTP.Proto+" "+jsonv.Int(status).String()+" with no JSON-RPC response to the request", true
	case status >= http.StatusBadRequest && r.rpcError() == nil:
		r.unreadable = "a result with the HTTP status " + jsonv.Int(status).String()
	}
	return r
}

// close tells a server that keeps sessions that this one is over.
func (t *streamable) close() {
	if t.standing != nil {
		t.tell(context.Background(), t.call(http.MethodDelete, time.Second))
	}
}

// response reads an event stream up to the JSON-RPC response to m, and declines
// the requests that the server makes on the way.
func (t *streamable) response(ctx context.Context, stream io.Reader, m *message) ([]byte, core.Content, error) {
	for data, err := range events(stream) {
		if err != nil {
			return nil, core.Content{}, err
		}
		content := jsonv.Decode(data)
		switch isMessage, method, id := kindOf(content.Value); {
		case errors.Is(content.Invalid, jsonv.ErrTooDeep), method == "" && (id == m.key() || isMessage && anonymous(id)):
			return data, content, nil
		case isMessage && method != "" && id != "":
			t.tell(ctx, t.post(decline(method, id), m))
		}
	}
	return nil, core.Content{}, nil
}

// tell sends a request whose answer changes nothing.
func (t *streamable) tell(ctx context.Context, call *target.Call) {
	if send, err := t.errands.Ready(ctx, call); err == nil {
		_, _ = send(ctx)
	}
}
