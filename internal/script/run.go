package script

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/template"
	"github.com/conform/conform/internal/wire"
)

// An execution is one run of a program.
type execution struct {
	*program
	session  core.Session
	surface  core.Surface
	scope    template.Scope
	row      any
	unique   string
	cleaning bool
	saved    map[string]any
	// lost has the names whose step may have made something, yet did not save them.
	lost []string
	// links has, for each relative Location that was saved, the URL that it stands for.
	links map[string]string
}

// run returns what the steps saved, or nil if one of them failed.
func (p *program) run(ctx context.Context, s core.Session, surface core.Surface, r *row) (_ map[string]any, err error) {
	e := &execution{program: p, session: s, surface: surface, saved: make(map[string]any, len(p.saves))}
	e.scope = e.resolve
	if r != nil {
		if e.row, err = r.value(e.scope); err != nil {
			return nil, err
		}
	}
	for _, st := range slices.Backward(p.cleanup) { // a session undoes in reverse
		s.Cleanup(func(ctx context.Context) error { return e.undo(ctx, st) })
	}
	for _, st := range p.steps {
		// Later steps build on this one, and would only repeat its failure or do harm.
		if _, held, err := e.perform(ctx, st, true); !held {
			return nil, err
		}
	}
	return e.saved, nil
}

func (e *execution) resolve(ref *template.Ref) (any, error) {
	value, found := e.saved[ref.Head]
	switch ref.Head {
	case "uuid":
		return template.UUID(), nil
	case "unique":
		if e.unique == "" {
			e.unique = template.Unique()
		}
		return e.unique, nil
	case "tmp":
		return e.session.Scratch()
	case "env":
		return e.env[ref.Name], nil
	case "row":
		value, found = e.row, true
	default:
		// In cleanup, a var must not stand in for a value that was never saved.
		if !found && (!e.cleaning || !slices.Contains(e.saves, ref.Head)) {
			value, found = e.vars[ref.Head]
		}
	}
	if found {
		value, found = ref.Into(value)
	}
	// An empty id could widen a cleanup, as in DELETE /tasks?id=, wherever it stands.
	if _, saved := e.saved[ref.Head]; saved && e.cleaning && (!found || value == nil || value == "") {
		return nil, fmt.Errorf("${%s} %w", ref.Name, wire.ErrEmptyPath)
	}
	if !found {
		return nil, template.Unset(ref)
	}
	return value, nil
}

// perform sends a step and, if judged, holds the answers against its expectation.
func (e *execution) perform(ctx context.Context, st *step, judged bool) (answers []*core.Exchange, held bool, err error) {
	if ctx.Err() != nil {
		return nil, false, context.Cause(ctx)
	}
	want, err := st.expect.fill(e.scope)
	if err == nil {
		answers, held, err = e.send(ctx, st, append(e.named(want), st.expect.tallied...))
	}
	var source *core.Exchange // of what is saved: the first success, or else the first answer
	if len(answers) > 0 {
		source = answers[max(0, slices.IndexFunc(answers, func(x *core.Exchange) bool { return x.Class == core.Success }))]
	}
	if err == nil && held && judged {
		held, err = e.judge(st, want, answers, source)
	}
	// What was made is saved whatever else went wrong, so that cleanup can find it. But
	// an id in an unwanted error is that of something which was there before.
	if source != nil && source.Class != core.Success && (!held || err != nil) {
		source = nil
	}
	unsaved := e.save(st, source, errors.Is(err, core.ErrUnanswered) || err != nil && ctx.Err() != nil)
	if err != nil {
		return nil, false, fmt.Errorf("step %d: %w", st.number, err)
	}
	return answers, held && (!judged || !e.session.Report(source, unsaved...)), nil
}

// named returns the answers that a step asks for. An exit code stands for the
// retryable codes that have it, which would otherwise be taken for a busy target.
func (e *execution) named(want *rules.Expectation) core.Answers {
	answers := want.Answers()
	for _, exit := range want.Exit.Value {
		for _, code := range e.contract.Codes {
			if code.Retryable.Value && slices.Contains(code.Exit.Value, exit) {
				answers = append(answers, core.Answer{Code: code.Name})
			}
		}
	}
	return answers
}

func (e *execution) judge(st *step, want *rules.Expectation, answers []*core.Exchange, first *core.Exchange) (held bool, err error) {
	held = !st.expect.tally.Set() || !e.session.Report(first, rules.Count(e.contract, st.expect.tally, answers)...)
	for _, x := range answers {
		findings, err := want.Judge(e.contract, x)
		if held = !e.session.Report(x, findings...) && held; err != nil {
			return false, err
		}
	}
	return held, nil
}

// send returns the answers of a step; held is false if it polled in vain.
func (e *execution) send(ctx context.Context, st *step, expects core.Answers) (answers []*core.Exchange, held bool, err error) {
	request, err := st.request(e.scope)
	if err != nil {
		return nil, false, err
	}
	if request.Via, request.Expects = e.route(st, e.surface), expects; e.anonymous && request.As == "" {
		request.As = core.NoIdentity
	}
	if route := request.Route; route != nil && route.Linked {
		route.Path = e.follow(route.Path)
	}
	if st.copies > 0 {
		answers, err = e.session.Race(ctx, slices.Repeat([]core.Request{request}, st.copies)...)
		return slices.DeleteFunc(answers, func(x *core.Exchange) bool { return x == nil }), true, err
	}
	var x *core.Exchange
	if held = true; st.until != nil {
		x, held, err = e.poll(ctx, st, request)
	} else {
		x, err = e.session.Do(ctx, request)
	}
	if err != nil {
		return nil, false, err
	}
	return []*core.Exchange{x}, held, nil
}

func (e *execution) poll(ctx context.Context, st *step, request core.Request) (last *core.Exchange, held bool, err error) {
	want, err := st.until.fill(e.scope)
	if err != nil {
		return nil, false, err
	}
	request.Expects = append(request.Expects, e.named(want)...)
	for deadline := time.Now().Add(st.within); ; {
		var unmet []core.Finding
		if last, err = e.session.Do(ctx, request); err == nil {
			unmet, err = want.Judge(e.contract, last)
		}
		left := time.Until(deadline)
		switch {
		case err == nil && unmet == nil:
			return last, true, nil
		case err != nil && (left <= 0 || !errors.Is(err, core.ErrRetried)):
			return nil, false, err
		case left <= 0:
			finding := rules.ExpectUntil.Broken(fmt.Sprintf("%s within %v", unmet[0].Want, st.within), unmet[0].Got, unmet[0].Where)
			return last, !e.session.Report(last, finding...), nil
		}
		if err := target.Sleep(ctx, min(st.every, left)); err != nil {
			return nil, false, err
		}
	}
}

// save takes a step's values from an answer, which may be nil.
func (e *execution) save(st *step, source *core.Exchange, unanswered bool) (unsaved []core.Finding) {
	for _, s := range st.saves {
		if value, found := s.take(source, e.scope); found {
			if e.saved[s.name] = value; strings.EqualFold(s.header, "Location") {
				e.noteLink(source.HTTP.URL, source.HTTP.Header.Get(s.header))
			}
			continue
		}
		if source != nil {
			unsaved = append(unsaved, rules.ExpectSave.Broken("a value at "+s.from+" to save as "+s.name, "nothing there", s.where)...)
		}
		if unanswered || source != nil && source.Class == core.Success {
			e.lost = append(e.lost, s.name)
		}
	}
	return unsaved
}

func (s save) take(x *core.Exchange, scope template.Scope) (value any, found bool) {
	switch {
	case x == nil:
	case s.pattern != nil:
		text := s.pattern.Find(string(x.Text))
		return text, text != ""
	case s.header != "":
		if values := x.HTTP.Header.Values(s.header); values != nil {
			return values[0], true
		}
	case x.Content.IsJSON:
		path, _ := s.path(scope) // a path that does not parse selects nothing
		if nodes := path.Select(x.Content.Value); len(nodes) > 0 {
			return nodes[0], true
		}
	}
	return nil, false
}

// undo performs a cleanup step. Its error tells what may be left behind.
func (e *execution) undo(ctx context.Context, st *step) error {
	e.cleaning = true
	answers, held, err := e.perform(ctx, st, st.written)
	what := fmt.Sprintf("the cleanup at %v", st.where)
	if unset, ok := errors.AsType[*template.UnsetError](err); ok && !slices.Contains(e.lost, unset.Ref.Head) {
		return nil // the case ended before there was anything to remove
	}
	switch {
	case errors.Is(err, wire.ErrEmptyPath) || errors.As(err, new(*template.UnsetError)):
		return fmt.Errorf("%s was not sent: %w", what, err)
	case err != nil:
		return fmt.Errorf("%s failed: %w", what, err)
	case st.written && held:
		return nil
	}
	for _, x := range answers {
		if x.Class != core.Success && !e.contract.Gone(x) {
			return fmt.Errorf("%s, %s, got %s", what, x.Line(), rules.Outcome(e.contract, x))
		}
	}
	return nil
}
