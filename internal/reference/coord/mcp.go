package coord

import (
	"context"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/conform/conform/internal/reference"
)

// ServeMCP offers the daemon at COORD_URL as MCP tools, until stdin ends or ctx is cancelled.
func ServeMCP(ctx context.Context, fault string, getenv func(string) string, stdin io.ReadCloser, stdout io.WriteCloser) error {
	hook, daemon := reference.Pick(mcpFaults(), fault), newClient(getenv)
	tools := reference.Tools{
		Name: "coord", Operations: operations(nil), Reject: reject, StructuredErrors: true,
		Send: func(ctx context.Context, _ *mcp.CallToolRequest, op *reference.Operation, in reference.Input) *reference.Answer {
			return daemon.send(ctx, op, keyed(op, in))
		},
	}
	err := hook.tools.Apply(tools.Server()).Run(ctx, &mcp.IOTransport{Reader: stdin, Writer: hook.wrap(stdout)})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("serving MCP: %w", err)
	}
	return nil
}
