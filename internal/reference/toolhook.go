package reference

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A ToolHook breaks a promise of an MCP server. The nil hook breaks none.
type ToolHook func(*mcp.Server)

// Apply returns the server with the hook in place.
func (h ToolHook) Apply(server *mcp.Server) *mcp.Server {
	if h != nil {
		h(server)
	}
	return server
}

// WithoutTool removes a tool.
func WithoutTool(name string) ToolHook { return func(s *mcp.Server) { s.RemoveTools(name) } }

// WithoutArgument keeps an argument from reaching any tool.
func WithoutArgument(name string) ToolHook {
	return intercept(func(call *mcp.CallToolRequest, next func() (mcp.Result, error)) (mcp.Result, error) {
		var arguments Object
		if json.Unmarshal(call.Params.Arguments, &arguments) == nil {
			delete(arguments, name)
			call.Params.Arguments = encode(arguments)
		}
		return next()
	})
}

// A ResultEdit changes a tool's result. An error takes the result's place as a JSON-RPC error.
type ResultEdit func(*mcp.CallToolResult) error

// RewriteResult edits the results whose JSON has a value at a dotted path.
func RewriteResult[V string | bool](path string, value V, edit ResultEdit) ToolHook {
	return intercept(func(_ *mcp.CallToolRequest, next func() (mcp.Result, error)) (mcp.Result, error) {
		answer, err := next()
		result, ok := answer.(*mcp.CallToolResult)
		if err != nil || !ok || bodyOf(result).Get(path) != any(value) {
			return answer, err
		}
		if err := edit(result); err != nil {
			return nil, err
		}
		return result, nil
	})
}

// IsError sets or clears a result's isError.
func IsError(isError bool) ResultEdit {
	return func(r *mcp.CallToolResult) error {
		r.IsError = isError
		return nil
	}
}

// MessageOnly replaces an envelope with its message.
func MessageOnly(r *mcp.CallToolResult) error {
	message, _ := bodyOf(r).Get("error.message").(string)
	r.Content, r.StructuredContent = []mcp.Content{&mcp.TextContent{Text: message}}, nil
	return nil
}

// SetStructured puts a JSON value at a dotted path of a result's structuredContent.
func SetStructured(path string, value any) ResultEdit {
	return func(r *mcp.CallToolResult) error {
		body := bodyOf(r)
		body.Set(path, value)
		r.StructuredContent = json.RawMessage(body.Body)
		return nil
	}
}

// bodyOf reads the one text block that Tools gives every result.
func bodyOf(r *mcp.CallToolResult) *Answer {
	text, _ := r.Content[0].(*mcp.TextContent)
	return &Answer{Body: []byte(text.Text)}
}

func intercept(around func(call *mcp.CallToolRequest, next func() (mcp.Result, error)) (mcp.Result, error)) ToolHook {
	return func(s *mcp.Server) {
		s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
				call, ok := request.(*mcp.CallToolRequest)
				if !ok {
					return next(ctx, method, request)
				}
				return around(call, func() (mcp.Result, error) { return next(ctx, method, call) })
			}
		})
	}
}
