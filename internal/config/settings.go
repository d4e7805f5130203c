// Package config holds the settings of a run. Each is a long flag, and the same
// word is its key in conform.yaml; a flag wins.
package config

import (
	"io/fs"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

// Settings are all that a run is told.
type Settings struct {
	Spec, Contract, Config string
	Suites                 []string
	VarFlags               []string

	URL               string
	CLI, MCP          Words
	Headers           []string
	CACert, Cert, Key string
	Wait              time.Duration

	Write, NoProbes, DryRun bool
	Only                    []string
	LabelFilter             string
	Shard                   Shard
	Repeat                  int
	Seed                    uint64

	Jobs, Retries int
	Rate          Rate
	Timeout       time.Duration

	Strict, UpdateBaseline bool
	Baseline               string
	MinCoverage            Floor

	Reports []string
	Name    string

	// From conform.yaml alone. What needs the contract to be read stays a node.
	Vars       map[string]any
	Params     map[string]any
	Identities *source.Node
	Rules      *source.Node

	Files fs.FS
	Env   template.Env
	// What came from the command line, for repeating it: each flag with its value.
	Typed       [][]string
	TypedSuites []string

	flags *pflag.FlagSet
	// origins has the place in conform.yaml of each flag that was set there.
	origins map[string]core.Pos
}

// New returns the default settings.
func New() *Settings {
	s := &Settings{Files: source.Disk{}, Env: template.Env{Lookup: os.LookupEnv}, origins: map[string]core.Pos{}}
	f := pflag.NewFlagSet("conform", pflag.ContinueOnError)
	f.SortFlags, s.flags = false, f

	f.StringVar(&s.Spec, "spec", "", "the OpenAPI document, as a `FILE` or a URL (default openapi.yaml)")
	f.StringVar(&s.Contract, "contract", "", "a `FILE` that replaces the spec's x-conform block")
	f.StringVar(&s.Config, "config", "", "the settings `FILE` (default conform.yaml)")
	f.StringArrayVar(&s.VarFlags, "var", nil, "a value for ${name}, as `name=value`")

	f.StringVar(&s.URL, "url", "", "the server's base `URL`, path included")
	f.Var(&s.CLI, "cli", "the `COMMAND` that starts the CLI")
	f.Var(&s.MCP, "mcp", "the MCP server's `URL`, or the command that starts it")
	f.StringArrayVar(&s.Headers, "header", nil, "a header of the default identity, as `'Name: value'`")
	f.StringVar(&s.CACert, "cacert", "", "trust the authorities in this PEM `FILE`")
	f.StringVar(&s.Cert, "cert", "", "the client certificate's PEM `FILE`")
	f.StringVar(&s.Key, "key", "", "the PEM `FILE` of that certificate's key")
	f.DurationVar(&s.Wait, "wait", 0, "wait this long for a server that is starting")

	f.BoolVar(&s.Write, "write", false, "let probes create, change and delete resources of their own")
	f.BoolVar(&s.NoProbes, "no-probes", false, "run the suites alone")
	f.StringArrayVar(&s.Only, "only", nil, "run only the cases whose names match `GLOB`; * crosses /")
	f.StringVar(&s.LabelFilter, "label-filter", "", "run only the cases whose labels match `EXPR`, in Ginkgo's syntax")
	f.Var(&s.Shard, "shard", "run only part `I/N` of the cases, from 1")
	f.IntVar(&s.Repeat, "repeat", 1, "run every case `N` times, and name the flaky ones")
	f.Uint64Var(&s.Seed, "seed", 0, "the `N` that fixes the shapes of generated input")
	f.BoolVar(&s.DryRun, "dry-run", false, "list the cases, and send nothing")

	f.IntVar(&s.Jobs, "jobs", 8, "run `N` cases at once")
	f.Var(&s.Rate, "rate", "send at most `N/s` requests")
	f.DurationVar(&s.Timeout, "timeout", 30*time.Second, "the time for each request")
	f.IntVar(&s.Retries, "retries", 2, "retry a busy answer `N` times")

	f.BoolVar(&s.Strict, "strict", false, "let warnings fail")
	f.StringVar(&s.Baseline, "baseline", "", "the `FILE` of known failures")
	f.BoolVar(&s.UpdateBaseline, "update-baseline", false, "write this run's failures to the baseline")
	f.Var(&s.MinCoverage, "min-coverage", "fail below these percentages, as `codes=100,refusals=100,operations=90`")

	f.StringArrayVar(&s.Reports, "report", nil, "write a report, as `FORMAT:PATH`; json, junit, html or markdown")
	f.StringVar(&s.Name, "name", "", "the `VENDOR` or implementation that the report is about")
	return s
}

// Fork returns new settings with the flags that these have been given.
func (s *Settings) Fork() *Settings {
	fork := New()
	s.given(func(f *pflag.Flag, value string) { _ = fork.flags.Set(f.Name, value) }) // it parsed before
	return fork
}

// given calls visit with each value of each flag that was set.
func (s *Settings) given(visit func(f *pflag.Flag, value string)) {
	s.flags.VisitAll(func(f *pflag.Flag) {
		if list, ok := f.Value.(pflag.SliceValue); ok && f.Changed {
			for _, value := range list.GetSlice() {
				visit(f, value)
			}
		} else if f.Changed {
			visit(f, f.Value.String())
		}
	})
}

// Flags returns the flags that set the settings.
func (s *Settings) Flags() *pflag.FlagSet { return s.flags }

// Mistakef returns a mistake in a setting, at its place if conform.yaml set it.
func (s *Settings) Mistakef(flag, format string, args ...any) *core.Mistake {
	if where, set := s.origins[flag]; set {
		return core.Mistakef(where, flag+": "+format, args...)
	}
	return core.Mistakef(core.Pos{}, "--"+flag+": "+format, args...)
}

// Surfaces returns the surfaces that were named.
func (s *Settings) Surfaces() []core.Surface {
	var surfaces []core.Surface
	for i, named := range []bool{s.URL != "", s.CLI != nil, s.MCP != nil} {
		if named {
			surfaces = append(surfaces, core.Surfaces()[i])
		}
	}
	return surfaces
}
