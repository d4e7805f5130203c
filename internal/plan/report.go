package plan

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/runner"
	"github.com/conform/conform/internal/shell"
	"github.com/conform/conform/internal/version"
	"github.com/conform/conform/reports"
)

// Report returns the report of some results, and of all that the runner has seen
// since it was last asked.
func (p *Plan) Report(r *runner.Runner, results []reports.Case, started time.Time) *reports.Report {
	s, hide := p.Settings, r.Secrets().Remove
	command := p.words("report", "update-baseline", "shard")
	for i, word := range command {
		command[i] = hide(word)
	}
	report := &reports.Report{
		Format: reports.Format, Name: s.Name, Version: version.String(), Seed: s.Seed,
		Started: started.UTC().Truncate(time.Millisecond), Seconds: reports.Seconds(time.Since(started)),
		Run: reports.Run{
			Command: shell.Line(command...), Targets: map[core.Surface]string{},
			Strict: s.Strict, Write: s.Write, Rules: p.Levels, MinCoverage: contract.Floor(s.MinCoverage),
			Shard: reports.Shard(s.Shard), Filtered: s.Only != nil || s.LabelFilter != "",
		},
		Cases: results, LeftOut: p.LeftOut, Baseline: p.Baseline, Notes: slices.Clone(p.notes),
	}
	if s.Repeat > 1 {
		report.Run.Repeat = s.Repeat
	}
	named := map[core.Surface]string{core.HTTP: public(s.URL), core.CLI: s.CLI.String(), core.MCP: s.MCP.String()}
	if s.MCP.IsURL() {
		named[core.MCP] = public(s.MCP[0])
	}
	for _, surface := range p.surfaces {
		report.Run.Targets[surface] = hide(named[surface])
	}
	r.Drain(report)
	for _, flaw := range p.Contract.Spec.Flaws {
		report.Notes = append(report.Notes, "a path of the spec could not be read, so it was not tested: "+flaw.Error())
	}
	if hint := p.basePathHint(); hint != "" && s.Shard.Count <= 1 && len(report.Coverage.Operations.Seen) == 0 && len(results) > 0 {
		report.Notes = append(report.Notes, hint)
	}
	for i, note := range report.Notes {
		report.Notes[i] = hide(note)
	}
	return report
}

// basePathHint suggests the spec's base path, if --url lacks it.
func (p *Plan) basePathHint() string {
	base, err := url.Parse(p.Settings.URL)
	if err != nil || p.Settings.URL == "" {
		return ""
	}
	hint := ""
	for _, server := range p.Contract.Spec.Servers() {
		if strings.HasSuffix(strings.TrimRight(base.Path, "/"), server.Path) && server.Path != "" {
			return ""
		}
		if hint == "" && server.Path != "" {
			hint = fmt.Sprintf("no operation succeeded, and --url lacks the spec's base path %s; try --url %s",
				server.Path, (&url.URL{Scheme: base.Scheme, Host: base.Host}).JoinPath(server.Path))
		}
	}
	return hint
}
