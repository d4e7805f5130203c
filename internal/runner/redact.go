package runner

import (
	"cmp"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/secret"
	"github.com/conform/conform/internal/shell"
	"github.com/conform/conform/reports"
)

// commandBytes is the largest input that a printed command repeats.
const commandBytes = 16 << 10

// A redactor turns what was recorded into what may be shown.
type redactor struct {
	secrets secret.Set
	runner  *Runner
}

func (r redactor) line(text string) string { return r.secrets.Clip(text, findingBytes) }

func (r redactor) body(text []byte) string {
	return r.secrets.Clip(string(text[:min(len(text), core.KeptBytes)]), bodyBytes)
}

// command removes secrets word by word, since quoting could disguise one.
func (r redactor) command(words ...string) string {
	clean := make([]string, len(words))
	for i, word := range words {
		clean[i] = r.secrets.Remove(word)
	}
	return shell.Line(clean...)
}

func (r redactor) finding(f finding, shown []*core.Exchange) reports.Finding {
	out := reports.Finding{
		Rule: f.Rule, Level: f.Level, Want: r.line(f.Want), Got: r.line(f.Got),
		Where: r.line(f.Where.String()), Promise: r.line(f.Where.Excerpt()),
	}
	if x := f.about; x != nil {
		out.Operation, out.Step, out.Exchange = x.Operation, x.Request.Step, indexOf(shown, x)+1
		out.Request, out.Command = r.requestLine(x), r.reproduce(x)
	}
	return out
}

func (r redactor) requestLine(x *core.Exchange) string {
	if x.CLI == nil {
		return r.line(x.Line())
	}
	words := make([]string, len(x.CLI.Args))
	for i, word := range x.CLI.Args {
		words[i] = r.line(word)
	}
	return shell.Line(words...)
}

func (r redactor) exchange(x *core.Exchange) reports.Exchange {
	out := reports.Exchange{
		Surface: x.Surface, Operation: x.Operation, Step: x.Request.Step, Note: r.line(x.Request.Note),
		Identity: x.Request.As, Seconds: reports.Seconds(x.Took),
		Request: reports.Message{Line: r.requestLine(x)},
		Answer:  reports.Message{Line: r.line(cmp.Or(x.Silence, x.Unreadable, x.Outcome())), Body: r.body(x.Text)},
	}
	switch {
	case x.HTTP != nil:
		out.Request.Body = r.body(x.HTTP.RequestBody)
		out.Request.Headers, out.Answer.Headers = r.headers(x, x.HTTP.RequestHeader, findingBytes), r.headers(x, x.HTTP.Header, findingBytes)
	case x.CLI != nil:
		out.Request.Headers, out.Request.Body, out.Answer.Stderr = r.variables(x), r.body([]byte(x.CLI.Stdin)), r.body(x.CLI.Stderr)
	case x.MCP.Message != nil:
		out.Answer.Body = r.body(x.MCP.Message)
	}
	return out
}

// value hides a named value whole if it is a credential, however short.
func (r redactor) value(x *core.Exchange, name, value string, limit int) string {
	if name == "Cookie" || name == "Set-Cookie" || slices.Contains(x.Presented, core.Credential{Place: name, Value: value}) {
		return secret.Mask
	}
	return r.secrets.Clip(value, limit)
}

func (r redactor) headers(x *core.Exchange, header http.Header, limit int) []string {
	const most = 60
	var lines []string
	for _, name := range jsonv.Keys(header) {
		for _, value := range header[name] {
			if len(lines) < most {
				lines = append(lines, r.line(name)+": "+r.value(x, name, value, limit))
			}
		}
	}
	return lines
}

func (r redactor) variables(x *core.Exchange) []string {
	var pairs []string
	for _, name := range jsonv.Keys(x.CLI.Env) {
		pairs = append(pairs, r.line(name)+"="+r.value(x, name, x.CLI.Env[name], commandBytes))
	}
	return pairs
}

// reproduce returns a command that sends the request again, if there is one.
func (r redactor) reproduce(x *core.Exchange) string {
	switch {
	case x.HTTP != nil && len(x.HTTP.RequestBody) <= commandBytes:
		return r.curl(x)
	case x.CLI != nil && len(x.CLI.Stdin) <= commandBytes && x.Request.Backend == "":
		line := r.command(x.CLI.Args...)
		if program := x.CLI.Args[0]; x.CLI.Dir != "" && strings.Contains(program, "/") {
			program, _ = filepath.Abs(program) // as it was found before the process changed its folder
			line = r.command(append([]string{program}, x.CLI.Args[1:]...)...)
		}
		if pairs := r.variables(x); pairs != nil {
			line = "env " + shell.Line(pairs...) + " " + line
		}
		if x.CLI.Dir != "" {
			line = "(" + r.command("cd", "--", x.CLI.Dir) + " && " + line + ")"
		}
		if x.CLI.Stdin != "" {
			line = shell.Printf(r.secrets.Remove(x.CLI.Stdin)) + " | " + line
		}
		return line
	}
	return ""
}

func (r redactor) curl(x *core.Exchange) string {
	h, feed := x.HTTP, ""
	words := append([]string{"curl", "-i"}, r.runner.CurlFlags...)
	switch {
	case h.Method == http.MethodHead:
		words = append(words, "--head")
	case h.Method != http.MethodGet || len(h.RequestBody) > 0:
		words = append(words, "-X", h.Method)
	}
	if strings.ContainsAny(h.URL, "[]{}") {
		words = append(words, "--globoff")
	}
	if strings.Contains(h.URL, "/.") {
		words = append(words, "--path-as-is")
	}
	words = append(words, r.secrets.Remove(h.URL))
	for _, line := range r.headers(x, h.RequestHeader, commandBytes) {
		if name, empty := strings.CutSuffix(line, ": "); empty {
			words = append(words, "-H", name+";") // curl's way to send an empty header
		} else if line != "User-Agent: conform" && line != "Accept: */*" {
			words = append(words, "-H", line)
		}
	}
	switch body := r.secrets.Remove(string(h.RequestBody)); {
	case body == "":
	case shell.Printable(body):
		words = append(words, "--data-raw", body)
	default:
		feed, words = shell.Printf(body)+" | ", append(words, "--data-binary", "@-")
	}
	return feed + shell.Line(words...)
}
