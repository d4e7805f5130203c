package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/certificate"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/reports"
)

func (a *app) keygenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "keygen NAME",
		Short: "Write NAME.key and NAME.pub, to sign and verify certificates",
		Long: `Write a pair of Ed25519 keys in PEM: NAME.key, which only you can read, for
conform certify, and NAME.pub for conform verify. It overwrites neither.`,
		Example: "  conform keygen acme",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" || os.IsPathSeparator(args[0][len(args[0])-1]) {
				return core.Mistakef(core.Pos{}, "give one NAME for the keys").Hintf("conform keygen acme writes acme.key and acme.pub")
			}
			private, public := args[0]+".key", args[0]+".pub"
			key, err := certificate.Generate(private, public)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "wrote %s (keep it secret) and %s\nfingerprint %v\n", reports.Plain(private), reports.Plain(public), key)
			return nil
		},
	}
}
