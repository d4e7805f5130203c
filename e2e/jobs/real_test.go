//go:build real

package jobs_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

// blocks returns the code blocks of a guide that start with some text.
func blocks(guide, start string) []string {
	GinkgoHelper()
	var found []string
	pattern := regexp.MustCompile("(?s)```\\w+\n(" + regexp.QuoteMeta(start) + ".*?)```")
	for _, match := range pattern.FindAllStringSubmatch(rig.In(rig.Root()).Read("docs/guides/"+guide), -1) {
		found = append(found, match[1])
	}
	Expect(found).NotTo(BeEmpty(), "%s has no block that starts with %q", guide, start)
	return found
}

func shell(f *rig.Folder, script string) (string, error) {
	cmd := exec.CommandContext(GinkgoT().Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env, cmd.Stderr = f.Path, f.Env, GinkgoWriter
	output, err := cmd.Output()
	GinkgoWriter.Printf("%s", output)
	return string(output), err
}

var _ = Describe("openssl", func() {
	It("reads conform's keys and checks its signature", func() {
		v := newVendor(nil)
		Expect(shell(v.Folder, "openssl pkey -in acme.key -pubout")).To(Equal(v.Read("acme.pub")))
		Expect(v.certify("--out", "acme.cert.json")).To(exitWith(0))
		recipe := blocks("certification.md", "# Verify with openssl")[0]
		Expect(shell(v.Folder, recipe)).To(ContainSubstring("Verified Successfully"))

		Expect(v.Conform("keygen", "other")).To(exitWith(0))
		_, err := shell(v.Folder, strings.ReplaceAll(recipe, "acme.pub", "other.pub"))
		Expect(err).To(HaveOccurred())
	})

	It("makes keys that conform takes, also from a pipe", func() {
		v := newVendor(nil)
		Expect(os.Remove(v.path("acme.key"))).To(Succeed())
		Expect(shell(v.Folder, blocks("certification.md", "openssl genpkey")[0])).To(BeEmpty())
		Expect(shell(v.Folder, "conform certify --out cert.json --sign-key <(cat acme.key) --url "+v.server.url)).To(ContainSubstring("PASS"))
		Expect(v.verify()).To(exitWith(0))
	})

	DescribeTable("makes other keys, which conform refuses",
		func(flags, message string) {
			v := newVendor(nil)
			Expect(shell(v.Folder, "openssl genpkey -out odd.key "+flags)).To(BeEmpty())
			Expect(v.certify("--sign-key", "odd.key")).To(And(exitWith(2), say(message)))
		},
		Entry("for key exchange", "-algorithm x25519", "not an Ed25519 private key"),
		Entry("with a passphrase", "-algorithm ed25519 -aes256 -pass pass:sesame", "it has a passphrase"),
	)
})

var _ = DescribeTable("actionlint passes the workflow of",
	func(guide string) {
		for _, workflow := range blocks(guide, "# .github/workflows/") {
			Expect(shell(rig.NewFolder(rig.Files{"workflow.yml": workflow}), "actionlint workflow.yml")).To(BeEmpty())
		}
	},
	Entry(nil, "ci.md"),
	Entry(nil, "nightly.md"),
	Entry(nil, "certification.md"),
)
