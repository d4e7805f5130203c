// Package conformtest runs a contract's cases as Ginkgo specs, and offers its
// rules as Gomega matchers. It gives the same findings as the conform command.
//
//	func TestContract(t *testing.T) {
//		conformtest.Run(t, conformtest.Options{Spec: "../openapi.yaml", Handler: api.New(), Write: true})
//	}
package conformtest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
)

// Options are the settings of conform run. As there, each one that is set wins
// over conform.yaml, and paths are relative to the working folder.
type Options struct {
	Spec, Contract, Config string
	Suites                 []string

	// URL is the server's base URL. With a Handler or a URLFunc, it is only the
	// path to add to theirs, if any.
	URL string
	// Handler is served on loopback, once in each of Ginkgo's processes.
	Handler http.Handler
	// URLFunc gives the URL of a server that starts in BeforeSuite. It is called
	// when the first case runs.
	URLFunc func() string
	// CLI is the command that starts the CLI.
	CLI []string
	// MCP is the command that starts the MCP server, or its URL alone.
	MCP []string
	// MCPPath, in place of MCP, is where the HTTP server itself speaks MCP.
	MCPPath string

	Write, Strict, NoProbes bool
	// Flags are any other flags of conform run, such as "--var", "agent=a".
	Flags []string
	// Report is the path of a JSON report to write; conform report renders it.
	Report string
}

// unstarted stands for the origin of a server until it is known.
const unstarted = "http://unstarted.invalid"

func (o *Options) settings() (*config.Settings, error) {
	s := config.New()
	flags := s.Flags()
	if err := flags.Parse(o.Flags); err != nil {
		return nil, err
	}
	url := o.URL
	if o.Handler != nil || o.URLFunc != nil {
		url = unstarted
	}
	var errs []error
	for name, value := range map[string]string{"spec": o.Spec, "contract": o.Contract, "config": o.Config, "url": url} {
		if value != "" {
			errs = append(errs, flags.Set(name, value))
		}
	}
	for name, on := range map[string]bool{"write": o.Write, "strict": o.Strict, "no-probes": o.NoProbes} {
		if on {
			errs = append(errs, flags.Set(name, "true"))
		}
	}
	mcp := o.MCP
	if o.MCPPath != "" {
		mcp = []string{unstarted}
	}
	for name, words := range map[string]config.Words{"cli": o.CLI, "mcp": mcp} {
		if len(words) > 0 {
			errs = append(errs, flags.Set(name, words.String()))
		}
	}
	if suites := append(flags.Args(), o.Suites...); len(suites) > 0 {
		s.Suites = suites
	}
	if flags.Changed("report") {
		errs = append(errs, s.Mistakef("report", "it is for the command only").Hintf("set Options.Report"))
	}
	if err := cmp.Or(errors.Join(errs...), s.Complete()); err != nil {
		return nil, err
	}
	switch {
	case s.DryRun:
		return nil, s.Mistakef("dry-run", "it is for the command only").Hintf("use -ginkgo.dry-run")
	case s.UpdateBaseline:
		return nil, s.Mistakef("update-baseline", "it is for the command only")
	}
	return s, nil
}

// explain words the mistakes in an error, each with its hint.
func explain(err error) string {
	var text strings.Builder
	for _, mistake := range core.Mistakes(err) {
		if fmt.Fprintln(&text, mistake); mistake.Hint != "" {
			fmt.Fprintln(&text, "hint:", mistake.Hint)
		}
	}
	return text.String()
}
