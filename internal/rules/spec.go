package rules

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/wire"
)

func specRules() []*Rule {
	return []*Rule{specStatus, specMediaType, specHeader, specBody, specJSON, specCleanJSON, specServerError}
}

var specStatus = &Rule{
	ID: "spec/status", Level: core.Error,
	Demands: "The status is documented for the operation, or is one that `codes` gives.",
	Source:  "OpenAPI, Responses Object",
	Remedy:  "Answer with a documented status, or document this one.",
	Exchange: func(s *Subject) []core.Finding {
		if s.HTTP == nil || s.Model == nil || len(s.Model.Responses) == 0 || s.Response != nil || s.Contract.GivesStatus(s.HTTP.Status) {
			return nil
		}
		var statuses []string
		for _, r := range s.Model.Responses {
			statuses = append(statuses, r.Status)
		}
		return found("a documented status: "+core.Either(statuses), Outcome(s.Contract, s.Exchange), s.Op.Where)
	},
}

// hasContent reports whether HTTP allows the answer a body (RFC 9110 §6.4.1).
func hasContent(h *core.HTTPExchange) bool {
	return h.Method != http.MethodHead && h.Status >= http.StatusOK &&
		h.Status != http.StatusNoContent && h.Status != http.StatusResetContent && h.Status != http.StatusNotModified
}

var specMediaType = &Rule{
	ID: "spec/media-type", Level: core.Error,
	Demands: "A body has one of the media types that are documented for its status.",
	Source:  "OpenAPI, Response Object",
	Remedy:  "Send the documented Content-Type, or document this one.",
	Exchange: func(s *Subject) []core.Finding {
		if s.Response == nil || len(s.Response.Content) == 0 || len(s.Text) == 0 || s.Response.Content.Match(s.HTTP.MediaType) != nil {
			return nil
		}
		return found("Content-Type "+core.Either(s.Response.Content.Types()), contentType(s.HTTP), s.Response.Where)
	},
}

func contentType(h *core.HTTPExchange) string {
	if h.MediaType == "" {
		return "no Content-Type"
	}
	return h.MediaType
}

var specHeader = &Rule{
	ID: "spec/header", Level: core.Error,
	Demands: "Each required header is sent, and each documented header fits its schema.",
	Source:  "OpenAPI, Header Object",
	Remedy:  "Send the header as documented.",
	Exchange: func(s *Subject) []core.Finding {
		if s.Response == nil {
			return nil
		}
		var findings []core.Finding
		for _, header := range s.Response.Headers {
			values := s.HTTP.Header.Values(header.Name)
			if len(values) == 0 && header.Required && !isFraming(header.Name) {
				findings = append(findings, found("the header "+header.Name, "none", header.Where)...)
			}
			if len(values) > 1 && slices.Contains(schema.Types(header.Schema.Compiled()), "array") {
				values = []string{strings.Join(values, ",")}
			}
			for _, value := range values {
				for _, f := range s.check(header.Schema, wire.Reading(header, value)) {
					f.Want, f.Got = "the header "+header.Name+f.Want[1:], header.Name+": "+value
					findings = append(findings, f)
				}
			}
		}
		return findings
	},
}

// isFraming reports whether net/http takes a header out as it reads it.
func isFraming(name string) bool {
	return strings.EqualFold(name, "Transfer-Encoding") || strings.EqualFold(name, "Connection") || strings.EqualFold(name, "Trailer")
}

var specBody = &Rule{
	ID: "spec/body", Level: core.Error,
	Demands: "The body fits the schema that is documented for its status. On the CLI and over MCP, a success fits one of the operation's 2xx schemas.",
	Source:  "OpenAPI, Schema Object; JSON Schema 2020-12",
	Remedy:  "Change the answer, or the schema if the answer is what was meant.",
	Exchange: func(s *Subject) []core.Finding {
		switch {
		case s.Model == nil:
			return nil
		case s.HTTP == nil:
			return successBody(s)
		case s.Response == nil || len(s.Response.Content) == 0 || !hasContent(s.HTTP):
			return nil
		}
		media := s.Response.Content.For(s.HTTP.Header.Get("Content-Type"))
		if media == nil { // the label is spec/media-type's to report
			if media = s.Response.Content.Preferred(); !s.Content.IsJSON && len(s.Text) > 0 {
				return nil
			}
		}
		findings := httpBody(s, media)
		if findings != nil && s.Class == core.Failure && !s.Flagged && !describesErrors(s, media) {
			return nil
		}
		return findings
	},
}

// describesErrors reports whether a success's schema also speaks of the errors that
// an API sends with 200. If it does not, they are the envelope's to judge.
func describesErrors(s *Subject, media *spec.Media) bool {
	code := s.Contract.Envelope.Code
	return code.Set() && slices.Contains(media.Schema.Properties(), code.Value.Root()) && !slices.ContainsFunc(s.Model.Responses, func(r *spec.Response) bool {
		other := r.Content.Preferred()
		return r.Status == "default" && other != nil && other.Schema != nil && other.Schema.Accepts(s.Content.Value)
	})
}

func httpBody(s *Subject, media *spec.Media) []core.Finding {
	if spec.IsSequence(s.HTTP.MediaType) {
		return sequence(s, media)
	}
	if err := media.Schema.Flaw(); err != nil || media.Schema == nil {
		return s.check(media.Schema, nil)
	}
	promised, labelled := spec.IsJSON(media.Type), spec.IsJSON(s.HTTP.MediaType)
	if s.Content.IsJSON && (promised || labelled) {
		findings := s.check(media.Schema, s.Content.Value)
		if findings != nil && schema.IsBinary(media.Schema.Compiled()) {
			return nil // a file may well be JSON
		}
		return findings
	}
	compiled := media.Schema.Compiled()
	types := schema.Types(compiled)
	structured := !slices.Contains(types, "string") && (len(types) > 0 || len(media.Schema.Properties()) > 0)
	switch {
	case schema.IsBinary(compiled):
	case len(s.Text) == 0 && (promised || structured):
		return found("a body", "nothing", media.Schema.Where())
	case promised || labelled: // spec/json reports it
	case media.Type == "*/*" && structured && s.Content.IsJSON:
		return s.check(media.Schema, s.Content.Value)
	case media.Type == "*/*" && structured && !strings.HasSuffix(s.HTTP.MediaType, "xml"):
		return found("a JSON body", text(s.Exchange), media.Schema.Where())
	case s.HTTP.MediaType == "text/plain" && !slices.Contains(types, "object") && !slices.Contains(types, "array"):
		if media.Schema.Accepts(string(s.Text)) {
			return nil
		}
		return s.check(media.Schema, wire.Scalar(compiled, strings.TrimSpace(string(s.Text))))
	}
	return nil
}

// sequence judges JSON Lines or a JSON text sequence. OpenAPI 3.2 has "schema"
// judge the values as one array; before it, most authors meant each value.
func sequence(s *Subject, media *spec.Media) []core.Finding {
	promise := cmp.Or(media.Items, media.Schema)
	if promise == nil || media.Items == nil && slices.Contains(schema.Types(promise.Compiled()), "string") {
		return nil
	}
	array := []byte{'['}
	each, whole := media.Items, media.Schema
	if each == nil && !slices.Contains(schema.Types(whole.Compiled()), "array") {
		each, whole = whole, nil
	}
	eachFits := true
	for rest := s.Text; ; {
		if rest = bytes.TrimLeft(rest, " \t\r\n\x1e"); len(rest) == 0 {
			break
		}
		item, after := jsonv.DecodeFirst(rest)
		if !item.IsJSON {
			return found("a sequence of JSON values", item.Invalid.Error(), promise.Where())
		}
		if findings := s.check(each, item.Value); findings != nil {
			return findings
		}
		if whole != nil {
			array, eachFits = append(append(array, rest[:len(rest)-len(after)]...), ','), eachFits && whole.Accepts(item.Value)
		}
		rest = after
	}
	if whole == nil || eachFits && len(array) > 1 {
		return nil
	}
	return s.check(whole, jsonv.Decode(append(bytes.TrimSuffix(array, []byte(",")), ']')).Value)
}

func successBody(s *Subject) []core.Finding {
	schemas := s.Op.SuccessSchemas()
	if s.Class == core.Failure || len(schemas) == 0 || slices.Contains(schemas, nil) || s.CLI != nil && s.CLI.Interrupted {
		return nil
	}
	if !s.Content.IsJSON {
		return found("JSON that fits a 2xx schema", text(s.Exchange), schemas[0].Where())
	}
	var nearest []core.Finding
	for _, candidate := range schemas {
		findings := s.check(candidate, s.Content.Value)
		// Before 2026, structuredContent had to be an object, so servers wrap anything else.
		if wrapper, _ := s.Content.Value.(map[string]any); findings == nil || s.MCP != nil && len(wrapper) == 1 &&
			!slices.Contains(schema.Types(candidate.Compiled()), "object") && candidate.Accepts(wrapper[jsonv.Keys(wrapper)[0]]) {
			return nil
		}
		if nearest == nil || len(findings) < len(nearest) {
			nearest = findings
		}
	}
	return nearest
}

var specJSON = &Rule{
	ID: "spec/json", Level: core.Error,
	Demands: "A body that is labelled as JSON is exactly one JSON value.",
	Source:  "RFC 8259 §2",
	Remedy:  "Write the body with a JSON encoder, once, and nothing after it.",
	Exchange: func(s *Subject) []core.Finding {
		if s.HTTP == nil || !spec.IsJSON(s.HTTP.MediaType) || s.Content.Invalid == nil || s.HTTP.Status == http.StatusPartialContent {
			return nil
		}
		return found("one JSON value", s.Content.Invalid.Error()+": "+text(s.Exchange), core.Pos{})
	},
}

var specCleanJSON = &Rule{
	ID: "spec/clean-json", Level: core.Warning,
	Demands: "JSON has no duplicate key, no invalid UTF-8 and no byte order mark, since parsers disagree on them.",
	Source:  "RFC 8259 §4 and §8.1",
	Remedy:  "Write the body with a JSON encoder, in UTF-8.",
	Exchange: func(s *Subject) []core.Finding {
		if s.Content.Unclean == "" || s.HTTP != nil && !spec.IsJSON(s.HTTP.MediaType) {
			return nil
		}
		return found("JSON that every parser reads alike", s.Content.Unclean, core.Pos{})
	},
}

var specServerError = &Rule{
	ID: "spec/server-error", Level: core.Error,
	Demands: "No 5xx comes unless the step expects it, documented or not. A 503 or a retryable code is retried instead.",
	Source:  "RFC 9110 §15.6",
	Remedy:  "Fix the crash, or answer a bad request with a 4xx. A step that means to cause it names the status or the code in `expect`.",
	Exchange: func(s *Subject) []core.Finding {
		statuses := s.Contract.Statuses(s.Exchange)
		if len(statuses) == 0 || slices.Min(statuses) < http.StatusInternalServerError || s.Contract.Busy(s.Exchange) || s.Contract.Expected(s.Exchange) {
			return nil
		}
		var where core.Pos
		if s.Op != nil {
			where = s.Op.Where
		}
		got := Outcome(s.Contract, s.Exchange)
		if s.HTTP == nil {
			got += ", a " + strconv.Itoa(statuses[0])
		}
		return found("no server error", got, where)
	},
}
