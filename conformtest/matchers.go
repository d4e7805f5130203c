package conformtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/internal/recorded"
	"github.com/conform/conform/internal/runner"
	"github.com/conform/conform/reports"
)

// A Contract makes Gomega matchers for an *http.Response. They leave its body
// ready to be read again. A Contract is safe for concurrent use.
type Contract struct {
	plan   *plan.Plan
	runner *runner.Runner
	bases  recorded.Bases
}

// Load reads a contract for its matchers. Of the options, it takes the files,
// Strict, and the path of URL as the API's base path.
func Load(o Options) (*Contract, error) {
	base := o.URL
	o.URL, o.Handler, o.URLFunc = "", nil, nil
	settings, err := o.settings()
	if err != nil {
		return nil, errors.New(explain(err))
	}
	p, err := plan.LoadContract(context.Background(), settings)
	if err != nil {
		return nil, errors.New(explain(err))
	}
	if p.Contract.Empty() {
		return nil, errors.New("there is no spec and no contract to load; set Spec or Contract")
	}
	if base != "" {
		settings.URL = base
	}
	p.Rerun = nil
	c := &Contract{plan: p, runner: p.Reviewer()}
	for _, base := range append(p.Bases(), &url.URL{}) { // a test's server is never at the spec's host
		c.bases = append(c.bases, &url.URL{Path: base.Path})
	}
	return c, nil
}

// Conform succeeds if no rule finds fault with the response.
func (c *Contract) Conform() types.GomegaMatcher {
	return &matcher{contract: c, want: "conform to the contract"}
}

// HaveCode succeeds if the response is an error with this code. If it is, but
// breaks a rule, the assertion fails even when negated.
func (c *Contract) HaveCode(code string) types.GomegaMatcher {
	m := &matcher{
		contract: c, want: "have the code " + code, expects: core.Answers{{Code: code}},
		is: func(x *core.Exchange) bool { return x.HasCode(code) },
	}
	if known := c.plan.Contract; !known.ShowsCodes() {
		m.mistake = core.Mistakef(core.Pos{}, "the contract does not say where codes are").Hintf("set envelope.code")
	} else if !known.Knows(code) {
		m.mistake = core.Mistakef(core.Pos{}, "unknown code %q", code).Suggest(code, known.CodeNames())
	}
	return m
}

// BeRefusal succeeds if the response is this refusal. If it is, but breaks a
// rule, the assertion fails even when negated.
func (c *Contract) BeRefusal(name string) types.GomegaMatcher {
	m := &matcher{contract: c, want: "be the refusal " + name, is: func(x *core.Exchange) bool { return slices.Contains(x.Refusals, name) }}
	if known := c.plan.Contract; known.Refusal(name) == nil {
		m.mistake = core.Mistakef(core.Pos{}, "unknown refusal %q", name).Suggest(name, known.RefusalNames())
	}
	return m
}

type matcher struct {
	contract *Contract
	want     string
	is       func(*core.Exchange) bool // nil if any answer will do
	expects  core.Answers
	mistake  error

	// Of the last match. Gomega's own wording would print the response's secrets.
	got, findings string
}

// Match implements types.GomegaMatcher.
func (m *matcher) Match(actual any) (bool, error) {
	if m.mistake != nil {
		return false, errors.New(explain(m.mistake))
	}
	x, err := m.contract.exchange(actual)
	if err != nil {
		return false, err
	}
	x.Request.Expects = m.expects
	result := m.judge(x)
	switch {
	case result.Outcome == reports.Error || result.Outcome == reports.Skip:
		return false, fmt.Errorf("cannot judge %s: %s", m.got, reports.Plain(result.Reason))
	case m.is == nil:
		return result.Outcome == reports.Pass, nil
	case m.is(x) && result.Outcome == reports.Fail:
		return false, fmt.Errorf("%s breaks the contract%s", m.got, m.findings)
	}
	return m.is(x), nil
}

func (m *matcher) judge(x *core.Exchange) reports.Case {
	r := m.contract.runner
	review := r.Review(&core.Case{Name: "the response", Surface: core.HTTP})
	review.Observe(x)
	var unknown error
	if x.Operation == "" && r.Contract.Spec.Root != nil && x.Class != core.Failure {
		unknown = core.Skipf("the spec has no such operation; if the API has a base path, give it as Options.URL")
	}
	result := review.Result(unknown, recorded.Secrets(review.Faulty()...))
	address, _, _ := strings.Cut(x.HTTP.URL, "?")
	m.got, m.findings = reports.Plain(fmt.Sprintf("the answer %s to %s %s", x.Outcome(), x.HTTP.Method, address)), ""
	if len(result.Findings) > 0 {
		m.findings = "\n" + result.Describe()
	}
	return result
}

// FailureMessage implements types.GomegaMatcher.
func (m *matcher) FailureMessage(any) string {
	return "Expected " + m.got + " to " + m.want + m.findings
}

// NegatedFailureMessage implements types.GomegaMatcher.
func (m *matcher) NegatedFailureMessage(any) string { return "Expected " + m.got + " not to " + m.want }

func (c *Contract) exchange(actual any) (*core.Exchange, error) {
	response, _ := actual.(*http.Response)
	if response == nil || response.Request == nil {
		return nil, fmt.Errorf("want an *http.Response with its Request, got %T; of a ResponseRecorder, take Result() and set its Request", actual)
	}
	// One byte past the limit is enough for a rule to report it.
	if response.Body == nil {
		response.Body = http.NoBody
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, core.MaxAnswerBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the response's body: %w", err)
	}
	response.Body = replayed{io.MultiReader(bytes.NewReader(body), response.Body), response.Body}
	twin := *response
	twin.Body = io.NopCloser(bytes.NewReader(body))
	path, _ := c.bases.Place(c.plan.Contract, response.Request.Method, response.Request.URL)
	return recorded.Exchange(c.plan.Contract, &twin, path, sent(response.Request))
}

// replayed is a body whose start was read already.
type replayed struct {
	io.Reader
	io.Closer
}

// sent returns a request's body, if it can be had again.
func sent(request *http.Request) []byte {
	if request.GetBody == nil {
		return nil
	}
	body, err := request.GetBody()
	if err != nil {
		return nil
	}
	defer body.Close()
	text, _ := io.ReadAll(io.LimitReader(body, core.MaxAnswerBytes)) // rules only look for echoes of it
	return text
}
