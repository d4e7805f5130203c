package conformtest_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/conform/conform/conformtest"
)

func TestConformtest(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "conformtest")
}

func answer(target string, status int, body string) *http.Response {
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Content-Type", "application/json")
	recorder.WriteHeader(status)
	_, _ = recorder.WriteString(body)
	response := recorder.Result()
	response.Request = httptest.NewRequest(http.MethodGet, target, nil)
	response.Request.Header.Set("Authorization", "Bearer a-long-secret")
	return response
}

var _ = Describe("the matchers", func() {
	var api *conformtest.Contract
	BeforeEach(func() {
		var err error
		api, err = conformtest.Load(conformtest.Options{Spec: "testdata/openapi.yaml"})
		Expect(err).NotTo(HaveOccurred())
	})
	failure := func(response *http.Response, m types.GomegaMatcher) error {
		return InterceptGomegaFailure(func() { Expect(response).To(m) })
	}

	It("accept an answer with or without the spec's base path, and leave its body", func() {
		for _, target := range []string{"/v1/doors/1", "/doors/1"} {
			response := answer(target, 200, `{"open":true}`)
			Expect(response).To(And(api.Conform(), Not(api.HaveCode("NO_DOOR")), Not(api.BeRefusal("locked"))))
			Expect(io.ReadAll(response.Body)).To(MatchJSON(`{"open":true}`))
		}
	})

	It("say which promise is broken, and show no secret", func() {
		err := failure(answer("/doors/1", 200, `{"open":"a-long-secret"}`), api.Conform())
		Expect(err).To(MatchError(And(ContainSubstring("spec/body"), ContainSubstring("openapi.yaml:"), ContainSubstring("leak/credential"))))
		Expect(err.Error()).NotTo(ContainSubstring("a-long-secret"))
	})

	It("know a code and a refusal", func() {
		Expect(answer("/doors/1", 404, `{"code":"NO_DOOR","id":"r1"}`)).To(And(api.Conform(), api.HaveCode("NO_DOOR")))
		Expect(answer("/doors/1", 200, `{"open":false,"key":"ask"}`)).To(And(api.Conform(), api.BeRefusal("locked")))
		Expect(failure(answer("/doors/1", 404, `{"code":"NO_DOOR","id":"r1"}`), api.HaveCode("BROKEN"))).To(MatchError(ContainSubstring("404 NO_DOOR")))
	})

	It("take a server error only where it is asked for", func() {
		Expect(answer("/doors/1", 500, `{"code":"BROKEN","id":"r1"}`)).To(And(api.HaveCode("BROKEN"), Not(api.Conform())))
	})

	DescribeTable("fail also when negated", func(says string, match func() (*http.Response, types.GomegaMatcher)) {
		response, m := match()
		Expect(failure(response, m)).To(MatchError(ContainSubstring(says)))
		Expect(failure(response, Not(m))).To(MatchError(ContainSubstring(says)))
	},
		Entry("on a code with the wrong status", "code/status", func() (*http.Response, types.GomegaMatcher) {
			return answer("/doors/1", 500, `{"code":"NO_DOOR","id":"r1"}`), api.HaveCode("NO_DOOR")
		}),
		Entry("on a refusal with no alternative", "refusal/schema", func() (*http.Response, types.GomegaMatcher) {
			return answer("/doors/1", 200, `{"open":false}`), api.BeRefusal("locked")
		}),
		Entry("on a mistyped code", `did you mean "NO_DOOR"`, func() (*http.Response, types.GomegaMatcher) {
			return answer("/doors/1", 200, `{"open":true}`), api.HaveCode("NO_DOR")
		}),
		Entry("on a success that no operation has", "no such operation", func() (*http.Response, types.GomegaMatcher) {
			return answer("/api/doors/1", 200, `{"open":true}`), api.Conform()
		}),
		Entry("on a response with no request", "Request", func() (*http.Response, types.GomegaMatcher) {
			return &http.Response{Body: io.NopCloser(strings.NewReader(""))}, api.Conform()
		}),
	)

	It("take another base path from URL", func() {
		api, err := conformtest.Load(conformtest.Options{Spec: "testdata/openapi.yaml", URL: "/api"})
		Expect(err).NotTo(HaveOccurred())
		Expect(answer("/api/doors/1", 200, `{"open":true}`)).To(api.Conform())
	})

	DescribeTable("refuse a flag that only the command acts on", func(flag string) {
		Expect(conformtest.Load(conformtest.Options{Spec: "../openapi.yaml", Flags: []string{flag}})).Error().To(MatchError(ContainSubstring("for the command only")))
	}, Entry(nil, "--dry-run"), Entry(nil, "--report=junit:r.xml"))

	It("cannot be had without a contract", func() {
		Expect(conformtest.Load(conformtest.Options{})).Error().To(MatchError(ContainSubstring("no spec")))
	})
})
