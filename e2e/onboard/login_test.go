package onboard_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

const password = "open-sesame-42"

// A gate gives out tokens, of which only the newest opens /me.
type gate struct {
	diary
	mux *http.ServeMux

	mu     sync.Mutex
	issued int
	valid  string
}

func (g *gate) issue() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.issued++
	g.valid = fmt.Sprintf("token-%d-e5b1c07a", g.issued)
	return g.valid
}

func (g *gate) admits(r *http.Request) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.valid != "" && r.Header.Get("Authorization") == "Bearer "+g.valid
}

func newGate() *gate {
	g := &gate{mux: http.NewServeMux()}
	g.mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), password) {
			reply(w, http.StatusUnauthorized, fmt.Sprintf(`{"message": %q}`, "wrong password in "+string(body)))
			return
		}
		reply(w, http.StatusOK, `{"token": "`+g.issue()+`", "refresh": "refresh-9c1d22"}`)
	})
	g.mux.HandleFunc("POST /expire", func(w http.ResponseWriter, _ *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.valid = ""
		w.WriteHeader(http.StatusNoContent)
	})
	g.mux.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) {
		if !g.admits(r) {
			reply(w, http.StatusUnauthorized, "{}")
			return
		}
		reply(w, http.StatusOK, "{}")
	})
	g.mux.HandleFunc("/admin", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusUnauthorized, "{}") })
	g.mux.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(30 * time.Millisecond) })
	g.mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusTeapot, fmt.Sprintf(`{"message": %q}`, r.Header.Get("Authorization")+r.URL.RawQuery))
	})
	return g
}

// suite returns copies of a case, whose steps are paths to GET or whole steps.
func suite(copies int, steps ...string) string {
	for i, step := range steps {
		if strings.HasPrefix(step, "/") {
			steps[i] = "{http: {path: " + step + "}}"
		}
	}
	return "cases:\n  - name: c\n    each: [" + strings.Repeat("{},", copies) + "]\n    steps: [" + strings.Join(steps, ", ") + "]\n"
}

const (
	expire    = "{http: {method: POST, path: /expire}}"
	loginStep = `{http: {method: POST, path: /login, body: {password: "${env.PASSWORD}"}}, save: {token: $.token}}`
)

func withLogin(login string) string {
	return `{default: {login: {` + login + `}, headers: {Authorization: "Bearer ${token}"}}}`
}

var _ = Describe("An identity", func() {
	var g *gate
	var url string
	BeforeEach(func() {
		g = newGate()
		url = rig.Serve(g.around(g.mux))
	})
	run := func(identities, cases string, variables ...string) *rig.Result {
		GinkgoHelper()
		folder := rig.NewFolder(rig.Files{"conform.yaml": "url: " + url + "\nidentities: " + identities, "suites/s.yaml": cases})
		folder.Env = append(append(folder.Env, "PASSWORD="+password), variables...)
		return folder.Judge("run")
	}
	shown := func(r *rig.Result) string {
		report, err := json.Marshal(r.Report)
		Expect(err).NotTo(HaveOccurred())
		return r.String() + string(report)
	}
	plain := withLogin("steps: [" + loginStep + "]")

	Context("with a login", func() {
		It("logs in once for all the cases that run together", func() {
			exits(0, run(plain, suite(40, "/me")))
			Expect(g.all("POST /login")).To(HaveLen(1))
		})

		It("does not log in unless it is used", func() {
			exits(0, run(plain, suite(1, "{http: {path: /slow}, as: none}")))
			Expect(g.all("POST /login")).To(BeEmpty())
		})

		It("logs in again after every", func() {
			exits(0, run(withLogin("every: 20ms, steps: ["+loginStep+"]"), suite(1, "/slow", "/me")))
			Expect(g.all("")).To(Equal([]string{"POST /login", "GET /slow", "POST /login", "GET /me"}))
		})

		It("logs in once more on an unexpected 401, for all who met it", func() {
			exits(0, run(plain, suite(1, expire, "{http: {path: /me}, parallel: 8}")))
			Expect(g.all("POST /login")).To(HaveLen(2))
		})

		It("takes a second 401 as the answer", func() {
			Expect(exits(1, run(plain, suite(1, "/admin"))).Stdout).To(ContainSubstring("401"))
			Expect(g.all("")).To(Equal([]string{"POST /login", "GET /admin", "POST /login", "GET /admin"}))
		})

		It("does not log in again on a 401 that was expected", func() {
			exits(0, run(plain, suite(1, expire, "{http: {path: /me}, expect: {status: 401}}")))
			Expect(g.all("POST /login")).To(HaveLen(1))
		})

		It("keeps what it saved out of the reports, old tokens too", func() {
			r := exits(1, run(plain, suite(1, "/me", expire, "/me", "/echo")))
			Expect(shown(r)).To(ContainSubstring("418"))
			Expect(shown(r)).NotTo(MatchRegexp("e5b1c07a|refresh-|" + password))
		})

		It("sends back the cookies that its steps were given", func() {
			g.mux.HandleFunc("/form", func(w http.ResponseWriter, r *http.Request) {
				switch r.Method + " " + r.Header.Get("Cookie") {
				case "GET ":
					w.Header().Set("Set-Cookie", "csrf=c-51d2a9f0; Path=/")
				case "POST csrf=c-51d2a9f0":
					w.Header()["Set-Cookie"] = []string{"csrf=; Max-Age=0", "a=1; Secure", "sid=s-77e0b3aa; HttpOnly"}
					w.Header().Set("Location", "/")
					w.WriteHeader(http.StatusFound)
				case "GET a=1; sid=s-77e0b3aa":
				default:
					w.WriteHeader(http.StatusForbidden)
				}
			})
			exits(0, run(`{default: {login: {steps: [{http: {path: /form}}, {http: {method: POST, path: /form}}]}, headers: {Cookie: "${cookies}"}}}`, suite(1, "/form")))
		})

		It("gives its token to a CLI", func() {
			folder := rig.NewFolder(rig.Files{
				"tool":          "#!/bin/sh\ntest \"$TOKEN\" = token-1-e5b1c07a\n",
				"conform.yaml":  "cli: ./tool\nidentities: {default: {login: {steps: [" + loginStep + `]}, env: {TOKEN: "${token}"}}}`,
				"suites/s.yaml": suite(1, "{exec: {args: [whoami]}}"),
			})
			folder.Env = append(folder.Env, "PASSWORD="+password)
			exits(0, folder.Conform("run", "--url", url))
		})

		DescribeTable("exits 3 if that fails, says why, and tries only once", func(steps, why string) {
			r := exits(3, run(withLogin("steps: ["+steps+"]"), suite(10, "/me"), "WRONG=hush-from-env"))
			Expect(r.Stdout).To(MatchRegexp("the login of default failed: .*" + why))
			Expect(shown(r)).NotTo(MatchRegexp("hush|e5b1c07a|refresh-"))
			Expect(g.all("POST /login")).To(HaveLen(1))
			Expect(g.all("GET /me")).To(BeEmpty())
		},
			Entry("a wrong password", strings.Replace(loginStep, "PASSWORD", "WRONG", 1), `conform.yaml:2:\d+: want a success, got 401.*wrong password`),
			Entry("one that is written in the file", strings.Replace(loginStep, "${env.PASSWORD}", "hush-in-file", 1), "got 401"),
			Entry("nothing to save", strings.Replace(loginStep, "$.token", "$.jwt", 1), `a value at \$.jwt`),
			Entry("a later step that repeats a saved value", loginStep+`, {http: {path: "/echo?t=${token}"}}`, "got 418"),
		)
	})

	Context("with OAuth2 client credentials", func() {
		const grant = `{default: {login: {oauth2: {tokenUrl: %s, clientId: tester, clientSecret: "${env.PASSWORD}", scopes: [read, write], params: {audience: shop}}}}}`
		BeforeEach(func() {
			g.mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
				id, secret, _ := r.BasicAuth()
				if _ = r.ParseForm(); id != "tester" || secret != password || r.PostForm.Encode() != "audience=shop&grant_type=client_credentials&scope=read+write" {
					reply(w, http.StatusUnauthorized, fmt.Sprintf(`{"error": "invalid_client", "error_description": %q}`, "not "+r.PostForm.Get("client_secret")))
					return
				}
				reply(w, http.StatusOK, `{"access_token": "`+g.issue()+`", "token_type": "Bearer", "expires_in": 1}`)
			})
			g.mux.Handle("/moved", http.RedirectHandler("/token", http.StatusTemporaryRedirect))
		})

		It("fetches a token by a path or a URL, and keeps it secret", func() {
			exits(0, run(fmt.Sprintf(grant, "/token"), suite(1, "/me")))
			Expect(shown(exits(1, run(fmt.Sprintf(grant, url+"/token"), suite(1, "/me", "/echo"))))).NotTo(ContainSubstring("e5b1c07a"))
		})

		It("renews a token before it expires", func() {
			g.mux.HandleFunc("/slower", func(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) })
			exits(0, run(fmt.Sprintf(grant, "/token"), suite(1, "/slower", "/me")))
			Expect(g.all("")).To(Equal([]string{"POST /token", "GET /slower", "POST /token", "GET /me"}))
		})

		It("exits 3 with the server's reason", func() {
			r := exits(3, run(fmt.Sprintf(grant, "/token"), suite(5, "/me"), "PASSWORD=hush-and-wrong"))
			Expect(r.Stdout).To(ContainSubstring("/token answered 401: invalid_client: not [redacted]"))
			Expect(shown(r)).NotTo(ContainSubstring("hush"))
		})

		It("does not take the secret along a redirect", func() {
			Expect(exits(3, run(fmt.Sprintf(grant, "/moved"), suite(1, "/me"))).Stdout).To(ContainSubstring("answered 307"))
			Expect(g.all("POST /token")).To(BeEmpty())
		})
	})

	It("takes a token that ends in a line break", func() {
		exits(0, run(`{default: {headers: {authorization: "Bearer ${env.TOKEN}"}}}`, suite(1, "/me"), "TOKEN="+g.issue()+"\r\n"))
	})

	It("is left out if it is optional and a variable is unset or empty", func() {
		identities := `{other: {optional: true, gets: 401, headers: {X-Key: "${env.KEY}"}}}`
		for _, variables := range [][]string{nil, {"KEY="}} {
			r := exits(3, run(identities, suite(1, "{http: {path: /slow}, as: other}"), variables...))
			Expect(r.Stdout).To(ContainSubstring("the identity other was left out; set KEY to use it"))
		}
		Expect(g.all("")).To(BeEmpty())
		exits(0, run(identities, suite(1, "{http: {path: /slow}, as: other}"), "KEY=k-123456"))
	})

	DescribeTable("with a slip exits 2, and nothing is sent", func(identities, message string) {
		r := exits(2, run(identities, suite(1, "/me"), "TWO=hush\nX-More: lines"))
		Expect(r.Stderr).To(And(MatchRegexp(`conform.yaml:2:\d+: `), ContainSubstring(message), Not(ContainSubstring("hush"))))
		Expect(g.all("")).To(BeEmpty())
	},
		Entry(nil, withLogin("steps: ["+strings.Replace(loginStep, "PASSWORD", "UNSET", 1)+"]"), "UNSET is not set"),
		Entry(nil, withLogin("steps: ["+strings.Replace(loginStep, "{token:", "{tokn:", 1)+"]"), `did you mean "tokn"?`),
		Entry(nil, withLogin("every: 10, steps: ["+loginStep+"]"), "must be a duration"),
		Entry(nil, withLogin("every: 10m"), `either "steps" or "oauth2"`),
		Entry(nil, `{default: {login: {oauth2: {tokenUrl: /token, clientId: a}}}}`, `"clientSecret" is missing`),
		Entry(nil, `{default: {login: {oauth2: null}}}`, `"oauth2" must be a map`),
		Entry(nil, `{default: {headers: {X-Key: "${KEY}"}}}`, "write ${env.KEY}"),
		Entry(nil, `{default: {headers: {X-Key: "${env.TWO}"}}}`, "holds a line break"),
		Entry(nil, `{default: {headers: {X-Key: a, x-key: b}}}`, "given twice"),
		Entry(nil, `{default: {basic: {username: a}, headers: {Authorization: b}}}`, "given twice"),
		Entry(nil, `{default: {optional: true, heders: {X-Key: "${env.UNSET}"}}}`, `did you mean "headers"?`),
		Entry(nil, `{none: {}}`, "is built in"),
	)
})
