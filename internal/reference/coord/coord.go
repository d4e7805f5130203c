// Package coord is the reference implementation of the coord contract: an
// in-memory coordination daemon, its CLI and its MCP server.
package coord

import (
	"net/http"
	"slices"

	"github.com/conform/conform/internal/reference"
)

const maxBodyBytes = 8192

// Faults lists the promises that this implementation can be told to break.
func Faults() []reference.Fault {
	return slices.Concat(
		reference.Describe("http", serverFaults(newDaemon())),
		reference.Describe("cli", cliFaults()),
		reference.Describe("mcp", mcpFaults()),
	)
}

// NewServer returns a daemon with no tasks. A fault of another surface, like "", changes nothing.
func NewServer(fault string) http.Handler {
	d := newDaemon()
	api := reference.API{Operations: operations(d), MaxBodyBytes: maxBodyBytes, Authenticate: authenticate, Reject: reject}
	return reference.NewServer(api, reference.Pick(serverFaults(d), fault))
}
