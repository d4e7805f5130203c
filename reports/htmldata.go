package reports

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
)

const (
	// chunkCases is how many cases' details the page reads at once.
	chunkCases = 200
	// plainChunks are left as text, which can be searched with grep. A run with
	// more has the rest compressed, or its page could be hundreds of megabytes.
	plainChunks = 10
)

// A pageIndex is what the page lists and searches, and holds no exchange.
type pageIndex struct {
	Cases    []pageCase          `json:"cases"`
	Causes   []pageCause         `json:"causes"`
	Findings []Finding           `json:"findings"`
	Rules    map[string]pageRule `json:"rules"`
	Command  string              `json:"command"`
	Chunk    int                 `json:"chunk"`
}

type pageCase struct {
	Name    string       `json:"n"`
	Surface core.Surface `json:"s"`
	Outcome Outcome      `json:"o"`
	Seconds float64      `json:"t"`
	Reason  string       `json:"r,omitempty"`
	Detail  int          `json:"d,omitzero"` // among the cases that have one, from 1
}

type pageCause struct {
	Rule   string   `json:"rule"`
	Weight string   `json:"weight"`
	Want   string   `json:"want"`
	Got    string   `json:"got"`
	Where  string   `json:"where"`
	Words  []string `json:"words"` // the operations and answers of its cases
	At     [][2]int `json:"at"`    // each case, or -1 for the run, and its finding
}

type pageRule struct {
	Demands string `json:"demands"`
	Source  string `json:"source"`
	Remedy  string `json:"remedy"`
}

// writePageData writes a run as the data blocks that the page's script reads.
func writePageData(out *bufio.Writer, run int, r *Report) error {
	index := pageIndex{Cases: make([]pageCase, len(r.Cases)), Findings: r.Findings, Rules: map[string]pageRule{}, Command: r.Run.Command, Chunk: chunkCases}
	var detailed []*Case
	places := map[*Case]int{}
	for i := range r.Cases {
		c, more := &r.Cases[i], r.Cases[i].More()
		index.Cases[i] = pageCase{Name: c.Name, Surface: c.Surface, Outcome: c.Outcome, Seconds: c.Seconds, Reason: more.Reason}
		if len(c.Findings)+len(more.Exchanges) > 0 || more.Rerun != "" {
			detailed, places[c] = append(detailed, c), i
			index.Cases[i].Detail = len(detailed)
		}
	}
	causes := r.Causes()
	slices.SortStableFunc(causes, func(a, b *Cause) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), len(b.Cases)-len(a.Cases)) })
	for _, cause := range causes {
		index.Causes, index.Rules[cause.Rule] = append(index.Causes, newPageCause(r, cause, places)), pageRule{}
	}
	for _, rule := range rules.All() {
		if _, broken := index.Rules[rule.ID]; broken {
			index.Rules[rule.ID] = pageRule{rule.Demands, rule.Source, rule.Remedy}
		}
	}
	err := writeBlock(out, fmt.Sprintf("index-%d", run), index, false)
	for n := 0; err == nil && n*chunkCases < len(detailed); n++ {
		chunk := detailed[n*chunkCases : min(len(detailed), (n+1)*chunkCases)]
		err = writeBlock(out, fmt.Sprintf("details-%d-%d", run, n), chunk, n >= plainChunks)
	}
	return err
}

func newPageCause(r *Report, cause *Cause, places map[*Case]int) pageCause {
	position := func(findings []Finding, f *Finding) int {
		i := 0
		for &findings[i] != f {
			i++
		}
		return i
	}
	p := pageCause{Rule: cause.Rule, Weight: cause.Weight.String(), Want: cause.Want, Got: cause.Got, Where: cause.Where}
	if cause.Cases == nil {
		p.At = [][2]int{{-1, position(r.Findings, cause.Finding)}}
	}
	for i, c := range cause.Cases {
		f, exchanges := cause.firsts[i], c.More().Exchanges
		p.At, p.Words = append(p.At, [2]int{places[c], position(c.Findings, f)}), append(p.Words, f.Operation)
		if f.Exchange > 0 && f.Exchange <= len(exchanges) {
			p.Words = append(p.Words, exchanges[f.Exchange-1].Answer.Line)
		}
	}
	slices.Sort(p.Words)
	p.Words = slices.Compact(p.Words)
	return p
}

// writeBlock writes a script element that is never run. With every < escaped, no
// text can end it.
func writeBlock(out *bufio.Writer, id string, value any, packed bool) error {
	marshal := func(w io.Writer) error {
		return json.MarshalWrite(w, value, json.Deterministic(true), jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	}
	defer fmt.Fprint(out, "</script>\n")
	if !packed {
		fmt.Fprintf(out, `<script type="application/json" id="%s">`, id)
		return marshal(&defused{Writer: out})
	}
	fmt.Fprintf(out, `<script type="application/gzip" id="%s">`, id)
	text := base64.NewEncoder(base64.StdEncoding, out)
	packer, _ := gzip.NewWriterLevel(text, gzip.BestSpeed) // only a bad level is an error
	return cmp.Or(marshal(packer), packer.Close(), text.Close())
}
