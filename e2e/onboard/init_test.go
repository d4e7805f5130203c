package onboard_test

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform"
	"github.com/conform/conform/internal/demo"
	"github.com/conform/conform/internal/rig"
)

const secretValue = "s3cr3t-7f41c9d2"

// securedSpec has an open read, a secured one, and every kind of write.
func securedSpec(scheme string) string {
	return `openapi: 3.0.3
servers: [{url: /v1}]
paths:
  /health: {get: {operationId: health, responses: {200: {description: fine}}}}
  /me: {get: {operationId: me, security: [{main: []}], responses: {200: {description: fine}, 401: {description: who}}}}
  /logout: {get: {operationId: logout, responses: {200: {description: done}}}}
  /reset: {post: {operationId: reset, responses: {200: {description: done}}}}
components: {securitySchemes: {main: ` + scheme + `}}
`
}

const (
	bearerScheme = "{type: http, scheme: bearer}"
	loginPath    = `  /login:
    post:
      operationId: login
      requestBody: {content: {application/json: {schema: {properties: {email: {type: string}, password: {type: string}}}}}}
      responses: {200: {description: in, content: {application/json: {schema: {properties: {data: {properties: {accessToken: {type: string}}}}}}}}}
components:`
)

// securedServer lets in whoever shows the secret anywhere, and gives it to whoever logs in.
func securedServer(d *diary) string {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/health", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, "{}") })
	mux.HandleFunc("GET /v1/me", func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		if r.Header.Get("Authorization") == "Bearer "+secretValue || password == secretValue || r.Header.Get("X-Api-Key") == secretValue ||
			r.URL.Query().Get("apiKey") == secretValue || r.Header.Get("Cookie") == "sid="+secretValue {
			reply(w, http.StatusOK, "{}")
			return
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		reply(w, http.StatusUnauthorized, `{"code": "who", "message": "who is there"}`)
	})
	mux.HandleFunc("POST /v1/token", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "open-sesame" && r.PostFormValue("password") != "open-sesame" {
			reply(w, http.StatusBadRequest, `{"error": "invalid_grant"}`)
			return
		}
		reply(w, http.StatusOK, `{"access_token": "`+secretValue+`", "token_type": "bearer"}`)
	})
	mux.HandleFunc("POST /v1/login", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "sid="+secretValue+"; Path=/; HttpOnly")
		reply(w, http.StatusOK, `{"data": {"accessToken": "`+secretValue+`"}}`)
	})
	return rig.Serve(d.around(mux))
}

func drafted(folder *rig.Folder) string {
	return folder.Read("contract.yaml") + folder.Read("conform.yaml") + folder.Read("suites/smoke.yaml")
}

var _ = Describe("conform init", func() {
	var requests *diary
	var origin string
	var folder *rig.Folder
	BeforeEach(func() {
		requests = &diary{}
		origin, folder = securedServer(requests), rig.NewFolder(rig.Files{"openapi.yaml": securedSpec(bearerScheme)})
	})

	user := []string{"CONFORM_USERNAME=someone", "CONFORM_EMAIL=someone", "CONFORM_PASSWORD=open-sesame"}
	DescribeTable("drafts an identity that runs without its variables, and gets in with them",
		func(spec string, variables ...string) {
			folder.Write(rig.Files{"openapi.yaml": spec})
			exits(0, folder.Conform("init", "--url", origin+"/v1"))
			Expect(requests.all("GET ")).To(Equal(requests.all("")))
			Expect(requests.all("GET /v1/logout")).To(BeEmpty())

			r := exits(0, folder.Judge("run"))
			Expect(r.Report.Coverage.Operations.Seen).To(ConsistOf("health"))
			Expect(r.Report.Notes).To(ContainElement(ContainSubstring("went without the credentials that need CONFORM_")))

			folder.Env = append(folder.Env, variables...)
			r = exits(0, folder.Judge("run"))
			Expect(r.Report.Coverage.Operations.Seen).To(ContainElement("me"))
			Expect(r.Case("probe/me/bad-auth").Outcome).To(BeEquivalentTo("pass"))
		},
		Entry("bearer", securedSpec(bearerScheme), "CONFORM_TOKEN="+secretValue),
		Entry("basic", securedSpec("{type: http, scheme: basic}"), "CONFORM_USERNAME=someone", "CONFORM_PASSWORD="+secretValue),
		Entry("a key in a header", securedSpec("{type: apiKey, in: header, name: X-API-Key}"), "CONFORM_API_KEY="+secretValue),
		Entry("a key in the query", securedSpec("{type: apiKey, in: query, name: apiKey}"), "CONFORM_API_KEY="+secretValue),
		Entry("a cookie", securedSpec("{type: apiKey, in: cookie, name: sid}"), "CONFORM_SID="+secretValue),
		Entry("client credentials", securedSpec("{type: oauth2, flows: {clientCredentials: {tokenUrl: /v1/token}}}"),
			"CONFORM_CLIENT_ID=someone", "CONFORM_CLIENT_SECRET=open-sesame"),
		Entry("a password grant", securedSpec("{type: oauth2, flows: {password: {tokenUrl: token}}}"), user[0], user[2]),
		Entry("a login for a token", strings.Replace(securedSpec(bearerScheme), "components:", loginPath, 1), user[1], user[2]),
		Entry("a login for a cookie", strings.Replace(securedSpec("{type: apiKey, in: cookie, name: sid}"), "components:", loginPath, 1), user[1], user[2]),
	)

	It("sends nothing to a place that only the spec names", func() {
		elsewhere := &diary{}
		other := securedServer(elsewhere)
		spec := securedSpec("{type: oauth2, flows: {clientCredentials: {tokenUrl: '" + other + "/v1/token'}}}")
		folder.Write(rig.Files{"openapi.yaml": strings.Replace(spec, "{url: /v1}", "{url: '"+other+"/v1'}", 1)})
		folder.Env = append(folder.Env, "CONFORM_CLIENT_ID=someone", "CONFORM_CLIENT_SECRET=open-sesame")
		Expect(exits(0, folder.Conform("init")).Stdout).To(ContainSubstring("conform run --url URL"))
		Expect(exits(2, folder.Conform("run")).Stderr).To(ContainSubstring("give --url"))
		exits(0, folder.Conform("run", "--url", origin+"/v1"))
		Expect(elsewhere.all("")).To(BeEmpty())
	})

	It("finds the API under the spec's base path", func() {
		Expect(exits(0, folder.Conform("init", "--url", origin)).Stderr).To(ContainSubstring("base path /v1"))
		exits(0, folder.Conform("run"))
	})

	It("drafts from the spec alone if the server does not answer", func() {
		mute := rig.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
		Expect(exits(0, folder.Conform("init", "--url", mute, "--timeout", "100ms")).Stderr).To(ContainSubstring("nothing from the server"))
		exits(0, folder.Conform("run", "--url", origin+"/v1"))
	})

	It("writes no secret, but the name of the variable that holds it", func() {
		folder.Env = append(folder.Env, "MY_TOKEN="+secretValue)
		exits(0, folder.Conform("init", "--url", origin+"/v1", "--header", "Authorization: Bearer "+secretValue))
		Expect(drafted(folder)).To(And(ContainSubstring("Bearer ${env.MY_TOKEN}"), Not(ContainSubstring(secretValue))))
		Expect(exits(0, folder.Judge("run")).Report.Coverage.Operations.Seen).To(ContainElement("me"))
	})

	It("writes no secret from a URL, a header or an answer that repeats one", func() {
		echo := rig.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/spec" {
				reply(w, http.StatusOK, securedSpec(bearerScheme))
				return
			}
			reply(w, http.StatusNotFound, `{"code": "hush-1-in-header", "hush-1-in-header": {"message": "no such thing"}}`)
		}))
		folder.Env = append(folder.Env, "BOT_TOKEN=hush-5-in-path")
		address := strings.Replace(echo, "://", "://someone:hush-2-password@", 1)
		r := exits(0, folder.Conform("init", "--spec", address+"/spec?token=hush-3", "--url", address+"/hush-5-in-path/v1?api_key=hush-4&v=2", "--header", "X-Tenant: hush-1-in-header"))
		Expect(drafted(folder) + r.String()).NotTo(ContainSubstring("hush"))
		Expect(folder.Read("conform.yaml")).To(ContainSubstring("/${env.BOT_TOKEN}/v1?v=2"))
	})

	It("overwrites nothing, and drafts again only what was removed", func() {
		exits(0, folder.Conform("init", "--url", origin+"/v1"))
		contract := folder.Read("contract.yaml")
		folder.Write(rig.Files{"contract.yaml": "# mine\n", "conform.yaml": folder.Read("conform.yaml") + "# mine\n", "suites/smoke.yaml": "# mine\n"})
		before := drafted(folder)
		Expect(exits(2, folder.Conform("init")).Stderr).To(ContainSubstring("overwrites nothing"))
		Expect(drafted(folder)).To(Equal(before))

		Expect(os.Remove(filepath.Join(folder.Path, "contract.yaml"))).To(Succeed())
		exits(0, folder.Conform("init"))
		Expect(drafted(folder)).To(Equal(contract + strings.TrimPrefix(before, "# mine\n")))
	})

	It("does not take a spec named contract.yaml for the contract", func() {
		folder = rig.NewFolder(rig.Files{"contract.yaml": securedSpec(bearerScheme)})
		exits(0, folder.Conform("init", "--spec", "contract.yaml", "--url", origin))
		exits(0, folder.Conform("run"))
	})

	It("leaves nothing behind if it fails", func() {
		exits(2, folder.Conform("init", "--spec", "missing.yaml"))
		folder.Write(rig.Files{"suites": "a file is in the way"})
		Expect(exits(2, folder.Conform("init")).Stderr).To(ContainSubstring("cannot write suites/smoke.yaml"))
		Expect(os.ReadDir(folder.Path)).To(HaveLen(2))
	})

	It("drafts a suite that sends nothing for an API without a plain read", func() {
		folder.Write(rig.Files{"openapi.yaml": "swagger: '2.0'\npaths: {/reset: {post: {responses: {200: {description: done}}}}}\n"})
		exits(0, folder.Conform("init"))
		Expect(exits(3, folder.Conform("run", "--url", origin+"/v1", "--no-probes")).Stdout).To(ContainSubstring("--var path="))
		exits(0, folder.Conform("run", "--url", origin+"/v1", "--no-probes", "--var", "path=/health"))
		Expect(requests.all("")).To(ConsistOf("GET /v1/health"))
	})

	It("finds idempotency keys and witnesses", func() {
		collection := func(name, request, listing string) string {
			return "  /" + name + ":\n    post: {operationId: add-" + name + ", " + request + ", responses: {}}\n    get: {operationId: list-" + name +
				", responses: {200: {description: x, content: {application/json: {schema: " + listing + "}}}}}\n"
		}
		header := "parameters: [{name: x-idempotency-key, in: header, required: %v, schema: {type: string}}]"
		folder.Write(rig.Files{"openapi.yaml": "openapi: 3.1.0\npaths:\n" +
			collection("orders", strings.Replace(header, "%v", "true", 1), "{type: array}") +
			collection("refunds", strings.Replace(header, "%v", "false", 1), object("data: {type: array}", "total: {type: integer}")) +
			collection("notes", "parameters: [{name: x-idempotency-key, in: header, schema: {maxLength: 8}}]", object("notes: {type: array}"))})
		exits(0, folder.Conform("init"))
		Expect(folder.Read("contract.yaml")).To(And(ContainSubstring("\nidempotency:\n  header: X-Idempotency-Key\n"), HaveSuffix(`
operations:
  add-orders:
    idempotent: required
    witness: {call: list-orders, count: "$[*]"}
  add-refunds:
    idempotent: true
    witness: {call: list-refunds, value: $.total}
  add-notes:
    witness: {call: list-notes, count: "$.notes[*]"}
`)))

		folder = rig.NewFolder(rig.Files{"openapi.yaml": "openapi: 3.1.0\npaths:\n" + collection("jobs",
			"requestBody: {content: {application/json: {schema: "+object("clientToken: {type: string, description: Ensures idempotency.}")+"}}}", "{}")})
		exits(0, folder.Conform("init"))
		Expect(folder.Read("contract.yaml")).To(And(ContainSubstring("field: $.clientToken"), ContainSubstring("idempotent: required")))
		exits(0, folder.Conform("run", "--dry-run"))
	})

	for _, project := range demo.Projects() {
		It("raises no alarm on "+project.Name+", with its x-conform block and without", func(ctx SpecContext) {
			url, stop, err := project.Serve(ctx, "0", "")
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(stop)
			read := func(name string) string {
				text, err := fs.ReadFile(conform.Files(), filepath.Join(project.Folder, name))
				Expect(err).NotTo(HaveOccurred())
				return string(text)
			}
			header := regexp.MustCompile(`headers: \{(.*?)\}`).FindStringSubmatch(read("conform.yaml"))[1]
			whole := read("openapi.yaml")
			for _, spec := range []string{whole, regexp.MustCompile(`(?m)^x-conform:.*\n(( .*)?\n)*`).ReplaceAllString(whole, "")} {
				folder = rig.NewFolder(rig.Files{"api/openapi.yaml": spec})
				exits(0, folder.Conform("init", "--spec", "api/openapi.yaml", "--url", url, "--header", header))
				r := folder.Judge("run", "--header", header)
				// Without its block, a spec may leave statuses undocumented.
				Expect(r.Rules()).To(Or(BeEmpty(), ConsistOf("spec/status")), "%v", r)
				Expect(r.Exit == 0 || spec != whole).To(BeTrue(), "%v", r)
				Expect(folder.Read("contract.yaml")).To(MatchRegexp(`(?m)^(extends: api/openapi.yaml|  code: \$\.error\.code)$`))
			}
		})
	}
})
