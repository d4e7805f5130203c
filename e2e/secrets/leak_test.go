//go:build unix

package secrets_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"runtime/debug"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

func traces() map[string]string {
	return map[string]string{
		"go":             string(debug.Stack()),
		"go-wrapped":     "no rows\nmain.load\n\t/app/store.go:41\nmain.main\n\t/app/main.go:12",
		"python":         "Traceback (most recent call last):\n  File \"<string>\", line 1, in <module>\nKeyError: 'id'",
		"python-frames":  "  File \"/app/views.py\", line 18, in show\n    return rows[id]\n",
		"java":           "java.lang.NullPointerException\n\tat com.acme.Tasks.show(Tasks.java:31)",
		"java-modules":   "java.lang.NumberFormatException: x\n\tat java.base/java.lang.Integer.parseInt(Integer.java:668)",
		"kotlin":         "java.lang.IllegalStateException\n\tat com.acme.MainKt$main$1.invoke(Main.kt:9)",
		"node":           "TypeError: x is not a function\n    at Layer.handle [as handle_request] (/app/node_modules/express/lib/router/layer.js:95:5)",
		"node-anonymous": "Error: no\n    at file:///app/server.mjs:7:11",
		"node-internal":  "Error: no\n    at [eval]:1:7\n    at runScriptInThisContext (node:internal/vm:209:10)",
		"node-windows":   "Error: no\n    at async show (C:\\app\\src\\tasks.ts:12:9)",
		"dotnet":         "System.Exception: no\r\n   at Acme.Tasks.Show(Int32 id) in /src/Tasks.cs:line 27",
		"dotnet-release": "System.Exception: no\r\n   at Acme.Tasks.Show(Int32 id)\r\n   at Acme.Program.Main()",
		"ruby":           "app/models/task.rb:14:in 'Task#show': undefined method (NoMethodError)",
		"php":            "Stack trace:\n#0 /var/www/index.php(12): show()\n#1 {main}",
		"rust":           "thread 'main' panicked at src/main.rs:4:5:\nno",
		"elixir":         "** (RuntimeError) no\n    (acme 0.1.0) lib/acme/tasks.ex:12: Acme.Tasks.show/1",
	}
}

func ordinary() map[string]string {
	return map[string]string{
		"compiler":  "2 problems\n/src/a.go:12:3: undefined: x\n/src/b.go:7: unused",
		"search":    "matches:\n\t/src/a.go:12: func main() {",
		"linter":    "syntax error at /app/config.js:3:14, and at main (src/a.ts:1:2)",
		"location":  `File "setup.py", line 3: unknown option`,
		"advice":    "Paste the Traceback (most recent call last) or the stack backtrace: we need it. See Tasks.show(Tasks.java:31).",
		"metrics":   "go_goroutines 8\ngoroutine 12 [of 40] is idle",
		"timetable": "   at noon (sharp)\n   at 12:30:15 in room.js",
		"links":     "https://example.com/app.js:8080/a.php(1)",
	}
}

var _ = Describe("The rule about stack traces", func() {
	judge := func(texts map[string]string, wrap func(string) string) []reports.Case {
		address := serve(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, wrap(texts[r.URL.Path[1:]])) })
		f := rig.NewFolder(rig.Files{"suite.yaml": casesOf(texts, `{http: {method: GET, path: /%s}}`)})
		r := f.Judge("run", "suite.yaml", "--no-probes", "--url", address)
		Expect(r.Report.Cases).To(HaveLen(len(texts)))
		return r.Report.Cases
	}
	found := func(cases []reports.Case) map[bool][]string {
		names := map[bool][]string{}
		for _, c := range cases {
			has := len(c.Findings) > 0 && c.Findings[0].Rule == "leak/stack-trace"
			names[has] = append(names[has], c.Name)
		}
		return names
	}

	DescribeTable("tells a trace from ordinary text", func(wrap func(string) string) {
		Expect(found(judge(traces(), wrap))[false]).To(BeEmpty())
		Expect(found(judge(ordinary(), wrap))[true]).To(BeEmpty())
	},
		Entry("as it is", strings.Clone),
		Entry("in JSON", func(text string) string { return `{"detail":` + inJSON(text) + `}` }),
		Entry("in PHP's JSON", func(text string) string { return strings.ReplaceAll(inJSON(text), "/", `\/`) }),
		Entry("in HTML", func(text string) string { return "<pre>" + html.EscapeString(text) + "</pre>" }),
	)

	It("finds one that a framework has taken apart", func() {
		Expect(found(judge(map[string]string{
			"jackson": `{"stackTrace":[{"methodName":"show","fileName":"Tasks.java","lineNumber":31,"className":"com.acme.Tasks","nativeMethod":false}]}`,
			"laravel": "{\n  \"trace\": [\n    {\n      \"file\": \"/var/www/Router.php\",\n      \"line\": 12\n    }\n  ]\n}",
			"apollo":  `{"stacktrace":["Error: no","    at Object.task (/app/resolvers.js:9:13)"]}`,
			"express": `<pre>Error: no<br> &nbsp; &nbsp;at /app/server.js:5:9<br></pre>`,
		}, strings.Clone))[false]).To(BeEmpty())
	})

	It("lets an answer repeat the trace that it was sent", func() {
		address := serve(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
		f := rig.NewFolder(rig.Files{"suite.yaml": "cases: [{name: file, steps: [{http: {method: POST, path: /, body: {log: " + inJSON(traces()["java"]) + "}}}]}]"})
		r := f.Judge("run", "suite.yaml", "--no-probes", "--url", address)
		Expect(r.Exit).To(BeZero(), "%v", r)
	})
})

var _ = DescribeTable("The rule about credentials", func(header string, leaks bool) {
	address := serve(func(w http.ResponseWriter, r *http.Request) {
		name, _, _ := strings.Cut(header, ":")
		if r.URL.Path == "/renew" {
			w.Header().Set("Set-Cookie", r.Header.Get("Cookie"))
		} else {
			fmt.Fprint(w, r.Header.Get(name))
		}
	})
	f := rig.NewFolder(rig.Files{"suite.yaml": casesOf(map[string]int{"renew": 0, "repeat": 0}, `{http: {method: GET, path: /%s}}`)})
	r := f.Judge("run", "suite.yaml", "--no-probes", "--url", address, "--header", header)
	Expect(r.Case("renew").Outcome).To(Equal(reports.Pass))
	Expect(r.Case("repeat").Outcome).To(Equal(map[bool]reports.Outcome{true: reports.Fail, false: reports.Pass}[leaks]), "%v", r)
},
	Entry(nil, "X-Api-Key: 4f9a1c77", true),
	Entry(nil, "Cookie: JSESSIONID=4f9a1c77e2", true),
	Entry(nil, "Cookie: connect.sid=4f9a1c77e2", true),
	Entry(nil, "X-Api-Key: 4f9a1c7", false),
	Entry(nil, "Cookie: theme=solarized", false),
	Entry(nil, "X-Tenant: acme-europe", false),
	Entry(nil, "X-Auth-Email: me@api.test", false),
	Entry(nil, "X-Partition-Key: customer-17", false),
	Entry(nil, "X-CSRF-Token: 4f9a1c77e2", false),
	Entry(nil, "Idempotency-Key: 4f9a1c77e2", false),
)
