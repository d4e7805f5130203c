package rules

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/secret"
)

func leakRules() []*Rule { return []*Rule{leakStackTrace, leakCredential} }

// A traceMark is text that a runtime's traces always hold, and the frame that
// it must be part of. Looking for the text first keeps large answers cheap.
type traceMark struct {
	text  []byte
	frame func() *regexp.Regexp
}

func mark(text, frame string) traceMark {
	return traceMark{[]byte(text), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(frame) })}
}

var traceMarks = []traceMark{
	mark("goroutine ", `goroutine \d+ \[[a-z]`),
	mark(".go:", `\.go:\d+ \+0x[0-9a-f]+|\\[nt]\\?/[\w./@-]+\.go:\d+|\n\t/[\w./@-]+\.go:\d+`),
	mark("Traceback (", `Traceback \(most recent call last\)`),
	mark(", line ", `File (\\*"|&quot;)[^"]+\.py(\\*"|&quot;), line \d+`),
	mark(".java:", `[\w$]+\.[\w$<>]+\([\w$]+\.java:\d+\)`),
	mark(".kt:", `[\w$]+\.[\w$<>]+\([\w$]+\.kt:\d+\)`),
	mark(".scala:", `[\w$]+\.[\w$<>]+\([\w$]+\.scala:\d+\)`),
	mark("js:", `at (\S+ ){0,4}\(?(file:|node:|webpack:|[A-Z]:)?[/\\][^\s"]+js:\d+:\d+|at \S+ \([^\s"]+js:\d+:\d+\)`),
	mark(".ts:", `at (\S+ ){0,4}\(?(file:|[A-Z]:)?[/\\][^\s"]+\.ts:\d+:\d+|at \S+ \([^\s"]+\.ts:\d+:\d+\)`),
	mark(":line ", `\) in [^"]+\.(cs|vb|fs):line \d+`),
	mark(".rb:", `\.rb:\d+:in `),
	mark(".php(", `#\d+ [^\s"]+\.php\(\d+\): `),
	mark(".rs:", `panicked at [^"]*\.rs:\d+`),
	mark("backtrace:", `stack backtrace:`),
}

// findTrace returns the mark of a trace in text. The frame itself is not
// returned, since it might start or end inside a secret.
func findTrace(text []byte) []byte {
	const reach = 200 // from a mark to either end of its frame
	for _, m := range traceMarks {
		for from := 0; from < len(text); {
			i := bytes.Index(text[from:], m.text)
			if i < 0 {
				break
			}
			i += from
			if m.frame().Match(text[max(0, i-reach):min(len(text), i+2*reach)]) {
				return m.text
			}
			from = i + reach
		}
	}
	return nil
}

// outputs returns the bodies of an answer.
func outputs(x *core.Exchange) [][]byte {
	switch {
	case x.CLI != nil:
		return [][]byte{x.Text, x.CLI.Stderr}
	case x.MCP != nil:
		return [][]byte{x.MCP.Message}
	}
	return [][]byte{x.Text}
}

var leakStackTrace = &Rule{
	ID: "leak/stack-trace", Level: core.Error,
	Demands: "No answer holds a stack trace of Go, Python, the JVM, Node.js, .NET, Ruby, PHP or Rust.",
	Source:  "CWE-209",
	Remedy:  "Log the trace under the request id. Waive the rule for an operation whose job is to return traces.",
	Exchange: func(s *Subject) []core.Finding {
		for _, output := range outputs(s.Exchange) {
			trace := findTrace(output)
			if trace == nil {
				continue
			}
			if body := s.Request.Body; body == nil || findTrace(jsonv.Append(bytes.Clone(body.Raw), body.Value)) == nil {
				return found("no stack trace", s.Outcome()+" with one, at "+jsonv.Encode(string(trace)), core.Pos{})
			}
		}
		return nil
	},
}

var leakCredential = &Rule{
	ID: "leak/credential", Level: core.Error,
	Demands: "No answer repeats a credential (of 8 characters or more) that its request presented, plain or encoded. `Set-Cookie` may renew a cookie.",
	Source:  "CWE-200",
	Remedy:  "Name the credential by an id or by its last few characters.",
	Exchange: func(s *Subject) []core.Finding {
		var findings []core.Finding
		for _, credential := range s.Presented {
			if place := echoed(s.Exchange, s.judge.telltale(credential.Value)); place != "" {
				findings = append(findings, found("no credential in the answer", place+" repeats "+credential.Place, core.Pos{})...)
			}
		}
		return findings
	},
}

func echoed(x *core.Exchange, credential secret.Set) (place string) {
	for _, output := range outputs(x) {
		if credential.In(output) {
			return "the answer"
		}
	}
	if x.HTTP == nil {
		return ""
	}
	for name, values := range x.HTTP.Header {
		for _, value := range values {
			renewal := name == "Set-Cookie" && credential.In([]byte(x.HTTP.RequestHeader.Get("Cookie")))
			if len(value) >= secret.Distinct && !renewal && credential.In([]byte(value)) {
				return "the header " + name
			}
		}
	}
	return ""
}

// telltale returns a credential's forms, which are worth keeping: nearly every
// request of a run presents one of the same few.
func (j *Judge) telltale(credential string) secret.Set {
	const kept = 256
	j.mu.Lock()
	defer j.mu.Unlock()
	set, known := j.telltales[credential]
	if !known {
		if len(j.telltales) == kept {
			clear(j.telltales)
		}
		set = secret.Telltale(credential)
		j.telltales[credential] = set
	}
	return set
}
