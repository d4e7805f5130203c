package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/internal/secret"
)

// settings gives a command the named flags of run, or else all of them.
func settings(cmd *cobra.Command, names ...string) *config.Settings {
	s := config.New()
	cmd.Flags().SortFlags = false
	s.Flags().VisitAll(func(f *pflag.Flag) {
		if names == nil || slices.Contains(names, f.Name) {
			cmd.Flags().AddFlag(f)
		}
	})
	return s
}

// complete finishes the settings with the suites that were named and conform.yaml.
// From here on, a message could hold one of their secrets.
func (a *app) complete(s *config.Settings, suites []string) error {
	a.hide = func(text string) string { return secret.Set{}.With(plan.Secrets(s)...).Remove(text) }
	if len(suites) > 0 {
		s.Suites = suites
	}
	return s.Complete()
}

// flagMistake words an error of the flag parser, which would repeat a value that may be a secret.
func flagMistake(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var known []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
		name := "--" + unknown.GetSpecifiedName()
		if unknown.GetSpecifiedShortnames() != "" {
			name = "-" + unknown.GetSpecifiedShortnames()
		}
		mistake := core.Mistakef(core.Pos{}, "unknown flag %s", name)
		if near := core.Nearest(name, known); near != "" {
			return mistake.Hintf("did you mean %s?", near)
		}
		return mistake.Hintf("%s --help lists the flags", cmd.CommandPath())
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return core.Mistakef(core.Pos{}, "--%s: %v", invalid.GetFlag().Name, config.Explain(invalid.GetFlag(), invalid.GetValue(), invalid.Unwrap()))
	}
	return err
}
