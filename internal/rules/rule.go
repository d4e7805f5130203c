// Package rules judges. A rule is a value that does no I/O: it looks at one
// exchange, at what one case gathered, or at the run's tally.
package rules

import (
	"cmp"
	"slices"
	"sync"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/secret"
	"github.com/conform/conform/internal/spec"
)

// A Rule is one demand, with a permanent id. One that has neither Exchange nor
// Run judges a case, through a function of this package that the case calls.
type Rule struct {
	ID      string
	Level   core.Level
	Demands string
	Source  string
	Remedy  string

	Exchange func(*Subject) []core.Finding
	Run      func(*Tally) []core.Finding
}

// All returns every rule, family by family.
func All() []*Rule {
	return slices.Concat(
		specRules(), envelopeRules(), codeRules(), refusalRules(), retryRules(), idempotencyRules(), inputRules(),
		leakRules(), exitRules(), clientRules(), mcpRules(), httpRules(), expectRules(),
	)
}

// IDs returns the id of every rule.
func IDs() []string {
	var ids []string
	for _, rule := range All() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// Find returns the rule with this id, or nil.
func Find(id string) *Rule {
	for _, rule := range All() {
		if rule.ID == id {
			return rule
		}
	}
	return nil
}

// Broken returns a finding of the rule.
func (r *Rule) Broken(want, got string, where core.Pos) []core.Finding {
	return []core.Finding{{Rule: r.ID, Level: r.Level, Want: want, Got: got, Where: where}}
}

// claim names the rule in findings that its own function returned.
func (r *Rule) claim(findings []core.Finding) []core.Finding {
	for i := range findings {
		findings[i].Rule, findings[i].Level = r.ID, cmp.Or(findings[i].Level, r.Level)
	}
	return findings
}

func found(want, got string, where core.Pos) []core.Finding {
	return []core.Finding{{Want: want, Got: got, Where: where}}
}

// A Subject is an exchange with what rules need to know about it.
type Subject struct {
	*core.Exchange
	Contract *contract.Contract
	Op       *contract.Operation // nil if the request matched none
	Model    *spec.Model         // nil unless a spec documents Op
	Response *spec.Response      // the one documented for an HTTP status

	enveloped bool
	disguised []string
	judge     *Judge
	unjudged  error
}

// check returns how a value breaks a schema. If that cannot be known, the whole
// exchange is "cannot check".
func (s *Subject) check(v core.Validator, value any) []core.Finding {
	findings, err := validate(v, value)
	s.unjudged = cmp.Or(s.unjudged, err)
	return findings
}

func validate(v core.Validator, value any) ([]core.Finding, error) {
	violations, err := v.Validate(value)
	var findings []core.Finding
	for _, violation := range violations {
		findings = append(findings, core.Finding{Want: violation.Want, Got: violation.Got, Where: violation.Where})
	}
	return findings, err
}

// A Judge applies the rules of single exchanges. It is safe for concurrent use.
type Judge struct {
	contract *contract.Contract
	rules    []*Rule

	mu        sync.Mutex
	telltales map[string]secret.Set
}

// NewJudge returns a judge of a contract.
func NewJudge(c *contract.Contract) *Judge {
	rules := slices.DeleteFunc(All(), func(r *Rule) bool { return r.Exchange == nil })
	return &Judge{contract: c, rules: rules, telltales: map[string]secret.Set{}}
}

// Exchange classifies an exchange and judges it. An error means that some rule
// could not, which must never count as a pass.
func (j *Judge) Exchange(x *core.Exchange) ([]core.Finding, error) {
	j.contract.Classify(x)
	s := &Subject{Exchange: x, Contract: j.contract, Op: j.contract.Operation(x.Operation), judge: j}
	if s.Op != nil && s.Op.Documented {
		if s.Model, s.unjudged = s.Op.Model(); s.Model != nil && x.Answered() && x.HTTP != nil {
			s.Response = s.Model.Response(x.HTTP.Status)
		}
	}
	s.enveloped, s.disguised = j.contract.Enveloped(x), j.contract.Disguised(x)
	var findings []core.Finding
	for _, rule := range j.rules {
		if x.Answered() && !x.Request.Synthetic || judgesDelivery(rule) {
			findings = append(findings, rule.claim(rule.Exchange(s))...)
		}
	}
	return findings, s.unjudged
}

// judgesDelivery reports whether a rule is about how an exchange went, and not about
// what it said. Such a rule also judges one with no answer, or with a dictated one.
func judgesDelivery(r *Rule) bool {
	return r == httpAnswered || r == httpReadable || r == exitFinished || r == mcpAnswered || r == mcpStdout || r == exitInterrupted
}

// text shows an answer that is not JSON.
func text(x *core.Exchange) string {
	shown := x.Text
	if x.CLI != nil && (len(shown) == 0 || x.Flagged && len(x.CLI.Stderr) > 0) {
		shown = x.CLI.Stderr
	}
	return quoted(shown)
}

func quoted(output []byte) string {
	if len(output) == 0 {
		return "nothing"
	}
	return jsonv.Encode(string(output[:min(len(output), core.KeptBytes)]))
}

// at shows what a path selected.
func at(nodes []any) string {
	switch len(nodes) {
	case 0:
		return "nothing there"
	case 1:
		return jsonv.Brief(nodes[0])
	}
	return jsonv.Brief(nodes)
}
