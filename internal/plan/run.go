package plan

import (
	"context"
	"net/url"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/runner"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/target/clitarget"
	"github.com/conform/conform/internal/target/httptarget"
	"github.com/conform/conform/internal/target/mcptarget"
	"github.com/conform/conform/reports"
)

// Run runs the plan's cases, and returns the report, which is still to be concluded.
func (p *Plan) Run(ctx context.Context, done func(reports.Outcome)) *reports.Report {
	started := time.Now()
	r := p.Start(ctx)
	results := r.Run(ctx, p.Cases, done)
	r.Close()
	report := p.Report(r, results, started)
	report.Inputs = p.Inputs()
	report.Run.Interrupted = ctx.Err() != nil
	return report
}

// Start returns a runner on the targets that the settings name by now.
func (p *Plan) Start(ctx context.Context) *runner.Runner {
	s := p.Settings
	p.notes = append(p.notes, p.wait(ctx)...)
	targets := map[core.Surface]target.Target{}
	if base, err := url.Parse(s.URL); s.URL != "" && err == nil {
		targets[core.HTTP] = httptarget.New(p.Contract, base, p.dialer)
	}
	if s.CLI != nil {
		targets[core.CLI] = clitarget.New(p.Contract, s.CLI, s.URL)
	}
	if address, err := url.Parse(s.MCP.String()); s.MCP.IsURL() && err == nil {
		targets[core.MCP] = mcptarget.NewHTTP(p.Contract, address, p.dialer)
	} else if s.MCP != nil {
		targets[core.MCP] = mcptarget.NewStdio(p.Contract, s.MCP, s.URL)
	}
	var curlFlags []string
	for _, flag := range [][]string{{"--cacert", s.CACert}, {"--cert", s.Cert}, {"--key", s.Key}} {
		if flag[1] != "" {
			curlFlags = append(curlFlags, flag...)
		}
	}
	return runner.New(runner.Options{
		Contract: p.Contract, Targets: targets, Callers: p.callers,
		Jobs: s.Jobs, Repeat: s.Repeat, Rate: float64(s.Rate), Timeout: s.Timeout, Retries: s.Retries,
		Write: s.Write, Strict: s.Strict, Levels: p.Levels, Waivers: p.waivers,
		Secrets: p.Secrets(), Rerun: p.Rerun, CurlFlags: curlFlags,
	})
}
