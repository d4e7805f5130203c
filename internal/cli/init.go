package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conform/conform/internal/atomicfile"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/draft"
)

func (a *app) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Draft a contract, settings and a first suite",
		Long: `Draft contract.yaml, conform.yaml and suites/smoke.yaml in this folder.

The draft comes from the spec and, with --url, from a few GET requests. It demands
only what is sure, and offers the rest in comments. No secret is written to a
file. A file that exists is kept; remove it to have it drafted again.`,
		Example: `  conform init --spec openapi.yaml --url http://localhost:8080
  conform init --spec http://localhost:8000/openapi.json --url http://localhost:8000
  conform init --spec api.json --url "$API" --header "Authorization: Bearer $TOKEN"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return core.Mistakef(core.Pos{}, "init takes no arguments").Hintf("name the spec with --spec, and the server with --url")
			}
			return nil
		},
	}
	s := settings(cmd, "spec", "url", "header", "cacert", "cert", "key", "wait", "rate", "timeout")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := a.complete(s, nil); err != nil {
			return err
		}
		ownConfig, namesContract := s.Config, s.Contract != ""
		drafted, err := draft.Make(cmd.Context(), s, os.Environ())
		if err != nil {
			return err
		}
		written, err := a.create(drafted.Files, ownConfig)
		if err != nil {
			return err
		}
		for _, note := range drafted.Notes {
			a.sayf("note: %s", note)
		}
		if ownConfig != "" {
			drafted.Variables = nil
			if !namesContract && slices.Contains(written, draft.ContractFile) {
				a.sayf(`note: to use the contract, add "contract: %s" to %s`, draft.ContractFile, ownConfig)
			}
		}
		a.nextSteps(drafted.Variables, s.URL != "")
		return nil
	}
	return cmd
}

// create writes the files that do not exist yet, and returns their names. If one
// cannot be written, none is left behind.
func (a *app) create(files []draft.File, ownConfig string) (written []string, err error) {
	var report []string
	for _, file := range files {
		if file.Name == draft.ConfigFile && ownConfig != "" { // it may be conform.yml, which a new conform.yaml would hide
			file.Name = ownConfig
		}
		if err = os.MkdirAll(filepath.Dir(file.Name), 0o777); err == nil {
			err = atomicfile.Create(file.Name, 0o666, file.Text)
		}
		switch {
		case err == nil:
			written, report = append(written, file.Name), append(report, fmt.Sprintf("wrote %-18s %s", file.Name, file.Summary))
		case errors.Is(err, fs.ErrExist):
			report = append(report, fmt.Sprintf("kept  %-18s it exists already", file.Name))
		default:
			for _, name := range written {
				_ = os.Remove(name) // the first failure is the one to tell of
			}
			return nil, fmt.Errorf("cannot write %s: %w", file.Name, err)
		}
	}
	if written == nil {
		return nil, core.Mistakef(core.Pos{}, "every file exists already, and init overwrites nothing").Hintf("remove one to have it drafted again")
	}
	fmt.Fprintln(a.stdout, strings.Join(report, "\n"))
	return written, nil
}

func (a *app) nextSteps(variables []string, hasURL bool) {
	fmt.Fprintln(a.stdout, "\nnext:")
	if unset := slices.DeleteFunc(variables, func(name string) bool { return os.Getenv(name) != "" }); len(unset) > 0 {
		fmt.Fprintf(a.stdout, "  export %s=...\n", strings.Join(unset, "=... "))
	}
	if hasURL {
		fmt.Fprintln(a.stdout, "  conform run")
	} else {
		fmt.Fprintln(a.stdout, "  conform run --url URL")
	}
}
