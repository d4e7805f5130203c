package runner

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/secret"
	"github.com/conform/conform/reports"
)

// How much of a text a result shows.
const (
	findingBytes = 600
	bodyBytes    = 4 << 10
)

// result ends a case. This is the one place where secrets are removed: every
// text of a result passes through the redactor, before it is cut short.
func (s *session) result(err error, took time.Duration) reports.Case {
	c := reports.Case{Name: s.current.Name, Surface: s.current.Surface, Outcome: reports.Pass, Order: s.current.Order, Seconds: reports.Seconds(took)}
	if err == nil && s.findings == nil && s.leftovers == nil {
		return c
	}
	hide := s.redactor()
	failed := slices.ContainsFunc(s.findings, func(f finding) bool { return s.Strict || f.Level == core.Error })
	c.Detail = &reports.Detail{Where: s.current.Where.String()}
	if err != nil && (!failed || !errors.Is(err, core.ErrUnanswered) && !core.IsSkip(err)) {
		c.Reason = hide.line(err.Error())
	}
	switch {
	case failed:
		c.Outcome = reports.Fail
	case core.IsSkip(err):
		c.Outcome = reports.Skip
	case err != nil:
		c.Outcome = reports.Error
	}
	var shown []*core.Exchange
	if failed || c.Outcome == reports.Error {
		shown = s.shown()
	}
	for _, x := range shown {
		c.Exchanges = append(c.Exchanges, hide.exchange(x))
	}
	for _, f := range s.findings {
		c.Findings = append(c.Findings, hide.finding(f, shown))
	}
	if s.Rerun != nil && (c.Outcome != reports.Skip || c.Findings != nil) {
		c.Rerun = hide.command(s.Rerun(s.current)...)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, what := range s.leftovers {
		s.ledger.leftovers = append(s.ledger.leftovers, reports.Leftover{Case: c.Name, Surface: c.Surface, What: hide.line(what)})
	}
	return c
}

// shown returns the latest exchanges, after any older ones that have findings.
func (s *session) shown() []*core.Exchange {
	var older []*core.Exchange
	for _, f := range s.findings {
		if f.about != nil && indexOf(s.recent, f.about) < 0 && indexOf(older, f.about) < 0 && len(older) < mostRecent {
			older = append(older, f.about)
		}
	}
	return append(older, s.recent...)
}

// indexOf finds an exchange, or a slim copy of it.
func indexOf(exchanges []*core.Exchange, x *core.Exchange) int {
	return slices.IndexFunc(exchanges, func(other *core.Exchange) bool { return other.Request == x.Request && other.Took == x.Took })
}

// redactor returns the run's secrets with those that only this case has met.
func (s *session) redactor() redactor {
	values := slices.Clone(s.cookies)
	for _, x := range s.shown() {
		for _, credential := range x.Presented {
			values = append(values, credential.Value)
		}
		if x.HTTP != nil && x.HTTP.RequestHeader["Cookie"] != nil {
			values = append(values, secret.HeaderValues("Cookie", strings.Join(x.HTTP.RequestHeader["Cookie"], ";"))...)
		}
	}
	slices.Sort(values)
	return redactor{s.Secrets().With(slices.Compact(values)...), s.Runner}
}
