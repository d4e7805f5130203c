//go:build unix

// Package secrets_test checks what the built binary prints and writes: no secret,
// no text that acts on its reader, and commands that do what they show.
package secrets_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestSecrets(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Secrets")
}

// token has characters that each kind of escape changes, between runs that none does.
const token = `Zq7Wk3Xv9/Lm4+Rt8Np2Hs&Bd6?Gf>Jc5Yw1Ku0=`

// everything runs conform with every kind of report, and returns each output by its name.
func everything(f *rig.Folder, args ...string) (*rig.Result, map[string]string) {
	GinkgoHelper()
	formats := []string{"json", "junit", "html", "markdown"}
	args = append([]string{"run", "suite.yaml", "--no-probes"}, args...)
	for _, format := range formats {
		args = append(args, "--report", format+":out."+format)
	}
	r := f.Judge(args...)
	outputs := map[string]string{"stdout": r.Stdout, "stderr": r.Stderr}
	if r.Exit != reports.ExitUsage {
		for _, format := range formats {
			outputs[format] = f.Read("out." + format)
		}
	}
	return r, outputs
}

// hidden asserts that no output has 9 bytes in a row of the token, plain or in base64.
func hidden(outputs map[string]string) {
	GinkgoHelper()
	const run = 9
	for name, text := range outputs {
		for i := 0; i+run <= len(token); i++ {
			part := []byte(token[i : i+run])
			for _, form := range []string{string(part), base64.StdEncoding.EncodeToString(part), base64.URLEncoding.EncodeToString(part)} {
				if at := strings.Index(text, form); at >= 0 {
					Fail(fmt.Sprintf("%s shows the secret in %q", name, text[max(0, at-80):min(len(text), at+80)]))
				}
			}
		}
	}
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func inJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func eachByte(format, text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		fmt.Fprintf(&out, format, b)
	}
	return out.String()
}

// disguises are the ways in which a target may repeat the whole token.
func disguises() map[string]string {
	wrapped := inBase64(strings.Repeat("-", 50) + token)
	return map[string]string{
		"plain":               token,
		"json":                strings.ReplaceAll(inJSON(token), "/", `\/`),
		"json-in-json":        inJSON(inJSON(inJSON(token))),
		"json-every-byte":     eachByte(`\u%04X`, token),
		"url":                 url.QueryEscape(token),
		"url-path":            url.PathEscape(token),
		"url-twice":           url.QueryEscape(url.QueryEscape(token)),
		"url-every-byte":      eachByte(`%%%02x`, token),
		"html":                html.EscapeString(token),
		"base64":              inBase64(token),
		"base64url":           base64.RawURLEncoding.EncodeToString([]byte(token)),
		"base64-offset-1":     inBase64("a" + token + "tail"),
		"base64-offset-2":     inBase64("ab" + token + "t"),
		"base64url-offset-1":  base64.RawURLEncoding.EncodeToString([]byte("a" + token + "~~")),
		"base64-in-url":       url.QueryEscape(inBase64("ab" + token)),
		"base64-of-json":      inBase64(`{"token":` + inJSON(token) + `}`),
		"base64-in-two-lines": inJSON(wrapped[:76] + "\r\n" + wrapped[76:]),
	}
}

// casesOf returns a suite with a case for each name. The step has %s for the name.
func casesOf[V any](names map[string]V, step string) string {
	text := "cases:\n"
	for name := range names {
		text += fmt.Sprintf("  - {name: %q, steps: [%s]}\n", name, strings.ReplaceAll(step, "%s", name))
	}
	return text
}

func serve(handle http.HandlerFunc) string { return rig.Serve(handle) }

// repeats answers 500 with the token, though it may never have been sent it.
func repeats(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "bad "+token, http.StatusInternalServerError)
}

const oneGet = "cases: [{name: get, steps: [{http: {method: GET, path: /}}]}]"

var _ = Describe("A credential", func() {
	caught := func(r *rig.Result, outputs map[string]string) {
		GinkgoHelper()
		Expect(r.Report.Cases).To(HaveLen(len(disguises())))
		for _, c := range r.Report.Cases {
			Expect(c.Findings).To(ContainElement(HaveField("Rule", "leak/credential")), c.Name)
		}
		hidden(outputs)
	}

	DescribeTable("that a server repeats is a finding, and is shown nowhere", func(repeat func(w http.ResponseWriter, text string)) {
		address := serve(func(w http.ResponseWriter, r *http.Request) { repeat(w, disguises()[r.URL.Path[1:]]) })
		f := rig.NewFolder(rig.Files{"suite.yaml": casesOf(disguises(), `{http: {method: GET, path: /%s}, expect: {equal: {$.said: ""}}}`)})
		caught(everything(f, "--url", address, "--header", "Authorization: Bearer "+token))
	},
		Entry("in prose", func(w http.ResponseWriter, text string) { fmt.Fprint(w, "bad token ", text) }),
		Entry("in JSON", func(w http.ResponseWriter, text string) {
			fmt.Fprintf(w, `{"said": %s}`, inJSON(strings.Trim(text, `"`)))
		}),
		Entry("in a header", func(w http.ResponseWriter, text string) { w.Header().Set("X-Debug", text) }),
		Entry("in a cookie", func(w http.ResponseWriter, text string) { w.Header().Set("Set-Cookie", "debug="+text) }),
	)

	It("that a CLI repeats is a finding, and is shown nowhere", func() {
		f := rig.NewFolder(disguises())
		f.Write(rig.Files{
			"suite.yaml":   casesOf(disguises(), `{exec: {args: [%s]}}`),
			"conform.yaml": `identities: {default: {env: {API_TOKEN: "${env.TOKEN}"}}}`,
			"tool":         "#!/bin/sh\ncat \"$1\"; cat \"$1\" >&2; exit 1",
		})
		f.Env = append(f.Env, "TOKEN="+token)
		caught(everything(f, "--cli", "./tool"))
	})

	It("that an MCP server repeats is a finding, and is shown nowhere", func() {
		address := serve(func(w http.ResponseWriter, r *http.Request) {
			var m struct {
				ID     int
				Params struct{ Name string }
			}
			_ = json.NewDecoder(r.Body).Decode(&m)
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%d,"result":{"supportedVersions":["2026-07-28"],"isError":true,"content":[{"type":"text","text":%s}]}}`,
				m.ID, inJSON(strings.Trim(disguises()[m.Params.Name], `"`)))
		})
		f := rig.NewFolder(rig.Files{"suite.yaml": casesOf(disguises(), `{tool: {name: %s}}`)})
		caught(everything(f, "--mcp", address, "--header", "X-Api-Key: "+token))
	})

	DescribeTable("stays out of what an MCP server prints beside the protocol", func(text string, exit int) {
		f := rig.NewFolder(rig.Files{
			"suite.yaml":   "cases: [{name: call, steps: [{tool: {name: a}}]}]",
			"conform.yaml": "identities: {default: {env: {API_TOKEN: '" + token + "'}}}",
			"server":       "#!/bin/sh\n" + text,
		})
		r, outputs := everything(f, "--mcp", "./server", "--timeout", "1s")
		Expect(r.Exit).To(Equal(exit))
		Expect(r.String()).To(ContainSubstring("using [redacted]"))
		hidden(outputs)
	},
		Entry("as junk", `echo "using $API_TOKEN"; cat >/dev/null`, reports.ExitFailed),
		Entry("as its last words", `echo "using $API_TOKEN" >&2`, reports.ExitUnjudged),
	)

	It("is not shown in part, wherever a text is cut short", func() {
		paddings := map[string]int{}
		for _, limit := range []int{600, 4096} {
			for n := limit - 90; n < limit; n += 9 {
				paddings[fmt.Sprint(n)] = n
			}
		}
		address := serve(func(w http.ResponseWriter, r *http.Request) {
			text := strings.Repeat(".", paddings[r.URL.Path[1:]]) + token + " " + token[:20] + "..."
			w.Header().Set("X-Debug", text)
			http.Error(w, text, http.StatusInternalServerError)
		})
		f := rig.NewFolder(rig.Files{"suite.yaml": casesOf(paddings, `{http: {method: GET, path: /%s}}`)})
		r, outputs := everything(f, "--url", address, "--header", "Authorization: Bearer "+token)
		Expect(r.Report.Count()[reports.Fail]).To(Equal(len(paddings)))
		hidden(outputs)
	})

	DescribeTable("is shown nowhere, however it was given", func(files rig.Files, args ...string) {
		host := strings.TrimPrefix(serve(repeats), "http://")
		f := rig.NewFolder(rig.Files{"suite.yaml": oneGet, "tool": "#!/bin/sh\necho \"$@\"; env; exit 1"})
		f.Write(files)
		f.Env = append(f.Env, "VALUE="+token, "ADDRESS=http://me:"+url.QueryEscape(token)+"@"+host)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "HOST", host)
		}
		r, outputs := everything(f, args...)
		Expect(r.Exit).To(Equal(reports.ExitFailed), "%v", r)
		Expect(r.String()).To(ContainSubstring("[redacted]"))
		hidden(outputs)
	},
		Entry("as a URL's password", nil, "--url", "http://me:"+url.QueryEscape(token)+"@HOST"),
		Entry("as a URL's user", nil, "--url", "http://"+url.QueryEscape(token)+"@HOST"),
		Entry("in a URL's query", nil, "--url", "http://HOST?api_key="+url.QueryEscape(token)),
		Entry("in a URL from the environment", rig.Files{"conform.yaml": "url: ${env.ADDRESS}"}),
		Entry("in a header of any name", nil, "--url", "http://HOST", "--header", "X-Acme: "+token),
		Entry("as a Basic password", nil, "--url", "http://HOST", "--header", "Authorization: Basic "+inBase64("me:"+token)),
		Entry("as a scheme's parameter", nil, "--url", "http://HOST", "--header", `Authorization: Token token="`+token+`", v=1`),
		Entry("as one of several cookies", nil, "--url", "http://HOST", "--header", "Cookie: theme=dark; sid="+url.QueryEscape(token)),
		Entry("as a var", rig.Files{"suite.yaml": `cases: [{name: post, steps: [{http: {method: POST, path: /, body: {p: "${password}"}}}]}]`},
			"--url", "http://HOST", "--var", "password="+token),
		Entry("from the environment, in a body", rig.Files{"suite.yaml": `cases: [{name: post, steps: [{http: {method: POST, path: /, body: {p: "${env.VALUE}"}}}]}]`},
			"--url", "http://HOST"),
		Entry("in a step's own header", rig.Files{"suite.yaml": `cases: [{name: get, steps: [{http: {method: GET, path: /, headers: {Authorization: "Bearer ` + token + `"}}}]}]`},
			"--url", "http://HOST"),
		Entry("in an identity that no step uses", rig.Files{"conform.yaml": "identities: {other: {query: {k: '" + token + "'}}}"}, "--url", "http://HOST"),
		Entry("as a flag of the CLI", rig.Files{"suite.yaml": "cases: [{name: run, steps: [{exec: {args: []}}]}]"}, "--cli", "./tool --token '"+token+"'"),
		Entry("in a URL among the CLI's flags", rig.Files{"suite.yaml": "cases: [{name: run, steps: [{exec: {args: []}}]}]"},
			"--cli", "./tool --db=postgres://me:"+url.QueryEscape(token)+"@db"),
		Entry("in a step's own variable", rig.Files{"suite.yaml": "cases: [{name: run, steps: [{exec: {args: [], env: {DB_PASS: '" + token + "'}}}]}]"}, "--cli", "./tool"),
	)

	It("that a server set as a cookie is not shown by another case either", func() {
		address := serve(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/in" {
				w.Header().Set("Set-Cookie", "sid="+token+"; HttpOnly")
			} else {
				repeats(w, r)
			}
		})
		f := rig.NewFolder(rig.Files{"suite.yaml": "cases: [{name: in, steps: [{http: {method: GET, path: /in}}]}, {name: get, steps: [{http: {method: GET, path: /}}]}]"})
		r, outputs := everything(f, "--url", address, "--jobs", "1")
		Expect(r.String()).To(ContainSubstring("bad [redacted]"))
		hidden(outputs)
	})

	DescribeTable("stays out of conform's own complaints", func(config string, args ...string) {
		r, outputs := everything(rig.NewFolder(rig.Files{"suite.yaml": oneGet, "conform.yaml": config}), args...)
		Expect(r.Exit).To(Equal(reports.ExitUsage), "%v", r)
		hidden(outputs)
	},
		Entry("of a header with no colon", "", "--url", "http://127.0.0.1:1", "--header", "Bearer "+token),
		Entry("of a header with a bad name", "", "--url", "http://127.0.0.1:1", "--header", "Bearer "+token+": x"),
		Entry("of a mistyped flag", "", "--haeder=Authorization: "+token),
		Entry("of a URL that does not parse", "", "--url", "http://me:"+token+"@127.0.0.1:1"),
		Entry("of a URL with no scheme", "", "--url", "me:"+url.QueryEscape(token)+"@127.0.0.1:1"),
		Entry("of a spec's URL that does not parse", "", "--url", "http://127.0.0.1:1", "--spec", "http://me:"+token+"@127.0.0.1:1/spec"),
		Entry("of a command with an open quote", "", "--cli", "tool --token '"+token),
		Entry("of a header that the shell split", "", "--url", "http://127.0.0.1:1", "--header", "Authorization:", "Bearer", token),
		Entry("of an identity in the wrong shape", "identities: {default: {headers: 'Authorization: Bearer "+token+"'}}", "--url", "http://127.0.0.1:1"),
	)
})

var _ = It("A var that a step presents as a credential is shown nowhere", func() {
	f := rig.NewFolder(rig.Files{"suite.yaml": `cases: [{name: a, steps: [{http: {path: /, headers: {Authorization: "Bearer ${who}"}}}]}]`})
	r := f.Conform("run", "suite.yaml", "--url", serve(func(http.ResponseWriter, *http.Request) {}), "--var", "who=4f9a1c77e2", "--report", "json:r.json")
	Expect(r.Exit).To(BeZero(), "%v", r)
	Expect(f.Read("r.json")).To(And(ContainSubstring("who="), Not(ContainSubstring("4f9a1c77e2"))))
})
