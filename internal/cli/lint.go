package cli

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/lint"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/reports"
)

func (a *app) lintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint [SUITE...]",
		Short: "Check the spec, the contract and the suites, and send nothing",
		Long: `Check the spec, the contract and the suites, and send nothing.

A flaw in the spec that conform can work around only warns. A contract that
contradicts itself is an error.

Exit codes: 0 no error, 1 an error or, with --strict, a warning, 2 an input
that run would refuse too.`,
		Example: `  conform lint
  conform lint --spec vendor.json --contract contract.yaml --strict`,
	}
	s := settings(cmd, "spec", "contract", "config", "var", "url", "header", "cacert", "cert", "key", "strict")
	cmd.RunE = func(cmd *cobra.Command, suites []string) error {
		if err := a.complete(s, suites); err != nil {
			return err
		}
		s.NoProbes = true
		p, err := plan.Load(cmd.Context(), s, core.Surfaces())
		if err != nil {
			return err
		}
		if p.Contract.Empty() && len(p.Cases) == 0 {
			return core.Mistakef(core.Pos{}, "there is nothing to check").Hintf("name a suite, or give --spec or --contract")
		}
		problems, err := p.Lint()
		if err != nil {
			return err
		}
		return a.printProblems(problems, len(p.Contract.Operations), s.Strict)
	}
	return cmd
}

func (a *app) printProblems(problems []lint.Problem, operations int, strict bool) error {
	out, counts := bufio.NewWriter(a.stdout), map[core.Level]int{}
	for _, problem := range problems {
		counts[problem.Level]++
		// A message may quote a whole example, so it is cut, once its secrets are gone.
		fmt.Fprintln(out, reports.Plain(fmt.Sprintf("%s: %s: %.600s", a.hide(problem.Where.String()), problem.Level, a.hide(problem.Message))))
		if problem.Hint != "" {
			fmt.Fprintln(out, "  hint:", reports.Plain(a.hide(problem.Hint)))
		}
	}
	fmt.Fprintf(out, "%s: %s, %s\n", core.Count(operations, "operation"), core.Count(counts[core.Error], "error"), core.Count(counts[core.Warning], "warning"))
	if counts[core.Error] > 0 || strict && len(problems) > 0 {
		a.exit = reports.ExitFailed
	}
	return out.Flush()
}
