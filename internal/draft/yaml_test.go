package draft

import (
	goflag "flag"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

func TestAnyTextStaysText(t *testing.T) {
	NewWithT(t).Expect(goflag.Set("rapid.seed", "1")).To(Succeed())
	tricky := rapid.SampledFrom([]string{"$", "{", "}", "${a}", "\n", "\r", " #", ": ", `"`, `\`, "'", "<<", "null", "1", ".inf", "-", "\u0085", "\u2028", "\ufeff", "\x00", "a"})
	texts := rapid.Custom(func(t *rapid.T) (text string) {
		for _, part := range rapid.SliceOfN(rapid.OneOf(tricky, rapid.StringN(0, 3, -1)), 0, 6).Draw(t, "parts") {
			text += part
		}
		return text
	})
	rapid.Check(t, func(t *rapid.T) {
		g, text := NewWithT(t), texts.Draw(t, "text")
		entry := lines{remarked(quote(text)+": "+flow([]string{quote(text)}), text)}
		root, err := source.Parse(&core.File{Name: "draft.yaml", Text: document(
			prose(text), entry.under("plain"), entry.offered(), lines{"filled: " + quote(literal(text))})})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(root.Kids()).To(HaveLen(2))
		g.Expect(root.Get("plain").Value()).To(Equal(map[string]any{text: []any{text}}))

		var check source.Checker
		filled := template.Parse(&check, root.Get("filled"))
		g.Expect(check.Err()).NotTo(HaveOccurred())
		g.Expect(filled.Refs()).To(BeEmpty())
		g.Expect(filled.Fill(nil)).To(Equal(text))
	})
}
