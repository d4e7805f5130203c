package runner

import (
	"cmp"
	"slices"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/reports"
)

// A Review is a case whose exchanges somebody else has made. They pass the same
// rules, levels, waivers and redaction as those of a run.
type Review struct {
	session  session
	unjudged error
	took     time.Duration
}

// Hide adds secrets that came to light during a review.
func (r *Runner) Hide(secrets []string) { r.addSecrets(secrets) }

// Review starts the review of a case, whose Run is never called.
func (r *Runner) Review(c *core.Case) *Review {
	return &Review{session: session{Runner: r, current: c}}
}

// Observe classifies an exchange, and has every rule judge it.
func (v *Review) Observe(x *core.Exchange) {
	v.unjudged, v.took = cmp.Or(v.unjudged, v.session.observe(x)), v.took+x.Took
	v.session.recent, v.session.cookies = nil, nil // the others did not lead up to this one
}

// Report records more findings about an exchange that was observed.
func (v *Review) Report(x *core.Exchange, findings ...core.Finding) { v.session.Report(x, findings...) }

// Faulty returns the exchanges that the result may show.
func (v *Review) Faulty() []*core.Exchange {
	var faulty []*core.Exchange
	for _, f := range v.session.findings {
		faulty = append(faulty, f.about)
	}
	return slices.Compact(faulty)
}

// Result ends the review, without the given secrets. err is as from a case's Run.
func (v *Review) Result(err error, secrets []string) reports.Case {
	v.session.cookies = secrets
	return v.session.result(cmp.Or(v.unjudged, err), v.took)
}
