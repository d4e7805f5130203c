package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/reports"
)

func (a *app) auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit FILE.har",
		Short: "Judge recorded traffic; send nothing",
		Long: `Judge the traffic in a HAR file by the rules of a run, and send nothing.

Entries under --url, or else under the spec's servers, are judged; the others are
counted. Each operation is one case, and a finding's step is its entry's number.`,
		Example: `  conform audit session.har
  conform audit session.har --url https://staging.example.com/v1 --report html:audit.html`,
		Args: cobra.ExactArgs(1),
	}
	s := settings(cmd, "spec", "contract", "config", "var", "url", "cacert", "strict", "baseline", "update-baseline", "min-coverage", "report", "name")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := a.complete(s, nil); err != nil {
			return err
		}
		p, err := plan.LoadContract(cmd.Context(), s)
		if err != nil {
			return err
		}
		outputs, err := outputsOf(s, append(p.InputFiles(), args[0]))
		if err != nil {
			return err
		}
		report, err := audit(cmd.Context(), p, args[0])
		if err == nil {
			a.conclude(s, report)
			a.publish(outputs, report)
		}
		return err
	}
	return cmd
}

func audit(ctx context.Context, p *plan.Plan, name string) (*reports.Report, error) {
	recording, err := os.Open(name)
	if err != nil {
		return nil, core.Mistakef(core.Pos{}, "cannot read the recording: %v", err)
	}
	defer recording.Close()
	return p.Audit(ctx, recording, name)
}
