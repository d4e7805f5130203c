package draft

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/jsonv"
)

// A row is what is known of one code.
type row struct {
	code      string
	declared  bool     // it is in an enum of the spec
	statuses  []string // that the spec ties it to
	unbound   bool     // the spec also ties it to a range of statuses
	retryable []string // the values that the spec gives its flag
	seenWith  []string // statuses; these never leave a comment
}

// A table is the drafted codes.
type table struct {
	rows   []*row
	byCode map[string]*row
	closed bool // the spec lists every code
}

func (t *table) row(code string) *row {
	if t.byCode[code] == nil {
		t.byCode[code] = &row{code: code}
		t.rows = append(t.rows, t.byCode[code])
	}
	return t.byCode[code]
}

func (r *row) tie(status string) {
	if _, err := strconv.Atoi(status); err != nil {
		r.unbound = true
	} else if !slices.Contains(r.statuses, status) {
		r.statuses = append(r.statuses, status)
	}
}

func (s shape) at(location jsonv.Location) shape {
	for _, step := range location {
		if !step.IsIndex {
			s = s.fields[step.Name]
		} else if s.items != nil {
			s = *s.items
		}
	}
	return s
}

// codeSpot returns where the codes are, or nil.
func (e *envelope) codeSpot() *spot {
	switch {
	case e == nil:
		return nil
	case e.code == nil && e.problem:
		return &spot{shape: e.body.fields["type"], at: jsonv.Location{}.Field("type")}
	}
	return e.code
}

func (d *drafter) draftCodes(e *envelope) *table {
	t, at := &table{byCode: map[string]*row{}}, e.codeSpot()
	if at == nil {
		return t
	}
	t.closed = e.declared != nil
	enums := make([][]string, len(e.declared))
	for i, r := range e.declared {
		enums[i] = d.shape(r.schema, deepest).at(at.at).values
		t.closed = t.closed && len(enums[i]) > 0
		for _, code := range enums[i] {
			t.row(code).declared = true
		}
	}
	listed, codeAt := len(t.rows), at.query()
	general := "" // the type that has every code
	for i, r := range e.declared {
		if len(enums[i]) == listed && listed > 1 {
			general = d.base(r.schema)
		}
	}
	for i, r := range e.declared {
		// A response that narrows the enum ties its codes. One of another type merely shares them.
		if base := d.base(r.schema); listed == 1 || len(enums[i]) < listed && (general == "" || base == "" || base == general) {
			for _, code := range enums[i] {
				t.row(code).tie(r.status)
			}
		}
		for _, row := range t.mentioned(r.about) {
			row.tie(r.status)
		}
		for _, example := range r.examples {
			for _, code := range codesIn(codeAt, example) {
				t.row(code).tie(r.status)
				if e.retryable != nil {
					t.row(code).retryable = append(t.row(code).retryable, texts(e.retryable.query().Select(example))...)
				}
			}
		}
	}
	t.readLegend(at.about)
	ofOperations, ofRouter := d.seenErrors(e.when)
	for _, s := range slices.Concat(ofOperations, ofRouter) {
		for _, code := range codesIn(codeAt, s.body) {
			t.row(code).seenWith = append(t.row(code).seenWith, strconv.Itoa(s.status))
		}
	}
	unusable := func(r *row) bool { return r.code == "" || r.code == contract.AnyCode || len(r.code) > longestName }
	t.closed = t.closed && !slices.ContainsFunc(t.rows, func(r *row) bool { return r.declared && unusable(r) }) && !d.successesHave(e)
	t.rows = slices.DeleteFunc(t.rows, unusable)
	// A row without "retryable" promises false, so the flag waits until every row has one.
	if t.closed && e.demands(e.retryable) && slices.ContainsFunc(t.rows, func(r *row) bool { return r.declared && len(distinct(slices.Clone(r.retryable))) != 1 }) {
		e.doubts[e.retryable] = "first give the codes below that may be retried retryable: true"
	}
	return t
}

// successesHave reports whether the errors' schema also serves successes. Its enum
// then holds codes such as OK, which in the table would make errors of them.
func (d *drafter) successesHave(e *envelope) bool {
	ofErrors := map[string]bool{}
	for _, r := range e.declared {
		ofErrors[d.base(r.schema)] = true
	}
	return slices.ContainsFunc(d.operations, func(op *operation) bool {
		return slices.ContainsFunc(op.responses, func(r *response) bool {
			return r.succeeds() && r.schema != nil && len(d.shape(r.schema, deepest).at(e.codeSpot().at).values) > 0 && ofErrors[d.base(r.schema)] && d.base(r.schema) != ""
		})
	})
}

func texts(nodes []any) []string {
	var all []string
	for _, node := range nodes {
		all = append(all, jsonv.Text(node))
	}
	return all
}

func codesIn(path *jsonv.Path, body any) []string {
	const most = 10
	nodes := slices.DeleteFunc(path.Select(body), func(node any) bool { return !shapeOf(node, 0).only("string", "number") })
	return texts(nodes[:min(most, len(nodes))])
}

var (
	word        = pattern("`?[A-Za-z][\\w.-]*\\w`?")
	plainWord   = pattern(`^[A-Z]?[a-z]+$`)
	errorStatus = pattern(`\b[45]\d\d\b`)
)

// mentioned returns the declared codes that a text names. A code that is also a
// word, such as "conflict", counts only in backticks.
func (t *table) mentioned(text string) []*row {
	var rows []*row
	for _, written := range word().FindAllString(text, -1) {
		if r := t.byCode[strings.Trim(written, "`")]; r != nil && r.declared && !plainWord().MatchString(written) && !slices.Contains(rows, r) {
			rows = append(rows, r)
		}
	}
	return rows
}

// readLegend reads a description that has a line for each code, with its status.
func (t *table) readLegend(text string) {
	for line := range strings.Lines(text) {
		if rows := t.mentioned(line); len(rows) == 1 {
			for _, status := range errorStatus().FindAllString(line, -1) {
				rows[0].tie(status)
			}
		}
	}
}

func (r *row) line(withFlag bool) string {
	var promises []string
	if slices.Sort(r.statuses); len(r.statuses) == 1 && !r.unbound {
		promises = append(promises, "status: "+r.statuses[0])
	} else if len(r.statuses) > 1 && !r.unbound {
		promises = append(promises, "status: "+flow(r.statuses))
	}
	if withFlag && slices.Equal(distinct(r.retryable), []string{"true"}) {
		promises = append(promises, "retryable: true")
	}
	remark := ""
	if r.seenWith != nil {
		remark = "seen with " + strings.Join(distinct(r.seenWith), ", ")
	}
	return remarked(quote(r.code)+": {"+strings.Join(promises, ", ")+"}", remark)
}

func (t *table) lines(e *envelope) lines {
	var rows lines
	active := t.closed && e.active() && (e.code == nil || e.demands(e.code))
	for _, r := range t.rows {
		if !active && r.statuses == nil && !r.declared {
			r.statuses = distinct(slices.Clone(r.seenWith))
		}
		if line := r.line(e.retryable != nil); active && !r.declared {
			rows = append(rows, "# "+line)
		} else {
			rows = append(rows, line)
		}
	}
	switch {
	case active:
		return append(prose("Every error code, from the spec's enum; any other is a finding. A status stands where the spec ties one to the code: add the rest."),
			rows.under("codes")...)
	case rows == nil:
		rows = lines{"NOT_FOUND: {status: 404}", "UNAVAILABLE: {status: 503, retryable: true}"}
		return append(prose("Every error code with its status, once envelope.code says where codes are. For example:"), rows.under("codes").offered()...)
	case !t.closed:
		rows = append(rows, remarked(`"*": {}`, "allows other codes; remove it once the table is whole"))
	}
	return append(prose("Error codes that the spec or the server shows. They stay comments until you have checked them, or today's bugs would become the contract."),
		rows.under("codes").offered()...)
}

// answers offers what the server was seen to answer to each kind of bad request.
func (d *drafter) answers(e *envelope) lines {
	seen := map[string][]string{}
	for _, s := range d.seen {
		if s.situation == "" || s.status/100 != 4 {
			continue
		}
		answer := strconv.Itoa(s.status)
		if at := e.codeSpot(); at != nil {
			if codes := codesIn(at.query(), s.body); len(codes) == 1 && codes[0] != "" && len(codes[0]) <= longestName {
				if answer = quote(codes[0]); !bare().MatchString(codes[0]) { // it might read as a status
					answer = fmt.Sprintf("{code: %s}", answer)
				}
			}
		}
		seen[string(s.situation)] = append(seen[string(s.situation)], answer)
	}
	intro, rows := "What each kind of bad request must get. Where this is silent, any fitting 4xx will do. The server answered:", lines(nil)
	for _, situation := range contract.Situations() {
		if answers := distinct(seen[situation]); len(answers) == 1 {
			rows = append(rows, situation+": "+answers[0])
		} else if answers != nil {
			rows = append(rows, situation+": "+flow(answers))
		}
	}
	if rows == nil {
		intro, rows = strings.Replace(intro, "The server answered", "For example", 1), lines{"invalid-input: 400", "not-found: 404"}
	}
	return append(prose(intro), rows.under("answers").offered()...)
}
