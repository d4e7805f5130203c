package plan

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"time"

	"github.com/conform/conform/internal/audit"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/recorded"
	"github.com/conform/conform/internal/runner"
	"github.com/conform/conform/reports"
)

// Reviewer returns a runner with no target, for exchanges that others have made.
func (p *Plan) Reviewer() *runner.Runner {
	for name := range p.Settings.Identities.Members() {
		p.secrets = append(p.secrets, secretsOf(p.withoutLogin(name))...)
	}
	return runner.New(runner.Options{
		Contract: p.Contract, Strict: p.Settings.Strict, Levels: p.Levels, Waivers: p.waivers, Secrets: p.Secrets(), Rerun: p.Rerun,
	})
}

// Bases returns where the API is: under --url, or else under the spec's servers.
func (p *Plan) Bases() recorded.Bases {
	if base, err := url.Parse(p.Settings.URL); err == nil && p.Settings.URL != "" {
		return recorded.Bases{base}
	}
	if servers := p.Contract.Spec.Servers(); servers != nil {
		return servers
	}
	return recorded.Bases{{}} // OpenAPI's default is "/"
}

// Audit judges a recording, and returns the report, which is still to be concluded.
func (p *Plan) Audit(ctx context.Context, recording io.Reader, name string) (*reports.Report, error) {
	if p.Settings.URL == "" && len(p.Contract.Operations) == 0 {
		return nil, core.Mistakef(core.Pos{}, "nothing says which of the recorded requests to judge").Hintf("give --spec or --url")
	}
	p.Command = []string{"conform", "audit", name}
	p.Rerun = func(*core.Case) []string {
		return p.words("report", "baseline", "update-baseline", "min-coverage", "name")
	}
	started, r := time.Now(), p.Reviewer()
	a := audit.New(r, p.Bases())
	if err := a.Read(ctx, recording); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	report := p.Report(r, a.Results(), started)
	report.Run.Shard, report.Run.Filtered = reports.Shard{}, false // conform.yaml may select cases, but only for a run
	report.Run.Targets[core.HTTP], report.Notes = name, append(a.Notes(), report.Notes...)
	if len(report.Cases) == 0 {
		report.Notes = append(report.Notes, "no entry is an answer of this API; name its base URL with --url")
	}
	report.Inputs, report.Run.Interrupted = p.Inputs(), ctx.Err() != nil
	return report, nil
}
