package contract

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
)

// blankProblem is the type of a problem that names none (RFC 9457 §3.1.1).
const blankProblem = "about:blank"

// A Condition holds when each of its terms does. The empty one never holds.
type Condition []Term

// A Term holds when the path has any of the values; null also stands for absent.
type Term struct {
	Path  *jsonv.Path
	AnyOf []any
}

// Holds reports whether the condition is true of an answer's content.
func (c Condition) Holds(content core.Content) bool {
	for _, term := range c {
		nodes := term.Path.Select(content.Value)
		if len(nodes) == 0 {
			nodes = []any{nil}
		}
		if !slices.ContainsFunc(nodes, term.allows) {
			return false
		}
	}
	return len(c) > 0 && content.IsJSON
}

func (t Term) allows(node any) bool {
	return slices.ContainsFunc(t.AnyOf, func(want any) bool { return jsonv.Equal(want, node) })
}

// Classify sets the class, the codes and the refusals of an exchange.
func (c *Contract) Classify(x *core.Exchange) {
	if x.Silence != "" || x.Unreadable != "" || x.Request.Abandon {
		return
	}
	for _, r := range c.Refusals {
		if r.Covers(x.Operation) && r.When.Holds(x.Content) {
			x.Class, x.Refusals = core.Refusal, append(x.Refusals, r.Name)
		}
	}
	switch {
	case x.Class == core.Refusal:
	case x.Flagged || c.Envelope != nil && c.Envelope.When.Holds(x.Content):
		x.Class = core.Failure
		if x.CLI != nil && x.Flagged && c.CLI.Errors != None && (c.Envelope != nil || x.CLI.Complaint.IsJSON && !x.Content.IsJSON) {
			x.Content = x.CLI.Complaint
		}
		x.Codes = c.codesOf(x)
	default:
		x.Class = core.Success
	}
}

func (c *Contract) codesOf(x *core.Exchange) []string {
	if x.MCP != nil && c.MCP.Prose != nil {
		if code := c.MCP.Prose.Find(string(x.Text)); code != "" {
			return []string{code}
		}
	}
	if !c.Enveloped(x) {
		return nil
	}
	codes := c.Envelope.CodesIn(x.Content.Value)
	if _, isObject := x.Content.Value.(map[string]any); codes == nil && isObject && c.Envelope.typed() {
		return []string{blankProblem}
	}
	return codes
}

// typed reports whether the code is a problem's type, which may be left out.
func (e *Envelope) typed() bool {
	return e != nil && e.MediaType.Value == spec.Problem && e.Code.Set() && e.Code.Value.Root() == "type"
}

// CodesIn returns the distinct codes in a body, as text.
func (e *Envelope) CodesIn(body any) []string {
	const most = 100 // of an endless list of distinct codes, this many make the point
	var codes []string
	for _, node := range e.Code.Value.Select(body) {
		if code := e.CodeOf(node); code != "" && len(codes) < most && !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	return codes
}

// CodeOf returns a node as a code, or "" if it cannot be one.
func (e *Envelope) CodeOf(node any) string {
	switch node.(type) {
	case string, json.Number:
		return jsonv.Text(node)
	}
	return ""
}

// Enveloped reports whether an answer is an error that must have the envelope.
func (c *Contract) Enveloped(x *core.Exchange) bool {
	switch {
	case c.Envelope == nil || x.Class != core.Failure:
		return false
	case x.HTTP != nil:
		return x.HTTP.Method != http.MethodHead
	case x.MCP != nil:
		// A transport that turns a caller away need not speak the envelope, but may.
		return c.MCP.Errors == InJSON && (x.MCP.IsResult() || len(c.Envelope.CodesIn(x.Content.Value)) > 0)
	}
	excused := x.CLI.Interrupted || x.CLI.KilledBy != "" || slices.Contains(c.CLI.Usage.Value, x.CLI.Exit)
	return c.CLI.Errors != None && (!excused || len(c.Envelope.CodesIn(x.Content.Value)) > 0)
}

// Disguised returns the codes of a success whose whole body is the envelope.
func (c *Contract) Disguised(x *core.Exchange) []string {
	e := c.Envelope
	switch {
	case e == nil || x.Class != core.Success || x.Status() >= http.StatusMultipleChoices:
		return nil
	case x.HTTP != nil && e.MediaType.Value == spec.Problem:
		if x.HTTP.MediaType != spec.Problem {
			return nil
		}
		return append(e.CodesIn(x.Content.Value), blankProblem)[:1]
	case e.typed():
		return nil // off HTTP, nothing tells a problem from a resource with a "type"
	case x.CLI != nil && !x.Content.IsJSON:
		return c.wholeEnvelope(x.Operation, x.CLI.Complaint.Value)
	}
	return c.wholeEnvelope(x.Operation, x.Content.Value)
}

func (c *Contract) wholeEnvelope(operation string, body any) []string {
	codes := c.Envelope.CodesIn(body)
	if codes == nil || !c.Envelope.Schema.Accepts(body) {
		return nil
	}
	own, documented := c.Envelope.fields(), c.successFields(operation)
	fields, _ := body.(map[string]any)
	for name, value := range fields {
		// A loose schema also fits a resource that holds an error, such as a
		// failed job. Its other fields give it away.
		switch {
		case slices.Contains(own, name), value == nil, value == false, value == "error":
		case name == "id", slices.Contains(documented, name), documented == nil && !aboutRequest(name):
			return nil
		}
	}
	// A success may have the very shape of a flat envelope: {code: 0, message: "ok"}.
	if slices.Contains(documented, c.Envelope.Code.Value.Root()) && c.codes[codes[0]] == nil {
		return nil
	}
	return codes
}

// aboutRequest reports whether a field is one that servers add to any answer.
func aboutRequest(name string) bool {
	return slices.Contains([]string{"requestid", "traceid", "correlationid", "timestamp", "path", "meta", "message", "statuscode"}, core.PlainName(name))
}

// fields returns the top-level fields that the envelope is known to have.
func (e *Envelope) fields() []string {
	names := e.Schema.Properties()
	for _, part := range schema.Parts(e.Schema.Compiled()) {
		names = append(names, part.Required...)
	}
	for _, path := range []Stated[*jsonv.Path]{e.Code, e.Message, e.Retryable, e.RequestID} {
		if path.Set() {
			names = append(names, path.Value.Root())
		}
	}
	for _, term := range e.When {
		names = append(names, term.Path.Root())
	}
	return names
}

func (c *Contract) successFields(operation string) []string {
	var names []string
	if op := c.Operation(operation); op != nil {
		for _, s := range op.SuccessSchemas() {
			names = append(names, s.Properties()...)
		}
	}
	return names
}

// Retryable reports whether the answer has a code that may be retried.
func (c *Contract) Retryable(x *core.Exchange) bool {
	return slices.ContainsFunc(x.Codes, func(code string) bool {
		row := c.Row(code)
		return row != nil && row.Retryable.Value
	})
}

// Final reports whether the contract says that a code must not be retried.
func (c *Contract) Final(row *Code) bool {
	return !row.Retryable.Value && (row.Retryable.Set() || c.Envelope.Retryable.Set())
}

// Statuses returns the HTTP statuses that an answer stands for: its own, or on
// another surface those of its codes.
func (c *Contract) Statuses(x *core.Exchange) []int {
	if x.HTTP != nil {
		return []int{x.HTTP.Status}
	}
	if x.MCP != nil && x.MCP.HTTPStatus != 0 {
		return []int{x.MCP.HTTPStatus}
	}
	var statuses []int
	for _, code := range x.Codes {
		if row := c.Row(code); row != nil {
			statuses = append(statuses, row.Status.Value...)
		}
	}
	return statuses
}

// Busy reports whether an answer says "not now": 429, 503 or a retryable code.
func (c *Contract) Busy(x *core.Exchange) bool {
	return x.Class == core.Failure && (c.Retryable(x) || slices.ContainsFunc(c.Statuses(x), func(status int) bool {
		return status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
	}))
}

// Expected reports whether the request named the answer that it got.
func (c *Contract) Expected(x *core.Exchange) bool { return c.Among(x, x.Request.Expects) }

// Among reports whether an answer is one of the given ones, on any surface.
func (c *Contract) Among(x *core.Exchange, answers core.Answers) bool {
	return slices.ContainsFunc(answers, func(a core.Answer) bool {
		if a.Code == "" {
			return slices.ContainsFunc(c.Statuses(x), a.HasStatus)
		}
		// Neither an answer to HEAD nor MCP's transport has a body to hold the code.
		if x.HTTP != nil && x.HTTP.Method == http.MethodHead || x.MCP != nil && x.MCP.HTTPStatus != 0 && x.Codes == nil {
			row := c.Row(a.Code)
			return x.Flagged && (row == nil || !row.Status.Set() || slices.Contains(row.Status.Value, c.Statuses(x)[0]))
		}
		return x.HasCode(a.Code)
	})
}

// MayBe is Among for a step's codes. Where a surface shows none, an error may be
// any code that has its exit.
func (c *Contract) MayBe(x *core.Exchange, answers core.Answers) bool {
	codeless := x.CLI != nil && c.CLI.Errors == None || x.MCP != nil && c.MCP.Errors == None && c.MCP.Prose == nil && x.MCP.IsResult()
	return c.Among(x, answers) || codeless && x.Class == core.Failure && slices.ContainsFunc(answers, func(a core.Answer) bool {
		row := c.Row(a.Code)
		return x.CLI == nil || row == nil || !row.Exit.Set() || slices.Contains(row.Exit.Value, x.CLI.Exit)
	})
}
