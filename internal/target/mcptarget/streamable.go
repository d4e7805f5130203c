package mcptarget

import (
	"bufio"
	"bytes"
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

const sessionHeader = "Mcp-Session-Id"

// A streamable transport posts each message to one URL.
type streamable struct {
	server   *httptarget.Target
	path     string // what the server's base path lacks of the URL's
	identity *core.Identity
	standing map[string]string // the session's headers, set while it opens
}

func newStreamable(server *httptarget.Target, address *url.URL, identity *core.Identity) *streamable {
	t := &streamable{server: server, identity: identity}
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

func (t *streamable) ready(ctx context.Context, m *message) (ask, error) {
	call := t.call(http.MethodPost, m.timeout)
	call.Body = &core.Body{Raw: m.encode(), MediaType: spec.JSON}
	maps.Copy(call.Headers, m.headers)
	send, err := t.server.ReadyToListen(ctx, call, func(stream io.Reader) ([]byte, error) { return Response(stream, m.key()) })
	return func(ctx context.Context) (*reply, error) {
		x, err := send(ctx)
		if err != nil {
			return nil, err
		}
		if id := x.HTTP.Header.Get(sessionHeader); m.method == "initialize" && id != "" {
			t.standing = map[string]string{sessionHeader: id}
		}
		return replyOf(x, m), nil
	}, err
}

func replyOf(x *core.Exchange, m *message) *reply {
	r := &reply{text: x.Text, content: x.Content, silence: x.Silence, unreadable: x.Unreadable, presented: x.Presented, took: x.Took}
	isMessage, method, id := kindOf(x.Content.Value)
	switch status := x.HTTP.Status; {
	case r.silence+r.unreadable != "":
	case turnedAway(status) || status >= http.StatusMultipleChoices && !isMessage:
		r.status = status
	case !isMessage || method != "" || id != m.key() && r.rpcError() == nil:
		r.unreadable = x.HTTP.Proto + " " + jsonv.Int(status).String() + " with no JSON-RPC response to the request"
	}
	return r
}

// close tells a server that keeps sessions that this one is over.
func (t *streamable) close() {
	if t.standing == nil {
		return
	}
	ctx := context.Background()
	if send, err := t.server.Ready(ctx, t.call(http.MethodDelete, time.Second)); err == nil {
		_, _ = send(ctx) // a server may refuse, and forget the session in its own time
	}
}

// Response reads server-sent events up to the JSON-RPC response with an id, and
// returns its text.
func Response(stream io.Reader, id string) ([]byte, error) {
	var data []byte
	for reader := bufio.NewReader(stream); ; {
		line, err := readLine(reader, core.MaxAnswerBytes-len(data))
		if errors.Is(err, target.ErrTooLarge) {
			return nil, err
		}
		line = bytes.TrimRight(bytes.TrimPrefix(line, []byte("\uFEFF")), "\r\n")
		if value, isData := bytes.CutPrefix(line, []byte("data:")); isData {
			data = append(append(data, bytes.TrimPrefix(value, []byte(" "))...), '\n')
		}
		if len(line) > 0 && err == nil {
			continue
		}
		content := jsonv.Decode(data)
		if _, method, its := kindOf(content.Value); method == "" && (its == id || its == "null") || errors.Is(content.Invalid, jsonv.ErrTooDeep) {
			return bytes.TrimSpace(data), nil
		}
		if data = data[:0]; err != nil {
			return nil, io.ErrUnexpectedEOF
		}
	}
}
