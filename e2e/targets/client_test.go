//go:build unix

package targets_test

import (
	"net/http"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

// fetchWord makes the test binary a tiny HTTP client, whose exit is the status's first digit.
const fetchWord = "fetch"

func fetch(method, url string) (exit int) {
	request, _ := http.NewRequest(method, url, nil) // a bad URL ends in a panic, and so in a failed test
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 1
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest {
		return 0
	}
	return response.StatusCode / 100
}

var _ = Describe("A CLI before the stand-in", func() {
	const contract = `envelope: {code: $.code}
codes: {GONE: {status: 410, exit: 4, retryable: false}, BROKEN: {status: 500, exit: 5, retryable: false}}
cli: {errors: none, backend: {env: API}}
operations: {GET /a: {cli: [GET, /a]}, POST /a: {cli: [POST, /a]}, GET /b: {cli: [GET, /b]}}`
	probe := func(text string) *rig.Result {
		f := rig.NewFolder(rig.Files{"contract.yaml": contract})
		return f.Judge(script(f, "ask() { "+os.Args[0]+" "+fetchWord+` "$@"; }; `+text, "run", "--contract", "contract.yaml", "--label-filter", "client")...)
	}

	It("may first ask for something that the contract does not have", func() {
		r := probe(`ask GET $API/version || exit 9; ask $1 $API$2`)
		Expect(r.Rules()).To(BeEmpty(), "%v", r)
		Expect(r.Report.Cases).To(HaveEach(HaveField("Outcome", reports.Pass)))
		Expect(r.Report.Coverage.Codes.Missing).To(BeEmpty())
	})

	It("sends no write, and covers no code, if only that reaches the stand-in", func() {
		var seen log
		elsewhere := serve(func(_ http.ResponseWriter, r *http.Request) { seen.add(r.Method) })
		r := probe(`ask GET $API/version; ask $1 ` + elsewhere + `$2`)
		Expect(r.Report.Cases).To(HaveEach(HaveField("Outcome", reports.Skip)))
		Expect(r.Report.Coverage.Codes.Seen).To(BeEmpty())
		Expect(seen.all()).To(HaveEach(http.MethodGet))
	})

	It("fails if one command alone retries what is not retryable", func() {
		r := probe(`[ $2 = /b ] && ask $1 $API$2; ask $1 $API$2`)
		Expect(r.Case("probe/client/no-retry/GET /b").Findings).To(ConsistOf(HaveField("Rule", "client/no-retry")))
	})
})

var _ = DescribeTable("A CLI that prints no envelope has the code that its exit stands for", func(exit string, outcome reports.Outcome) {
	f := suite(1, `{exec: {args: []}, expect: {code: GONE}}`)
	f.Write(rig.Files{"contract.yaml": "envelope: {code: $.code}\ncodes: {GONE: {exit: 4}, BAD: {exit: 2}}\ncli: {errors: none}"})
	Expect(run(f, script(f, "exit "+exit, "--contract", "contract.yaml")...).Case("c1").Outcome).To(Equal(outcome))
}, Entry("4", "4", reports.Pass), Entry("2", "2", reports.Fail), Entry("0", "0", reports.Fail))
