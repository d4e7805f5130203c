package cli

import (
	"bufio"
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/baseline"
	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/reports"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [SUITE...]",
		Short: "Run suites and probes against the given surfaces",
		Long: `Run suites and probes against the given surfaces.

With no SUITE, those under suites/ beside the spec are read. Probes only read
unless --write is given. Each long flag is also a key of conform.yaml.

Exit codes: 0 conforms, 1 does not, 2 bad usage or input, 3 could not judge,
130 interrupted.`,
		Example: `  conform run --url http://localhost:8080/v1
  conform run --url "$API" --header "Authorization: Bearer $TOKEN" --write
  conform run suites/claims.yaml --cli ./bin/coord --mcp './bin/coord mcp'
  conform run --url "$API" --report junit:results.xml --baseline known.yaml`,
	}
	s := settings(cmd)
	cmd.RunE = func(cmd *cobra.Command, suites []string) error {
		if err := a.complete(s, suites); err != nil {
			return err
		}
		p, err := load(cmd.Context(), s)
		if err != nil {
			return err
		}
		outputs, err := outputsOf(s, p.InputFiles())
		switch {
		case err != nil:
			return err
		case s.DryRun:
			return a.list(p)
		}
		report := a.execute(cmd.Context(), p)[0]
		a.conclude(s, report)
		a.publish(outputs, report)
		return nil
	}
	return cmd
}

// load reads every input, and selects the cases to run.
func load(ctx context.Context, s *config.Settings) (*plan.Plan, error) {
	surfaces := s.Surfaces()
	if surfaces == nil { // a mistake in a file is the more useful thing to hear of
		surfaces = []core.Surface{core.HTTP}
	}
	p, err := plan.Load(ctx, s, surfaces)
	if err != nil {
		return nil, err
	}
	if s.Surfaces() == nil && !s.DryRun {
		return nil, core.Mistakef(core.Pos{}, "no surface is named").Hintf("give --url, --cli or --mcp; or try conform demo")
	}
	return p, plan.Select(s, p)
}

// list prints the cases of a dry run on stdout, and all else on stderr.
func (a *app) list(plans ...*plan.Plan) error {
	out, whole, count := bufio.NewWriter(a.stdout), &reports.Report{}, 0
	for _, p := range plans {
		for _, c := range p.Cases {
			fmt.Fprintf(out, "%s (%s)\n", reports.Line(c.Name), c.Surface)
		}
		whole.LeftOut, count = append(whole.LeftOut, p.LeftOut...), count+len(p.Cases)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	for _, group := range whole.Omitted() {
		a.sayf("LEFT OUT %s: %s", group.Title(), group.Reason)
	}
	a.sayf("%s; nothing was sent", core.Count(count, "case"))
	return nil
}

// execute runs plans side by side, with progress on a terminal.
func (a *app) execute(ctx context.Context, plans ...*plan.Plan) []*reports.Report {
	total := 0
	for _, p := range plans {
		total += len(p.Cases) * p.Settings.Repeat
	}
	bar := startProgress(a.stderr, total)
	defer bar.stop()
	results := make([]*reports.Report, len(plans))
	var runs sync.WaitGroup
	for i, p := range plans {
		runs.Go(func() { results[i] = p.Run(ctx, bar.count) })
	}
	runs.Wait()
	return results
}

// conclude gives a run its verdict, after any update of the baseline.
func (a *app) conclude(s *config.Settings, report *reports.Report) {
	report.Conclude()
	if !s.UpdateBaseline || report.Run.Interrupted {
		return
	}
	entries, err := baseline.Update(s.Baseline, report.UpdatedBaseline)
	if err != nil {
		a.failOutput("the baseline", err)
		return
	}
	a.sayf("wrote %s to %s", core.Count(len(entries), "known failure"), s.Baseline)
	report.Baseline = entries
	report.Conclude()
}
