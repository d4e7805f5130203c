package rules

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/conform/conform/internal/core"
)

func retryRules() []*Rule { return []*Rule{retryFlag, retryAfter} }

var retryFlag = &Rule{
	ID: "retry/flag", Level: core.Error,
	Demands: "The flag at `envelope.retryable` is a boolean that agrees with the code's row. A false one may be left out if `envelope.schema` allows that.",
	Source:  "x-conform.codes.*.retryable",
	Remedy:  "Derive the flag from the code, in one place.",
	Exchange: func(s *Subject) []core.Finding {
		e := s.Contract.Envelope
		if !s.enveloped || !e.Retryable.Set() || !s.Content.IsJSON {
			return nil
		}
		flags, codes := e.Retryable.Value.Select(s.Content.Value), e.Code.Value.Select(s.Content.Value)
		if len(flags) == 0 && e.Schema != nil && e.Schema.Accepts(s.Content.Value) && !s.Contract.Retryable(s.Exchange) {
			return nil
		}
		if findings := envelopeField(s, "true or false", e.Retryable, func(node any) bool { return node != true && node != false }); findings != nil {
			return findings
		}
		for i, node := range codes {
			code := e.CodeOf(node)
			row, flag := s.Contract.Row(code), flags[0]
			if len(flags) == len(codes) { // each error of a list has its own
				flag = flags[i]
			}
			if row != nil && flag != row.Retryable.Value {
				want := e.Retryable.Value.String() + " to be " + strconv.FormatBool(row.Retryable.Value) + " for " + code
				return found(want, at([]any{flag}), row.Retryable.Where.Or(row.Where))
			}
		}
		return nil
	},
}

var retryAfter = &Rule{
	ID: "retry/after", Level: core.Error,
	Demands: "A `Retry-After` header is a whole number of seconds, or an HTTP date.",
	Source:  "RFC 9110 §10.2.3",
	Remedy:  "Round up to whole seconds, with no unit.",
	Exchange: func(s *Subject) []core.Finding {
		if s.HTTP == nil || s.HTTP.Header["Retry-After"] == nil {
			return nil
		}
		value := strings.Join(s.HTTP.Header["Retry-After"], ", ")
		if _, ok := RetryAfter(value, time.Time{}); ok {
			return nil
		}
		return found("Retry-After as seconds or an HTTP date", strconv.Quote(value), core.Pos{})
	},
}

// RetryAfter reads the header's value as a wait from now.
func RetryAfter(value string, now time.Time) (wait time.Duration, ok bool) {
	if value != "" && strings.Trim(value, "0123456789") == "" {
		seconds, _ := strconv.ParseUint(value, 10, 31) // out of range, it is the greatest
		return time.Duration(seconds) * time.Second, true
	}
	date, err := http.ParseTime(value)
	return date.Sub(now), err == nil
}
