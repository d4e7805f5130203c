package lint

import (
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

// codes judges the table of codes against the rest of the contract.
func (l *linter) codes() {
	c := l.Contract
	if len(c.Codes) == 0 {
		return
	}
	for _, row := range c.Codes {
		l.retryable(row)
	}
	if !c.ShowsCodes() {
		l.warnf(c.CodesWhere, "no code can be checked: the contract does not say where codes are").
			Hintf("set envelope.code, as in $.error.code")
		return
	}
	if c.Envelope != nil && c.Envelope.Code.Set() {
		l.enums(c.Envelope)
	}
	l.unreachable()
}

func (l *linter) retryable(row *contract.Code) {
	for _, status := range row.Status.Value {
		level := core.Error
		switch status {
		case http.StatusRequestTimeout, http.StatusConflict, http.StatusLocked, http.StatusFailedDependency, http.StatusTooEarly, http.StatusTooManyRequests:
			continue
		case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound: // some APIs use them for a quota, or a write that has not spread yet
			level = core.Warning
		case http.StatusNotImplemented, http.StatusHTTPVersionNotSupported:
		default:
			if status/100 != 4 {
				continue
			}
		}
		if row.Retryable.Value {
			l.add(level, row.Retryable.Where, "%s is retryable, but its status %d says that the same request will fail again", row.Name, status).
				Hintf("give it 409, 429 or 503, or drop retryable")
		}
	}
}

// enums compares the table with the codes that the schemas allow.
func (l *linter) enums(e *contract.Envelope) {
	path := e.Code.Value.First()
	shared := schemasAt(e.Schema.Compiled(), path)
	for _, row := range l.Contract.Codes {
		switch {
		case row.Name == contract.AnyCode || row.Reserved.Value:
		case refuses(shared, row.Name):
			l.add(core.Error, row.Where, "%s is missing from the envelope's enum, so no answer with it can conform", row.Name).
				Hintf("allow it at %s in the schema at %v", e.Code.Value, e.Schema.Where())
		case refuses(schemasAt(row.Schema.Compiled(), path), row.Name):
			l.add(core.Error, row.Where, "the schema of %s does not allow that code at %s", row.Name, e.Code.Value)
		}
	}
	var unlisted []string
	for _, s := range shared {
		for _, part := range schema.Parts(s) {
			for i := 0; part.Enum != nil && i < len(part.Enum.Values); i++ {
				if code := e.CodeOf(part.Enum.Values[i]); code != "" && !l.Contract.Knows(code) {
					unlisted = append(unlisted, code)
				}
			}
		}
	}
	if slices.Sort(unlisted); unlisted != nil {
		l.warnf(l.Contract.CodesWhere, "the envelope's enum has %s, which the table does not", some(slices.Compact(unlisted))).
			Hintf(`an answer with such a code fails; give each a row, or add one for "*"`)
	}
}

// schemasAt returns the schemas that any alternative gives a place in a value.
func schemasAt(root *jsonschema.Schema, path jsonv.Location) []*jsonschema.Schema {
	if root == nil || path == nil {
		return nil
	}
	found := []*jsonschema.Schema{root}
	for _, step := range path {
		var below []*jsonschema.Schema
		for _, s := range found {
			for _, part := range schema.Parts(s) {
				next := part.Properties[step.Name]
				if step.IsIndex {
					next = part.Items2020
				}
				if next != nil && !slices.Contains(below, next) {
					below = append(below, next)
				}
			}
		}
		found = below
	}
	return found
}

// refuses reports whether no schema takes a code, as text or as a number.
func refuses(schemas []*jsonschema.Schema, code string) bool {
	number := jsonv.Decode([]byte(code)).Value
	return len(schemas) > 0 && !slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool {
		return !schema.Breaks(s, code) || jsonv.Rat(number) != nil && !schema.Breaks(s, number)
	})
}

// unreachable reports the codes that no case asks for and no probe is likely to meet.
func (l *linter) unreachable() {
	c, r := l.Contract, reach{names: map[string]bool{}, statuses: map[int]bool{}}
	for _, script := range l.Scripts {
		r.mentions(script)
	}
	r.names[c.CLI.Unreachable.Value] = true
	r.promises(c, nil)
	for _, op := range c.Operations {
		r.promises(c, op)
		if model, flaw := op.Model(); flaw == nil {
			r.examples(model)
		}
	}
	var inherited []string
	for _, row := range c.Codes {
		switch {
		case row.Name == contract.AnyCode || row.Reserved.Value || r.names[row.Name]:
		case slices.ContainsFunc(row.Status.Value, func(status int) bool { return r.statuses[status] }):
		case row.Where.File != c.Files[0]:
			inherited = append(inherited, row.Name)
		default:
			l.warnf(row.Where, "no case can reach %s", row.Name).Hintf(unreachableHint)
		}
	}
	if inherited != nil {
		l.warnf(c.CodesWhere, "no case can reach these inherited codes: %s", strings.Join(inherited, ", ")).Hintf(unreachableHint)
	}
}

const unreachableHint = "expect it in a suite, name it under answers, or mark it reserved: true"

// A reach is what the cases of a run ask for.
type reach struct {
	names    map[string]bool
	statuses map[int]bool
}

// mentions takes any mention of a code for a case, since rows, paths and Arazzo's
// conditions can all expect one.
func (r reach) mentions(n *source.Node) {
	if n.Key() == "description" {
		return
	}
	r.names[n.Key()], r.names[n.Text()] = true, true
	if strings.Contains(n.Text(), "==") {
		for word := range strings.FieldsFuncSeq(n.Text(), func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`'"=()[]`, c) }) {
			r.names[word] = true
		}
	}
	for _, status := range append(slices.Clip(n.Get("status").Kids()), n.Get("status")) {
		if answer, ok := contract.ParseStatus(status.Text()); ok {
			r.statuses[answer.Status] = true
		}
	}
	for _, kid := range n.Kids() {
		r.mentions(kid)
	}
}

// usualStatuses are those that a probe is likely to get where any 4xx will do.
var usualStatuses = map[contract.Situation][]int{
	contract.MalformedBody: {400}, contract.InvalidInput: {400, 422}, contract.WrongMediaType: {415},
	contract.UnknownRoute: {404}, contract.WrongMethod: {405}, contract.TooLarge: {413},
	contract.KeyMismatch: {409, 422}, contract.KeyInFlight: {409}, contract.KeyMissing: {400},
}

func (r reach) promises(c *contract.Contract, op *contract.Operation) {
	for _, name := range contract.Situations() {
		situation := contract.Situation(name)
		if strings.HasPrefix(name, "key-") && (op == nil || !op.Idempotent.Value) || situation == contract.TooLarge && c.MaxBodyBytes == 0 {
			continue
		}
		answers := c.Promise(op, situation).Answers
		for _, answer := range answers {
			r.names[answer.Code], r.statuses[answer.Status] = true, true
		}
		if answers == nil || slices.ContainsFunc(answers, func(a core.Answer) bool { return a.Class != 0 }) {
			for _, status := range usualStatuses[situation] {
				r.statuses[status] = true
			}
		}
	}
}

func (r reach) examples(model *spec.Model) {
	var examples []spec.Example
	for _, p := range model.Params {
		examples = append(examples, p.Examples...)
	}
	for i := 0; model.Body != nil && i < len(model.Body.Content); i++ {
		examples = append(examples, model.Body.Content[i].Examples...)
	}
	for _, example := range examples {
		r.names[example.Name] = true
	}
}
