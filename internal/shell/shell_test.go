//go:build unix

package shell_test

import (
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/shell"
)

func TestAShellReadsEveryByteBack(t *testing.T) {
	words := []string{"", "\n\n", "a b", "$(id)", "`id`", "é\u202e", "\x01" + "1", "\t')\"$(id)"}
	for b := 1; b < 256; b++ {
		c := string([]byte{byte(b)})
		words = append(words, c, c+"\t"+c)
	}
	g, line := NewWithT(t), shell.Line(append([]string{"printf", `%s\000`}, words...)...)
	g.Expect(shell.Printable(line)).To(BeTrue())
	output, err := exec.CommandContext(t.Context(), "sh", "-c", line).Output()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Split(string(output), "\x00")).To(Equal(append(words, "")))
}
