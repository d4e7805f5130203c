package probes

import (
	"errors"
	"slices"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/spec"
)

// A namedExample is an input of the spec that is named after a code or a refusal.
type namedExample struct {
	spec.Example
	apply []func(*core.Request)
}

func (s subject) examplesOfAnswers() []*namedExample {
	var all []*namedExample
	add := func(example spec.Example, apply func(*core.Request)) {
		if !s.namesAnswer(example) {
			return
		}
		i := slices.IndexFunc(all, func(known *namedExample) bool { return known.Name == example.Name })
		if i < 0 {
			i, all = len(all), append(all, &namedExample{Example: example})
		}
		all[i].apply = append(all[i].apply, apply)
	}
	var unsafe []string
	withhold := func(example spec.Example) {
		if !s.op.Reads() && s.namesAnswer(example) {
			unsafe = append(unsafe, example.Name)
			s.leaveOut(s.op, "its example "+example.Name+" writes to an id that probes did not make", "send it from a suite")
		}
	}
	if media := bodyOf(s.op); media != nil {
		for _, example := range media.Examples {
			add(example, func(r *core.Request) { r.Body = &core.Body{Value: example.Value} })
			if !s.op.Probe && slices.ContainsFunc(leaves(nil, example.Value), func(at jsonv.Location) bool {
				return s.atOwnID(s.op, at) || s.creates[s.op] == nil && (generate.NamesID(generate.NameAt(at)) || namesRole(generate.NameAt(at)) && s.holdsID(s.op, example.Value, at))
			}) {
				withhold(example)
			}
		}
	}
	for _, param := range s.model.Params {
		for _, example := range param.Examples {
			add(example, func(r *core.Request) { setParam(r, s.model, param, example.Value) })
			if param.In == spec.InPath || generate.NamesID(param.Name) {
				withhold(example)
			}
		}
	}
	return slices.DeleteFunc(all, func(e *namedExample) bool { return slices.Contains(unsafe, e.Name) })
}

func (e *namedExample) expectation(c *contract.Contract) rules.Expectation {
	if c.Refusal(e.Name) != nil {
		return rules.Expectation{Refusal: contract.Stated[string]{Value: e.Name, Where: e.Where}}
	}
	return rules.Expectation{Code: contract.Promise{Answers: core.Answers{{Code: e.Name}}, Where: e.Where}}
}

func (e *namedExample) request(c *contract.Contract, valid core.Request) core.Request {
	for _, apply := range e.apply {
		apply(&valid)
	}
	want := e.expectation(c)
	valid.Note, valid.Expects = "the example "+e.Name, want.Answers()
	return valid
}

// namedExamples sends each example that is named after the answer it must get.
func (s subject) namedExamples() {
	for _, example := range s.examplesOfAnswers() {
		s.add("example", example.Name, func(p *prober) error {
			worked, err := p.start(s.op)
			if errors.As(err, new(stuck)) { // an operation may have no example but those that fail
				origins := p.origins(s.op)
				worked, err = &sample{op: s.op, recipe: p.recipes(s.op)[0], origin: origins[len(origins)-1]}, p.anyWorks()
			}
			if err != nil {
				return err
			}
			valid, err := p.build(worked)
			if err != nil {
				return err
			}
			x, err := p.do(example.request(p.Contract, valid))
			if err != nil {
				return err
			}
			want := example.expectation(p.Contract)
			findings, err := want.Judge(p.Contract, x)
			if x.CLI != nil && x.Codes == nil && slices.Contains(p.Contract.CLI.Usage.Value, x.CLI.Exit) {
				return core.Skipf("the CLI does not take the example %s", example.Name)
			}
			p.session.Report(x, findings...)
			return err
		})
	}
}
