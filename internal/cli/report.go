package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/baseline"
	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/reports"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report REPORT.json...",
		Short: "Merge shards, compare vendors, and write other formats from JSON reports",
		Long: `Merge shards, compare vendors, and write other formats from JSON reports.

Shards become the run that one machine would have made. Runs with different
names stand side by side. Several runs of one name make a trend, and the latest
gives the verdict. Nothing is sent, and conform.yaml is not read.

Exit codes: 0 conforms, 1 does not, 2 bad usage or input, 3 could not judge, as
when a shard is missing.`,
		Example: `  conform report shard-*.json --min-coverage codes=100 --report json:run.json
  conform report acme.json globex.json --report html:vendors.html
  conform report nights/*.json --report html:trend.html`,
	}
	s := settings(cmd, "strict", "baseline", "update-baseline", "min-coverage", "report", "name")
	cmd.RunE = func(_ *cobra.Command, files []string) error {
		if len(files) == 0 {
			return core.Mistakef(core.Pos{}, "no report is named").Hintf("conform run --report json:FILE writes one")
		}
		outputs, err := outputsOf(s, files)
		if err != nil {
			return err
		}
		stored, err := readReports(files)
		if err != nil {
			return err
		}
		runs, err := reports.Assemble(stored)
		if err == nil {
			err = checkFit(s, outputs, runs)
		}
		if err == nil {
			err = a.rejudge(s, runs)
		}
		if err != nil {
			return err
		}
		a.show(outputs, runs...)
		for _, run := range runs {
			a.worsen(run.Verdict.ExitCode()) // a run may have been interrupted, but this command was not
		}
		return nil
	}
	return cmd
}

func readReports(files []string) ([]*reports.Report, error) {
	stored, mistakes := make([]*reports.Report, len(files)), make([]error, len(files))
	for i, file := range files {
		stored[i], mistakes[i] = reports.Read(file)
	}
	return stored, errors.Join(mistakes...)
}

// checkFit refuses the flags that do not go with these runs.
func checkFit(s *config.Settings, outputs []output, runs []*reports.Report) error {
	const hint = "the reports are of %d separate runs; give those of one"
	switch {
	case s.UpdateBaseline && s.Baseline == "":
		return s.Mistakef("update-baseline", "needs --baseline FILE")
	case len(runs) == 1:
	case s.UpdateBaseline:
		return s.Mistakef("update-baseline", "a baseline is of one run").Hintf(hint, len(runs))
	case s.Name != "":
		return s.Mistakef("name", "it can name only one run").Hintf(hint, len(runs))
	case slices.ContainsFunc(outputs, func(o output) bool { return o.format == "json" }):
		return s.Mistakef("report", "a JSON report holds one run").Hintf(hint, len(runs))
	}
	return nil
}

// rejudge puts the flags in place of the settings that the runs were made with.
func (a *app) rejudge(s *config.Settings, runs []*reports.Report) error {
	if s.Name != "" {
		runs[0].Name = s.Name
	}
	if !s.Strict && s.Baseline == "" && s.MinCoverage == nil {
		return nil
	}
	entries, err := baseline.Open(s.Files, s.Baseline, s.UpdateBaseline)
	if err != nil {
		return err
	}
	for _, run := range runs {
		run.Run.Strict = run.Run.Strict || s.Strict
		if s.MinCoverage != nil {
			run.Run.MinCoverage = contract.Floor(s.MinCoverage)
		}
		if s.Baseline != "" {
			run.Baseline = entries
		}
		run.Rejudge()
		a.conclude(s, run)
	}
	return nil
}
