package reports

import (
	"slices"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// A State is what one surface showed of one code, refusal or operation.
type State string

// The states.
const (
	Conforms  State = "conforms"
	Broken    State = "broken"
	NeverSeen State = "never seen"
)

// A MatrixRow is one code, refusal or operation, on each surface that was tested.
type MatrixRow struct {
	Name   string
	States []State
}

// Has reports whether the thing is in this state on any surface.
func (m MatrixRow) Has(state State) bool { return slices.Contains(m.States, state) }

// Matrix returns the things of one kind by surface, the broken ones first.
func (c *Covered) Matrix(surfaces []core.Surface) []MatrixRow {
	states := map[string][]State{}
	row := func(name string) []State {
		if states[name] == nil {
			states[name] = slices.Repeat([]State{NeverSeen}, len(surfaces))
		}
		return states[name]
	}
	for _, name := range slices.Concat(c.Seen, c.Missing) {
		row(name)
	}
	for i, surface := range surfaces {
		for _, name := range c.Surfaces[surface] {
			row(name)[i] = Conforms
		}
		for _, name := range c.Broken[surface] {
			row(name)[i] = Broken
		}
	}
	var broken, rest []MatrixRow
	for _, name := range jsonv.Keys(states) {
		if m := (MatrixRow{name, states[name]}); m.Has(Broken) {
			broken = append(broken, m)
		} else {
			rest = append(rest, m)
		}
	}
	return append(broken, rest...)
}

// matrixTable returns some rows of a matrix under a heading.
func matrixTable(heading string, surfaces []core.Surface, matrix []MatrixRow, word func(State) string) table {
	rows := table{{heading}}
	for _, surface := range surfaces {
		rows[0] = append(rows[0], string(surface))
	}
	for _, m := range matrix {
		row := []string{m.Name}
		for _, state := range m.States {
			row = append(row, word(state))
		}
		rows = append(rows, row)
	}
	return rows
}
