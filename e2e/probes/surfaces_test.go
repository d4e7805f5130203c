package probes_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
)

// cliWord, as its first argument, turns the test binary into fixtureCLI.
const cliWord = "fixture-cli"

// fixtureCLI takes [URL] METHOD PATH [BODY]. With a URL, it ignores FIXTURE_URL.
func fixtureCLI(args []string) (exit int) {
	base := os.Getenv("FIXTURE_URL")
	if strings.HasPrefix(args[0], "http:") {
		base, args = args[0], args[1:]
	}
	args = append(args, "", "")
	request, err := http.NewRequestWithContext(context.Background(), args[0], base+args[1], strings.NewReader(args[2]))
	if err != nil {
		return 2
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return 1
	}
	defer response.Body.Close()
	out := os.Stdout
	if response.StatusCode >= http.StatusBadRequest {
		out, exit = os.Stderr, 1
	}
	_, _ = io.Copy(out, response.Body) // conform judges what arrives
	return exit
}

var pathName = regexp.MustCompile(`\{(\w+)\}`)

// bind binds the operations of a document, but some, on the CLI and as tools.
func (d document) bind(except ...string) {
	settings := dig[object](d.root, "x-conform", "operations")
	for _, op := range d.operations() {
		if slices.Contains(except, op.name) {
			continue
		}
		words := []string{op.method, pathName.ReplaceAllString(op.path, "$${params.$1}")}
		if op.mediaType != "" {
			words = append(words, "${body}")
		}
		bound := object{"cli": words, "tool": op.name}
		maps.Copy(bound, dig[object](settings, op.name))
		settings[op.name] = bound
	}
}

// tools serves every operation of a server as an MCP tool.
func (s *server) tools(w http.ResponseWriter, r *http.Request) {
	text, _ := io.ReadAll(r.Body) // a short one has no method
	message, _ := decode(text)
	reply := object{"jsonrpc": "2.0", "id": dig[any](message, "id")}
	switch dig[string](message, "method") {
	case "initialize":
		reply["result"] = object{"protocolVersion": "2025-11-25", "capabilities": object{"tools": object{}}, "serverInfo": object{"name": s.name, "version": "1"}}
	case "tools/list":
		var tools []any
		for _, op := range s.operations() {
			tools = append(tools, object{"name": op.name, "inputSchema": object{"type": "object"}})
		}
		reply["result"] = object{"tools": tools}
	case "tools/call":
		reply["result"] = s.callTool(r.Context(), dig[string](message, "params", "name"), dig[object](message, "params", "arguments"))
	default:
		reply["error"] = object{"code": -32601, "message": "no such method"}
	}
	if reply["id"] == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, encode(reply))
}

func (s *server) callTool(ctx context.Context, name string, arguments object) object {
	ops := s.operations()
	op := ops[slices.IndexFunc(ops, func(op *operation) bool { return op.name == name })]
	path := pathName.ReplaceAllStringFunc(op.path, func(name string) string { return fmt.Sprint(arguments[strings.Trim(name, "{}")]) })
	w := httptest.NewRecorder()
	s.ServeHTTP(w, httptest.NewRequestWithContext(ctx, op.method, path, strings.NewReader(encode(arguments))))
	return object{"isError": w.Code >= http.StatusBadRequest, "content": []any{object{"type": "text", "text": w.Body.String()}}}
}
