//go:build unix

package targets_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
)

// An rpc is any message that the mock MCP server gets.
type rpc struct {
	ID     json.RawMessage
	Method string
	Result json.RawMessage
	Params struct {
		Name, Cursor string
		Arguments    json.RawMessage
		Meta         map[string]any `json:"_meta"`
	}
}

// toolAnswers are what follows the id in the response of each of the mock's tools.
var toolAnswers = map[string]string{
	"structured": `"result":{"isError":true,"content":[],"structuredContent":{"error":{"code":"GONE"}}}`,
	"text":       `"result":{"isError":true,"content":[{"type":"image"},{"type":"text","text":"{\"error\":{\"code\":\"GONE\"}}"},{"type":"text","text":"sorry"}]}`,
	"prose":      `"result":{"isError":true,"content":[{"type":"text","text":"Error GONE: it is no more"}]}`,
	"null":       `"result":null`,
	"empty":      `"result":{}`,
	"both":       `"result":{"content":[]},"error":{"code":1,"message":"no"}`,
	"protocol":   `"error":{"code":-32603,"message":"no"}`,
	"misfit":     `"result":{"content":[],"structuredContent":{"n":9007199254740993}}`,
}

// A mock is an MCP server of one kind: "legacy", "modern", or one with a flaw.
type mock struct {
	kind  string
	pongs chan struct{}
}

// answer sends all that the server says to a message, each with one call of send.
func (s mock) answer(m rpc, send func(string)) {
	respond := func(rest string) { send(`{"jsonrpc":"2.0","id":` + string(m.ID) + `,` + rest + `}`) }
	modern := m.Params.Meta["io.modelcontextprotocol/protocolVersion"] == "2026-07-28"
	switch {
	case m.Result != nil:
		s.pongs <- struct{}{}
	case m.ID == nil, s.kind == "silent", s.kind == "deaf" && m.Method == "server/discover":
	case s.kind == "brittle" && m.Method == "server/discover":
		os.Exit(1)
	case modern != (s.kind == "modern"):
		respond(`"error":{"code":-32601,"message":"no such method"}`)
	case m.Method == "server/discover":
		respond(`"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
	case m.Method == "initialize":
		respond(`"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}`)
	case m.Method == "tools/list" && (m.Params.Cursor == "" || s.kind == "paging"):
		respond(`"result":{"tools":[{"name":"wipe","annotations":{"readOnlyHint":true}}],"nextCursor":"2"}`)
	case m.Method == "tools/list":
		respond(`"result":{"tools":[{"name":"echo"},{"name":"protocol"},{"name":"misfit","outputSchema":{"properties":{"n":{"maximum":9007199254740992}}}}]}`)
	default:
		s.call(m, send, respond)
	}
}

func (s mock) call(m rpc, send, respond func(string)) {
	switch m.Params.Name {
	case "silent":
		time.Sleep(5 * time.Second)
		return
	case "exit":
		fmt.Fprintln(os.Stderr, "out of luck")
		os.Exit(7)
	case "junk":
		send("Listening on stdio")
	case "deep":
		m.Params.Arguments = json.RawMessage(deepJSON())
	case "chatty":
		send(`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"working"}}`)
		send(`{"jsonrpc":"2.0","id":` + string(m.ID) + `,"method":"ping"}`) // each side numbers its own requests
		<-s.pongs
	}
	if rest, fixed := toolAnswers[m.Params.Name]; fixed {
		respond(rest)
	} else {
		respond(`"result":{"content":[],"structuredContent":` + string(m.Params.Arguments) + `}`)
	}
}

// serveStdio is the test binary's other life. It notes each tool that is called in the file "calls".
func serveStdio(kind string) {
	s := mock{kind, make(chan struct{}, 1)}
	switch kind {
	case "babbling":
		forEver(os.Stdout, bytes.Repeat([]byte("junk\n"), 100))
	case "endless":
		forEver(os.Stdout, bytes.Repeat([]byte("x"), 1<<20))
	}
	calls, _ := os.OpenFile("calls", os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var m rpc
		if json.Unmarshal(lines.Bytes(), &m) == nil && m.Method == "tools/call" {
			fmt.Fprintln(calls, m.Params.Name)
		}
		go s.answer(m, func(message string) { fmt.Println(message) })
	}
	if kind == "clinging" {
		_ = os.WriteFile("pid", fmt.Append(nil, os.Getpid()), 0o600)
		time.Sleep(10 * time.Minute)
	}
}

func stdio(kind string) string {
	self, _ := os.Executable()
	return "'" + self + "' mcp " + kind
}

// streamable serves the mock over HTTP, with answers of a media type.
func streamable(kind, mediaType string) string {
	s := mock{kind, make(chan struct{}, 1)}
	return serve(func(w http.ResponseWriter, r *http.Request) {
		var m rpc
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &m) // DELETE has none
		switch {
		case m.Method == "initialize":
			w.Header().Set("Mcp-Session-Id", "s1")
		case kind == "legacy" && (r.Header.Get("Mcp-Session-Id") != "s1" || r.Header.Get("Mcp-Protocol-Version") != "2025-06-18"):
			http.Error(w, "no session", http.StatusBadRequest)
			return
		case m.Method == "" || m.ID == nil:
			w.WriteHeader(http.StatusAccepted)
		}
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("X-Caller", r.Header.Get("X-Api-Key"))
		if m.Params.Name == "endless" {
			fmt.Fprint(w, "data: ")
			forEver(w, bytes.Repeat([]byte("x"), 1<<20))
			return
		}
		s.answer(m, func(message string) {
			if mediaType == "text/event-stream" {
				message = "id: 0\ndata:\n\n: waiting\r\nevent: message\r\ndata: " + strings.Replace(message, ",", ",\r\ndata: ", 1) + "\r\n\r\n"
			}
			fmt.Fprint(w, message)
			_ = http.NewResponseController(w).Flush()
		})
	})
}
