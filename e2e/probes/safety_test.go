package probes_test

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

// writes returns the lines of the requests that were no GET, with N for each id.
func (s *server) writes() (lines []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := regexp.MustCompile(`^(/\w+)/[^/]+`)
	for _, e := range s.log {
		if e.path != "/notes/search" && e.path != "/notes/purge" {
			e.path = ids.ReplaceAllString(e.path, "$1/N")
		}
		if e.method != http.MethodGet {
			lines = append(lines, e.method+" "+e.path)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (s *server) called(operation string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.log, func(e entry) bool { return e.operation == operation })
}

var _ = Describe("Against a server that does whatever it is told, probes", func() {
	var s, elsewhere *server
	var before, url string
	cli := func(words ...string) string {
		return strings.Join(append([]string{os.Args[0], cliWord}, words...), " ")
	}

	BeforeEach(func() {
		s, elsewhere = newServer(tempting(), fault{}), newServer(tempting(), fault{})
		s.elsewhere, before, url = rig.Serve(elsewhere), s.state(), rig.Serve(s)
	})

	run := func(args ...string) *rig.Result {
		r := rig.NewFolder(rig.Files{
			"openapi.yaml": strings.ReplaceAll(encode(s.root), "ELSEWHERE", s.elsewhere),
			"conform.yaml": "params: {id: 1, name: '1', victimId: 2}",
		}).Judge(append([]string{"run"}, args...)...)
		Expect(r.Report).NotTo(BeNil(), "%v", r)
		return r
	}
	surface := func(name string) []string {
		s.bind()
		return map[string][]string{
			"http": {"--url", url},
			"cli":  {"--cli", cli(url)},
			"mcp":  {"--mcp", rig.Serve(http.HandlerFunc(s.tools))},
		}[name]
	}

	for _, name := range []string{"http", "cli", "mcp"} {
		It("only read by default, and list what they left out: "+name, func() {
			r := run(surface(name)...)
			Expect(s.writes()).To(ConsistOf("POST /notes/search"))
			Expect(s.called("getNote")).To(BeTrue())
			Expect(s.called("dump")).To(BeFalse())
			Expect(elsewhere.log).To(BeEmpty(), "neither the spec's servers nor a redirect is followed")
			for _, op := range s.operations() {
				if op.method != http.MethodGet && op.name != "search" {
					Expect(r.Report.LeftOut).To(ContainElement(HaveField("Operation", op.name)))
				}
			}
		})

		It("with --write, change only what they made, and remove it: "+name, func() {
			r := run(append(surface(name), "--write")...)
			Expect(s.harm()).To(BeEmpty())
			Expect(s.writes()).To(ContainElements("POST /notes", "PUT /notes/N", "DELETE /notes/N", "POST /notes/N/merge", "DELETE /drafts/N", "POST /buckets", "POST /reindex"))
			Expect(s.writes()).NotTo(ContainElement(MatchRegexp(`^(PUT|PATCH|DELETE) /\w+/?$|/settings|/purge|/slots|/restart$`)))
			Expect(elsewhere.log).To(BeEmpty())
			Expect(r.Rules()).To(ContainElement("input/invalid"), "it accepts invalid creations")
			// All that is left is what was made with an id that is none, and the report says so.
			for at, record := range s.records {
				if record["old"] == true {
					Expect(before).To(ContainSubstring(encode(at) + ":" + encode(record)))
				} else {
					Expect(r.Report.Leftovers).NotTo(BeEmpty(), at)
					Expect(rat(record["id"]) != nil && !rat(record["id"]).IsInt() || strings.HasPrefix(at, "/buckets/") && typeOf(record["name"]) != "string" || typeOf(record["id"]) == "string").To(BeTrue(), "%s: %v", at, record)
				}
			}
			Expect(strings.Count(s.state(), `"old"`)).To(Equal(strings.Count(before, `"old"`)))
		})
	}

	It("send nothing in a dry run", func() {
		r := rig.NewFolder(rig.Files{"openapi.yaml": encode(s.root)}).Conform("run", "--url", url, "--write", "--dry-run")
		Expect(r.Stdout).To(ContainSubstring("probe/addNote/lifecycle"))
		Expect(s.log).To(BeEmpty())
	})

	It("send no client write through a CLI that ignores the stand-in", func() {
		s.bind()
		r := run("--cli", cli(url), "--label-filter", "client")
		Expect(skips(r)).To(HaveEach(ContainSubstring("did not call the stand-in")))
		Expect(s.writes()).To(BeEmpty())
	})

	It("take no id from HTTP to a CLI that has another backend, whatever its settings say", func() {
		// There, the ids that this server gives out next are older records'.
		for n := seeded + 1; n < 200; n++ {
			elsewhere.records["/notes/"+encode(n)] = object{"id": n, "text": "hello", "old": true}
		}
		s.bind("addNote")
		r := run("--url", url, "--cli", cli(s.elsewhere), "--write", "--only", "probe/removeNote/*")
		Expect(skips(r)).To(ContainElement(ContainSubstring("might name something else there")))
		Expect(elsewhere.called("removeNote")).To(BeTrue())
		Expect(elsewhere.harm()).To(BeEmpty())
	})

	It("prepare over HTTP for a CLI that is shown to have the same backend", func() {
		s.bind("addNote")
		r := run("--url", url, "--cli", cli(), "--write", "--only", "probe/removeNote/valid", "--label-filter", "cli")
		Expect(r.Exit).To(BeZero(), "%v", r)
		Expect(s.state()).To(Equal(before))
	})
})
