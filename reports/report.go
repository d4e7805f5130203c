// Package reports holds the result of a run and writes it in each format. The
// JSON form is the stored one; every other format is rendered from it. Nothing
// here knows a secret: they are removed before a result is built.
package reports

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
)

// Format is the version of the JSON report.
const Format = 1

// An Outcome is how a case ended. A run's verdict is Pass, Fail or Error.
type Outcome string

// The outcomes.
const (
	Pass  Outcome = "pass"
	Fail  Outcome = "fail"
	Known Outcome = "known"
	Skip  Outcome = "skip"
	Error Outcome = "error"
)

func outcomes() []Outcome { return []Outcome{Pass, Fail, Known, Error, Skip} }

// Word returns what is said of the cases with this outcome.
func (o Outcome) Word() string {
	return map[Outcome]string{Pass: "passed", Fail: "failed", Known: "known", Error: "not judged", Skip: "skipped"}[o]
}

// Label returns the outcome as a heading.
func (o Outcome) Label() string { return strings.ToUpper(string(o)) }

// A Report is the result of a run.
type Report struct {
	Format  int       `json:"format"`
	Verdict Outcome   `json:"verdict"`
	Reasons []string  `json:"reasons,omitempty"` // for a verdict that the cases do not explain
	Name    string    `json:"name,omitempty"`
	Version string    `json:"version"`
	Seed    uint64    `json:"seed"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Inputs  Inputs    `json:"inputs"`
	Run     Run       `json:"run"`

	Findings  []Finding  `json:"findings"`
	Cases     []Case     `json:"cases"`
	Coverage  Coverage   `json:"coverage"`
	Leftovers []Leftover `json:"leftovers"`
	LeftOut   []LeftOut  `json:"leftOut,omitempty"`
	Waivers   []Waiver   `json:"waivers,omitempty"`
	Notes     []string   `json:"notes,omitempty"`

	// Baseline holds the entries that concern this run.
	Baseline []Entry      `json:"baseline,omitempty"`
	Tally    *rules.Tally `json:"tally,omitempty"`

	File    string  `json:"-"` // that it was read from
	History []Night `json:"-"` // earlier runs of the same thing, oldest first
}

// Inputs are the digests of what was tested against; one is empty if there was none.
type Inputs struct {
	Spec     string `json:"spec"`
	Contract string `json:"contract"`
	Suites   string `json:"suites"`
}

// A Run is how the run was made, as far as the verdict depends on it.
type Run struct {
	Command     string                  `json:"command,omitempty"`
	Targets     map[core.Surface]string `json:"targets"`
	Strict      bool                    `json:"strict,omitzero"`
	Write       bool                    `json:"write,omitzero"`
	Rules       map[string]core.Level   `json:"rules,omitempty"`
	MinCoverage contract.Floor          `json:"minCoverage,omitempty"`
	Repeat      int                     `json:"repeat,omitzero"`
	Shard       Shard                   `json:"shard,omitzero"`
	Filtered    bool                    `json:"filtered,omitzero"`
	Interrupted bool                    `json:"interrupted,omitzero"`
	Probed      bool                    `json:"probed,omitzero"`    // a probe ran
	Succeeded   bool                    `json:"succeeded,omitzero"` // some request was a success
	// Missing lists the shards that a merged report lacks.
	Missing []int `json:"missingShards,omitempty"`
}

// A Shard is part Index, from 1, of Count.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// A Case is the result of one case on one surface.
type Case struct {
	Name     string       `json:"name"`
	Surface  core.Surface `json:"surface"`
	Outcome  Outcome      `json:"outcome"`
	Order    int          `json:"order"` // among all the cases, before any selection
	Seconds  float64      `json:"seconds"`
	Findings []Finding    `json:"findings"`
	*Detail  `json:",inline"`
}

// A Detail is what only some cases have to tell. Leaving it out of the rest
// keeps a large run small.
type Detail struct {
	// Reason explains a skip or an error. On a failed case, it says why a part
	// of it could not be judged.
	Reason    string     `json:"reason,omitempty"`
	Where     string     `json:"where,omitempty"`
	Flaky     *Flaky     `json:"flaky,omitempty"`
	Exchanges []Exchange `json:"exchanges"`
	Rerun     string     `json:"rerun,omitempty"`
}

// More returns the case's detail, or an empty one.
func (c *Case) More() Detail {
	if c.Detail == nil {
		return Detail{}
	}
	return *c.Detail
}

// Title returns the case's name with its surface.
func (c *Case) Title() string { return c.Name + " (" + string(c.Surface) + ")" }

// Flaky says how often a repeated case did not pass.
type Flaky struct {
	Failed int     `json:"failed"`
	Runs   int     `json:"runs"`
	Rate   float64 `json:"rate"`
}

// A Finding is one broken promise.
type Finding struct {
	Rule      string     `json:"rule"`
	Level     core.Level `json:"level"`
	Operation string     `json:"operation,omitempty"`
	Step      int        `json:"step,omitzero"`
	Want      string     `json:"want"`
	Got       string     `json:"got"`
	Where     string     `json:"where"`
	Promise   string     `json:"promise,omitempty"` // the line at Where
	Request   string     `json:"request,omitempty"`
	Command   string     `json:"command,omitempty"` // sends that request again
	Exchange  int        `json:"exchange,omitzero"` // among the case's, from 1
	Known     bool       `json:"known,omitzero"`    // the baseline has it
}

// Fails reports whether the finding fails its case, the baseline apart.
func (f *Finding) Fails(strict bool) bool { return strict || f.Level == core.Error }

// An Exchange is a request and its answer, with long texts cut short.
type Exchange struct {
	Surface   core.Surface `json:"surface"`
	Operation string       `json:"operation,omitempty"`
	Step      int          `json:"step,omitzero"`
	Note      string       `json:"note,omitempty"`
	Identity  string       `json:"identity,omitempty"`
	Seconds   float64      `json:"seconds"`
	Request   Message      `json:"request"`
	Answer    Message      `json:"answer"`
}

// A Message is one side of an exchange.
type Message struct {
	Line    string   `json:"line"`
	Headers []string `json:"headers,omitempty"` // or a CLI's variables
	Body    string   `json:"body,omitempty"`
	Stderr  string   `json:"stderr,omitempty"`
}

// A Leftover is something that a case's cleanup failed to remove.
type Leftover struct {
	Case    string       `json:"case"`
	Surface core.Surface `json:"surface"`
	What    string       `json:"what"`
}

// A LeftOut is something that probes did not try, and how to let them.
type LeftOut struct {
	Operation string `json:"operation"`
	Reason    string `json:"reason"`
	Remedy    string `json:"remedy"`
}

// A Waiver is a rule that a contract or a step set aside.
type Waiver struct {
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	Where  string `json:"where"`
	Used   int    `json:"used"` // findings that it held back
}

// Count returns how many cases ended in each way.
func (r *Report) Count() map[Outcome]int {
	counts := map[Outcome]int{}
	for i := range r.Cases {
		counts[r.Cases[i].Outcome]++
	}
	return counts
}

// Summary counts the cases by how they ended.
func (r *Report) Summary() string { return summary(r.Count()) }

func summary(counts map[Outcome]int) string {
	var words []string
	for _, outcome := range outcomes() {
		if counts[outcome] > 0 || outcome == Pass {
			words = append(words, fmt.Sprintf("%d %s", counts[outcome], outcome.Word()))
		}
	}
	return strings.Join(words, ", ")
}

// Surfaces returns the surfaces that were tested, in order.
func (r *Report) Surfaces() []core.Surface {
	return slices.DeleteFunc(core.Surfaces(), func(surface core.Surface) bool {
		_, tested := r.Run.Targets[surface]
		return !tested
	})
}
