package mcptarget

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// A transport carries the messages of one session.
type transport interface {
	// ready does all that comes before sending a message. The ask must be called.
	ready(context.Context, *message) (ask, error)
	// junk returns, and forgets, what has come that was no message.
	junk() []string
	close()
}

// An ask sends a message exactly once. Its error means that the server is gone.
type ask func(context.Context) (*reply, error)

// A message is a JSON-RPC request or, without an id, a notification.
type message struct {
	id      int64
	method  string
	params  map[string]any
	headers map[string]string // for a transport that has them
	timeout time.Duration
	grace   time.Duration // after an interruption
}

func (m *message) encode() []byte {
	text := append(make([]byte, 0, 512), `{"jsonrpc":"2.0",`...)
	if m.id != 0 {
		text = append(strconv.AppendInt(append(text, `"id":`...), m.id, 10), ',')
	}
	text = jsonv.Append(append(text, `"method":`...), m.method)
	return append(jsonv.Append(append(text, `,"params":`...), m.params), '}')
}

// key returns the id as JSON.
func (m *message) key() string { return strconv.FormatInt(m.id, 10) }

// A reply is what came back for a message.
type reply struct {
	text    []byte
	content core.Content
	header  http.Header // if it came over HTTP
	status  int         // of an HTTP error that came in place of any response

	silence, unreadable string
	foreign             bool // what is unreadable is not MCP at all
	junk                []string
	presented           []core.Credential
	took                time.Duration
}

// member follows names into a JSON value, and returns the zero T if it finds no T.
func member[T any](value any, names ...string) T {
	for _, name := range names {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	found, _ := value.(T)
	return found
}

func (r *reply) result() map[string]any { return member[map[string]any](r.content.Value, "result") }

func (r *reply) rpcError() *core.RPCError {
	code, err := member[json.Number](r.content.Value, "error", "code").Int64()
	if err != nil || r.status != 0 {
		return nil
	}
	return &core.RPCError{Code: int(code), Message: member[string](r.content.Value, "error", "message")}
}

// String says what is wrong with a reply that has no result.
func (r *reply) String() string {
	switch failure := r.rpcError(); {
	case r.silence+r.unreadable != "":
		return r.silence + r.unreadable
	case r.status != 0 && r.header.Get("Location") != "":
		return "HTTP " + strconv.Itoa(r.status) + ", a redirect to " + r.header.Get("Location") + " (conform follows none: give --mcp that URL)"
	case r.status != 0:
		return "HTTP " + strconv.Itoa(r.status)
	case failure != nil:
		return "JSON-RPC error " + strconv.Itoa(failure.Code) + " " + jsonv.Encode(failure.Message)
	}
	return "a response with neither an object as its result nor an error"
}

// kindOf sorts a JSON value: id is the id, as JSON, of a request or a response.
func kindOf(value any) (isMessage bool, method, id string) {
	object, _ := value.(map[string]any)
	raw, hasID := object["id"]
	if method = member[string](object, "method"); hasID {
		id = jsonv.Encode(raw)
	}
	return object["jsonrpc"] == "2.0" && (hasID || method != "" || object["error"] != nil), method, id
}

// anonymous reports whether a response has no id, as when a server could not
// read that of the request.
func anonymous(id string) bool { return id == "" || id == "null" }

// decline returns the answer to a request of the server's. conform offers it nothing but ping.
func decline(method, id string) []byte {
	outcome := `"error":{"code":-32601,"message":"conform offers no such method"}`
	if method == "ping" {
		outcome = `"result":{}`
	}
	return []byte(`{"jsonrpc":"2.0","id":` + id + `,` + outcome + `}`)
}

// record puts the reply to a tool call into its exchange.
func record(x *core.Exchange, r *reply) error {
	m, result := x.MCP, r.result()
	x.Silence, x.Unreadable, x.Presented, x.Took = r.silence, r.unreadable, r.presented, r.took
	m.Message, m.Header, m.Junk, m.HTTPStatus, m.RPCError = r.text, r.header, r.junk, r.status, r.rpcError()
	switch {
	case r.silence+r.unreadable != "":
	case r.status != 0:
		x.Flagged, x.Text, x.Content = true, r.text, r.content
	case m.RPCError != nil && member[any](r.content.Value, "result") != nil:
		x.Unreadable = "a response with both a result and an error"
	case m.RPCError != nil:
		data := member[any](r.content.Value, "error", "data")
		x.Flagged, x.Text, x.Content = true, []byte(m.RPCError.Message), core.Content{Value: data, IsJSON: data != nil}
	case result == nil:
		x.Unreadable = r.String()
	case result["resultType"] == "input_required":
		return core.Skipf("%s asks for more input, which conform cannot give", m.Tool)
	default:
		recordResult(x, result, r.content.Unclean)
	}
	return nil
}

func recordResult(x *core.Exchange, result map[string]any, unclean string) {
	blocks, isList := result["content"].([]any)
	isError, isBool := result["isError"].(bool)
	switch {
	case !isList && result["content"] != nil:
		x.Unreadable = "a result whose content is no list"
	case !isList && result["structuredContent"] == nil && !isError:
		x.Unreadable = "a result with neither content nor structuredContent"
	case !isBool && result["isError"] != nil:
		x.Unreadable = "a result whose isError is " + jsonv.Brief(result["isError"])
	}
	var texts []string
	for _, block := range blocks {
		if member[string](block, "type") == "text" {
			texts = append(texts, member[string](block, "text"))
		}
	}
	x.Flagged, x.Text = isError, []byte(strings.Join(texts, "\n"))
	if structured := result["structuredContent"]; structured != nil {
		x.MCP.Structured, x.Content = true, core.Content{Value: structured, IsJSON: true, Unclean: unclean}
	} else if texts != nil {
		x.Content = jsonv.Decode(x.Text[:len(texts[0])])
	}
}
