// Package demo pairs the reference contracts that ship in the binary with their
// reference implementations.
package demo

import (
	"context"
	"net"
	"net/http"
	"path"
	"time"

	"github.com/conform/conform"
	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/reference"
	"github.com/conform/conform/internal/reference/coord"
	"github.com/conform/conform/internal/reference/dispatch"
)

// A Project is a reference contract with its implementation.
type Project struct {
	Name      string
	Folder    string // in the repository, and among the embedded files
	Faults    []reference.Fault
	NewServer func(fault string) http.Handler
	// mcpPath is where the server has its tools. Without one, the CLI and the
	// MCP server are programs of their own.
	mcpPath string
}

// Projects returns the reference projects.
func Projects() []Project {
	return []Project{
		{Name: "coord", Folder: ".", Faults: coord.Faults(), NewServer: coord.NewServer},
		{Name: "dispatch", Folder: "examples/dispatch", Faults: dispatch.Faults(), NewServer: dispatch.NewServer, mcpPath: "/mcp"},
	}
}

// Find returns a fault and the project that has it.
func Find(name string) (Project, reference.Fault, error) {
	var names []string
	for _, project := range Projects() {
		for _, fault := range project.Faults {
			if names = append(names, fault.Name); fault.Name == name {
				return project, fault, nil
			}
		}
	}
	mistake := core.Mistakef(core.Pos{}, "unknown fault %q", name).Hintf("conform demo --fault list names them")
	if near := core.Nearest(name, names); near != "" {
		mistake = mistake.Hintf("did you mean %q?", near)
	}
	return Project{}, reference.Fault{}, mistake
}

// Serve starts the project's server on a port of loopback; "0" picks a free one.
func (p Project) Serve(ctx context.Context, port, fault string) (url string, stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: p.NewServer(fault), ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // it ends with ErrServerClosed
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

// Aim points settings at the project's embedded files and at its surfaces.
// binary is a conform, which also is the reference CLI and MCP server.
func (p Project) Aim(s *config.Settings, url, binary, fault string) {
	s.Files, s.Config, s.Spec = conform.Files(), path.Join(p.Folder, "conform.yaml"), path.Join(p.Folder, "openapi.yaml")
	if s.URL, s.MCP = url, (config.Words{url + p.mcpPath}); p.mcpPath != "" {
		return
	}
	s.CLI, s.MCP = config.Words{binary, "reference", "cli"}, config.Words{binary, "reference", "mcp"}
	if fault != "" {
		s.CLI, s.MCP = append(s.CLI, "--fault="+fault), append(s.MCP, "--fault="+fault)
	}
}
