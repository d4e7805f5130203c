package arazzo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/target"
)

// mostRepeats bounds every loop at once: it is how often, in one case, a step
// that has already run may run again.
const mostRepeats = 1000

// errLate is the cause of a step's own timeout.
var errLate = errors.New("the step's timeout has passed")

// An execution is one run of a case.
type execution struct {
	session  core.Session
	contract *contract.Contract
	timeout  time.Duration
	latest   map[*workflow]*frame
	ran      map[*step]bool
	repeats  int
	last     *core.Exchange // the latest answer, in any workflow
}

// A frame is one run of a workflow.
type frame struct {
	*execution
	inputs map[string]any
	// An output that had no value holds its *output in place of one.
	outputs map[string]any
	steps   map[*step]map[string]any
	// failures stand until their step succeeds, or an action foresees them.
	failures []failure
	supposed int // if not 0, the frame knows this status and nothing else
}

// A failure is why a step did not succeed. It becomes a finding only when the
// case ends, since a retry or a jump may yet make up for it.
type failure struct {
	step     *step // in the frame that holds it
	about    *core.Exchange
	findings []core.Finding
}

func (e *execution) start(ctx context.Context, w *workflow) error {
	failures, err := e.run(ctx, w, nil)
	stood := false
	for _, f := range failures {
		stood = e.session.Report(f.about, f.findings...) || stood
	}
	if err == nil && len(failures) > 0 && !stood { // what was to follow has not been seen to work
		return core.Skipf("a step failed by %s, which is waived or lowered", failures[0].findings[0].Rule)
	}
	return err
}

// run runs a workflow after those that it depends on, and returns its failures.
func (e *execution) run(ctx context.Context, w *workflow, inputs map[string]any) ([]failure, error) {
	for _, needed := range w.dependsOn {
		if e.latest[needed] != nil {
			continue
		}
		if failures, err := e.run(ctx, needed, nil); len(failures) > 0 || err != nil {
			return failures, err
		}
	}
	f := &frame{execution: e, inputs: maps.Clone(w.given), outputs: map[string]any{}, steps: map[*step]map[string]any{}}
	maps.Copy(f.inputs, inputs)
	e.latest[w] = f
	var onward *call
	for st := w.steps[0]; st != nil; {
		a, err := f.settle(ctx, st)
		switch {
		case err != nil:
			return f.failures, err
		case a != nil:
			st, onward = a.step, a.call
		default:
			st = st.next
		}
	}
	f.gather(w.outputs, f.outputs)
	if onward == nil {
		return f.failures, nil
	}
	failures, err := f.enter(ctx, onward)
	return append(f.failures, failures...), err
}

func (f *frame) enter(ctx context.Context, c *call) ([]failure, error) {
	passed, err := c.inputs.members(f)
	if err != nil {
		return f.unsent(err)
	}
	inputs := map[string]any{}
	if c.inherits {
		maps.Copy(inputs, f.inputs)
		maps.DeleteFunc(inputs, func(name string, _ any) bool { // a var or a default has the callee's own type
			_, own := c.workflow.given[name]
			return own && c.from.declared[name] == nil
		})
	}
	maps.Copy(inputs, passed)
	return f.run(ctx, c.workflow, inputs)
}

func (f *frame) gather(outputs []*output, into map[string]any) {
	for _, o := range outputs {
		v, err := o.value.eval(f)
		if unset, ok := errors.AsType[*unsetError](err); ok && unset.lost != nil {
			v = unset.lost
		} else if err != nil {
			v = o
		}
		into[o.name] = v
	}
}

// settle runs a step, with its retries, and returns the action that follows it.
// None means the next step.
func (f *frame) settle(ctx context.Context, st *step) (*action, error) {
	tries, key := map[*action]int{}, ""
	for {
		failed, err := f.attempt(ctx, st, key)
		switch {
		case err != nil:
			return nil, err
		case !failed:
			return f.first(st.onSuccess, nil), nil
		}
		a := f.first(st.onFailure, tries)
		switch {
		case a == nil:
			return &action{kind: end}, nil
		case a.kind == jump && !a.criteria.sweep():
			// The workflow foresaw this very answer. A jump for any failure only tidies up.
			f.forgive(st)
			return a, nil
		case a.kind != retry:
			return a, nil
		}
		tries[a]++
		// After "not now" the same key keeps the write to one effect; after any other
		// answer it would only fetch that answer again.
		if key = ""; f.last != nil && f.contract.Busy(f.last) && st.request != nil && st.request.op.Idempotent.Value {
			key = strings.Trim(f.last.Key, `"`)
		}
		if ready, err := f.prepare(ctx, st, a); !ready {
			return &action{kind: end}, err
		}
	}
}

// first returns the first action that applies, and has tries left.
func (f *frame) first(actions []*action, tries map[*action]int) *action {
	for _, a := range actions {
		if (a.kind != retry || tries[a] < a.retries) && a.criteria.hold(f) == yes {
			return a
		}
	}
	return nil
}

// prepare waits for a retry, and runs the step or the workflow that goes before it.
func (f *frame) prepare(ctx context.Context, st *step, a *action) (ready bool, err error) {
	pause := a.pause
	if f.last != nil {
		if asked, ok := rules.RetryAfter(f.last.HTTP.Header.Get("Retry-After"), time.Now()); ok {
			if pause = asked; pause > max(f.timeout, a.pause) {
				f.forgive(st)
				return false, fmt.Errorf("step %s: %w: %s, with a Retry-After beyond the timeout of %v", st.id, core.ErrBusy, f.last.Outcome(), f.timeout)
			}
		}
	}
	if err := target.Sleep(ctx, pause); err != nil {
		return false, err
	}
	switch {
	case a.step != nil && a.step != st:
		failed, err := f.attempt(ctx, a.step, "")
		return !failed && err == nil, err
	case a.call != nil:
		failures, err := f.enter(ctx, a.call)
		f.failures = append(f.failures, failures...)
		return len(failures) == 0 && err == nil, err
	}
	return true, nil
}

func (f *frame) forgive(st *step) {
	f.failures = slices.DeleteFunc(f.failures, func(older failure) bool { return older.step == st })
}

// attempt runs a step once. What it finds replaces what the step found before.
func (f *frame) attempt(ctx context.Context, st *step, key string) (failed bool, err error) {
	if f.ran[st] {
		if f.repeats++; f.repeats > mostRepeats {
			return false, fmt.Errorf("stopped at the step %s: steps were repeated %d times, and the workflow still loops", st.id, mostRepeats)
		}
	}
	f.ran[st] = true
	limited := ctx
	if st.timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, st.timeout, errLate)
		defer cancel()
	}
	failures, err := f.perform(limited, st, key)
	if err != nil && ctx.Err() == nil && errors.Is(context.Cause(limited), errLate) {
		late := rules.ExpectCriterion.Broken(fmt.Sprintf("the step %s to end within %v", st.id, st.timeout), "no answer by then", st.node.Get("timeout").KeyPos())
		failures, f.last, err = []failure{{findings: late}}, nil, nil
	}
	if err == nil {
		f.forgive(st)
	}
	for _, found := range failures {
		found.step = st
		f.failures = append(f.failures, found)
	}
	return len(failures) > 0, err
}

func (f *frame) perform(ctx context.Context, st *step, key string) (failures []failure, err error) {
	outputs := map[string]any{}
	if st.call != nil {
		if failures, err = f.enter(ctx, st.call); f.latest[st.call.workflow] != nil {
			maps.Copy(outputs, f.latest[st.call.workflow].outputs)
		}
	} else {
		failures, err = f.send(ctx, st, key)
	}
	if err != nil || len(failures) > 0 {
		return failures, err
	}
	f.gather(st.outputs, outputs)
	f.steps[st] = outputs
	findings := st.criteria.judge(f)
	if st.criteria == nil && st.request != nil && f.last.Class == core.Failure &&
		!slices.ContainsFunc(st.onSuccess, func(a *action) bool { return a.criteria.name(f.last.Status()) }) {
		findings = rules.ExpectSuccess.Broken("a success, as the step has no successCriteria", rules.Outcome(f.contract, f.last), st.node.Pos())
	}
	if findings == nil {
		return nil, nil
	}
	return []failure{{about: f.last, findings: findings}}, nil
}

func (f *frame) send(ctx context.Context, st *step, key string) ([]failure, error) {
	request, err := st.request.fill(f, st)
	if err != nil {
		return f.unsent(fmt.Errorf("step %s: %w", st.id, err))
	}
	request.Key.Value = key
	if f.last, err = f.session.Do(ctx, request); err != nil && !core.IsSkip(err) {
		err = fmt.Errorf("step %s: %w", st.id, err)
	}
	return nil, err
}

// unsent turns the error of filling in a request into the outcome that it stands for.
func (f *frame) unsent(err error) ([]failure, error) {
	unset, ok := errors.AsType[*unsetError](err)
	switch {
	case ok && unset.origin == fromInputs:
		return nil, noInput(unset.fields[0])
	case ok && unset.lost != nil:
		n, about := unset.lost.node, f.last
		f.last = nil // no action may take the answer to another step for this one's
		want := "a value at " + jsonv.Text(n.Value()) + " for " + unset.text
		return []failure{{about: about, findings: rules.ExpectSave.Broken(want, "nothing there", n.KeyPos())}}, nil
	}
	return nil, err
}
