// Package lint finds the mistakes in a spec and a contract that do not keep them
// from loading. It looks at each object once, so its time follows their size.
package lint

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

// A Problem is a mistake and its weight. A flaw in a spec only ever warns, since
// its user may not be able to edit it.
type Problem struct {
	*core.Mistake
	Level core.Level
}

// Inputs are what a run would be given.
type Inputs struct {
	Contract *contract.Contract
	Vars     map[string]any
	// Scripts are the suites, their rows and the identities: all that can name a code.
	Scripts []*source.Node
}

type linter struct {
	Inputs
	problems []Problem
}

// Check returns every problem, in the order of the files.
func Check(in Inputs) []Problem {
	l := &linter{Inputs: in}
	l.operations()
	l.objects()
	l.codes()
	l.contractExamples()
	l.bindings()
	slices.SortStableFunc(l.problems, func(a, b Problem) int {
		return cmp.Or(
			strings.Compare(fileName(a.Where), fileName(b.Where)),
			cmp.Compare(a.Where.Line, b.Where.Line), cmp.Compare(a.Where.Column, b.Where.Column),
			strings.Compare(a.Message, b.Message),
		)
	})
	return slices.CompactFunc(l.problems, func(a, b Problem) bool { return a.Where == b.Where && a.Message == b.Message })
}

func fileName(where core.Pos) string { return core.Pos{File: where.File}.String() }

func (l *linter) add(level core.Level, where core.Pos, format string, args ...any) *core.Mistake {
	mistake := core.Mistakef(where, format, args...)
	l.problems = append(l.problems, Problem{mistake, level})
	return mistake
}

func (l *linter) warnf(where core.Pos, format string, args ...any) *core.Mistake {
	return l.add(core.Warning, where, format, args...)
}

// warn records a flaw, at its own position if it has one. Of several with the
// same position and words, the first stays.
func (l *linter) warn(flaw error, fallback core.Pos) *core.Mistake {
	if placed, ok := errors.AsType[*core.Mistake](flaw); ok {
		return l.warnf(placed.Where.Or(fallback), "%s", placed.Message).Hintf("%s", placed.Hint)
	}
	return l.warnf(fallback, "%v", flaw)
}

// some words the first few of a list of names.
func some(names []string) string {
	const most = 3
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + core.Count(len(names)-most, "other")
}
