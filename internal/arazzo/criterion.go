package arazzo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

// A criterion is one assertion, of a step or of an action.
type criterion struct {
	want  string
	where core.Pos
	reads []*expression
	// holds may add a remark on why it does not.
	holds func(*frame) (_ truth, remark string)
}

// criteria hold when all of them do.
type criteria []*criterion

func (s scope) criteria(n *source.Node) criteria {
	var all criteria
	for _, item := range s.List(n) {
		if s.Is(item, source.Map) {
			all = append(all, s.criterion(item))
		}
	}
	return all
}

func (s scope) criterion(n *source.Node) *criterion {
	s.fields(n, "condition", "context", "type", "version")
	condition, first := s.Need(n, "condition"), len(s.workflow.reads)
	c := &criterion{want: strings.TrimSpace(s.Text(condition)), where: condition.Pos()}
	// A criterion that asks whether there is a value can do without one.
	s.needed = s.needed && !strings.Contains(c.want, "null")
	switch language := s.language(n.Get("type"), n.Get("version"), simple, regex, jsonPath); {
	case condition == nil || n.Get("type") != nil && language == "":
	case language == regex:
		c.holds = matcher(s, n, nil, schema.ParsePattern, matchPattern)
		c.want = n.Get("context").Text() + " to match /" + c.want + "/"
	case language == jsonPath:
		c.holds = matcher(s, n, template.InQuotes, jsonv.ParsePath, matchPath)
		c.want = "a node at " + c.want + " in " + n.Get("context").Text()
	default:
		t := s.condition(c.want, c.where)
		c.holds = func(f *frame) (truth, string) { return t.holds(f), "" }
	}
	for _, read := range s.workflow.reads[first:] {
		c.reads = append(c.reads, read.expression)
	}
	return c
}

// matcher compiles a criterion that applies a query to a context. The query is
// parsed once, or each time if it has expressions in it.
func matcher[Q any](s scope, n *source.Node, escape func(before, value string) string,
	parse func(string) (Q, error), match func(Q, any) (bool, string),
) func(*frame) (truth, string) {
	if s.Need(n, "context") == nil {
		return nil
	}
	condition := n.Get("condition")
	context := s.expression(s.Text(n.Get("context")), n.Get("context").Pos())
	written := s.text(strings.TrimSpace(condition.Text()), condition.Pos())
	written.escape = escape
	fixed, err := parse(strings.Join(written.between, "1"))
	if written.holes == nil {
		s.Check(condition.Pos(), err)
	}
	return func(f *frame) (truth, string) {
		v, known := f.look(context)
		if !known || f.supposed != 0 && written.holes != nil {
			return open, ""
		}
		query := fixed
		if written.holes != nil {
			filled, err := written.fill(f)
			if err == nil {
				query, err = parse(filled)
			}
			if err != nil {
				return no, err.Error()
			}
		}
		if v == nil {
			return no, ""
		}
		matched, remark := match(query, v)
		return truthOf(matched), remark
	}
}

func matchPattern(pattern *schema.Pattern, v any) (bool, string) {
	matched, err := pattern.Match(jsonv.Text(v))
	if err != nil {
		return false, err.Error()
	}
	return matched, ""
}

func matchPath(path *jsonv.Path, v any) (bool, string) {
	if len(path.Select(v)) > 0 {
		return true, ""
	}
	if strings.HasPrefix(path.String(), "$[?") && len(path.Select([]any{v})) > 0 {
		return false, "a filter tests the members of its context; write $ for @ to test the context itself"
	}
	return false, ""
}

func (cs criteria) hold(f *frame) truth {
	all := yes
	for _, c := range cs {
		holds, _ := c.holds(f)
		all = min(all, holds)
	}
	return all
}

// allow reports whether the criteria can hold for an answer with this status.
func (cs criteria) allow(status int) bool { return cs.hold(&frame{supposed: status}) != no }

// sweep reports whether the criteria take in any error at all, as "$statusCode >= 400"
// does. They then hold even for a status that nobody would name.
func (cs criteria) sweep() bool {
	const unheardOf, unheardOfFault = 498, 598
	return cs.hold(&frame{supposed: unheardOf}) == yes || cs.hold(&frame{supposed: unheardOfFault}) == yes
}

// name reports whether the criteria ask for an error status, and do not merely
// fail to rule it out, as "$statusCode != 404" does with a 500.
func (cs criteria) name(status int) bool {
	const success = 200
	return cs.allow(status) && slices.ContainsFunc(cs, func(c *criterion) bool {
		alone := criteria{c}
		return slices.ContainsFunc(c.reads, func(e *expression) bool { return e.origin == fromStatus }) &&
			(!alone.allow(success) && !alone.allow(success+1) || strings.Contains(c.want, strconv.Itoa(status)))
	})
}

// judge returns a finding for each criterion that does not hold.
func (cs criteria) judge(f *frame) []core.Finding {
	var findings []core.Finding
	for _, c := range cs {
		holds, remark := c.holds(f)
		if holds == yes {
			continue
		}
		var got []string
		for _, e := range c.reads {
			if shown := f.show(e); !slices.Contains(got, shown) {
				got = append(got, shown)
			}
		}
		if remark != "" {
			got = append(got, remark)
		}
		findings = append(findings, rules.ExpectCriterion.Broken(c.want, cmp.Or(strings.Join(got, "; "), "false"), c.where)...)
	}
	return findings
}

// look reads a value for a criterion, where one that is missing is null.
func (f *frame) look(of value) (v any, known bool) {
	if f.supposed != 0 {
		if e, ok := of.(*expression); ok && e.origin == fromStatus {
			return jsonv.Int(f.supposed), true
		}
		l, known := of.(literal)
		return l.value, known
	}
	v, err := of.eval(f)
	if err != nil {
		return nil, true
	}
	return v, true
}

func (f *frame) show(e *expression) string {
	v, err := e.eval(f)
	switch {
	case err != nil:
		return e.text + " has no value"
	case e.origin == fromStatus:
		return e.text + " is " + rules.Outcome(f.contract, f.last)
	}
	return e.text + " is " + jsonv.Brief(v)
}
