package arazzo

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

// longestWait bounds a step's timeout, and the pause before a retry.
const longestWait = time.Hour

// A step sends a request, or else calls a workflow.
type step struct {
	id     string
	number int
	node   *source.Node
	after  []*step
	next   *step

	request *request
	call    *call
	timeout time.Duration

	criteria             criteria
	outputs              []*output
	onSuccess, onFailure []*action
}

// The types of action.
const (
	end   = "end"
	jump  = "goto"
	retry = "retry"
)

// An action says what follows a step.
type action struct {
	name, kind string
	criteria   criteria
	step       *step
	call       *call
	pause      time.Duration
	retries    int
}

func (s scope) defineStep() {
	st, n := s.step, s.step.node
	s.fields(n, "stepId", "description", "operationId", "operationPath", "workflowId", "parameters", "requestBody",
		"successCriteria", "onSuccess", "onFailure", "outputs", "timeout", "dependsOn", "channelPath", "action", "correlationId")
	if async := cmp.Or(n.Get("channelPath"), n.Get("action"), n.Get("correlationId")); async != nil {
		s.Check(n.Pos(), unsupported(async.KeyPos(), `AsyncAPI, which "`+async.Key()+`" is for,`))
		return
	}
	targets := slices.DeleteFunc([]*source.Node{n.Get("operationId"), n.Get("operationPath"), n.Get("workflowId")}, func(n *source.Node) bool { return n == nil })
	switch {
	case len(targets) != 1:
		s.Failf(n.Pos(), `a step takes exactly one of "operationId", "operationPath" and "workflowId"`)
	case st.call == nil:
		st.request = s.request(s.operation(targets[0]))
	case n.Get("requestBody") != nil:
		s.Failf(n.Get("requestBody").KeyPos(), "a step that calls a workflow has no body").Hintf("pass inputs as parameters")
	default:
		s.pass(st.call, n.Get("parameters"), s.workflow.node.Get("parameters"))
	}
	st.timeout = time.Duration(s.Int(n.Get("timeout"), 1, int(longestWait.Milliseconds()))) * time.Millisecond
	for _, item := range s.List(n.Get("dependsOn")) {
		s.dependOn(item)
	}
	s.answered = true
	if written := n.Get("successCriteria"); written != nil {
		s.items(n, "successCriteria")
		asserting := s
		asserting.needed = true // an action may branch on an input that is left out, but a check needs its own
		st.criteria = asserting.criteria(written)
	}
	st.outputs = s.outputs(n.Get("outputs"))
	st.onSuccess = s.actions(n.Get("onSuccess"), "successActions", end, jump)
	st.onFailure = s.actions(n.Get("onFailure"), "failureActions", end, jump, retry)
}

// dependOn reads an entry of a step's "dependsOn". A step of another workflow
// can only be completed by running that workflow.
func (s scope) dependOn(n *source.Node) {
	owner, id, foreign := strings.Cut(s.Text(n), ".steps.")
	w := s.workflow
	if foreign {
		w = s.findWorkflow(w.document, strings.TrimPrefix(owner, "$"+fromWorkflows+"."), n.Pos())
	} else {
		id = owner
	}
	switch {
	case w == s.workflow:
		s.step.after = append(s.step.after, s.findStep(id, n.Pos()))
	case w == nil:
	case slices.ContainsFunc(w.node.Get("steps").Kids(), func(other *source.Node) bool { return other.Get("stepId").Text() == id }):
		s.workflow.dependsOn = append(s.workflow.dependsOn, w)
	default:
		s.Failf(n.Pos(), "the workflow %s has no step %q", w.id, id)
	}
}

// actions returns a step's own actions, and then those of its workflow that
// none of them overrides by name.
func (s scope) actions(own *source.Node, kind string, types ...string) []*action {
	var all []*action
	for _, list := range []*source.Node{own, s.workflow.node.Get(kind)} {
		earlier := all
		for _, item := range s.List(list) {
			n := s.reusable(item, kind)
			if n != nil && !slices.ContainsFunc(earlier, func(a *action) bool { return a.name == n.Get("name").Text() }) {
				all = append(all, s.action(n, types))
			}
		}
	}
	return all
}

func (s scope) action(n *source.Node, types []string) *action {
	s.fields(n, "name", "type", "workflowId", "stepId", "parameters", "criteria", "retryAfter", "retryLimit")
	a := &action{name: s.Text(s.Need(n, "name")), kind: s.Choice(s.Need(n, "type"), types...), criteria: s.criteria(n.Get("criteria")), retries: 1}
	toStep, toWorkflow := n.Get("stepId"), n.Get("workflowId")
	switch {
	case a.kind == end:
	case toStep != nil && toWorkflow != nil || a.kind == jump && toStep == nil && toWorkflow == nil:
		s.Failf(n.Pos(), `this action takes one of "stepId" and "workflowId"`)
	case toStep != nil:
		a.step = s.findStep(s.Text(toStep), toStep.Pos())
	case toWorkflow != nil:
		a.call = s.call(toWorkflow)
		a.call.inherits = true
		s.pass(a.call, n.Get("parameters"), nil)
	}
	if limit := n.Get("retryLimit"); limit != nil {
		a.retries = s.Int(limit, 0, mostRepeats)
	}
	if after := n.Get("retryAfter"); after != nil {
		var err error
		if a.pause, err = time.ParseDuration(after.Text() + "s"); err != nil || after.Kind() != source.Number || a.pause < 0 || a.pause > longestWait {
			s.Failf(after.Pos(), `"retryAfter" must be a number of seconds from 0 to %.0f`, longestWait.Seconds())
		}
	}
	return a
}

// jumps reports whether steps may run out of their order after this one.
func (st *step) jumps() bool {
	return slices.ContainsFunc(slices.Concat(st.onSuccess, st.onFailure), func(a *action) bool { return a.step != nil || a.kind == retry })
}

// expects returns the answers that the workflow deals with itself, so that the
// session neither retries them nor calls them a surprise.
func (st *step) expects(c *contract.Contract) core.Answers {
	const first, last = 400, 599
	busy := []int{http.StatusTooManyRequests, http.StatusServiceUnavailable}
	for _, code := range c.Codes {
		if code.Retryable.Value {
			busy = append(busy, code.Status.Value...)
		}
	}
	var answers core.Answers
	for status := first; status <= last; status++ {
		handles := func(a *action) bool { return a.kind != end && a.criteria.allow(status) }
		if st.criteria.name(status) || slices.Contains(busy, status) && slices.ContainsFunc(st.onFailure, handles) {
			answers = append(answers, core.Answer{Status: status})
		}
	}
	return answers
}
