package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
)

// MarkdownBytes bounds a Markdown report. GitHub takes 65,536 characters in a
// comment, and the rest is room for what a job adds.
const MarkdownBytes = 60_000

// A document is Markdown of a bounded size. Text that is not ours stands only in
// code spans and fences, where nothing is a tag, a link or a mention.
type document struct {
	strings.Builder
	limit int  // for the section being written
	cut   bool // a block did not fit
}

// WriteMarkdown writes runs for a job summary or a pull request.
func WriteMarkdown(w io.Writer, runs ...*Report) error {
	d := &document{limit: MarkdownBytes / 3}
	if len(runs) > 1 {
		d.addf("## conform: %s side by side", core.Count(len(runs), "run"))
		d.table(comparison(runs).spanned())
		if note := unlike(runs); note != "" {
			d.addf("Note: %s.", note)
		}
	}
	for i, r := range runs {
		d.run(r, d.room()/(len(runs)-i))
	}
	return d.finish(w)
}

// WriteDiffMarkdown writes the change between two runs for a job summary or a pull request.
func WriteDiffMarkdown(w io.Writer, change *Diff) error {
	d, sign := &document{limit: MarkdownBytes * 2 / 3}, Pass
	if change.Regressed() {
		sign = Fail
	}
	d.addf("## %s conform: %s\n\n%s.", emoji(sign), strings.ToLower(change.Label()), change.Summary())
	d.causes("New findings", change.New, change.Appeared)
	d.limit = d.Len() + d.room()
	d.groups("No longer judged", change.Unjudged)
	d.groups("Not shown to be fixed", change.Unproven)
	d.remarks(change.changes())
	return d.finish(w)
}

const cutNote = "Some of this report did not fit. `--report html:FILE` holds it all.\n"

func (d *document) room() int { return MarkdownBytes - len(cutNote) - d.Len() }

func (d *document) finish(w io.Writer) error {
	if d.cut {
		d.WriteString(cutNote)
	}
	_, err := io.WriteString(w, d.String())
	return err
}

// addf adds a whole block, if it fits.
func (d *document) addf(format string, args ...any) bool {
	block := fmt.Sprintf(format, args...) + "\n\n"
	if d.Len()+len(block) > d.limit {
		d.cut = true
		return false
	}
	d.WriteString(block)
	return true
}

func emoji(verdict Outcome) string {
	return map[Outcome]string{Pass: "✅", Fail: "❌", Error: "⚠️"}[verdict]
}

func (d *document) run(r *Report, room int) {
	end := d.Len() + room
	d.limit = end - room/3 // the findings leave room for what follows them
	title := r.Verdict.Headline()
	if r.Name != "" {
		title += ": " + codeSpan(r.Name)
	}
	d.addf("## %s %s\n\n**%s** · %s in %.2fs", emoji(r.Verdict), title, r.Verdict.Label(), r.Summary(), r.Seconds)
	d.fenced("", r.Reasons)
	d.coverage(r)
	d.causes("Findings", r, r.Causes())
	d.limit = end
	d.groups("Not judged", r.Ended(Error))
	d.remarks(r.Remarks())
	d.matrix(r)
	if nights := r.Trend(); nights != nil && d.addf("### Trend") {
		d.table(trendTable(nights))
	}
	d.groups("Skipped", r.Ended(Skip))
	d.groups("Left out by probes", r.Omitted())
}

func (d *document) coverage(r *Report) {
	rows := table{{"Coverage", "Seen", "Missing"}}
	for _, part := range r.Coverage.Parts() {
		seen := part.Ratio()
		if len(r.Run.Targets) > 1 {
			seen += " (" + part.bySurface(r.Surfaces()) + ")"
		}
		if part.Total() > 0 {
			rows = append(rows, []string{part.Name, seen, codeSpan(some(part.Missing, 2*mostNames))})
		}
	}
	if len(rows) > 1 {
		d.table(rows)
	}
}

func (d *document) matrix(r *Report) {
	matrix := r.Coverage.Codes.Matrix(r.Surfaces())
	if len(matrix) == 0 {
		return
	}
	const most = 100
	signs := map[State]string{Conforms: "✅ conforms", Broken: "❌ **broken**", NeverSeen: "never seen"}
	rows := matrixTable("", r.Surfaces(), matrix[:min(most, len(matrix))], func(s State) string { return signs[s] })
	d.cut = d.cut || len(matrix) > most
	d.folded("Error codes by surface", matrix[0].Has(Broken), strings.Join(tableLines(rows.spanned()), "\n"))
}

func (d *document) causes(heading string, r *Report, causes []*Cause) {
	const open = 5
	if len(causes) == 0 || !d.addf("### %s", heading) {
		return
	}
	causes = spread(causes)
	for i, cause := range causes {
		body := fence(cause.lines(r))
		if i >= open || cause.Weight != Fails {
			body = "<details><summary>Details</summary>\n\n" + body + "\n\n</details>"
		}
		if !d.addf("**%s** %s in %s\n\n%s", cause.Weight, codeSpan(cause.Rule), codeSpan(cause.Title()), body) {
			d.limit += d.room() / 10
			d.addf("And %s.", codeSpan(rest(causes[i:])))
			return
		}
	}
}

func (d *document) groups(heading string, groups []*Group) {
	var lines []string
	for _, group := range groups[:min(len(groups), mostGroups)] {
		lines = append(append(lines, group.Title()), group.lines()...)
	}
	d.cut = d.cut || len(groups) > mostGroups
	if lines != nil {
		d.folded(fmt.Sprintf("%s: %d", heading, members(groups)), false, fence(lines))
	}
}

func (d *document) remarks(remarks []Remark) {
	for _, remark := range remarks {
		d.fenced("**"+remark.Label+"**\n\n", remark.Lines)
	}
}

func (d *document) fenced(heading string, lines []string) {
	if len(lines) > 0 {
		d.addf("%s%s", heading, fence(shortened(lines, mostLines)))
	}
}

func (d *document) folded(summary string, open bool, body string) {
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	d.addf("%s<summary>%s</summary>\n\n%s\n\n</details>", tag, summary, body)
}

// spanned makes code spans of a table's headings, above and at the left.
func (t table) spanned() table {
	for i, row := range t {
		for j := range row {
			if i == 0 || j == 0 {
				row[j] = codeSpan(row[j])
			}
		}
	}
	return t
}

// table adds as many rows as fit.
func (d *document) table(rows table) {
	lines, size := tableLines(rows), d.Len()+1
	fit := slices.IndexFunc(lines, func(line string) bool {
		size += len(line) + 1
		return size > d.limit
	})
	if fit >= 0 {
		lines, d.cut = lines[:fit], true
	}
	d.addf("%s", strings.Join(lines, "\n"))
}

func tableLines(rows table) []string {
	// A bar ends a cell even in a code span. Renderers disagree on one that is
	// escaped after a backslash, so it is spelt out.
	bars := strings.NewReplacer("|", `\x7c`)
	var lines []string
	for _, row := range rows {
		line := "|"
		for _, cell := range row {
			line += " " + bars.Replace(cell) + " |"
		}
		lines = append(lines, line)
	}
	return slices.Insert(lines, 1, "|"+strings.Repeat("---|", len(rows[0])))
}

// ticks returns a run of backticks that is longer than any in text.
func ticks(text string, least int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func codeSpan(text string) string {
	if text = clipped(Line(text)); text == "" {
		return ""
	}
	mark := ticks(text, 1)
	if len(mark) > 1 {
		text = " " + text + " "
	}
	return mark + text + mark
}

func fence(lines []string) string {
	shown := make([]string, len(lines))
	for i, line := range lines {
		shown[i] = clipped(Line(line))
	}
	text := strings.Join(shown, "\n")
	return ticks(text, 3) + "text\n" + text + "\n" + ticks(text, 3)
}

// clipped keeps one long line, such as a curl with a large body, from crowding out the rest.
func clipped(line string) string {
	const most = 1200
	if len(line) <= most {
		return line
	}
	return strings.ToValidUTF8(line[:most], "") + "..."
}
