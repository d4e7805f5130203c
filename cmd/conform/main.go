// Command conform checks an HTTP server, a CLI or an MCP server against its contract.
package main

import (
	"os"

	"github.com/conform/conform/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
