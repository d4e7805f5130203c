package cli

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/atomicfile"
	"github.com/conform/conform/internal/certificate"
	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/reports"
)

func (a *app) certifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "certify [SUITE...] --sign-key FILE --out FILE",
		Short: "Make a whole run and, if it passes, sign a certificate",
		Long: `Make a whole run and, if it passes, sign an in-toto statement in a DSSE envelope.

It takes the flags of run, but refuses whatever weakens one: --only,
--label-filter, --shard, --no-probes, --dry-run, a baseline or a lowered rule.
The grade is full, or partial if anything was skipped or left out.`,
		Example: `  conform keygen acme
  conform certify --url "$API" --write --name Acme --sign-key acme.key --out acme.cert.json`,
	}
	c := &certification{}
	cmd.Flags().StringVar(&c.keyFile, "sign-key", "", "the `FILE` of the Ed25519 private key")
	cmd.Flags().StringVar(&c.out, "out", "", "write the certificate to this `FILE`")
	s := settings(cmd)
	for _, name := range []string{"only", "label-filter", "shard", "no-probes", "dry-run", "baseline", "update-baseline"} {
		cmd.Flags().Lookup(name).Hidden = true // they are parsed only to be refused with a reason
	}
	cmd.RunE = func(cmd *cobra.Command, suites []string) error {
		if err := a.complete(s, suites); err != nil {
			return err
		}
		if err := c.prepare(cmd.Context(), s); err != nil {
			return err
		}
		report := a.execute(cmd.Context(), c.plan)[0]
		for _, gap := range c.plan.Gaps() {
			gap.Reason = a.hide(gap.Reason)
			report.LeftOut = append(report.LeftOut, gap)
		}
		report.Conclude()
		if a.publish(c.outputs, report); a.exit != reports.ExitConforms {
			a.sayf("no certificate was written")
			return nil
		}
		grade, err := c.sign(cmd.Context(), report)
		if a.failOutput("the certificate", err); err == nil {
			a.sayf("wrote %s with the grade %s, signed by %v", c.out, grade, c.key)
		}
		return nil
	}
	return cmd
}

// A certification is one run that is to be signed.
type certification struct {
	keyFile, out string

	key      certificate.PrivateKey
	plan     *plan.Plan
	outputs  []output
	files    []string // of the programs under test
	programs []certificate.Resource
}

// prepare finds every mistake that can be found before the run.
func (c *certification) prepare(ctx context.Context, s *config.Settings) (err error) {
	if c.keyFile == "" || c.out == "" || c.out == standardOutput {
		return core.Mistakef(core.Pos{}, "certify needs --sign-key FILE and --out FILE").Hintf("conform keygen NAME writes a key")
	}
	if err := plan.Weakened(s); err != nil {
		return err
	}
	if c.key, err = certificate.ReadPrivateKey(c.keyFile); err != nil {
		return s.Mistakef("sign-key", "%v", err).Hintf("%s", core.Mistakes(err)[0].Hint)
	}
	if c.plan, err = load(ctx, s); err != nil {
		return err
	}
	floor := config.Floor{}
	maps.Copy(floor, s.MinCoverage)
	for name, percent := range c.plan.Contract.MinCoverage {
		floor[name] = max(floor[name], percent)
	}
	s.MinCoverage = floor
	c.files = certificate.ProgramFiles(s.CLI, s.MCP)
	if c.programs, err = certificate.Subjects(c.files); err != nil {
		return err
	}
	return c.checkOutputs(s)
}

func (c *certification) checkOutputs(s *config.Settings) (err error) {
	inputs := slices.Concat(c.plan.InputFiles(), c.files, []string{c.keyFile})
	switch {
	case certificate.HoldsKey(c.out):
		return s.Mistakef("out", "%s holds a key, and a key is never overwritten", c.out)
	case slices.ContainsFunc(inputs, func(input string) bool { return source.SameFile(c.out, input) }):
		return s.Mistakef("out", "%s is an input of this command", c.out)
	}
	if err := atomicfile.Try(c.out); err != nil {
		return s.Mistakef("out", "%v", err)
	}
	c.outputs, err = outputsOf(s, append(inputs, c.out))
	return err
}

func (c *certification) sign(ctx context.Context, report *reports.Report) (certificate.Grade, error) {
	if now, err := certificate.Subjects(c.files); err != nil || !slices.Equal(now, c.programs) {
		return "", errors.Join(errors.New("a program under test changed during the run"), err)
	}
	statement, err := certificate.New(report, c.programs)
	if err != nil {
		return "", err
	}
	text, err := certificate.Seal(ctx, statement, c.key)
	if err != nil {
		return "", err
	}
	return statement.Predicate.Run.Grade, atomicfile.WriteBytes(c.out, text)
}
