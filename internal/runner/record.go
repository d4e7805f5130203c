package runner

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/secret"
)

// How much a case keeps, however long it polls.
const (
	mostFindings = 100
	mostRecent   = 20
)

// A record is what a case has gathered so far.
type record struct {
	findings  []finding
	recent    []*core.Exchange
	cookies   []string
	leftovers []string
}

type finding struct {
	core.Finding
	about *core.Exchange // may be nil
}

// observe has every rule judge an exchange.
func (s *session) observe(x *core.Exchange) error {
	findings, err := s.judge.Exchange(x)
	if len(s.recent) == mostRecent {
		s.recent = slices.Delete(s.recent, 0, 1)
	}
	s.recent = append(s.recent, slim(x))
	for _, cookie := range x.Header()["Set-Cookie"] {
		s.hide(secret.HeaderValues("Set-Cookie", cookie)[0])
	}
	if x.Request.Headers != nil { // a step's own credential may come from a var, which the run's command shows
		for _, credential := range x.Presented {
			for _, value := range secret.HeaderValues(credential.Place, credential.Value) {
				s.hide(value)
			}
		}
	}
	s.count(x, s.current.Derived)
	s.Report(x, findings...)
	return err
}

// hide makes a value a secret of the whole run, since a server may show it
// to another case. One that sets a new cookie in every answer would slow every
// search, so past some number they are secrets of their own case only.
func (s *session) hide(value string) {
	const mostForms, mostCookies = 1000, 1000
	switch secrets := s.Secrets(); {
	case len(value) >= secret.Distinct && secrets.Size() < mostForms:
		if !secrets.Has(value) {
			s.addSecrets([]string{value})
		}
	case len(s.cookies) == mostCookies:
		s.cookies = append(s.cookies[1:], value)
	default:
		s.cookies = append(s.cookies, value)
	}
}

// slim returns an exchange or, if it is large, a copy with only what a report shows.
func slim(x *core.Exchange) *core.Exchange {
	if len(x.Text) <= core.KeptBytes && (x.CLI == nil || len(x.CLI.Stderr) <= core.KeptBytes) && (x.MCP == nil || len(x.MCP.Message) <= core.KeptBytes) {
		return x
	}
	head := func(text []byte) []byte { return bytes.Clone(text[:min(len(text), core.KeptBytes)]) }
	kept := *x
	kept.Text, kept.Content = head(x.Text), core.Content{}
	if x.CLI != nil {
		kept.CLI = new(*x.CLI)
		kept.CLI.Stderr, kept.CLI.Complaint = head(x.CLI.Stderr), core.Content{}
	}
	if x.MCP != nil {
		kept.MCP = new(*x.MCP)
		kept.MCP.Message = head(x.MCP.Message)
	}
	return &kept
}

func (r *Runner) waiver(x *core.Exchange, rule string) *core.Waiver {
	if x == nil {
		return nil
	}
	if op := r.Contract.Operation(x.Operation); op != nil {
		return cmp.Or(x.Request.Waive.For(rule), op.Waive.For(rule))
	}
	return x.Request.Waive.For(rule)
}

// Report implements core.Session.
func (s *session) Report(x *core.Exchange, findings ...core.Finding) (failed bool) {
	for _, f := range findings {
		if x != nil && x.Request.Lenient {
			f.Level = core.Warning
		}
		if f.Level = cmp.Or(s.Levels[f.Rule], f.Level); f.Level == core.Off {
			continue
		}
		if w := s.waiver(x, f.Rule); w != nil {
			s.countWaiver(w)
			continue
		}
		if f.Level == core.Error {
			failed = true
			s.countBroken(x)
		}
		s.keep(f, x)
	}
	return failed
}

func (s *session) keep(f core.Finding, x *core.Exchange) {
	if x != nil {
		f.Where = f.Where.Or(x.Request.Where)
	}
	f.Where = f.Where.Or(s.current.Where)
	sameRule := false
	for _, known := range s.findings {
		if known.Rule != f.Rule || known.Level != f.Level {
			continue
		}
		sameRule = true
		if known.Want == f.Want && known.Where == f.Where && (x == nil || known.about != nil &&
			known.about.Request.Step == x.Request.Step && known.about.Operation == x.Operation) {
			return
		}
	}
	if sameRule && len(s.findings) >= mostFindings {
		return
	}
	for _, text := range []*string{&f.Want, &f.Got} {
		if len(*text) > core.KeptBytes {
			*text = strings.Clone((*text)[:core.KeptBytes])
		}
	}
	kept := finding{Finding: f}
	if x != nil {
		kept.about = slim(x)
	}
	s.findings = append(s.findings, kept)
}
