package runner

import (
	"cmp"
	"slices"

	"github.com/conform/conform/reports"
)

// repeated counts how the runs of one case ended. A skip counts as neither.
type repeated struct{ passed, failed int }

// fold adds one more run to a case's result, which shows the worst of them.
func (n *repeated) fold(result *reports.Case, run reports.Case) {
	switch run.Outcome {
	case reports.Pass:
		n.passed++
	case reports.Fail, reports.Error:
		n.failed++
	default:
	}
	worseLast := []reports.Outcome{reports.Skip, reports.Pass, reports.Error, reports.Fail}
	run.Seconds += result.Seconds
	if result.Seconds = run.Seconds; slices.Index(worseLast, run.Outcome) > slices.Index(worseLast, result.Outcome) {
		*result, run = run, *result
	}
	for _, f := range run.Findings {
		if !slices.ContainsFunc(result.Findings, func(known reports.Finding) bool { return known.Rule == f.Rule && known.Level == f.Level }) {
			f.Exchange = 0 // it was another run's
			result.Findings = append(result.Findings, f)
		}
	}
	if result.Detail == nil && result.Findings != nil {
		result.Detail = &reports.Detail{Where: run.Where, Rerun: run.Rerun}
	}
	// A baseline may excuse the failed runs, but never one that could not be judged.
	if result.Outcome == reports.Fail && run.Outcome != reports.Skip {
		result.Reason = cmp.Or(result.Reason, run.More().Reason)
	}
	if runs := n.passed + n.failed; n.passed > 0 && n.failed > 0 {
		result.Flaky = &reports.Flaky{Failed: n.failed, Runs: runs, Rate: float64(n.failed) / float64(runs)}
	}
}
