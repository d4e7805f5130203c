// Package audit judges recorded traffic by the rules of a run. Each operation is
// one case, so that a baseline also fits the next recording; a finding's step is
// the number of its entry.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/har"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/recorded"
	"github.com/conform/conform/internal/runner"
	"github.com/conform/conform/reports"
)

// The cases that are not an operation's.
const (
	otherRoutes = "audit/other-routes"
	bodiless    = "audit/without-bodies"
)

// Why an entry is not judged, worded to follow "3 entries".
const (
	elsewhere  = "of other hosts or paths"
	unanswered = "with no answer"
	browsers   = "of a browser's own making (preflights, revalidations, upgrades and page assets)"
)

// mostCredentials bounds the work of hiding each entry's credentials in all others.
const mostCredentials = 256

type secrets map[string]bool

func (s secrets) add(values ...string) {
	for _, value := range values {
		if len(s) < mostCredentials {
			s[value] = true
		}
	}
}

// An Audit is the judging of one recording.
type Audit struct {
	runner *runner.Runner
	bases  recorded.Bases

	reviews     map[string]*runner.Review
	keys        keys
	credentials secrets // that requests present
	named       secrets // in what may be a login, by their names
	ignored     map[string]int
	entries     int
	lacking     int      // entries whose answer has no recorded body
	host        string   // of the judged entries, where a base names none
	unmatched   []string // the first few routes that no operation has
}

// New returns an audit of the traffic under some base URLs.
func New(r *runner.Runner, bases recorded.Bases) *Audit {
	return &Audit{
		runner: r, bases: bases, keys: newKeys(r.Contract),
		reviews: map[string]*runner.Review{}, credentials: secrets{}, named: secrets{}, ignored: map[string]int{},
	}
}

// Read judges each entry of a recording, until the context is done.
func (a *Audit) Read(ctx context.Context, recording io.Reader) error {
	for entry, err := range har.Entries(recording) {
		if err != nil || ctx.Err() != nil {
			return err
		}
		a.entries++
		if err := a.judge(entry); err != nil {
			return fmt.Errorf("entry %d: %w", a.entries, err)
		}
	}
	return nil
}

func (a *Audit) judge(entry *har.Entry) error {
	c, method := a.runner.Contract, entry.Request.Method
	if method == "" || entry.Request.URL == "" {
		return core.Mistakef(core.Pos{}, "the request has no method or no URL")
	}
	address, err := url.Parse(entry.Request.URL)
	if err != nil {
		address = &url.URL{Opaque: "unreadable"} // browsers record data: and extension URLs too
	}
	path, base := a.bases.Place(c, method, address)
	op := c.Match(method, path)
	if base == nil || address.Host == "" || base.Host == "" && op == nil {
		a.ignored[elsewhere]++
		return nil
	}
	if why := irrelevant(entry, op); why != "" {
		a.ignored[why]++
		return nil
	}
	if base.Host == "" {
		if a.host = cmp.Or(a.host, address.Host); a.host != address.Host {
			return core.Mistakef(core.Pos{}, "both %s and %s serve the spec's paths, and the spec names no host", a.host, address.Host).Hintf("choose one with --url")
		}
	}
	if password, given := address.User.Password(); given {
		a.credentials.add(password)
	}
	if entry.LacksAnswerBody() {
		a.lacking++
		return nil
	}
	response, sent, err := entry.HTTP(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	x, err := recorded.Exchange(c, response, path, sent)
	if err == nil {
		a.observe(entry, x, op)
	}
	return err
}

// irrelevant says why an entry of the API's own host shows nothing of the API.
func irrelevant(entry *har.Entry, op *contract.Operation) string {
	status, destination := entry.Response.Status, entry.Sent("Sec-Fetch-Dest")
	switch {
	case status < http.StatusContinue:
		return unanswered
	case status < http.StatusOK, status == http.StatusNotModified, entry.Sends("Access-Control-Request-Method"),
		op == nil && destination != "" && destination != "empty":
		return browsers
	}
	return ""
}

func (a *Audit) observe(entry *har.Entry, x *core.Exchange, op *contract.Operation) {
	const listed = 3
	c, name := a.runner.Contract, otherRoutes
	started, took := entry.Span()
	x.Took, x.Request.Step, x.Request.Note = took, a.entries, fmt.Sprint("entry ", a.entries, " of the recording")
	if op != nil {
		name = "audit/" + op.Name
	} else if c.Spec.Root != nil {
		x.Request.Lenient = !c.Promise(nil, contract.UnknownRoute).Stated()
		if route := x.HTTP.Method + " " + x.Request.Route.Path; len(a.unmatched) < listed && x.Status() < http.StatusBadRequest {
			a.unmatched = append(a.unmatched, withoutQuery(route))
		}
	}
	review := a.review(name)
	review.Observe(x)
	if op != nil && !entry.LacksRequestBody() {
		review.Report(x, a.keys.judge(op, x, started)...)
	}
	for _, credential := range x.Presented {
		a.credentials.add(credential.Value)
	}
	if x.HTTP.Method == http.MethodPost && x.HTTP.RequestHeader["Authorization"] == nil && len(a.named) < mostCredentials {
		a.named.add(recorded.Secrets(x)...)
	}
}

func (a *Audit) review(name string) *runner.Review {
	if a.reviews[name] == nil {
		a.reviews[name] = a.runner.Review(&core.Case{Name: name, Surface: core.HTTP})
	}
	return a.reviews[name]
}

// Results ends the audit. Only now are all of the recording's secrets known.
func (a *Audit) Results() []reports.Case {
	a.runner.Hide(slices.AppendSeq(slices.Collect(maps.Keys(a.credentials)), maps.Keys(a.named)))
	if a.lacking > 0 {
		a.review(bodiless)
	}
	var results []reports.Case
	for i, name := range jsonv.Keys(a.reviews) {
		result := a.reviews[name].Result(a.shortfall(name), recorded.Secrets(a.reviews[name].Faulty()...))
		result.Order = i
		results = append(results, result)
	}
	return results
}

// shortfall says why a case does not count as a pass.
func (a *Audit) shortfall(name string) error {
	switch {
	case name == bodiless:
		return core.Skipf("the recording lacks the answer's body in %s; record with content", entries(a.lacking))
	case name != otherRoutes || a.runner.Contract.Spec.Root == nil:
		return nil
	case a.unmatched == nil:
		return core.Skipf("the spec has no operation for these requests")
	}
	return core.Skipf("the spec has no operation for requests such as %s", core.Either(slices.Compact(a.unmatched)))
}

// Notes tell how much of the recording was judged.
func (a *Audit) Notes() []string {
	var notes []string
	judged := a.entries - a.lacking
	for _, why := range jsonv.Keys(a.ignored) {
		judged -= a.ignored[why]
		notes = append(notes, "ignored "+entries(a.ignored[why])+" "+why)
	}
	return append([]string{fmt.Sprintf("judged %d of %s", judged, entries(a.entries))}, notes...)
}

func entries(n int) string {
	if n == 1 {
		return "1 entry"
	}
	return fmt.Sprint(n, " entries")
}
