package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
)

func (a *app) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [RULE]",
		Short: "Say what a rule demands, its source, and how to satisfy it",
		Example: `  conform explain
  conform explain idempotency
  conform explain exit/for-code`,
		Args: cobra.MaximumNArgs(1), ValidArgs: rules.IDs(),
		RunE: func(_ *cobra.Command, args []string) error {
			out := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			if len(args) == 0 {
				for _, rule := range rules.All() {
					fmt.Fprintf(out, "%s\t%s\t%s\n", rule.ID, rule.Level, rule.Demands)
				}
				return out.Flush()
			}
			chosen := slices.DeleteFunc(rules.All(), func(r *rules.Rule) bool { return r.ID != args[0] && !strings.HasPrefix(r.ID, args[0]+"/") })
			if len(chosen) == 0 {
				return core.Mistakef(core.Pos{}, "unknown rule %q", args[0]).Suggest(args[0], rules.IDs())
			}
			for i, rule := range chosen {
				if i > 0 {
					fmt.Fprintln(out)
				}
				fmt.Fprintf(out, "%s (%s)\n  demands\t%s\n  source\t%s\n  remedy\t%s\n", rule.ID, rule.Level, rule.Demands, rule.Source, rule.Remedy)
			}
			return out.Flush()
		},
	}
}
