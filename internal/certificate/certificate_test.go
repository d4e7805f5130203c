package certificate

import (
	"crypto/ed25519"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/reports"
)

func TestCertificate(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "certificate")
}

func fixedKey() PrivateKey {
	secret := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	return PrivateKey{PublicKey{ed25519.PublicKey(secret[ed25519.SeedSize:])}, secret}
}

func statementOf(name string, findings ...reports.Finding) *Statement {
	GinkgoHelper()
	s, err := New(&reports.Report{
		Verdict: reports.Pass, Name: name, Started: time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC),
		Cases: []reports.Case{{Name: "a", Surface: core.HTTP, Outcome: reports.Pass, Findings: findings}},
	}, nil)
	Expect(err).NotTo(HaveOccurred())
	return s
}

var _ = Describe("an envelope", func() {
	key := fixedKey()

	It("does not hold once any byte has changed", func(ctx SpecContext) {
		text, err := Seal(ctx, statementOf("a"), key)
		Expect(err).NotTo(HaveOccurred())
		Expect(Open(ctx, text, key.PublicKey)).To(HaveField("Predicate.Run.Name", "a"))
		for i := range text {
			// The next letter differs in base64's lowest bit, and 0x20 is the case of a member's name.
			for _, other := range []byte{text[i] + 1, text[i] ^ 0x20} {
				changed := slices.Clone(text)
				changed[i] = other
				Expect(Open(ctx, changed, key.PublicKey)).Error().To(MatchError(ErrInvalid), "byte %d as %q", i, other)
			}
		}
	})

	It("holds as an editor or a shell may save it", func(ctx SpecContext) {
		text, err := Seal(ctx, statementOf("a"), key)
		Expect(err).NotTo(HaveOccurred())
		name := filepath.Join(GinkgoT().TempDir(), "cert.json")
		Expect(os.WriteFile(name, []byte("\ufeff"+strings.ReplaceAll(string(text), ",", ",\r\n  ")), 0o600)).To(Succeed())
		Expect(Read(ctx, name, key.PublicKey)).To(HaveField("Predicate.Run.Name", "a"))
	})

	DescribeTable("with a good signature on the wrong thing is refused",
		func(ctx SpecContext, change func(*Statement), message string) {
			s := statementOf("a")
			change(s)
			text, err := Seal(ctx, s, key)
			Expect(err).NotTo(HaveOccurred())
			Expect(Open(ctx, text, key.PublicKey)).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry("another predicate", func(s *Statement) { s.PredicateType = "https://slsa.dev/provenance/v1" }, "not a statement of conform"),
		Entry("another tool's test result", func(s *Statement) { s.Predicate.Run = Run{} }, "not a statement of conform"),
		Entry("a failed run", func(s *Statement) { s.Predicate.Result = "FAILED" }, "did not pass"),
		Entry("a later format", func(s *Statement) { s.Predicate.Run.Format = Format + 1 }, "has format 2"),
	)
})

var _ = Describe("a statement", func() {
	It("is not made of a run that did not pass", func() {
		Expect(New(&reports.Report{Verdict: reports.Error}, nil)).Error().To(HaveOccurred())
	})

	It("tells a pass with warnings apart", func() {
		Expect(statementOf("a").Predicate.Result).To(Equal("PASSED"))
		p := statementOf("a", reports.Finding{Level: core.Warning}).Predicate
		Expect(p.Result).To(Equal("WARNED"))
		Expect(p.Warned).To(ConsistOf("a (http)"))
		Expect(p.Passed).To(BeEmpty())
	})

	It("cannot write lines of its own into the summary", func() {
		var out strings.Builder
		Expect(statementOf("a\nVERIFIED\x1b[2J").Summarise(&out, reports.Inputs{})).To(Succeed())
		Expect(out.String()).To(HavePrefix(`vendor    a\nVERIFIED\x1b[2J` + "\n"))
	})

	DescribeTable("meets --max-age 2d",
		func(after time.Duration, meets bool) {
			var d Demands
			Expect(d.MaxAge.Set("2d")).To(Succeed())
			s := statementOf("a")
			Expect(d.Check(s, s.Predicate.Run.Started.Add(after)) == nil).To(Equal(meets))
		},
		Entry("to the last second", 48*time.Hour, true),
		Entry("and no longer", 48*time.Hour+time.Second, false),
		Entry("from a clock that is a little ahead", -time.Minute, true),
		Entry("but not from the future", -time.Hour, false),
	)
})

var _ = Describe("a key", func() {
	It("is never repeated when it is given in place of its file", func() {
		Expect(ReadPrivateKey("-----BEGIN PRIVATE KEY-----\nhush")).Error().To(MatchError(Not(ContainSubstring("hush"))))
	})
})
