package rules

import (
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
)

func expectRules() []*Rule {
	return []*Rule{
		ExpectSuccess, expectCode, expectRefusal, expectError, expectStatus, expectHeader, expectExit, expectStderr,
		expectText, expectEqual, expectMatch, expectAbsent, ExpectUntil, expectTally, ExpectSave, ExpectCriterion,
	}
}

func stepRule(name, demands string) *Rule {
	return &Rule{
		ID: "expect/" + name, Level: core.Error, Demands: demands, Source: "the suite",
		Remedy: "Change the implementation, or the step if the answer is what was meant.",
	}
}

var (
	expectCode    = stepRule("code", "The answer is an error with the code in `expect.code`.")
	expectRefusal = stepRule("refusal", "The answer is the refusal in `expect.refusal`.")
	expectError   = stepRule("error", "With `expect.error: true`, the answer is an error.")
	expectStatus  = stepRule("status", "The HTTP status is the one in `expect.status`.")
	expectHeader  = stepRule("header", "Each header in `expect.headers` has its value.")
	expectExit    = stepRule("exit", "The exit code is the one in `expect.exit`.")
	expectStderr  = stepRule("stderr", "Standard error matches `expect.stderr`.")
	expectText    = stepRule("text", "The body, stdout or the result's text matches `expect.text`.")
	expectEqual   = stepRule("equal", "Each path in `expect.equal` has its value.")
	expectMatch   = stepRule("match", "Each path in `expect.match` has a value that fits its schema.")
	expectAbsent  = stepRule("absent", "No path in `expect.absent` has a value.")
	expectTally   = stepRule("tally", "The answers of a `parallel` step add up to `expect.tally`.")
)

// The rules that a step judges as it runs.
var (
	ExpectSuccess   = stepRule("success", "A step is a success, and no refusal, unless its `expect` says otherwise.")
	ExpectUntil     = stepRule("until", "The condition of `until` comes true in time.")
	ExpectSave      = stepRule("save", "Each path or header in `save` has a value.")
	ExpectCriterion = stepRule("criterion", "Each of an Arazzo step's `successCriteria` holds.")
)

// An Expectation is what a step asks of its answer, with references filled in.
type Expectation struct {
	Code, Status contract.Promise
	Refusal      contract.Stated[string]
	Error        contract.Stated[bool]
	Exit         contract.Stated[[]int]
	Text, Stderr contract.Stated[*schema.Pattern]
	Headers      []HeaderDemand
	Paths        []PathDemand
	// AnyClass lifts the demand for a success, where a tally or a poll decides.
	AnyClass bool
	Where    core.Pos
}

// A HeaderDemand wants a header to have a value or, if Absent, to be missing.
type HeaderDemand struct {
	Name, Value string
	Absent      bool
	Where       core.Pos
}

// A PathDemand wants the nodes at a path to be Absent, to fit Schema, or else to equal Value.
type PathDemand struct {
	Path   *jsonv.Path
	Absent bool
	Schema *schema.Schema
	Value  any
	Where  core.Pos
}

// Answers returns the answers that the step names.
func (e *Expectation) Answers() core.Answers { return slices.Concat(e.Code.Answers, e.Status.Answers) }

// Judge returns how an answer falls short of the expectation.
func (e *Expectation) Judge(c *contract.Contract, x *core.Exchange) ([]core.Finding, error) {
	if findings := e.judgeKind(c, x); findings != nil {
		return findings, nil // the rest was asked of another kind of answer
	}
	var findings []core.Finding
	for _, demand := range e.Headers {
		if x.HTTP != nil {
			findings = append(findings, demand.judge(x.HTTP.Header.Values(demand.Name))...)
		}
	}
	broken, err := matches(expectText, e.Text, x.Text)
	if findings = append(findings, broken...); err == nil && x.CLI != nil {
		broken, err = matches(expectStderr, e.Stderr, x.CLI.Stderr)
		findings = append(findings, broken...)
	}
	for i := 0; i < len(e.Paths) && err == nil; i++ {
		broken, err = e.Paths[i].judge(x)
		findings = append(findings, broken...)
	}
	return findings, err
}

func (e *Expectation) judgeKind(c *contract.Contract, x *core.Exchange) []core.Finding {
	var findings []core.Finding
	demand := func(rule *Rule, holds bool, want func() string, where core.Pos) {
		if where.File != nil && !holds {
			findings = append(findings, rule.Broken(want(), Outcome(c, x), where)...)
		}
	}
	failed := x.Class == core.Failure
	demand(expectCode, c.MayBe(x, e.Code.Answers), e.Code.String, e.Code.Where)
	demand(expectRefusal, slices.Contains(x.Refusals, e.Refusal.Value), func() string { return "the refusal " + e.Refusal.Value }, e.Refusal.Where)
	if e.Error.Value {
		demand(expectError, failed, func() string { return "an error" }, e.Error.Where)
	} else {
		demand(ExpectSuccess, !failed, func() string { return "a success" }, e.Error.Where)
	}
	// Off its own surface, a status or an exit code still says whether an error is meant.
	statusFails := slices.ContainsFunc(e.Status.Answers, func(a core.Answer) bool { return a.Status >= 400 || a.Class >= 4 })
	statusWorks := slices.ContainsFunc(e.Status.Answers, func(a core.Answer) bool { return a.Status+a.Class*100 < 400 })
	exitFails := slices.ContainsFunc(e.Exit.Value, func(exit int) bool { return exit != 0 })
	switch {
	case x.HTTP != nil || c.Statuses(x) != nil:
		demand(expectStatus, c.Among(x, e.Status.Answers), e.Status.String, e.Status.Where)
	case x.CLI == nil || !e.Exit.Set():
		demand(expectStatus, failed && statusFails || !failed && statusWorks, func() string { return "what " + e.Status.String() + " stands for" }, e.Status.Where)
	}
	wantExit := func() string { return "exit " + core.Either(e.Exit.Value) }
	switch {
	case x.CLI != nil:
		demand(expectExit, slices.Contains(e.Exit.Value, x.CLI.Exit), wantExit, e.Exit.Where)
	case !e.Status.Stated():
		demand(expectExit, failed && exitFails || !failed && slices.Contains(e.Exit.Value, 0), func() string { return "what " + wantExit() + " stands for" }, e.Exit.Where)
	}
	named := e.AnyClass || e.Code.Stated() || e.Refusal.Set() || e.Error.Value || x.Flagged && (statusFails || exitFails)
	if findings == nil && !named && x.Class != core.Success {
		return ExpectSuccess.Broken("a success", Outcome(c, x), e.Where)
	}
	return findings
}

// Outcome words an answer with its message, which often says what is wrong.
func Outcome(c *contract.Contract, x *core.Exchange) string {
	if x.Class != core.Failure {
		return x.Outcome()
	}
	if c.Envelope != nil {
		if messages := c.Envelope.Message.Value.Select(x.Content.Value); len(messages) > 0 {
			return x.Outcome() + ": " + at(messages)
		}
	}
	switch {
	case x.MCP != nil && x.MCP.RPCError != nil:
		return x.Outcome() + ": " + jsonv.Encode(x.MCP.RPCError.Message)
	case x.Content.IsJSON:
		return x.Outcome() + ": " + jsonv.Brief(x.Content.Value)
	}
	return x.Outcome() + " with " + text(x)
}

func matches(rule *Rule, pattern contract.Stated[*schema.Pattern], output []byte) ([]core.Finding, error) {
	if !pattern.Set() {
		return nil, nil
	}
	// Output ends in a line break, which a $ in the pattern is not meant to trip on.
	for _, candidate := range []string{strings.TrimRight(string(output), "\r\n"), string(output)} {
		if matched, err := pattern.Value.Match(candidate); matched || err != nil {
			return nil, err
		}
	}
	return rule.Broken("text that matches /"+pattern.Value.String()+"/", quoted(output), pattern.Where), nil
}

func (d HeaderDemand) judge(values []string) []core.Finding {
	whole := strings.Join(values, ", ")
	switch {
	case d.Absent && values == nil:
		return nil
	case d.Absent:
		return expectHeader.Broken("no header "+d.Name, d.Name+": "+whole, d.Where)
	case values == nil:
		return expectHeader.Broken(d.Name+": "+d.Value, "no such header", d.Where)
	case d.allows(whole) || slices.ContainsFunc(values, d.allows):
		return nil
	}
	return expectHeader.Broken(d.Name+": "+d.Value, d.Name+": "+whole, d.Where)
}

// allows takes the value itself, one member of its list, or a pattern. A
// pattern must match all of it unless it is anchored, so "1" never passes "10".
func (d HeaderDemand) allows(value string) bool {
	for member := range strings.SplitSeq(value, ",") {
		if value == d.Value || strings.TrimSpace(member) == d.Value || strings.EqualFold(d.Name, "Content-Type") && spec.BareType(value) == d.Value {
			return true
		}
	}
	source := d.Value
	if !strings.HasPrefix(source, "^") && !strings.HasSuffix(source, "$") {
		source = "^(?:" + source + ")$"
	}
	pattern, err := schema.ParsePattern(source)
	if err != nil || !strings.ContainsAny(d.Value, `^$*+?[(|\`) {
		return false
	}
	matched, _ := pattern.Match(value) // a timeout is no match
	return matched
}

func (d PathDemand) judge(x *core.Exchange) ([]core.Finding, error) {
	var nodes []any
	if x.Content.IsJSON {
		nodes = d.Path.Select(x.Content.Value)
	}
	got := func() string {
		if !x.Content.IsJSON {
			return "no JSON, but " + text(x)
		}
		return at(nodes)
	}
	path := d.Path.String()
	switch {
	case d.Absent:
		// Text that is not JSON cannot show that a field is missing.
		if len(nodes) > 0 || !x.Content.IsJSON && len(x.Text) > 0 {
			return expectAbsent.Broken("nothing at "+path, got(), d.Where), nil
		}
	case d.Schema == nil:
		each := len(nodes) > 0 && !slices.ContainsFunc(nodes, func(node any) bool { return !jsonv.Equal(node, d.Value) })
		if !each && (d.Path.Singular() || !x.Content.IsJSON || !jsonv.Equal(nodes, d.Value)) {
			return expectEqual.Broken(path+" to be "+jsonv.Brief(d.Value), got(), d.Where), nil
		}
	case len(nodes) == 0:
		return expectMatch.Broken("a value at "+path, got(), d.Where), nil
	}
	for _, node := range nodes {
		findings, err := validate(d.Schema, node)
		for i, f := range findings {
			findings[i].Want, findings[i].Got = path+f.Want[1:], path+f.Got[1:]
			if d.Schema.Where() != d.Where {
				findings[i].Where = d.Where // equal schemas are compiled once, at the place of the first
			}
		}
		if findings != nil || err != nil {
			return expectMatch.claim(findings), err
		}
	}
	return nil, nil
}
