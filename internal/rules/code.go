package rules

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/secret"
)

func codeRules() []*Rule {
	return []*Rule{codeKnown, codeReserved, codeStatus, codeSchema, codeDisguised, codeGeneric, codeFixedMessage, CodeNoEffect}
}

// eachRow judges an error once for each of its codes that has a row.
func eachRow(judge func(s *Subject, code string, row *contract.Code) []core.Finding) func(*Subject) []core.Finding {
	return func(s *Subject) []core.Finding {
		var findings []core.Finding
		for _, code := range s.Codes {
			if row := s.Contract.Row(code); row != nil {
				findings = append(findings, judge(s, code, row)...)
			}
		}
		return findings
	}
}

var codeKnown = &Rule{
	ID: "code/known", Level: core.Error,
	Demands: "Every code is in the table, unless the table has a `\"*\"` row.",
	Source:  "x-conform.codes",
	Remedy:  "Send a listed code, or add this one to the table.",
	Exchange: func(s *Subject) []core.Finding {
		var findings []core.Finding
		for _, code := range s.Codes {
			if !s.Contract.Knows(code) {
				findings = append(findings, found("a code from the table", code, s.Contract.CodesWhere)...)
			}
		}
		return findings
	},
}

var codeReserved = &Rule{
	ID: "code/reserved", Level: core.Error,
	Demands: "A server never sends a reserved code.",
	Source:  "x-conform.codes.*.reserved",
	Remedy:  "Answer as the contract says for this situation.",
	Exchange: eachRow(func(_ *Subject, code string, row *contract.Code) []core.Finding {
		if !row.Reserved.Value {
			return nil
		}
		return found("a code that is not reserved", code, row.Reserved.Where)
	}),
}

var codeStatus = &Rule{
	ID: "code/status", Level: core.Error,
	Demands: "A code comes with the status of its row.",
	Source:  "x-conform.codes.*.status",
	Remedy:  "Derive the status from the code, in one place.",
	Exchange: eachRow(func(s *Subject, code string, row *contract.Code) []core.Finding {
		if s.HTTP == nil || !row.Status.Set() || slices.Contains(row.Status.Value, s.HTTP.Status) {
			return nil
		}
		return found(core.Either(row.Status.Value)+" for "+code, s.Outcome(), row.Status.Where)
	}),
}

var codeSchema = &Rule{
	ID: "code/schema", Level: core.Error,
	Demands: "An error's whole body fits the schema of its code.",
	Source:  "x-conform.codes.*.schema",
	Remedy:  "Send the details that the code promises.",
	Exchange: eachRow(func(s *Subject, _ string, row *contract.Code) []core.Finding {
		if !s.enveloped {
			return nil
		}
		return s.check(row.Schema, s.Content.Value)
	}),
}

var codeDisguised = &Rule{
	ID: "code/disguised", Level: core.Error,
	Demands: "No 2xx has the error envelope as its whole body.",
	Source:  "x-conform.envelope",
	Remedy:  "Send the code's status. An API that means to send errors with 200 says so in `envelope.when`.",
	Exchange: func(s *Subject) []core.Finding {
		if s.HTTP == nil || s.disguised == nil {
			return nil
		}
		return found("an error status with the error envelope", s.Outcome()+" "+strings.Join(s.disguised, ", "), s.Contract.Envelope.Where)
	},
}

var codeGeneric = &Rule{
	ID: "code/generic", Level: core.Error,
	Demands: "The answer of a generic code repeats no value (of 8 characters or more) from the request.",
	Source:  "x-conform.codes.*.generic",
	Remedy:  "Log the particulars, and answer with the fixed message and the request id.",
	Exchange: eachRow(func(s *Subject, code string, row *contract.Code) []core.Finding {
		if !row.Generic.Value {
			return nil
		}
		said := slices.Collect(jsonv.Strings(s.Content.Value))
		if !s.Content.IsJSON {
			said = []string{string(s.Text)}
		}
		id := s.requestID()
		for _, value := range requestValues(s.Exchange) {
			// A plain word, such as "internal", may well be in the fixed message too.
			if len(value) < secret.Distinct || value == id || strings.EqualFold(value, code) {
				continue
			}
			if slices.ContainsFunc(said, func(text string) bool { return text != code && strings.Contains(text, value) }) {
				return found("nothing from the request in "+code, "it repeats "+jsonv.Encode(value), row.Generic.Where)
			}
		}
		return nil
	}),
}

func (s *Subject) requestID() string { return requestID(s.Contract, s.Exchange) }

func requestID(c *contract.Contract, x *core.Exchange) string {
	if c.Envelope != nil {
		for _, node := range c.Envelope.RequestID.Value.Select(x.Content.Value) {
			if !notAnID(node) {
				return jsonv.Text(node)
			}
		}
	}
	return ""
}

// requestValues returns the text that the caller chose, in order.
func requestValues(x *core.Exchange) []string {
	r := x.Request
	values := slices.Collect(jsonv.Strings(r.Params))
	values = slices.AppendSeq(values, maps.Values(r.Headers))
	if r.Body != nil {
		values = slices.AppendSeq(append(values, string(r.Body.Raw)), jsonv.Strings(r.Body.Value))
		values = slices.AppendSeq(values, jsonv.Strings(jsonv.Decode(r.Body.Raw).Value))
	}
	if r.Tool != nil {
		values = slices.AppendSeq(values, jsonv.Strings(r.Tool.Arguments))
	}
	if r.Route != nil {
		path, query, _ := strings.Cut(r.Route.Path, "?")
		values = append(values, path)
		pairs, _ := url.ParseQuery(query) // what does parse is still returned
		for _, list := range pairs {
			values = append(values, list...)
		}
		// Only a segment with more than letters in it is likely to be an id.
		for segment := range strings.SplitSeq(path, "/") {
			if strings.ContainsAny(segment, "0123456789-_") {
				values = append(values, segment)
			}
		}
	}
	slices.Sort(values)
	return values
}

var codeFixedMessage = &Rule{
	ID: "code/fixed-message", Level: core.Error,
	Demands: "A generic code has one message over the whole run, apart from the request id.",
	Source:  "x-conform.codes.*.generic",
	Remedy:  "Use one constant, and never the text of the underlying error.",
	Run: func(t *Tally) []core.Finding {
		var findings []core.Finding
		for _, code := range jsonv.Keys(t.Messages) {
			if messages := t.Messages[code]; len(messages.Values) > 1 {
				got := jsonv.Encode(messages.Values[0]) + " and " + jsonv.Encode(messages.Values[1])
				findings = append(findings, found("one fixed message for "+code, got, messages.pos())...)
			}
		}
		return findings
	},
}

// CodeNoEffect is judged by a probe, through NoEffect.
var CodeNoEffect = &Rule{
	ID: "code/no-effect", Level: core.Error,
	Demands: "A write that is rejected does not move the operation's witness.",
	Source:  "x-conform.operations.*.witness",
	Remedy:  "Check everything before the first change, or roll back.",
}
