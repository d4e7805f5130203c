package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/demo"
	"github.com/conform/conform/internal/reference/coord"
)

func (a *app) referenceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reference",
		Short: "Start one of the implementations that the demo tests",
		Example: `  conform reference serve coord --port 8080 &
  conform run --url http://127.0.0.1:8080 --cli 'conform reference cli' --mcp 'conform reference mcp'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.referenceServer(), a.referenceCLI(), a.referenceMCP())
	return cmd
}

const faultUsage = "break the promise of this `NAME`"

func (a *app) referenceServer() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve coord|dispatch",
		Short: "Serve a reference API on loopback, and print its URL; dispatch has MCP at /mcp",
		Args:  cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs), ValidArgs: []string{"coord", "dispatch"},
	}
	fault, port := cmd.Flags().String("fault", "", faultUsage), cmd.Flags().String("port", "0", "listen on this `PORT`; 0 picks a free one")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, _, err := demo.Find(*fault); err != nil && *fault != "" {
			return err
		}
		projects := demo.Projects()
		project := projects[slices.IndexFunc(projects, func(p demo.Project) bool { return p.Name == args[0] })]
		url, stop, err := project.Serve(cmd.Context(), *port, *fault)
		if err != nil {
			return err
		}
		defer stop()
		fmt.Fprintln(a.stdout, url)
		<-cmd.Context().Done()
		return nil
	}
	return cmd
}

func (a *app) referenceCLI() *cobra.Command {
	return &cobra.Command{
		Use:                "cli [--fault=NAME] COMMAND...",
		Short:              "Run the coord CLI against the server at COORD_URL",
		DisableFlagParsing: true, // they are the CLI's own
		Run: func(cmd *cobra.Command, args []string) {
			fault := ""
			if len(args) > 0 && strings.HasPrefix(args[0], "--fault=") {
				fault, args = strings.TrimPrefix(args[0], "--fault="), args[1:]
			}
			a.exit = coord.RunCLI(cmd.Context(), fault, args, os.Getenv, os.Stdin, a.stdout, a.stderr)
		},
	}
}

func (a *app) referenceMCP() *cobra.Command {
	cmd := &cobra.Command{Use: "mcp", Short: "Offer the coord server at COORD_URL as MCP tools over stdio", Args: cobra.NoArgs}
	fault := cmd.Flags().String("fault", "", faultUsage)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return coord.ServeMCP(cmd.Context(), *fault, os.Getenv, os.Stdin, a.stdout)
	}
	return cmd
}
