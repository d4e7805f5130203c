package plan

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/runner"
	"github.com/conform/conform/internal/secret"
	"github.com/conform/conform/internal/shell"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/target/clitarget"
	"github.com/conform/conform/internal/target/httptarget"
	"github.com/conform/conform/internal/target/mcptarget"
	"github.com/conform/conform/internal/version"
	"github.com/conform/conform/reports"
)

// Run runs the plan's cases, and returns the report, which is still to be concluded.
func (p *Plan) Run(ctx context.Context, done func(reports.Outcome)) *reports.Report {
	started := time.Now()
	r := p.Start(ctx)
	defer r.Close()
	results := r.Run(ctx, p.Cases, done)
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

// words returns the command line again, without the given flags. Credentials that
// are too short to be masked by value are masked by their place.
func (p *Plan) words(without ...string) []string {
	words := slices.Clone(p.Command)
	for _, suite := range p.Settings.TypedSuites {
		if strings.HasPrefix(suite, "-") {
			suite = "./" + suite
		}
		words = append(words, suite)
	}
	for _, flag := range p.Settings.Typed {
		if slices.Contains(without, strings.TrimPrefix(flag[0], "--")) {
			continue
		}
		words = append(words, flag...)
		value := &words[len(words)-1]
		if name, _, _ := strings.Cut(*value, ":"); flag[0] == "--header" && secret.NamesCredential(name) {
			*value = name + ": " + secret.Mask
		} else if u, err := url.Parse(*value); err == nil && u.User != nil {
			*value = strings.Replace(strings.Replace(*value, u.User.String()+"@", "", 1), "://", "://"+secret.Mask+"@", 1)
		}
	}
	return words
}

func (p *Plan) rerun(c *core.Case) []string {
	words := p.words("only", "label-filter", "shard", "report", "baseline", "update-baseline", "min-coverage", "name")
	if words = append(words, "--only", c.Name); len(p.surfaces) > 1 {
		words = append(words, "--label-filter", string(c.Surface))
	}
	return words
}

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
		report.Notes = append(report.Notes, "a path of the spec could not be read, so it was not tested: "+hide(flaw.Error()))
	}
	if hint := p.basePathHint(); hint != "" && s.Shard.Count <= 1 && len(report.Coverage.Operations.Seen) == 0 && len(results) > 0 {
		report.Notes = append(report.Notes, hint)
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
