package reports

import (
	"slices"
)

// A Remark is a kind of thing that a reader should know beside the findings.
type Remark struct {
	Label string
	Lines []string
}

// Remarks returns the run's flakes, leftovers, waivers and notes.
func (r *Report) Remarks() []Remark {
	flaky, leftover, waived := Remark{Label: "FLAKY"}, Remark{Label: "LEFTOVER"}, Remark{Label: "WAIVED"}
	for _, flake := range r.Flakes() {
		flaky.Lines = append(flaky.Lines, flake.Title()+"  "+flake.Flaky.String())
	}
	for _, left := range r.Leftovers {
		leftover.Lines = append(leftover.Lines, left.Case+" ("+string(left.Surface)+")  "+left.What)
	}
	for _, w := range r.Waivers {
		waived.Lines = append(waived.Lines, w.Rule+" at "+w.Where+": "+w.Reason)
	}
	return filled(flaky, leftover, waived, Remark{"NOTE", r.Notes})
}

func filled(remarks ...Remark) []Remark {
	return slices.DeleteFunc(remarks, func(m Remark) bool { return len(m.Lines) == 0 })
}
