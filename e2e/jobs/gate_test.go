package jobs_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

// specOf returns a spec in which each name is an operation and its path.
func specOf(names ...string) string {
	spec := "openapi: 3.1.0\ninfo: {title: Stage, version: '1'}\npaths:\n"
	for _, name := range names {
		spec += fmt.Sprintf("  /%s: {get: {operationId: %[1]s, responses: {default: {description: any, content: {application/json: {}}}}}}\n", name)
	}
	return spec
}

var _ = Describe("a gate", func() {
	It("demands coverage of a whole run, but not of a shard", func() {
		folder := rig.NewFolder(rig.Files{"openapi.yaml": specOf("a", "b", "c"), "suites/s.yaml": suiteOf("a", "b")})
		url := newStage().url
		run := func(flags ...string) *rig.Result {
			return folder.Conform(append([]string{"run", "--url", url, "--no-probes", "--min-coverage"}, flags...)...)
		}
		Expect(run("operations=66")).To(exitWith(0))
		Expect(run("operations=67")).To(And(exitWith(1), say("coverage of operations is 2/3, below the minimum of 67%")))
		Expect(run("operations=67", "--shard", "1/2")).To(exitWith(0))
		Expect(run("operation=67")).To(exitWith(2))
		Expect(run("operations=101")).To(exitWith(2))
	})

	It("lets warnings fail under --strict, with one baseline for both kinds of run", func() {
		server := newStage()
		server.answer("a", http.StatusMethodNotAllowed) // without Allow
		folder := rig.NewFolder(rig.Files{"suites/s.yaml": "cases: [{name: a, steps: [{http: {method: GET, path: /a}, expect: {status: 405}}]}]"})
		folder.Write(rig.Files{"conform.yaml": "url: " + server.url})
		Expect(folder.Conform("run")).To(And(exitWith(0), say("http/allow-on-405")))
		Expect(folder.Conform("run", "--strict")).To(exitWith(1))
		Expect(folder.Conform("run", "--strict", "--baseline", "known.yaml", "--update-baseline")).To(exitWith(0))
		Expect(folder.Conform("run", "--baseline", "known.yaml", "--update-baseline")).To(exitWith(0))
		Expect(folder.Conform("run", "--strict", "--baseline", "known.yaml")).To(And(exitWith(0), say("1 known")))
	})

	Describe("--wait", func() {
		var folder *rig.Folder
		BeforeEach(func() { folder = rig.NewFolder(rig.Files{"suites/s.yaml": suiteOf("a")}) })
		vacant := func() string {
			server := httptest.NewServer(nil)
			defer server.Close()
			return server.Listener.Addr().String()
		}

		It("outlasts a server that is not listening yet", func(ctx SpecContext) {
			address := vacant()
			_, wait := folder.Start("run", "--url", "http://"+address, "--wait", "2m")
			time.Sleep(300 * time.Millisecond)
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
			Expect(err).NotTo(HaveOccurred())
			server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: &stage{}}}
			server.Start()
			defer server.Close()
			Expect(wait()).To(exitWith(0))
		})

		It("outlasts a proxy that has no backend yet", func() {
			server := newStage()
			server.answer("", http.StatusBadGateway, busy, fails)
			Expect(folder.Conform("run", "--url", server.url, "--wait", "2m")).To(exitWith(0))
			Expect(server.count()).To(Equal(4))
		})

		It("ends as could not judge", func() {
			Expect(folder.Conform("run", "--url", "http://"+vacant(), "--wait", "200ms")).To(And(exitWith(3), say("was not ready after --wait 200ms")))
		})
	})
})

var _ = Describe("--repeat", func() {
	DescribeTable("gives a case the worst of its runs",
		func(turns []int, exit int, outcome reports.Outcome, flaky *reports.Flaky) {
			server := newStage()
			server.answer("a", turns...)
			r := rig.NewFolder(rig.Files{"suites/s.yaml": suiteOf("a", "b")}).Judge("run", "--url", server.url, "--retries", "0", "--repeat", "4")
			Expect(r).To(exitWith(exit))
			Expect(server.count()).To(Equal(8))
			Expect(r.Report.Cases).To(HaveLen(2))
			Expect(r.Case("a").Outcome).To(Equal(outcome))
			Expect(r.Case("a").More().Flaky).To(Equal(flaky))
			if flaky != nil {
				Expect(r).To(say(flaky.String()))
			}
		},
		Entry("always passing", []int{passes}, 0, reports.Pass, nil),
		Entry("always failing", []int{fails}, 1, reports.Fail, nil),
		Entry("failing first", []int{fails, passes, passes, passes}, 1, reports.Fail, &reports.Flaky{Failed: 1, Runs: 4, Rate: 0.25}),
		Entry("failing last", []int{passes, passes, passes, fails}, 1, reports.Fail, &reports.Flaky{Failed: 1, Runs: 4, Rate: 0.25}),
		Entry("sometimes busy", []int{passes, busy}, 3, reports.Error, &reports.Flaky{Failed: 2, Runs: 4, Rate: 0.5}),
		Entry("all three", []int{busy, passes, fails, busy}, 1, reports.Fail, &reports.Flaky{Failed: 3, Runs: 4, Rate: 0.75}),
	)
})

var _ = Describe("--shard", func() {
	list := func(suite string, flags ...string) string {
		GinkgoHelper()
		r := rig.NewFolder(rig.Files{"suites/s.yaml": suite}).Conform(append([]string{"run", "--dry-run"}, flags...)...)
		Expect(r).To(exitWith(0))
		return r.Stdout
	}

	It("deals the same cases in every release, and those that run alone to the last", func() {
		suite := suiteOf("a", "b", "c", "d", "e", "f") + "  - {name: alone, serial: true, steps: [{http: {method: GET, path: /a}}]}\n"
		Expect(list(suite, "--shard", "1/3")).To(Equal("a (http)\nd (http)\n"))
		Expect(list(suite, "--shard", "2/3")).To(Equal("b (http)\ne (http)\n"))
		Expect(list(suite, "--shard", "3/3")).To(Equal("c (http)\nf (http)\nalone (http)\n"))
		Expect(list(suite, "--shard", "1/1")).To(Equal(list(suite)))
	})

	It("lets a shard with no cases pass", func() {
		folder, url := rig.NewFolder(rig.Files{"suites/s.yaml": suiteOf("a")}), newStage().url
		for _, shard := range []string{"1/2", "2/2"} {
			Expect(folder.Conform("run", "--url", url, "--shard", shard)).To(exitWith(0))
		}
	})
})
