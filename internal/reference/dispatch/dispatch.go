// Package dispatch is the reference implementation of the dispatch contract:
// an in-memory marketplace for tasks in the field, over REST and MCP.
package dispatch

import (
	"net/http"

	"github.com/conform/conform/internal/reference"
)

const maxBodyBytes = 16384

// Faults lists the promises that this implementation can be told to break.
func Faults() []reference.Fault {
	return reference.Describe("http", serverFaults())
}

// NewServer returns a marketplace with no tasks. A fault that is not its own, like "", changes nothing.
func NewServer(fault string) http.Handler {
	api := reference.API{Operations: operations(&market{}), MaxBodyBytes: maxBodyBytes, Authenticate: authenticate, Reject: reject}
	return reference.NewServer(api, reference.Pick(serverFaults(), fault))
}
