// Package certificate signs the result of a whole run, and checks such a signature:
// an in-toto Statement v1 in a DSSE envelope, with Ed25519.
package certificate

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/reports"
)

// Format is the version of what conform adds to the predicate.
const Format = 1

const (
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "https://in-toto.io/attestation/test-result/v0.1"

	passed = "PASSED"
	warned = "WARNED"
)

// A Grade says whether a run that passed was complete.
type Grade string

// The grades.
const (
	Full    Grade = "full"
	Partial Grade = "partial"
)

// A Statement is what is signed.
type Statement struct {
	Type          string     `json:"_type"`
	Subject       []Resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     Predicate  `json:"predicate"`
}

// A Resource is in-toto's ResourceDescriptor.
type Resource struct {
	Name   string `json:"name"`
	Digest Digest `json:"digest"`
}

// A Digest is in-toto's DigestSet.
type Digest struct {
	SHA256 string `json:"sha256"`
}

func (d Digest) String() string { return "sha256:" + d.SHA256 }

// A Predicate is in-toto's test result. All that it has no place for is in one
// extension member.
type Predicate struct {
	Result        string     `json:"result"`
	Configuration []Resource `json:"configuration"`
	Passed        []string   `json:"passedTests"`
	Warned        []string   `json:"warnedTests"`
	Failed        []string   `json:"failedTests"`
	Run           Run        `json:"conform"`
}

// A Run is what was certified.
type Run struct {
	Format  int                     `json:"format"`
	Grade   Grade                   `json:"grade"`
	Name    string                  `json:"name,omitempty"`
	Targets map[core.Surface]string `json:"targets"`
	Started time.Time               `json:"started"`
	Version string                  `json:"version"`
	Seed    uint64                  `json:"seed"`
	Command string                  `json:"command"`
	Inputs  reports.Inputs          `json:"inputs"`
	Report  string                  `json:"report"` // the digest of the JSON report

	Strict      bool           `json:"strict"`
	Write       bool           `json:"write"`
	Repeat      int            `json:"repeat"`
	MinCoverage contract.Floor `json:"minCoverage"`

	Coverage reports.Coverage  `json:"coverage"`
	Waivers  []reports.Waiver  `json:"waivers"`
	Skipped  []SkippedCase     `json:"skipped"`
	LeftOut  []reports.LeftOut `json:"leftOut"`
}

// A SkippedCase is one that did not run to its end.
type SkippedCase struct {
	Case    string       `json:"case"`
	Surface core.Surface `json:"surface"`
	Reason  string       `json:"reason"`
}

// New returns the statement of a concluded run. Its subjects are the programs
// that were tested or, since a server has no digest, the report.
func New(r *reports.Report, programs []Resource) (*Statement, error) {
	if r.ExitCode() != reports.ExitConforms {
		return nil, errors.New("the run did not pass")
	}
	hash := sha256.New()
	if err := reports.WriteJSON(hash, r); err != nil {
		return nil, err
	}
	report := Resource{"report", Digest{hex.EncodeToString(hash.Sum(nil))}}
	s := &Statement{Type: statementType, Subject: programs, PredicateType: predicateType}
	if programs == nil {
		s.Subject = []Resource{report}
	}
	p := &s.Predicate
	p.Run = Run{
		Format: Format, Grade: Full, Name: r.Name, Targets: r.Run.Targets, Started: r.Started, Version: r.Version, Seed: r.Seed,
		Command: r.Run.Command, Inputs: r.Inputs, Report: report.Digest.String(),
		Strict: r.Run.Strict, Write: r.Run.Write, Repeat: max(1, r.Run.Repeat), MinCoverage: r.Run.MinCoverage,
		Coverage: r.Coverage, Waivers: r.Waivers, LeftOut: r.LeftOut,
	}
	for _, input := range inputs(r.Inputs) {
		if input.digest != "" {
			p.Configuration = append(p.Configuration, Resource{input.name, Digest{strings.TrimPrefix(input.digest, "sha256:")}})
		}
	}
	p.list(r.Cases)
	if len(p.Run.Skipped)+len(p.Run.LeftOut) > 0 {
		p.Run.Grade = Partial
	}
	p.Result = passed
	if len(r.Findings) > 0 || slices.ContainsFunc(r.Cases, func(c reports.Case) bool { return len(c.Findings) > 0 }) {
		p.Result = warned
	}
	return s, nil
}

func (p *Predicate) list(cases []reports.Case) {
	for i := range cases {
		switch c := &cases[i]; {
		case c.Outcome == reports.Skip:
			p.Run.Skipped = append(p.Run.Skipped, SkippedCase{c.Name, c.Surface, c.More().Reason})
		case c.Outcome != reports.Pass:
			p.Failed = append(p.Failed, c.Title())
		case len(c.Findings) > 0:
			p.Warned = append(p.Warned, c.Title())
		default:
			p.Passed = append(p.Passed, c.Title())
		}
	}
}

type input struct{ name, digest string }

func inputs(of reports.Inputs) []input {
	return []input{{"spec", of.Spec}, {"contract", of.Contract}, {"suites", of.Suites}}
}
