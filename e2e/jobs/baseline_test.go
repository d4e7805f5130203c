package jobs_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

var _ = Describe("a baseline", func() {
	var (
		server *stage
		folder *rig.Folder
	)
	run := func(flags ...string) *rig.Result {
		GinkgoHelper()
		return folder.Judge(append([]string{"run", "--url", server.url, "--retries", "0", "--baseline", "known.yaml"}, flags...)...)
	}
	entry := func(name, more string) string {
		return fmt.Sprintf("  - {case: %s, surface: http, rule: expect/success%s}\n", name, more)
	}
	know := func(entries ...string) {
		folder.Write(rig.Files{"known.yaml": "format: 1\nentries:\n" + strings.Join(entries, "")})
	}
	BeforeEach(func() {
		server, folder = newStage(), rig.NewFolder(rig.Files{"suites/s.yaml": suiteOf("a", "b", "c", "d", "e", "f")})
		server.answer("a", fails)
	})

	It("is written by --update-baseline, and then excuses those failures alone", func() {
		Expect(run()).To(And(exitWith(2), say("--update-baseline writes it")))
		Expect(run("--update-baseline")).To(exitWith(0))
		r := run()
		Expect(r).To(And(exitWith(0), say("1 known")))
		Expect(r.Case("a").Outcome).To(Equal(reports.Known))

		server.answer("b", fails)
		r = run()
		Expect(r).To(exitWith(1))
		Expect(r.Case("b").Outcome).To(Equal(reports.Fail))
	})

	It("does not excuse another rule, or the same case on another surface", func() {
		know("  - {case: a, surface: cli, rule: expect/success}\n")
		Expect(run()).To(exitWith(1))
		know(entry("a", ""))
		server.answer("a", 500)
		r := run()
		Expect(r).To(exitWith(1))
		Expect(r.Case("a").Outcome).To(Equal(reports.Fail))
	})

	It("fails once an entry's case no longer does, until it is updated", func() {
		know(entry("a", ""), entry("b", ""))
		Expect(run()).To(And(exitWith(1), say("stale baseline entry: expect/success in b (http)")))
		Expect(run("--only", "a")).To(exitWith(0))
		Expect(run("--update-baseline")).To(exitWith(0))
		Expect(folder.Read("known.yaml")).To(And(ContainSubstring("case: a"), Not(ContainSubstring("case: b"))))
	})

	It("keeps an entry whose step a new failure has kept from running", func() {
		folder.Write(rig.Files{"suites/a.yaml": "cases: [{name: two, steps: [{http: {path: /b}, expect: {status: 200}}, {http: {path: /a}}]}]"})
		know(entry("two", ""))
		Expect(run("--only", "two")).To(exitWith(0))
		server.answer("b", fails)
		Expect(run("--only", "two")).To(And(exitWith(1), Not(say("stale"))))
	})

	It("holds until its expiry, which an update does not lift", func() {
		know(entry("a", ", expires: "+time.Now().UTC().AddDate(0, 0, 1).Format(time.DateOnly)))
		Expect(run()).To(exitWith(0))
		know(entry("a", ", expires: 2020-02-29"))
		Expect(run()).To(And(exitWith(1), say("held until 2020-02-29")))
		Expect(run("--update-baseline")).To(exitWith(1))
		Expect(run()).To(And(exitWith(1), say("held until 2020-02-29")))
	})

	It("neither excuses an error nor takes it for a mend", func() {
		know(entry("a", ""))
		server.answer("a", busy)
		Expect(run()).To(exitWith(3))
		Expect(run("--update-baseline")).To(exitWith(3))
		Expect(folder.Read("known.yaml")).To(ContainSubstring("case: a"))
	})

	It("does not excuse an error among repeats", func() {
		know(entry("a", ""))
		for _, turns := range [][]int{{fails, busy}, {busy, fails}} {
			server.answer("a", turns...)
			Expect(run("--repeat", "2")).To(exitWith(3))
		}
	})

	It("keeps reasons and comments through an update", func() {
		folder.Write(rig.Files{"known.yaml": "\ufeff" + strings.ReplaceAll(`# Ask the API team first.
format: 1
entries:
  - {case: b, surface: http, rule: expect/success, reason: &why "the router: #12"} # mended
  # Seen since the upgrade.
  - case: c
    surface: http
    rule: expect/success # only at night
    reason: *why
    expires: 2999-01-01
  - {case: d, surface: http, rule: expect/success} # on one line
`, "\n", "\r\n")})
		server.answer("c", fails)
		server.answer("d", fails)
		Expect(run("--update-baseline")).To(exitWith(0))
		const updated = `# Ask the API team first.
format: 1
entries:
  - case: a
    surface: http
    rule: expect/success
  # Seen since the upgrade.
  - case: c
    surface: http
    rule: expect/success # only at night
    reason: 'the router: #12'
    expires: "2999-01-01"
  - {case: d, surface: http, rule: expect/success} # on one line
`
		Expect(folder.Read("known.yaml")).To(Equal(updated))
		Expect(run("--update-baseline")).To(exitWith(0))
		Expect(folder.Read("known.yaml")).To(Equal(updated))
	})

	DescribeTable("loses no entry of a case that an update did not run",
		func(flags ...string) {
			var entries []string
			for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
				entries = append(entries, entry(name, ", reason: why-"+name))
			}
			know(entries...)
			server.answer("a", passes)
			r := run(append(flags, "--update-baseline")...)
			Expect(r).To(exitWith(0))
			Expect(len(r.Report.Cases)).To(And(BeNumerically(">", 0), BeNumerically("<", 6)))
			Expect(strings.Count(folder.Read("known.yaml"), "reason: why-")).To(Equal(6 - len(r.Report.Cases)))
			for _, c := range r.Report.Cases {
				Expect(folder.Read("known.yaml")).NotTo(ContainSubstring("why-" + c.Name))
			}
		},
		Entry("--only", "--only", "b"),
		Entry("--shard", "--shard", "1/2"),
	)

	It("holds a run-wide entry stale only after a run that could have shown it", func() {
		server.url = rig.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprintf(w, `{"code": "GONE", "id": "%s"}`, map[bool]string{false: "constant", true: rand.Text()}[strings.HasPrefix(r.URL.Path, "/mended")])
		}))
		const step = "{http: {method: GET, path: /x}, expect: {code: GONE}}"
		folder.Write(rig.Files{
			"conform.yaml":  "{contract: contract.yaml, no-probes: true}",
			"contract.yaml": "envelope: {code: $.code, requestId: $.id}",
			"suites/s.yaml": "cases: [{name: many, steps: [" + strings.Repeat(step+", ", 5) + step + "]}]",
			"one.yaml":      "cases: [{name: one, steps: [" + step + "]}]",
		})
		Expect(run("--strict", "--update-baseline")).To(exitWith(0))
		Expect(run("one.yaml", "--update-baseline")).To(exitWith(0))
		Expect(folder.Read("known.yaml")).To(ContainSubstring("envelope/request-id-varies"))
		server.url += "/mended"
		Expect(run()).To(And(exitWith(1), say("envelope/request-id-varies over the run no longer fails")))
	})

	It("tells of an entry whose case is gone, and keeps it", func() {
		know(entry("a", ""), entry("renamed", ""))
		Expect(run("--update-baseline")).To(And(exitWith(0), say("does not have; remove those that are gone: expect/success in renamed (http)")))
		Expect(folder.Read("known.yaml")).To(ContainSubstring("renamed"))
		Expect(run("--only", "a")).NotTo(say("renamed"))
	})

	It("may start as an empty file, and may be JSON", func() {
		for _, name := range []string{"known.yaml", "known.json"} {
			folder.Write(rig.Files{name: ""})
			Expect(run("--baseline", name, "--update-baseline")).To(exitWith(0))
			Expect(run("--baseline", name)).To(And(exitWith(0), say("1 known")))
		}
		Expect(folder.Read("known.json")).To(MatchJSON(`{"format": 1, "entries": [{"case": "a", "surface": "http", "rule": "expect/success"}]}`))
	})

	DescribeTable("with a mistake is refused, and is not written over",
		func(text, message string) {
			folder.Write(rig.Files{"known.yaml": text})
			Expect(run("--update-baseline")).To(And(exitWith(2), say(message)))
			Expect(folder.Read("known.yaml")).To(Equal(text))
			Expect(server.count()).To(BeZero())
		},
		Entry("a later format", "format: 2\nitems: []\n", "upgrade it"),
		Entry("some other file", suiteOf("a"), `"format"`),
		Entry("a slip in a rule", "format: 1\nentries: [{case: a, surface: http, rule: expect/succest}]\n", `did you mean "expect/success"?`),
		Entry("no case", "format: 1\nentries: [{surface: http, rule: expect/success}]\n", "a surface but no case"),
		Entry("a bad date", "format: 1\nentries:\n"+entry("a", ", expires: 03/04/2030"), "known.yaml:3:"),
		Entry("an entry twice", "format: 1\nentries:\n"+entry("a", "")+entry("a", ", reason: x"), "a second entry"),
	)
})
