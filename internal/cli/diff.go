package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/reports"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD.json NEW.json",
		Short: "Show new and fixed findings, and lost coverage, between two JSON reports",
		Long: `Show new and fixed findings, and lost coverage, between two JSON reports.

A regression is a new finding that fails, a case that passed and can no longer
be judged, or an operation, code or refusal that is no longer seen.

Exit codes: 0 no regression, 1 a regression, 2 bad usage or input.`,
		Example: `  conform diff last-night.json tonight.json
  conform diff main.json branch.json --report markdown:comment.md`,
	}
	s := settings(cmd, "strict", "report")
	cmd.Flags().Lookup("report").Usage = "also write the change, as `markdown:PATH`"
	cmd.RunE = func(_ *cobra.Command, files []string) error {
		if len(files) != 2 {
			return core.Mistakef(core.Pos{}, "diff takes two reports, not %d", len(files)).Hintf("as in conform diff OLD.json NEW.json")
		}
		outputs, err := outputsOf(s, files)
		if err != nil {
			return err
		}
		for _, o := range outputs {
			if o.format != "markdown" {
				return s.Mistakef("report", "diff writes only markdown").Hintf("for a trend as %s, use conform report", o.format)
			}
		}
		runs, err := readReports(files)
		if err != nil {
			return err
		}
		for _, run := range runs {
			run.Run.Strict = run.Run.Strict || s.Strict
		}
		d, err := reports.Compare(runs[0], runs[1])
		if err != nil {
			return err
		}
		console := a.write(outputs, func(w io.Writer, _ string) error { return reports.WriteDiffMarkdown(w, d) })
		a.failOutput("the summary", reports.WriteDiff(console, d, coloured(console)))
		if d.Regressed() {
			a.worsen(reports.ExitFailed)
		}
		return nil
	}
	return cmd
}
