//go:build real

package real_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/e2e/real/servers"
	"github.com/conform/conform/reports"
)

var _ = Describe("Alertmanager", Ordered, ContinueOnFailure, func() {
	var p *project
	BeforeAll(func() {
		p = open("alertmanager", "--spec", servers.AlertmanagerSpec(), "--url", servers.Alertmanager())
	})

	It("passes where it follows its Swagger 2 document", func() {
		p.passes("--no-probes", "correct.yaml")
	})

	It("is reported where it does not", func() {
		r := p.run(1, "--no-probes", "deviations.yaml")
		Expect(r.Case("malformed-json").Findings).To(ConsistOf(finding("spec/body", `"code":400`)))
		Expect(r.Case("alert-without-labels").Findings).To(ConsistOf(finding("spec/status", "422")))
		Expect(r.Case("delete-unknown-silence").Findings).To(ConsistOf(finding("spec/server-error", "500")))
	})

	It("gives away its undocumented 422 and its 500 to probes alone", func() {
		r := p.run(1, "--contract", "probed.yaml", "--write")
		Expect(r.Case("probe/postAlerts/valid").Outcome).To(Equal(reports.Pass))
		Expect(findingsOf(r, "postAlerts")).To(ContainElement(finding("spec/status", "422")))
		Expect(findingsOf(r, "deleteSilence")).To(ContainElement(finding("spec/server-error", "500")))
		Expect(findingsOf(r, "getStatus")).To(BeEmpty())
		Expect(findingsOf(r, "getReceivers")).To(BeEmpty())
	})
})

var _ = Describe("docker-registry", Ordered, ContinueOnFailure, func() {
	var p *project
	BeforeAll(func() { p = open("registry", "--contract", "contract.yaml", "--url", servers.Registry()) })

	It("passes where it follows its reference", func() {
		r := p.passes("--no-probes", "correct.yaml")
		Expect(r.Report.Coverage.Codes.Seen).To(ConsistOf("BLOB_UNKNOWN", "DIGEST_INVALID", "MANIFEST_INVALID", "MANIFEST_UNKNOWN", "NAME_UNKNOWN"))
	})

	It("is reported where it does not", func() {
		r := p.run(1, "deviations.yaml")
		Expect(r.Case("unknown-upload").Findings).To(ConsistOf(finding("code/status", "404")))
		Expect(r.Case("unknown-route").Findings).To(ConsistOf(finding("envelope/shape", "page not found")))
	})

	It("is only warned of a plain-text 404 that no suite asked for", func() {
		Expect(p.run(0, "correct.yaml").Rules()).To(ConsistOf("envelope/shape"))
	})
})

var _ = Describe("Prometheus", Ordered, ContinueOnFailure, func() {
	var p *project
	BeforeAll(func() { p = open("prometheus", "--contract", "contract.yaml", "--url", servers.Prometheus()) })

	It("passes a contract that has no spec, with every code seen", func() {
		p.passes("--no-probes", "--min-coverage", "codes=100", "correct.yaml")
	})

	It("fails a contract that gives a code another status", func() {
		r := p.spoil("contract.yaml", "{status: 422}", "{status: 400}")
		Expect(failures(r)).To(ConsistOf("query/cannot-be-evaluated"))
		Expect(r.Rules()).To(ConsistOf("code/status"))
	})
})

var _ = Describe("FastAPI", Ordered, ContinueOnFailure, func() {
	var p *project
	BeforeAll(func() {
		p = open("fastapi")
		p.Env = append(p.Env, "SHOP_URL="+servers.FastAPI(), "SHOP_PASSWORD="+servers.FastAPIPassword)
	})

	It("passes with a fetched spec, two logins, and both forms of detail", func() {
		p.passes("--no-probes", "correct.yaml")
	})

	It("is reported for a plain-text 500, without the password", func() {
		r := p.run(1, "--no-probes", "deviations.yaml")
		Expect(r.Case("infinite-integer").Findings).To(ContainElements(
			finding("spec/server-error", "500"), finding("envelope/shape", "Internal Server Error")))
		Expect(r.String()).NotTo(ContainSubstring(servers.FastAPIPassword))
	})

	It("raises no alarm in probes that only read", func() {
		Expect(p.run(0).Rules()).To(BeEmpty())
	})

	It("fails probes that write only on the integer that it coerces", func() {
		r := p.run(1, "--write")
		Expect(failures(r)).To(ConsistOf(
			"probe/create_item_items_post/invalid/body.quantity", "probe/replace_item_items__item_id__put/invalid/body.quantity"))
		Expect(r.Report.Coverage.Operations.Missing).To(BeEmpty())
		Expect(r.Report.Leftovers).To(BeEmpty())
	})
})

var _ = Describe("Fiber's idempotency middleware, with no suite", func() {
	It("is reported for replaying another body, and for sharing a key between users", func() {
		r := open("fiber", "--url", servers.Fiber()).run(1)
		Expect(r.Rules()).To(ConsistOf("idempotency/mismatch", "idempotency/scope"))
		Expect(r.Case("probe/placeOrder/idempotency/race").Outcome).To(Equal(reports.Pass))
	})

	It("is cleared of sharing a key once it has a KeyScope", func() {
		r := open("fiber", "--url", servers.Fiber("-scoped")).run(1)
		Expect(r.Rules()).To(ConsistOf("idempotency/mismatch"))
		Expect(r.Case("probe/placeOrder/idempotency/scope").Outcome).To(Equal(reports.Pass))
	})
})
