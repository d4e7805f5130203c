package conformtest

import (
	"context"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/internal/runner"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/reports"
)

// Run runs a contract's cases as the Ginkgo suite of a package that has no other.
func Run(t *testing.T, o Options) {
	t.Helper()
	defer Describe("contract", o).Close()
	ginkgo.RunSpecs(t, t.Name())
}

// A Suite is the specs of one contract.
type Suite struct {
	title   string
	options Options
	plan    *plan.Plan

	// Once this process has run a case:
	runner  *runner.Runner
	server  *httptest.Server
	started time.Time
	results []reports.Case
}

// Describe registers each case of a contract as a spec, with its labels and its
// place in the suite file. Call it at the top level, or in the test function
// before RunSpecs. The rules about a whole run are judged after the last spec.
func Describe(title string, o Options) *Suite {
	s := &Suite{title: title, options: o}
	err := s.load()
	ginkgo.Describe(title, ginkgo.Offset(1), func() {
		if err != nil {
			return
		}
		for _, c := range s.plan.Cases {
			decorations := []any{ginkgo.Label(c.Labels...), location(c.Where), func(ctx ginkgo.SpecContext) { s.run(ctx, c) }}
			if c.Serial {
				decorations = append(decorations, ginkgo.Serial)
			}
			ginkgo.It(c.Name+" ("+string(c.Surface)+")", decorations...)
		}
	})
	// No filter can leave this node out, so a broken file never passes.
	ginkgo.ReportAfterSuite(title+": the run as a whole", func(whole ginkgo.Report) {
		if err != nil {
			ginkgo.Fail(explain(err))
		}
		defer s.Close()
		s.conclude(whole)
	}, ginkgo.Offset(1))
	return s
}

func (s *Suite) load() error {
	settings, err := s.options.settings()
	if err != nil {
		return err
	}
	if settings.Surfaces() == nil {
		return core.Mistakef(core.Pos{}, "no surface is named").Hintf("set URL, Handler, CLI or MCP")
	}
	if s.plan, err = plan.Load(context.Background(), settings, settings.Surfaces()); err != nil {
		return err
	}
	if slices.ContainsFunc(s.plan.InputFiles(), func(input string) bool { return source.SameFile(s.options.Report, input) }) {
		return core.Mistakef(core.Pos{}, "the report %s is an input", s.options.Report)
	}
	s.plan.Rerun = focus
	return plan.Select(settings, s.plan)
}

// focus returns the command that runs one spec again.
func focus(c *core.Case) []string {
	return []string{"go", "test", "-ginkgo.focus", " " + regexp.QuoteMeta(c.Name+" ("+string(c.Surface)+")") + "$"}
}

func location(where core.Pos) types.CodeLocation {
	if where.File == nil {
		return types.CodeLocation{CustomMessage: "derived from the contract"}
	}
	name, _ := filepath.Abs(where.File.Name) // without it, a location is only less handy
	return types.CodeLocation{FileName: name, LineNumber: int(where.Line)}
}

// start is put off until a case runs, since Ginkgo builds every spec in every process.
func (s *Suite) start(ctx context.Context) {
	o, settings := &s.options, s.plan.Settings
	switch {
	case o.Handler != nil:
		s.server = httptest.NewServer(o.Handler)
		settings.URL = s.server.URL + o.URL
	case o.URLFunc != nil:
		settings.URL = strings.TrimSuffix(o.URLFunc(), "/") + o.URL
	}
	base, err := url.Parse(settings.URL)
	if settings.URL == "" && (o.URLFunc != nil || o.MCPPath != "") || err != nil {
		ginkgo.AbortSuite("the server has no URL; with a Handler or a URLFunc, Options.URL is a path that starts with /")
	}
	if o.MCPPath != "" {
		settings.MCP = config.Words{base.ResolveReference(&url.URL{Path: o.MCPPath}).String()}
	}
	s.started, s.runner = time.Now(), s.plan.Start(ctx)
}

// Close ends the servers that this process has started. Only Describe under
// ginkgo -p needs it, in an AfterSuite, for MCP servers over stdio.
func (s *Suite) Close() {
	if s.runner != nil {
		s.runner.Close()
	}
	if s.server != nil {
		_ = s.server.Config.Close() // the server's own Close would wait for a handler that hangs
	}
}

func (s *Suite) run(ctx context.Context, c *core.Case) {
	if s.runner == nil {
		s.start(ctx)
	}
	result := s.runner.Run(ctx, []*core.Case{c}, nil)[0]
	if result.Outcome == reports.Fail && s.plan.Baseline != nil {
		alone := reports.Report{Cases: []reports.Case{result}, Baseline: s.plan.Baseline, Started: s.started, Run: reports.Run{Strict: s.plan.Settings.Strict}}
		alone.Conclude()
		result = alone.Cases[0]
	}
	s.record(result)
	switch result.Outcome {
	case reports.Fail:
		ginkgo.Fail(result.Describe())
	case reports.Error:
		ginkgo.Fail("could not judge: " + result.Describe())
	case reports.Skip:
		ginkgo.Skip(reports.Plain(result.Reason))
	case reports.Known:
		ginkgo.Skip("a known failure, in the baseline")
	case reports.Pass:
		if len(result.Findings) > 0 {
			ginkgo.AddReportEntry("warnings", result.Describe())
		}
	}
}
