package reports

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/conform/conform/internal/jsonv"
)

// A Night is what a trend keeps of a run.
type Night struct {
	Name     string
	Started  time.Time
	Verdict  Outcome
	Counts   map[Outcome]int
	Coverage Coverage
	Breaches map[string]Breach
}

// Night sums up a run.
func (r *Report) Night() Night {
	return Night{r.Name, r.Started, r.Verdict, r.Count(), r.Coverage, r.breaches()}
}

func nightsOf(runs []*Report) []Night {
	nights := make([]Night, len(runs))
	for i, r := range runs {
		nights[i] = r.Night()
	}
	return nights
}

// Trend returns the runs before this one and then itself, or nil if it is the first.
func (r *Report) Trend() []Night {
	if r.History == nil {
		return nil
	}
	return append(slices.Clip(r.History), r.Night())
}

// When returns the minute at which the run started.
func (n Night) When() string { return n.Started.UTC().Format("2006-01-02 15:04") }

// A Breach is how often one run broke one rule. The zero Breach is never.
type Breach struct {
	Cases  int // the run as a whole counts as one
	Weight Weight
}

func (b Breach) String() string {
	if b.Cases == 0 {
		return "-"
	}
	return b.Weight.String() + " " + strconv.Itoa(b.Cases)
}

func (r *Report) breaches() map[string]Breach {
	breaches := map[string]Breach{}
	note := func(findings []Finding) {
		for i := range findings {
			f := &findings[i]
			b := breaches[f.Rule]
			if slices.IndexFunc(findings, func(other Finding) bool { return other.Rule == f.Rule }) == i {
				b.Cases++
			}
			breaches[f.Rule] = Breach{b.Cases, max(b.Weight, f.weight(r.Run.Strict))}
		}
	}
	note(r.Findings)
	for i := range r.Cases {
		note(r.Cases[i].Findings)
	}
	return breaches
}

// A RuleRow is how each of several runs fared under one rule.
type RuleRow struct {
	Rule     string
	Breaches []Breach
}

// byRule returns a row for each rule that any of the runs broke, the gravest first.
func byRule(runs []Night) []RuleRow {
	gravest := map[string]Weight{}
	for _, run := range runs {
		for rule, b := range run.Breaches {
			gravest[rule] = max(gravest[rule], b.Weight)
		}
	}
	var rows []RuleRow
	for _, rule := range jsonv.Keys(gravest) {
		row := RuleRow{Rule: rule}
		for _, run := range runs {
			row.Breaches = append(row.Breaches, run.Breaches[rule])
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b RuleRow) int { return cmp.Compare(gravest[b.Rule], gravest[a.Rule]) })
	return rows
}

// A table is rows of text, of which the first is the heading.
type table [][]string

// comparison sets runs side by side, with a row for each rule that any of them broke.
func comparison(runs []*Report) table {
	rows := table{{""}, {"verdict"}, {"cases"}}
	for _, r := range runs {
		rows[0], rows[1], rows[2] = append(rows[0], r.Name), append(rows[1], r.Verdict.Label()), append(rows[2], r.Summary())
	}
	for i, part := range runs[0].Coverage.Parts() {
		row, total := []string{part.Name}, 0
		for _, r := range runs {
			covered := r.Coverage.Parts()[i]
			row, total = append(row, covered.Ratio()), total+covered.Total()
		}
		if total > 0 {
			rows = append(rows, row)
		}
	}
	for _, rule := range byRule(nightsOf(runs)) {
		row := []string{rule.Rule}
		for _, b := range rule.Breaches {
			row = append(row, b.String())
		}
		rows = append(rows, row)
	}
	return rows
}

// unlike warns, if it is so, that runs which stand side by side had other inputs.
func unlike(runs []*Report) string {
	if slices.ContainsFunc(runs, func(r *Report) bool { return r.Inputs != runs[0].Inputs }) {
		return "these runs were not all made with the same spec, contract and suites"
	}
	return ""
}

// trendTable has a row for each of the last few nights.
func trendTable(nights []Night) table {
	const most = 14
	rows := table{{"started (UTC)", "verdict", "cases", "broken rules", "operations", "codes", "refusals"}}
	for _, n := range nights[max(0, len(nights)-most):] {
		row := []string{n.When(), n.Verdict.Label(), summary(n.Counts), strconv.Itoa(len(n.Breaches))}
		for _, part := range n.Coverage.Parts() {
			row = append(row, part.Ratio())
		}
		rows = append(rows, row)
	}
	return rows
}
