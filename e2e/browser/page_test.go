//go:build real

package browser_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

const (
	causes = ".cause > summary .name"
	cases  = ".case .name"
)

// sample returns a run with one of everything.
func sample() *reports.Report {
	GinkgoHelper()
	r, err := reports.Read(filepath.Join(rig.Root(), "reports", "testdata", "run.json"))
	Expect(err).NotTo(HaveOccurred())
	return r
}

// rendered returns a folder in which conform has made report.html of some runs.
func rendered(runs ...*reports.Report) *rig.Folder {
	GinkgoHelper()
	folder, args := rig.NewFolder(nil), []string{"report", "--report", "html:report.html"}
	for i, r := range runs {
		var text strings.Builder
		Expect(reports.WriteJSON(&text, r)).To(Succeed())
		args = append(args, fmt.Sprint(i, ".json"))
		folder.Write(rig.Files{args[len(args)-1]: text.String()})
	}
	result := folder.Conform(args...)
	Expect(result.Exit).To(Equal(reports.ExitFailed), "%v", result)
	return folder
}

var _ = Describe("the page of one run", func() {
	It("opens on the verdict, and on the widest cause with all that explains it", func() {
		t := open(rendered(sample()))
		Eventually(t.texts("h1")).Should(ConsistOf("Does not conform"))
		Eventually(t.texts(".codes tbody tr")).Should(HaveExactElements(
			MatchRegexp("NOT_FOUND.*conforms.*broken"), MatchRegexp("TASK_OWNED.*broken.*never seen"), MatchRegexp("GONE.*never seen.*never seen")))
		Eventually(t.texts(causes)).Should(HaveExactElements("code/status", "envelope/request-id-varies", "http/allow-on-405", "exit/for-code"))
		Eventually(t.texts(".promise code")).Should(ContainElement("TASK_OWNED: {status: 409, exit: 3}"))
		Eventually(t.texts(".diff .fail mark")).Should(ConsistOf("403"))
		Eventually(t.texts(".sides pre")).Should(ContainElement(ContainSubstring(`"revision": 12345678901234567890`)))
		Eventually(t.texts(".command pre")).Should(ConsistOf(ContainSubstring("--only claim/second-agent"), HavePrefix("curl")))
		t.picture("run")

		By("showing another case of the cause")
		t.do(chromedp.SendKeys(chromedp.CSS(".occurrence"), "claim/r"))
		Eventually(t.texts(".command pre")).Should(ContainElement(ContainSubstring("--only claim/race")))

		By("going from a broken cell to its findings")
		t.click(`.codes [data-surface="cli"]`)
		Eventually(t.texts(causes)).Should(ConsistOf("exit/for-code"))
		Eventually(t.texts(cases)).Should(ConsistOf("task/unknown-id"))

		By("going from a count to its cases")
		t.click(`[data-outcome="error"]`)
		Eventually(t.texts(cases)).Should(ConsistOf("wait/runs-out"))
		t.click(".case > summary")
		Eventually(t.texts(".case .reason")).Should(ConsistOf(HavePrefix("the target is busy")))
	})

	It("works by keyboard", func() {
		t := open(rendered(sample()))
		Eventually(t.texts(causes)).Should(HaveLen(4))
		t.press("jj\r")
		Eventually(t.texts(".diff pre")).Should(ContainElement("a new request id for each request"))
		t.search("ALLOW header")
		Eventually(t.texts(causes)).Should(ConsistOf("http/allow-on-405"))
		Eventually(t.texts(cases)).Should(ConsistOf("probe/wrong-method/tasks"))
		t.press("\tc") // the surface
		Eventually(t.texts(".empty")).Should(ConsistOf("Nothing matches.", "Nothing matches."))
		t.press("\t\t\r") // Clear
		Eventually(t.texts(cases)).Should(HaveLen(8))
	})

	It("fits a phone, and follows its dark theme until told otherwise", func() {
		dark := command(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
		t := open(rendered(sample()), dark, chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile))
		Eventually(t.texts(".sides")).Should(HaveLen(1))
		Expect(value[int](t, "document.documentElement.scrollWidth")()).To(Equal(360))
		background := value[string](t, "getComputedStyle(document.body).backgroundColor")
		Expect(background()).To(Equal("rgb(13, 16, 22)"))
		t.picture("phone")
		t.click("#theme")
		Eventually(background).Should(Equal("rgb(244, 245, 248)"))
	})

	It("still tells what failed where scripts are forbidden", func() {
		t := open(rendered(sample()), command(emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
		Eventually(t.texts("pre")).Should(ConsistOf(ContainSubstring("want   409 for TASK_OWNED")))
		Expect(t.texts("input")()).To(BeEmpty())
	})

	It("shows a server's markup as text, and has a policy that would stop it otherwise", func() {
		const markup = `</script><img src=x onerror="document.title='run'"><b id=injected>`
		url := rig.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Note", markup)
			http.Error(w, markup+"\x1b[2J\u202e", http.StatusTeapot)
		}))
		folder := rig.NewFolder(rig.Files{"suite.yaml": "cases: [{name: <i>tea</i>, steps: [{http: {method: GET, path: /}}]}]"})
		Expect(folder.Conform("run", "suite.yaml", "--url", url, "--name", markup, "--report", "html:report.html").Exit).To(Equal(reports.ExitFailed))
		t := open(folder)
		Eventually(t.texts(".sides pre")).Should(ContainElements(ContainSubstring("X-Note: "+markup), HavePrefix(markup+`\x1b[2J\u202e`)))
		Expect(value[int](t, "document.querySelectorAll('img, i, #injected').length")()).To(BeZero())

		Expect(value[string](t, `document.body.innerHTML = "<b>"`)()).Error().To(MatchError(ContainSubstring("TrustedHTML")))
		Eventually(t.takeTroubles).Should(ContainElement(ContainSubstring("TrustedHTML")))
	})

	It("draws only a screenful of 10,000 failures, and finds the last", func() {
		r := sample()
		model := r.Cases[1]
		for i := range 10_000 {
			c := model
			c.Name, c.Detail = fmt.Sprintf("row/%d/end", i), new(*model.Detail)
			c.Rerun = "conform run --only " + c.Name
			r.Cases = append(r.Cases, c)
		}
		t := open(rendered(r))
		Eventually(t.texts(".cases [role=status]")).Should(ConsistOf("10,008 cases"))
		Expect(value[int](t, "document.querySelectorAll('*').length")()).To(BeNumerically("<", 2000))
		t.click(".cases .more")
		Eventually(t.texts(cases)).Should(HaveLen(50))
		t.search("row/9999/")
		Eventually(t.texts(cases)).Should(ConsistOf("row/9999/end"))
		Eventually(t.texts(".cause .command pre")).Should(ContainElement("conform run --only row/9999/end"))
		t.click(".case > summary")
		Eventually(t.texts(".case .command pre")).Should(ContainElement("conform run --only row/9999/end"))
	})
})

var _ = It("sets vendors side by side, each with its own trend", func() {
	var runs []*reports.Report
	for day := range 3 {
		r := sample()
		r.Started, r.Findings = r.Started.AddDate(0, 0, day), r.Findings[:day/2]
		runs = append(runs, r)
	}
	other := sample()
	other.Name, other.Cases, other.Findings = "globex", other.Cases[:2], nil
	t := open(rendered(append(runs, other)...))
	Eventually(t.texts(".comparison thead th")).Should(HaveExactElements("acme", "globex"))
	Eventually(t.texts(".comparison .rules tr:first-child > *")).Should(HaveExactElements("code/status", "FAIL 2", "FAIL 1"))
	Eventually(t.texts(".trend .rules tr:nth-child(2) > *")).Should(HaveExactElements("envelope/request-id-varies", "–", "–", "FAIL 1"))
	Eventually(t.texts(cases)).Should(HaveLen(8))
	t.picture("vendors")
	t.click(`.tabs [data-run="1"]`)
	Eventually(t.texts(cases)).Should(HaveLen(2))
	Expect(t.texts(".trend")()).To(BeEmpty())
})
