package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/demo"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/internal/reference"
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run the two reference contracts against their built-in implementations",
		Long: `Run the two reference contracts, with --strict, against their built-in
implementations: HTTP servers, a CLI and MCP servers. It needs no files.

With --fault, one of them breaks one promise, and only the surface where that
shows is run.`,
		Example: `  conform demo
  conform demo --fault list
  conform demo --fault cli-not-found-exits-1 --report html:report.html`,
		Args: cobra.NoArgs,
	}
	name := cmd.Flags().String("fault", "", "make an implementation break the promise of this `NAME`; \"list\" names them")
	s := settings(cmd, "no-probes", "only", "label-filter", "repeat", "seed", "dry-run", "jobs", "timeout", "strict", "min-coverage", "report", "name")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch *name {
		case "list":
			return a.listFaults()
		case "":
			return a.demo(cmd.Context(), s, demo.Projects(), reference.Fault{})
		}
		project, fault, err := demo.Find(*name)
		if err != nil {
			return err
		}
		return a.demo(cmd.Context(), s, []demo.Project{project}, fault)
	}
	return cmd
}

func (a *app) listFaults() error {
	out := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, project := range demo.Projects() {
		for _, f := range project.Faults {
			fmt.Fprintf(out, "%s\t%s\t%s %s\t%s\n", f.Name, f.Rule, project.Name, f.Surface, f.Summary)
		}
	}
	return out.Flush()
}

func (a *app) demo(ctx context.Context, flags *config.Settings, projects []demo.Project, fault reference.Fault) error {
	outputs, err := outputsOf(flags, nil)
	if err != nil {
		return err
	}
	var plans []*plan.Plan
	for _, project := range projects {
		url, stop, err := project.Serve(ctx, "0", fault.Name)
		if err != nil {
			return err
		}
		defer stop()
		p, err := demoPlan(ctx, flags.Fork(), project, url, fault)
		if err != nil {
			return err
		}
		plans = append(plans, p)
	}
	if err := plan.Select(flags, plans...); err != nil {
		return err
	}
	if flags.DryRun {
		return a.list(plans...)
	}
	parts := a.execute(ctx, plans...)
	whole := parts[0].Frame()
	for i, part := range parts {
		maps.Copy(whole.Run.Targets, part.Run.Targets)
		whole.Add(part, projects[i].Name+"/")
	}
	whole.Conclude()
	a.publish(outputs, whole)
	return nil
}

func demoPlan(ctx context.Context, s *config.Settings, project demo.Project, url string, fault reference.Fault) (*plan.Plan, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	project.Aim(s, url, self, fault.Name)
	s.Strict = true
	if err := s.Complete(); err != nil {
		return nil, err
	}
	p, err := plan.Load(ctx, s, s.Surfaces())
	if err != nil {
		return nil, err
	}
	if p.Command = []string{"conform", "demo"}; fault.Name != "" {
		p.Command = append(p.Command, "--fault", fault.Name)
		p.Keep(core.Surface(fault.Surface))
	}
	for _, c := range p.Cases {
		c.Name = project.Name + "/" + c.Name
	}
	return p, nil
}
