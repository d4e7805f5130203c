package rules

import (
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// A Tally is all that the run-wide rules know of a run. It is small, and is kept
// in the JSON report, so that shards can be merged and judged as one run.
type Tally struct {
	RequestIDs map[string]*Sample `json:"requestIds,omitempty"` // by surface
	Messages   map[string]*Sample `json:"messages,omitempty"`   // by generic code and surface
}

// A Sample tells whether some values were all the same.
type Sample struct {
	Values []string `json:"values"` // the first two that differ
	Count  int      `json:"count"`
	Where  string   `json:"where"`

	firstKey string
}

func (s *Sample) pos() core.Pos { return core.Pos{File: &core.File{Name: s.Where}} }

func (s *Sample) add(count int, values ...string) {
	s.Count += count
	for _, value := range values {
		if len(s.Values) < 2 && !slices.Contains(s.Values, value) {
			s.Values = append(s.Values, value)
		}
	}
}

func sample(samples *map[string]*Sample, name string, where func() string) *Sample {
	if *samples == nil {
		*samples = map[string]*Sample{}
	}
	if (*samples)[name] == nil {
		(*samples)[name] = &Sample{Where: where()}
	}
	return (*samples)[name]
}

// Observe adds a classified exchange. It is not safe for concurrent use.
func (t *Tally) Observe(c *contract.Contract, x *core.Exchange, waived func(rule string) bool) {
	if !c.Enveloped(x) || x.Request.Synthetic {
		return
	}
	id := requestID(c, x)
	if id != "" && !waived(envelopeRequestIDVaries.ID) && !supplied(x, id) {
		ids := sample(&t.RequestIDs, string(x.Surface), c.Envelope.RequestID.Where.String)
		if ids.Count == 0 {
			ids.firstKey = x.Key
		}
		if ids.Count == 0 || x.Key == "" || x.Key != ids.firstKey { // a replay rightly repeats its id
			ids.add(1, id)
		}
	}
	messages := c.Envelope.Message.Value.Select(x.Content.Value)
	if len(x.Codes) != 1 || len(messages) != 1 || waived(codeFixedMessage.ID) {
		return
	}
	if row := c.Row(x.Codes[0]); row != nil && row.Generic.Value {
		message := jsonv.Text(messages[0])
		if id != "" {
			message = strings.ReplaceAll(message, id, "{request id}")
		}
		sample(&t.Messages, x.Codes[0]+" on "+string(x.Surface), row.Generic.Where.String).add(1, message)
	}
}

// supplied reports whether the request brought the id that the answer gave.
func supplied(x *core.Exchange, id string) bool {
	if x.HTTP != nil {
		for _, values := range x.HTTP.RequestHeader {
			if values[0] == id {
				return true
			}
		}
	}
	return false
}

// Merge adds another tally, with each of its values passed through clean.
func (t *Tally) Merge(other *Tally, clean func(string) string) {
	merge := func(into *map[string]*Sample, from map[string]*Sample) {
		for name, s := range from {
			merged := sample(into, name, func() string { return s.Where })
			merged.add(s.Count)
			for _, value := range s.Values {
				merged.add(0, clean(value))
			}
		}
	}
	merge(&t.RequestIDs, other.RequestIDs)
	merge(&t.Messages, other.Messages)
}

// Judge applies the run-wide rules.
func (t *Tally) Judge() []core.Finding {
	var findings []core.Finding
	for _, rule := range All() {
		if rule.Run != nil {
			findings = append(findings, rule.claim(rule.Run(t))...)
		}
	}
	return findings
}
