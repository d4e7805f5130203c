package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/certificate"
	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/reports"
)

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify CERT [SUITE...] --public-key FILE",
		Short: "Check a certificate offline, and print what it certifies",
		Long: `Check a certificate offline, and print what it certifies.

It also compares the digests of any --spec, --contract and SUITE. A spec brings
along its x-conform block and the suites beside it. conform.yaml is not read.

Exit codes: 0 the certificate holds, 1 it does not, 2 bad usage or input.`,
		Example: `  conform verify acme.cert.json --public-key acme.pub
  conform verify acme.cert.json --public-key acme.pub --spec openapi.yaml --grade full --max-age 90d`,
	}
	var demands certificate.Demands
	keyFile := cmd.Flags().String("public-key", "", "the `FILE` of the signer's Ed25519 public key")
	cmd.Flags().Var(&demands.Grade, "grade", "demand at least this `GRADE`: full or partial")
	cmd.Flags().Var(&demands.MaxAge, "max-age", "demand a run no older than this `AGE`, such as 90d or 12h")
	s := settings(cmd, "spec", "contract")
	cmd.Flags().Lookup("spec").Usage = "compare with this OpenAPI `FILE`, its x-conform block, and the suites beside it"
	cmd.Flags().Lookup("contract").Usage = "compare with the contract in this `FILE`"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || *keyFile == "" {
			return core.Mistakef(core.Pos{}, "verify needs a certificate and --public-key FILE").Hintf("as in conform verify acme.cert.json --public-key acme.pub")
		}
		for _, name := range []string{"spec", "contract"} { // an unset shell variable must not pass for a match
			if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
				return s.Mistakef(name, "the name is empty")
			}
		}
		key, err := certificate.ReadPublicKey(*keyFile)
		if err != nil {
			return err
		}
		statement, err := certificate.Read(cmd.Context(), args[0], key)
		if err != nil {
			return a.reject(err)
		}
		if len(args) > 1 {
			s.Suites = args[1:]
		}
		var unread error
		demands.Inputs, unread = namedInputs(cmd.Context(), s)
		// Another spec is the verdict, even if the contract then does not load.
		unmet := demands.Check(statement, time.Now())
		if unmet == nil && unread != nil {
			return unread
		}
		if err := statement.Summarise(a.stdout, demands.Inputs); err != nil {
			return err
		}
		if unmet != nil {
			certified := statement.Predicate.Run.Inputs
			if s.Suites != nil && demands.Inputs.Suites != certified.Suites && s.Spec == "" && certified.Spec != "" {
				unread = errors.Join(unread, errors.New("give --spec too: without it, the schemas that a call step refers to are not found"))
			}
			return a.reject(errors.Join(unmet, unread))
		}
		fmt.Fprintf(a.stdout, "VERIFIED  signed by %v\n", key)
		return nil
	}
	return cmd
}

// namedInputs returns the digests of what was named. A spec brings along its
// x-conform block and the suites beside it.
func namedInputs(ctx context.Context, s *config.Settings) (reports.Inputs, error) {
	spec := s.Spec != ""
	if !spec && s.Contract == "" && s.Suites == nil {
		return reports.Inputs{}, nil
	}
	inputs, err := plan.ReadInputs(ctx, s)
	if !spec {
		inputs.Spec = ""
		if s.Contract == "" {
			inputs.Contract = ""
		}
		if s.Suites == nil {
			inputs.Suites = ""
		}
	}
	return inputs, err
}

// reject tells a certificate that does not hold from a mistake, which it returns.
func (a *app) reject(err error) error {
	if !errors.Is(err, certificate.ErrInvalid) {
		return err
	}
	a.complain(err)
	a.exit = reports.ExitFailed
	return nil
}
