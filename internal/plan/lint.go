package plan

import (
	"github.com/conform/conform/internal/lint"
	"github.com/conform/conform/internal/source"
)

// Lint returns the problems in the inputs that did not keep them from loading.
func (p *Plan) Lint() ([]lint.Problem, error) {
	in := lint.Inputs{Contract: p.Contract, Vars: p.Settings.Vars, Scripts: []*source.Node{p.Settings.Identities}}
	for _, file := range p.suites {
		root, err := source.Parse(file)
		if err != nil {
			return nil, err
		}
		in.Scripts = append(in.Scripts, root)
	}
	return lint.Check(in), nil
}
