package secret_test

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/conform/conform/internal/secret"
)

func TestAnyEncodingIsFound(t *testing.T) {
	escapes := []func(string) string{strings.Clone, url.QueryEscape, url.PathEscape, func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted)
	}}
	rapid.Check(t, func(t *rapid.T) {
		g, around := NewWithT(t), rapid.StringMatching(`[a-z ]{0,5}`)
		value := rapid.StringMatching(`[A-Z0-9/+=_"<é-]{8,60}`).Draw(t, "value")
		text := around.Draw(t, "before") + value + around.Draw(t, "after")
		if encoding := rapid.SampledFrom([]*base64.Encoding{nil, base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "base64"); encoding != nil {
			text = encoding.EncodeToString([]byte(text))
		}
		for range 2 {
			text = rapid.SampledFrom(escapes).Draw(t, "escape")(text)
		}
		telltale, clean := secret.Telltale("Bearer "+value), secret.Set{}.With("Bearer "+value).Remove(text)
		g.Expect(telltale.In([]byte(text))).To(BeTrue())
		g.Expect(clean).To(ContainSubstring(secret.Mask))
		g.Expect(telltale.In([]byte(clean))).To(BeFalse())
	})
}

func TestAnEscapedSecretIsFoundAnywhereInALargeText(t *testing.T) {
	g, telltale := NewWithT(t), secret.Telltale("open/sesame")
	for padding := 64<<10 - 20; padding < 64<<10+2; padding++ {
		g.Expect(telltale.In([]byte(strings.Repeat(" ", padding) + "open%252Fsesame"))).To(BeTrue())
	}
}

func TestOnlySecretsAreRemoved(t *testing.T) {
	g, set := NewWithT(t), secret.Set{}.With("2", "acme", "Bearer 0123456789abcdefghij", "https://api.test/hooks/abc")
	for text, want := range map[string]string{
		"v2 of acme, not acmeville":       "v2 of [redacted], not acmeville",
		"Bearer 0123456789 is another":    "Bearer 0123456789 is another",
		"cut at 0123456789abcdefg...":     "cut at [redacted]...",
		"X-0123456789ABCDEFGHIJ: 1":       "X-[redacted]: 1",
		`https://api.test/tasks 100% \u0`: `https://api.test/tasks 100% \u0`,
	} {
		g.Expect(set.Remove(text)).To(Equal(want))
	}
}

func BenchmarkOrdinaryAnswer(b *testing.B) {
	telltale := secret.Telltale("Bearer sk_test_4f9a1c77e2b84d0c9a1c")
	answer := []byte(strings.Repeat(`{"id":"t_4f2fadf92e73225f","title":"write the notes"}`, 6) + "\n")
	for b.Loop() {
		telltale.In(answer)
	}
}
