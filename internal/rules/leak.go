package rules

import (
	"net/url"
	"slices"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/secret"
)

func leakRules() []*Rule { return []*Rule{leakStackTrace, leakCredential} }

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

// inputs returns the texts of a request, which an answer is free to repeat.
func inputs(x *core.Exchange) [][]byte {
	switch {
	case x.CLI != nil:
		return [][]byte{[]byte(x.Line()), []byte(x.CLI.Stdin)}
	case x.MCP != nil:
		return [][]byte{x.MCP.Arguments}
	}
	form, _ := url.QueryUnescape(x.HTTP.URL + " " + string(x.HTTP.RequestBody)) // empty unless it is encoded so
	return [][]byte{x.HTTP.RequestBody, []byte(form)}
}

var leakStackTrace = &Rule{
	ID: "leak/stack-trace", Level: core.Error,
	Demands: "No answer holds a stack trace of Go, Python, the JVM, Node.js, .NET, Ruby, PHP, Rust or Elixir, unless its request held one.",
	Source:  "CWE-209",
	Remedy:  "Log the trace under the request id. Waive the rule for an operation whose job is to return traces.",
	Exchange: func(s *Subject) []core.Finding {
		for _, output := range outputs(s.Exchange) {
			if runtime := findTrace(output); runtime != "" && !slices.ContainsFunc(inputs(s.Exchange), hasTrace) {
				return found("no stack trace", s.Outcome()+" with a stack trace of "+runtime, core.Pos{})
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
	for name, values := range x.Header() {
		for _, value := range values {
			if len(value) < secret.Distinct || name == "Date" || !credential.In([]byte(value)) {
				continue
			}
			if renewal := name == "Set-Cookie" && (x.HTTP == nil || credential.In([]byte(x.HTTP.RequestHeader.Get("Cookie")))); !renewal {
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
