package reports

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
)

// The exit codes of a run.
const (
	ExitConforms    = 0
	ExitFailed      = 1
	ExitUsage       = 2
	ExitUnjudged    = 3
	ExitInterrupted = 130
)

// Conclude applies the run-wide rules and the baseline, and sets the verdict.
// It may be called again, as after a merge.
func (r *Report) Conclude() {
	r.judgeRun()
	failed := r.applyBaseline()
	if r.Run.Shard.Count <= 1 && !r.Run.Interrupted && r.Run.Missing == nil { // only a whole run can fall short
		failed = append(failed, r.shortCoverage()...)
	}
	counts := r.Count()
	unjudged := r.unjudged(counts)
	r.Reasons = append(failed, unjudged...)
	broken := slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.weight(r.Run.Strict) == Fails })
	switch {
	case counts[Fail] > 0 || broken || failed != nil:
		r.Verdict = Fail
	case counts[Error] > 0 || unjudged != nil:
		r.Verdict = Error
	default:
		r.Verdict = Pass
	}
}

func (r *Report) judgeRun() {
	if r.Tally == nil {
		return
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		rule := rules.Find(f.Rule)
		return rule != nil && rule.Run != nil
	})
	for _, f := range r.Tally.Judge() {
		if level, set := r.Run.Rules[f.Rule]; set {
			f.Level = level
		}
		if f.Level != core.Off {
			r.Findings = append(r.Findings, Finding{Rule: f.Rule, Level: f.Level, Want: f.Want, Got: f.Got, Where: f.Where.String()})
		}
	}
}

func (r *Report) shortCoverage() []string {
	var reasons []string
	for _, part := range r.Coverage.Parts() {
		if least := r.Run.MinCoverage[part.Name]; part.Percent() < least {
			reasons = append(reasons, fmt.Sprintf("coverage of %s is %s, below the minimum of %g%%", part.Name, part.Ratio(), least))
		}
	}
	return reasons
}

func (r *Report) unjudged(counts map[Outcome]int) []string {
	if r.Run.Interrupted {
		return []string{"the run was interrupted"}
	}
	var reasons []string
	if r.Run.Missing != nil {
		missing := make([]string, len(r.Run.Missing))
		for i, index := range r.Run.Missing {
			missing[i] = "shard " + strconv.Itoa(index)
		}
		reasons = append(reasons, "the run is incomplete: missing "+some(missing, mostLines))
	}
	// A part of a run may rightly hold no case at all, or only negative ones.
	sharded := r.Run.Shard.Count > 1
	switch {
	case counts[Error] > 0 || counts[Fail] > 0:
	case counts[Pass]+counts[Known] == 0 && (!sharded || len(r.Cases) > 0):
		reasons = append(reasons, "no case passed")
	case r.Run.Probed && !r.Run.Succeeded && (!sharded && !r.Run.Filtered || counts[Skip] > 0):
		reasons = append(reasons, "no operation ever succeeded, so the probes prove nothing")
	}
	return reasons
}

// ExitCode returns the exit code of a concluded run.
func (r *Report) ExitCode() int {
	if r.Run.Interrupted {
		return ExitInterrupted
	}
	return r.Verdict.ExitCode()
}

// Headline returns what a verdict says of the implementation.
func (o Outcome) Headline() string {
	return map[Outcome]string{Pass: "Conforms", Fail: "Does not conform", Error: "Could not be judged"}[o]
}

// ExitCode returns the exit code of a verdict.
func (o Outcome) ExitCode() int {
	switch o {
	case Fail:
		return ExitFailed
	case Pass:
		return ExitConforms
	default:
		return ExitUnjudged
	}
}

// Rejudge concludes a stored run again, after a change to its settings or its baseline.
func (r *Report) Rejudge() {
	for i := range r.Findings {
		r.Findings[i].Known = false
	}
	for i := range r.Cases {
		c := &r.Cases[i]
		for j := range c.Findings {
			c.Findings[j].Known = false
			if !c.Findings[j].Fails(r.Run.Strict) {
				continue
			}
			if c.Outcome == Skip && c.Detail != nil { // on a failed case, a reason tells of an error
				c.Reason = ""
			}
			c.Outcome = Fail
		}
	}
	r.Conclude()
}
