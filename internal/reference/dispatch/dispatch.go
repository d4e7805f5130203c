// Package dispatch is the reference implementation of the dispatch contract:
// an in-memory marketplace for tasks in the field, over REST and MCP.
package dispatch

import (
	"context"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/conform/conform/internal/reference"
)

const maxBodyBytes = 16384

// Faults lists the promises that this implementation can be told to break.
func Faults() []reference.Fault {
	return slices.Concat(reference.Describe("http", serverFaults()), reference.Describe("mcp", toolFaults()))
}

// NewServer returns a marketplace with no tasks: its REST API, and at /mcp its
// tools. A fault that is not its own, like "", changes nothing.
func NewServer(fault string) http.Handler {
	ops := operations(&market{})
	api := reference.API{Operations: ops, MaxBodyBytes: maxBodyBytes, Authenticate: authenticate, Reject: reject}
	rest := reference.NewServer(api, reference.Pick(serverFaults(), fault))

	tools := reference.Tools{Name: "dispatch", Operations: ops, Reject: reject, Send: sendTo(rest)}
	server := reference.Pick(toolFaults(), fault).Apply(tools.Server())
	streamable := mcp.NewStreamableHTTPHandler(
		func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true},
	)

	// A ServeMux would redirect odd paths, which must get the envelope.
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/mcp" {
			streamable.ServeHTTP(w, r)
			return
		}
		rest.ServeHTTP(w, r)
	})
}

// sendTo passes each tool call to the REST API with its caller's key, so that
// a bad key comes back as a result with its code, and not as an HTTP 401.
func sendTo(rest *reference.Server) reference.Sender {
	return func(ctx context.Context, call *mcp.CallToolRequest, op *reference.Operation, in reference.Input) *reference.Answer {
		r, err := op.NewRequest(ctx, "", in)
		if err != nil {
			return fail(invalidRequest, "These arguments do not make a request.")
		}
		r.Header.Set(apiKeyHeader, call.Extra.Header.Get(apiKeyHeader))
		return rest.Invoke(r)
	}
}
