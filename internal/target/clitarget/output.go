package clitarget

import (
	"bytes"
	"errors"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// decode finds the JSON in what a process printed. errorStream is cli.errors.
func decode(x *core.Exchange, errorStream string) {
	x.Flagged = x.CLI.Exit != 0
	last, final := LastJSON(x.Text)
	if x.Content = last; !final { // prose may come before a result, but junk may not follow it
		x.Content = jsonv.Decode(x.Text)
	}
	switch errorStream {
	case contract.Stdout:
		x.CLI.Complaint = last
	case contract.Stderr:
		x.CLI.Complaint, _ = LastJSON(x.CLI.Stderr)
	}
	if errors.Is(last.Invalid, jsonv.ErrTooDeep) || errors.Is(x.CLI.Complaint.Invalid, jsonv.ErrTooDeep) {
		x.Unreadable = "JSON " + jsonv.ErrTooDeep.Error()
	}
}

// LastJSON returns the last JSON value in text that may also hold prose, and
// whether nothing follows it. Prose has brackets too, as in "retry [3]" or
// "give {} for none", so an array must have its lines to itself, and an object
// that ends a line wins over one that does not.
func LastJSON(text []byte) (last core.Content, final bool) {
	if len(text) == 0 {
		return last, true
	}
	if last = jsonv.Decode(text); last.IsJSON || errors.Is(last.Invalid, jsonv.ErrTooDeep) {
		return last, true
	}
	lastEndsLine, after := false, text
	for rest := text; ; {
		start := bytes.IndexAny(rest, "{[")
		if start < 0 {
			return last, !last.IsJSON || len(bytes.TrimSpace(after)) == 0
		}
		before := bytes.TrimRight(text[:len(text)-len(rest)+start], " \t")
		if !mayOpen(rest[start:]) {
			rest = rest[start+1:]
			continue
		}
		found, next := jsonv.DecodeFirst(rest[start:])
		if errors.Is(found.Invalid, jsonv.ErrTooDeep) { // what lies inside it is no value of its own
			return found, true
		}
		if found.IsJSON {
			tail := bytes.TrimLeft(next, " \t\r")
			startsLine, endsLine := len(before) == 0 || before[len(before)-1] == '\n', len(tail) == 0 || tail[0] == '\n'
			if startsLine && endsLine || rest[start] == '{' && (endsLine || !lastEndsLine) {
				last, lastEndsLine, after = found, endsLine, next
			}
		}
		rest = rest[max(start+1, len(rest)-len(next)):]
	}
}

// mayOpen reports whether what follows a bracket could make JSON of it. Asking
// the decoder costs far more, and a flood of prose has many brackets.
func mayOpen(text []byte) bool {
	allowed := `"}`
	if text[0] == '[' {
		allowed = `"{[]-0123456789tfn`
	}
	inside := bytes.TrimLeft(text[1:], " \t\r\n")
	return len(inside) > 0 && strings.IndexByte(allowed, inside[0]) >= 0
}
