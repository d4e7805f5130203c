package reports

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed" // for the parts of the page
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/conform/conform/internal/core"
)

// The template renders what is small in any run. The script renders findings and
// cases from data, a screenful at a time, so a page opens as fast with 100,000.
var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/detail.js
	detailScript string
	//go:embed page/page.js
	pageScript string
)

type page struct {
	Policy     string
	Style      template.CSS
	Script     template.JS
	Runs       []*Report
	Comparison *columns
	Unlike     string
}

// WriteHTML writes runs as one page that needs no other file and no network.
func WriteHTML(w io.Writer, runs ...*Report) error {
	// A browser hashes the text as it has parsed it, which is without carriage returns.
	style, script := strings.ReplaceAll(pageStyle, "\r", ""), strings.ReplaceAll(detailScript+pageScript, "\r", "")
	p := page{
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", hashSource(style), hashSource(script)),
		Style:  template.CSS(style), Script: template.JS(script), Runs: runs,
	}
	if len(runs) > 1 {
		p.Comparison, p.Unlike = newColumns(nightsOf(runs), false), unlike(runs)
	}
	t, err := template.New("page").Funcs(pageFunctions()).Parse(pageTemplate)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	err = t.Execute(out, p)
	for i, r := range runs {
		err = cmp.Or(err, writePageData(out, i, r))
	}
	fmt.Fprint(out, "</body>\n</html>\n")
	return cmp.Or(err, out.Flush())
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func pageFunctions() template.FuncMap {
	const mostListed, mostNights = 200, 30
	return template.FuncMap{
		"text":   Line,
		"shares": shares,
		"few":    func(lines []string) []string { return shortened(lines, mostListed) },
		"lower":  func(word fmt.Stringer) string { return strings.ToLower(word.String()) },
		"matrix": func(r *Report, part Part) matrixView {
			return matrixView{part.Name, r.Surfaces(), part.Matrix(r.Surfaces())}
		},
		"trend": func(r *Report) *columns {
			nights := r.Trend()
			return newColumns(nights[max(0, len(nights)-mostNights):], true)
		},
		"console": func(r *Report) (string, error) {
			var text strings.Builder
			err := WriteConsole(&text, r, false)
			return text.String(), err
		},
	}
}

type matrixView struct {
	Kind     string
	Surfaces []core.Surface
	Rows     []MatrixRow
}

// A share is one outcome's part of a bar, in percent.
type share struct {
	Outcome     Outcome
	Count       int
	Start, Size float64
}

// shares divides a bar among the outcomes. One failure among thousands still shows.
func shares(counts map[Outcome]int) []share {
	const least = 1.0
	var all []share
	total := 0
	for _, outcome := range outcomes() {
		if total += counts[outcome]; counts[outcome] > 0 {
			all = append(all, share{Outcome: outcome, Count: counts[outcome]})
		}
	}
	start := 0.0
	for i := range all {
		size := least + (100-least*float64(len(all)))*float64(all[i].Count)/float64(total)
		all[i].Start, all[i].Size, start = start, size, start+size
	}
	return all
}

// columns are runs side by side: vendors, or the nights of a trend.
type columns struct {
	Nights []Night
	Rules  []RuleRow
	Trend  bool
}

func newColumns(nights []Night, trend bool) *columns {
	if nights == nil {
		return nil
	}
	return &columns{nights, byRule(nights), trend}
}

// Broken returns how many of a run's cases failed or could not be judged.
func (n Night) Broken() int { return n.Counts[Fail] + n.Counts[Error] }

// Height returns a night's bar, in percent of the worst night's.
func (c *columns) Height(n Night) int {
	const least = 4
	worst := 1
	for _, other := range c.Nights {
		worst = max(worst, other.Broken())
	}
	return max(least, 100*n.Broken()/worst)
}

// Coverage returns a row for each kind of thing that any of the runs had to cover.
func (c *columns) Coverage() [][]Part {
	var rows [][]Part
	for i := range c.Nights[0].Coverage.Parts() {
		var row []Part
		total := 0
		for j := range c.Nights {
			row = append(row, c.Nights[j].Coverage.Parts()[i])
			total += row[j].Total()
		}
		if total > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// Passed returns how many of a run's cases passed.
func (n Night) Passed() int { return n.Counts[Pass] }
