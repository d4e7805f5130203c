package rules

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

func envelopeRules() []*Rule {
	return []*Rule{envelopeShape, envelopeMessage, envelopeRequestID, envelopeRequestIDVaries}
}

var envelopeShape = &Rule{
	ID: "envelope/shape", Level: core.Error,
	Demands: "Every error is JSON that fits `envelope.schema`, with a code at `envelope.code`.",
	Source:  "x-conform.envelope",
	Remedy:  "Send every error through one writer, those of the router and the framework too.",
	Exchange: func(s *Subject) []core.Finding {
		e := s.Contract.Envelope
		switch {
		case !s.enveloped, s.MCP != nil && s.Codes == nil && e.Code.Set(): // mcp/keeps-code reports that
			return nil
		case !s.Content.IsJSON:
			return found("the error envelope", s.Outcome()+" with "+text(s.Exchange), e.Where)
		}
		findings := s.check(e.Schema, s.Content.Value)
		if s.HTTP != nil && e.MediaType.Set() && s.HTTP.MediaType != e.MediaType.Value {
			findings = append(findings, found("Content-Type "+e.MediaType.Value, contentType(s.HTTP), e.MediaType.Where)...)
		}
		nodes := e.Code.Value.Select(s.Content.Value)
		if findings == nil && e.Code.Set() && (s.Codes == nil || slices.ContainsFunc(nodes, notAnID)) {
			return found("a code at "+e.Code.Value.String(), at(nodes), e.Code.Where)
		}
		return findings
	},
}

// notAnID reports whether a node is neither a number nor text with something in it.
func notAnID(node any) bool {
	_, isNumber := node.(json.Number)
	return !isNumber && blank(node)
}

func blank(node any) bool {
	text, _ := node.(string)
	return strings.TrimSpace(text) == ""
}

// envelopeField demands a proper value at a path of the envelope.
func envelopeField(s *Subject, what string, path contract.Stated[*jsonv.Path], improper func(any) bool) []core.Finding {
	nodes := path.Value.Select(s.Content.Value)
	if !path.Set() || !s.Content.IsJSON || len(nodes) > 0 && !slices.ContainsFunc(nodes, improper) {
		return nil
	}
	return found(what+" at "+path.Value.String(), at(nodes), path.Where)
}

var envelopeMessage = &Rule{
	ID: "envelope/message", Level: core.Error,
	Demands: "Every error has a message at `envelope.message` that is not blank.",
	Source:  "x-conform.envelope.message",
	Remedy:  "Say what went wrong, in every error.",
	Exchange: func(s *Subject) []core.Finding {
		if !s.enveloped {
			return nil
		}
		return envelopeField(s, "a message", s.Contract.Envelope.Message, func(node any) bool {
			// Some frameworks put a list or a map of problems there.
			list, _ := node.([]any)
			object, _ := node.(map[string]any)
			return blank(node) && len(list)+len(object) == 0
		})
	},
}

var envelopeRequestID = &Rule{
	ID: "envelope/request-id", Level: core.Error,
	Demands: "Every error has a request id at `envelope.requestId`.",
	Source:  "x-conform.envelope.requestId",
	Remedy:  "Give each request an id before anything can reject it.",
	Exchange: func(s *Subject) []core.Finding {
		if !s.enveloped {
			return nil
		}
		return envelopeField(s, "a request id", s.Contract.Envelope.RequestID, notAnID)
	},
}

var envelopeRequestIDVaries = &Rule{
	ID: "envelope/request-id-varies", Level: core.Error,
	Demands: "The request id is not one constant over the whole run.",
	Source:  "x-conform.envelope.requestId",
	Remedy:  "Make a new id for each request.",
	Run: func(t *Tally) []core.Finding {
		var findings []core.Finding
		for _, surface := range jsonv.Keys(t.RequestIDs) {
			if ids := t.RequestIDs[surface]; len(ids.Values) == 1 && ids.Count > 1 {
				got := jsonv.Encode(ids.Values[0]) + " in every error on " + surface
				findings = append(findings, found("a new request id for each request", got, ids.pos())...)
			}
		}
		return findings
	},
}
