package rules

import (
	"bytes"
	"regexp"
	"sync"
)

// A traceMark is text that a runtime's traces always hold, and the frame that
// it must be part of. Looking for the text first keeps answers cheap, and more so
// if its first byte is rare in JSON.
type traceMark struct {
	runtime string
	text    []byte
	frame   func() *regexp.Regexp
}

func mark(runtime, text, frame string) traceMark {
	return traceMark{runtime, []byte(text), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(frame) })}
}

// Parts of frames, as they stand in plain text, in JSON or in HTML.
const (
	quoteMark = `(\\*"|&quot;|&#34;)`
	tab       = `(\t|\\t)`
	// A frame's "at" starts a line or a string. In a sentence, it tells where a user's own file is wrong.
	frameAt  = `(^|[\n\t">]|\\[nt]|&nbsp;|  )at `
	jvmFrame = `(at |")[\w$.\\/@-]+\.[\w$<>-]+\([\w$]+\.`
	nodeCall = frameAt + `([^\s"]+ ){0,4}\(?[^\s"]+`
)

var traceMarks = []traceMark{
	mark("Go", "goroutine ", `goroutine \d+ (\w+=\w+ )*\[[a-z][^\]]*\]:`),
	mark("Go", ".go:", `\.go:\d+ (\+|&#43;|\(|\\u002[bB])0x[0-9a-f]+|[\w)](\n|\\n)`+tab+`[\w.@:\\/-]+\.go:\d+($|[^:\d])`),
	mark("Python", "Traceback (", `Traceback \(most recent call last\):`),
	mark("Python", ".py", `File `+quoteMark+`[^"]+\.py`+quoteMark+`, line \d+, in [\w<&\\]`),
	mark("the JVM", ".java:", jvmFrame+`java:\d+\)`),
	mark("the JVM", ".kt:", jvmFrame+`kt:\d+\)`),
	mark("the JVM", ".scala:", jvmFrame+`scala:\d+\)`),
	mark("the JVM", `Method"`, `"lineNumber": ?-?\d+,[^}]*"nativeMethod"`), // an exception serialised whole
	mark("Node.js", "js:", nodeCall+`\.[cm]?js:\d+:\d+`),
	mark("Node.js", ".ts:", nodeCall+`\.ts:\d+:\d+`),
	mark("Node.js", "(node:", nodeCall+`:\d+:\d+\)`),
	mark(".NET", ") in ", `\) in [^"]+\.(cs|vb|fs):line \d+`),
	mark(".NET", "   at ", `   at \w+(\.[^\s."(]+)+\.?[^\s"(]*\([^()"]*\)(\s|\\[rn])+ at \w+\.`), // without symbols
	mark("Ruby", ".rb:", `\.rb:\d+:in `),
	mark("PHP", ".php(", `#\d+ [^\s"]+\.php\(\d+\): `),
	mark("PHP", `.php"`, `"trace":\s*\[\s*\{[^}]*"file":\s*"[^"]+\.php",\s*"line"`),
	mark("Rust", ".rs:", `panicked at [^"]*\.rs:\d+`),
	mark("Rust", "k backtrace:", `[Ss]tack backtrace:(\s|\\n)+0: `),
	mark("Elixir", ".ex:", `\.ex:\d+: [\w.: ]+[\w?!]\\?/\d`),
}

// findTrace returns the runtime of a trace in text, or "". The frame itself is
// not returned, since it might start or end inside a secret.
func findTrace(text []byte) string {
	const (
		reach     = 300  // from a mark to either end of its frame
		mostTries = 2000 // so that a huge listing of source files takes no longer than reading it
	)
	for _, m := range traceMarks {
		for from, tries := 0, 0; from < len(text) && tries < mostTries; tries++ {
			i := bytes.Index(text[from:], m.text)
			if i < 0 {
				break
			}
			i += from
			if m.frame().Match(text[max(0, i-reach):min(len(text), i+2*reach)]) {
				return m.runtime
			}
			from = i + reach
		}
	}
	return ""
}

func hasTrace(text []byte) bool { return findTrace(text) != "" }
