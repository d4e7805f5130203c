package mcptarget

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
)

// mostPages bounds a listing whose cursor never ends.
const mostPages = 1000

// A listing is what tools/list says of one tool.
type listing struct {
	input  any
	output func() core.Validator // nil if the tool declares no schema
}

func (s *session) list(ctx context.Context, timeout time.Duration) (tools map[string]*listing, failed *reply, err error) {
	tools, params := map[string]*listing{}, map[string]any{}
	for range mostPages {
		r, err := s.exchange(ctx, s.request("tools/list", params, timeout))
		if err != nil || r.result() == nil {
			return nil, r, err
		}
		for _, tool := range member[[]any](r.result(), "tools") {
			name, declared := member[string](tool, "name"), member[any](tool, "outputSchema")
			tools[name] = &listing{
				input:  member[any](tool, "inputSchema"),
				output: sync.OnceValue(func() core.Validator { return compile(name, declared) }),
			}
		}
		cursor := member[string](r.result(), "nextCursor")
		if cursor == "" {
			return tools, nil, nil
		}
		params = map[string]any{"cursor": cursor}
	}
	return nil, &reply{unreadable: "pages without end"}, nil
}

// flawed is the validator of a schema that cannot be read.
type flawed struct{ error }

func (f flawed) Validate(any) ([]core.Violation, error) { return nil, f.error }

func compile(tool string, declared any) core.Validator {
	if declared == nil {
		return nil
	}
	root := source.FromValue(declared, core.Pos{File: &core.File{Name: "the outputSchema of " + tool}})
	index, err := refs.Load(root, true, func(string) (*source.Node, error) {
		return nil, errors.New("a server's schema cannot refer to a file")
	})
	if err != nil {
		return flawed{err}
	}
	return schema.NewCompiler(index, false).Schema(root, schema.Response)
}

// mirror sets the headers that repeat a call for the proxies on its way: the
// tool's name, and each argument that the input schema marks with x-mcp-header.
func (l *listing) mirror(tool core.Tool, headers map[string]string) {
	headers["Mcp-Name"] = headerValue(tool.Name)
	var visit func(shape, value any)
	visit = func(shape, value any) {
		if _, isObject := value.(map[string]any); !isObject && value != nil && member[string](shape, "x-mcp-header") != "" {
			headers["Mcp-Param-"+member[string](shape, "x-mcp-header")] = headerValue(jsonv.Text(value))
		}
		for name, field := range member[map[string]any](value) {
			visit(member[any](shape, "properties", name), field)
		}
	}
	if l != nil {
		visit(l.input, tool.Arguments)
	}
}

// headerValue wraps in base64 what a header would not keep as it is.
func headerValue(text string) string {
	const opening, closing = "=?base64?", "?="
	if text == strings.TrimSpace(text) && !strings.HasPrefix(text, opening) && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	return opening + base64.StdEncoding.EncodeToString([]byte(text)) + closing
}
