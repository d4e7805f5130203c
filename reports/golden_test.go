package reports_test

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/reports"
)

// earlier returns the sample as it was a night before.
func earlier() *reports.Report {
	r := sample()
	r.Name, r.Started, r.Findings = "globex", r.Started.AddDate(0, 0, -1), nil
	r.Cases[0] = failed("task/is-created", finding("spec/body", "$.id to be a string", 40))
	r.Cases[1], r.Cases[5] = passed("claim/second-agent"), passed("wait/runs-out")
	r.Coverage.Codes.Seen, r.Coverage.Codes.Missing = []string{"GONE", "NOT_FOUND", "TASK_OWNED"}, nil
	r.Conclude()
	return r
}

func withTrend(write format) format {
	return func(w io.Writer, r *reports.Report) error {
		r.History = []reports.Night{earlier().Night()}
		return write(w, r)
	}
}

// asMarkup leaves out of a page what does not come from the run.
func asMarkup(w io.Writer, r *reports.Report) error {
	fixed := regexp.MustCompile(`(?s)<style>.*?</script>|sha256-[^&]*(&#43;[^&]*)*|"rules":\{.*?\}\}`)
	_, err := io.WriteString(w, fixed.ReplaceAllString(render(asHTML, r), "..."))
	return err
}

var _ = DescribeTable("a format matches its golden file, which UPDATE=1 rewrites", func(name string, write format) {
	got := render(write, sample())
	if os.Getenv("UPDATE") != "" {
		Expect(os.WriteFile("testdata/"+name, []byte(got), 0o600)).To(Succeed())
	}
	want, err := os.ReadFile("testdata/" + name)
	Expect(err).NotTo(HaveOccurred())
	Expect(got).To(Equal(string(want)))
},
	func(name string, _ format) string { return name },
	Entry(nil, "run.json", reports.WriteJSON),
	Entry(nil, "run.txt", asConsole),
	Entry(nil, "run.xml", asJUnit),
	Entry(nil, "run.md", withTrend(asMarkdown)),
	Entry(nil, "run.html", withTrend(asMarkup)),
	Entry(nil, "annotations.txt", asAnnotations),
	Entry(nil, "diff.txt", changeFrom(earlier, diffOnConsole)),
	Entry(nil, "diff.md", changeFrom(earlier, reports.WriteDiffMarkdown)),
	Entry(nil, "vendors.txt", func(w io.Writer, r *reports.Report) error {
		return reports.WriteComparison(w, []*reports.Report{r, earlier()}, false)
	}),
)

var _ = Describe("a run where everything fails", func() {
	// Each case breaks a promise of its own, and only the last breaks a second rule.
	wreck := func() *reports.Report {
		var cases []reports.Case
		for i := range 300 {
			cases = append(cases, failed(fmt.Sprint("case/", i), finding("spec/body", strings.Repeat("é", 300), i)))
		}
		return run(append(cases, failed("last", finding("leak/credential", "no credential", 1)))...)
	}

	It("fits on the console, and hides no rule", func() {
		text := render(asConsole, wreck())
		Expect(strings.Count(text, "\n")).To(BeNumerically("<", 200))
		Expect(text).To(ContainSubstring("FAIL last (http)  leak/credential"))
		Expect(text).To(ContainSubstring("and 281 more (281 of spec/body)"))
	})

	It("fits in a comment, however many runs there are, and says that it was cut", func() {
		for _, n := range []int{1, 2, 40} {
			var text strings.Builder
			runs := make([]*reports.Report, n)
			for i := range runs {
				runs[i] = wreck()
			}
			Expect(reports.WriteMarkdown(&text, runs...)).To(Succeed())
			Expect(text.Len()).To(BeNumerically("<=", reports.MarkdownBytes))
			Expect(strings.Count(text.String(), "Does not conform")).To(Equal(n))
			Expect(text.String()).To(And(ContainSubstring("leak/credential"), HaveSuffix("holds it all.\n")))
		}
	})

	It("has no more annotations than GitHub shows", func() {
		text := render(asAnnotations, wreck())
		Expect(strings.Count(text, "\n")).To(Equal(10))
		Expect(text).To(ContainSubstring("leak/credential"))
	})
})

var _ = It("colours only labels, and moves no column", func() {
	coloured := render(asColours, sample())
	Expect(coloured).To(HavePrefix("\x1b[31;1mFAIL"))
	Expect(regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "")).To(Equal(render(asConsole, sample())))
})

var _ = DescribeTable("two reasons for a skip", func(first, second string, groups int) {
	r := run(ended("probe/getTask/valid", reports.Skip, first), ended("probe/getLease/valid", reports.Skip, second))
	Expect(r.Ended(reports.Skip)).To(HaveLen(groups))
},
	Entry("merge over UUIDs", "no 52ed0a25-69f2-4216-8b61-45f0eecbc3ab here", "no debe98c1-3076-4c1f-b5d6-b5f0eecbc3ab here", 1),
	Entry("merge over counters", `"no task t_8."`, `"no task t_19."`, 1),
	Entry("merge over ${unique}", "no t-ujmreqalmxyz", "no t-ue5r7eokrgjd", 1),
	Entry("merge over ports and times", "read 127.0.0.1:40112 at 11:02:59", "read 127.0.0.1:40118 at 11:03:00", 1),
	Entry("merge over their own operations", "no request of getTask worked", "no request of getLease worked", 1),
	Entry("stay apart by status", "it answered 401", "it answered 403", 2),
	Entry("stay apart by a name with a digit", "needs address1", "needs address2", 2),
)
