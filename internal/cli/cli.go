// Package cli is the conform command: a file for each of its subcommands.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/version"
	"github.com/conform/conform/reports"
)

// Main runs a command line, and returns its exit code.
func Main(args []string) int {
	tuneCollector()
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal does not wait for cleanup
	a := &app{stdout: os.Stdout, stderr: os.Stderr}
	root := a.root()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return a.exit
	case ctx.Err() != nil:
		return reports.ExitInterrupted
	}
	a.complain(err)
	return reports.ExitUsage
}

// An app is one run of the command. A subcommand's error means bad usage or bad
// input; it gives any other exit code by setting exit.
type app struct {
	stdout, stderr *os.File
	exit           int
	// hide removes secrets from a message. It is set once there may be some.
	hide func(string) string
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "conform",
		Short: "Check an HTTP server, a CLI or an MCP server against its contract",
		Example: `  conform demo
  conform init --spec openapi.yaml --url http://localhost:8080
  conform run --url http://localhost:8080`,
		Version: version.String(), SilenceErrors: true, SilenceUsage: true, DisableSuggestions: true,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				a.exit = reports.ExitUsage
				return cmd.Help()
			}
			var names []string
			for _, sub := range cmd.Commands() {
				names = append(names, sub.Name())
			}
			return core.Mistakef(core.Pos{}, "unknown command %q", args[0]).Suggest(args[0], names)
		},
	}
	root.SetVersionTemplate("conform {{.Version}}\n")
	root.SetFlagErrorFunc(flagMistake)
	root.AddCommand(
		a.runCommand(),
		a.demoCommand(),
		a.initCommand(),
		a.lintCommand(),
		a.auditCommand(),
		a.reportCommand(),
		a.diffCommand(),
		a.certifyCommand(),
		a.verifyCommand(),
		a.keygenCommand(),
		a.explainCommand(),
		a.referenceCommand(),
	)
	return root
}

// complain prints every mistake that an error holds, each with its hint.
func (a *app) complain(err error) {
	const most = 30
	all := core.Mistakes(err)
	for _, mistake := range all[:min(most, len(all))] {
		a.sayf("conform: %v", mistake)
		if mistake.Hint != "" {
			a.sayf("hint: %s", mistake.Hint)
		}
	}
	if len(all) > most {
		a.sayf("conform: and %d more", len(all)-most)
	}
}

// sayf prints one line on stderr.
func (a *app) sayf(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if a.hide != nil {
		line = a.hide(line)
	}
	fmt.Fprintln(a.stderr, reports.Line(line))
}
