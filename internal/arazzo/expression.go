package arazzo

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// The first words of runtime expressions.
const (
	fromURL        = "url"
	fromMethod     = "method"
	fromStatus     = "statusCode"
	fromRequest    = "request"
	fromResponse   = "response"
	fromMessage    = "message"
	fromInputs     = "inputs"
	fromOutputs    = "outputs"
	fromSteps      = "steps"
	fromWorkflows  = "workflows"
	fromSources    = "sourceDescriptions"
	fromComponents = "components"
	fromSelf       = "self"
)

func origins() []string {
	return []string{
		fromURL, fromMethod, fromStatus, fromRequest, fromResponse, fromMessage, fromInputs, fromOutputs,
		fromSteps, fromWorkflows, fromSources, fromComponents, fromSelf,
	}
}

// An expression is a runtime expression, such as $steps.create.outputs.task#/id.
type expression struct {
	text   string
	where  core.Pos
	origin string
	owner  string   // the step, workflow or source that it names
	part   string   // such as "header", "body" or "outputs"
	name   string   // of a header or a parameter
	fields []string // after dots and in brackets; the first few may be one dotted name
	tokens []string // of the JSON pointer

	// What the names stand for, once it is bound.
	step     *step
	workflow *workflow
	constant value
}

// meant reports whether text starts like an expression, or like a slip for one.
// Anything else with a dollar sign, such as a price, is a literal.
func meant(text string) bool {
	rest, dollar := strings.CutPrefix(text, "$")
	origin, _, dotted := strings.Cut(rest, ".")
	if !dollar || slices.Contains(origins(), origin) {
		return dollar
	}
	near := core.Nearest(origin, origins())
	return near != "" && (dotted && len(origin) > len(fromSelf) || near == fromStatus)
}

func parseExpression(text string, where core.Pos) (*expression, error) {
	e := &expression{text: text, where: where}
	bad := func(hint string) (*expression, error) {
		return nil, core.Mistakef(where, "bad expression %q", text).Hintf("%s", hint)
	}
	rest, pointer, _ := strings.Cut(strings.TrimPrefix(text, "$"), "#")
	var err error
	if e.tokens, err = parsePointer(pointer); err != nil {
		return bad(err.Error())
	}
	if !strings.HasPrefix(text, "$") || strings.ContainsAny(rest, " \t\r\n{}") {
		return bad("an expression starts with $; inside text it goes in braces, as in 'Bearer {$inputs.token}'")
	}
	e.origin, rest, _ = strings.Cut(rest, ".")
	switch e.origin {
	case fromURL, fromMethod, fromStatus, fromSelf:
		if text != "$"+e.origin {
			return bad("$" + e.origin + " has no parts")
		}
	case fromRequest, fromResponse:
		if !e.parseMessage(rest) {
			return bad("use $response.body#/pointer or $response.header.NAME; a request also has .query.NAME and .path.NAME")
		}
	case fromInputs, fromOutputs:
		if e.fields = splitFields(rest); e.fields == nil {
			return bad("write $" + e.origin + ".NAME")
		}
	case fromSteps, fromWorkflows:
		e.owner, rest, _ = strings.Cut(rest, ".")
		e.part, rest, _ = strings.Cut(rest, ".")
		if e.fields = splitFields(rest); e.fields == nil || e.part != fromOutputs && (e.origin == fromSteps || e.part != fromInputs) {
			return bad("write $" + e.origin + ".ID.outputs.NAME")
		}
	case fromSources, fromComponents:
		if e.owner, e.name, _ = strings.Cut(rest, "."); e.name == "" {
			return bad("write $sourceDescriptions.SOURCE.NAME or $components.KIND.NAME")
		}
	case fromMessage:
		return nil, unsupported(where, "AsyncAPI, which $message reads,")
	default:
		return nil, core.Mistakef(where, "unknown expression $%s", e.origin).Suggest(e.origin, origins())
	}
	return e, nil
}

func (e *expression) parseMessage(rest string) bool {
	if fields := splitFields(rest); fields != nil && fields[0] == "body" {
		e.part, e.tokens = "body", append(fields[1:], e.tokens...)
		return true
	}
	e.part, e.name, _ = strings.Cut(rest, ".")
	return e.name != "" && (e.part == "header" || e.origin == fromRequest && (e.part == "query" || e.part == "path"))
}

// splitFields splits a.b[0].c, or returns nil if a field is empty.
func splitFields(text string) []string {
	fields := strings.Split(strings.NewReplacer("['", ".", "']", "", "[", ".", "]", "").Replace(text), ".")
	if slices.Contains(fields, "") {
		return nil
	}
	return fields
}

// parsePointer splits a JSON pointer (RFC 6901).
func parsePointer(pointer string) ([]string, error) {
	if pointer != "" && pointer[0] != '/' {
		return nil, errors.New(`a JSON pointer starts with "/"`)
	}
	tokens := strings.Split(pointer, "/")[1:]
	for i, token := range tokens {
		tokens[i] = jsonv.UnescapeToken(token)
	}
	return tokens, nil
}

// locate turns a pointer's tokens into a place in a value, which need not exist.
func locate(v any, tokens []string) jsonv.Location {
	at := make(jsonv.Location, len(tokens))
	for i, token := range tokens {
		at[i] = jsonv.Step{Name: token}
		if list, isList := v.([]any); isList && token == "-" {
			at[i] = jsonv.Step{Index: len(list), IsIndex: true}
		} else if index, err := strconv.ParseUint(token, 10, 31); isList && err == nil {
			at[i] = jsonv.Step{Index: int(index), IsIndex: true}
		}
		v, _ = at[i : i+1].Get(v)
	}
	return at
}

// member finds the input or output that the expression names. A name may hold
// dots, so the longest one wins, and the fields after it lead into its value.
func member[V any](e *expression, among map[string]V) (value V, rest []string, found bool) {
	for n := len(e.fields); n > 0; n-- {
		if value, found = among[strings.Join(e.fields[:n], ".")]; found {
			return value, e.fields[n:], true
		}
	}
	return value, nil, false
}

// An unsetError is the error of an expression that has no value.
type unsetError struct {
	*expression
	lost *output // set if a step ran, and its answer had nothing for this output
}

func (u *unsetError) Error() string { return u.text + " has no value" }

// eval implements value.
func (e *expression) eval(f *frame) (_ any, err error) {
	var named map[string]any
	switch {
	case e.constant != nil:
		return e.constant.eval(f)
	case e.step != nil:
		named = f.steps[e.step]
	case e.origin == fromInputs:
		named = f.inputs
	case e.origin == fromWorkflows && e.part == fromInputs:
		named = e.workflow.given
		if other := f.latest[e.workflow]; other != nil {
			named = other.inputs
		}
	case e.workflow != nil:
		if other := f.latest[e.workflow]; other != nil {
			named = other.outputs
		}
	default:
		if v, found := e.exchanged(f.last); found {
			return e.into(v, e.tokens)
		}
		return nil, &unsetError{expression: e}
	}
	v, rest, found := member(e, named)
	if lost, isLost := v.(*output); !found || isLost {
		return nil, &unsetError{e, lost}
	}
	if v, err = e.into(v, slices.Concat(rest, e.tokens)); err != nil && e.step != nil {
		at := slices.IndexFunc(e.step.outputs, func(o *output) bool { return strings.Contains(e.text, ".outputs."+o.name) })
		err = &unsetError{e, e.step.outputs[max(0, at)]}
	}
	return v, err
}

func (e *expression) into(v any, tokens []string) (any, error) {
	if v, found := locate(v, tokens).Get(v); found {
		return v, nil
	}
	return nil, &unsetError{expression: e}
}

// exchanged reads the part of an exchange that the expression names.
func (e *expression) exchanged(x *core.Exchange) (v any, found bool) {
	if x == nil {
		return nil, false
	}
	switch e.origin + e.part {
	case fromURL:
		return x.HTTP.URL, true
	case fromMethod:
		return x.HTTP.Method, true
	case fromStatus:
		return jsonv.Int(x.HTTP.Status), true
	case fromResponse + "header":
		return joined(x.HTTP.Header.Values(e.name))
	case fromRequest + "header":
		return joined(x.HTTP.RequestHeader.Values(e.name))
	case fromResponse + "body":
		return content(x.Content, x.Text)
	case fromRequest + "body":
		if body := x.Request.Body; body != nil && body.Raw == nil {
			return body.Value, true
		}
		return content(jsonv.Decode(x.HTTP.RequestBody), x.HTTP.RequestBody)
	}
	if v, found = x.Request.Params[e.part+":"+e.name]; found || e.part != "query" {
		return v, found
	}
	_, query, _ := strings.Cut(x.HTTP.URL, "?")
	values, _ := url.ParseQuery(query) // the pairs that do parse are enough
	return joined(values[e.name])
}

func joined(values []string) (any, bool) { return strings.Join(values, ", "), values != nil }

func content(c core.Content, text []byte) (any, bool) {
	if c.IsJSON {
		return c.Value, true
	}
	return string(text), len(text) > 0
}
