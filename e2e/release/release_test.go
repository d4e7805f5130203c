//go:build real

// Package release_test gets conform in each way that a user would, and uses it outside the checkout.
package release_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

const module = "github.com/conform/conform"

func TestRelease(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "release")
}

// in runs a command that must succeed, and returns what it printed.
func in(folder string, words ...string) string {
	GinkgoHelper()
	cmd := exec.CommandContext(GinkgoT().Context(), words[0], words[1:]...)
	cmd.Dir = folder
	output, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%v\n%s", words, output)
	return string(output)
}

func passesTheDemo(binary string) {
	GinkgoHelper()
	Expect(in(GinkgoT().TempDir(), "env", "-i", binary, "demo")).To(MatchRegexp(`(?m)^PASS +\d+ passed`))
}

var _ = Describe("a release", func() {
	It("has an archive that fits its checksum, and whose binary passes the demo", func() {
		out := GinkgoT().TempDir()
		in(rig.Root(), "go", "run", "./tools/release", "-version", "v9.8.7", "-out", out, "-platforms", runtime.GOOS+"/"+runtime.GOARCH)
		archive := "conform_9.8.7_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
		Expect(in(out, "sha256sum", "--check", "checksums.txt")).To(Equal(archive + ": OK\n"))
		in(out, "tar", "-xzf", archive)
		Expect(filepath.Join(out, "schemas", "report.schema.json")).To(BeARegularFile())
		Expect(rig.In(out).Read("THIRD-PARTY-NOTICES.txt")).To(ContainSubstring("github.com/spf13/cobra"))
		Expect(in(out, "./conform", "--version")).To(Equal("conform 9.8.7\n"))
		passesTheDemo(filepath.Join(out, "conform"))
	})

	It("has code that is sound on Windows", func() {
		Expect(in(rig.Root(), "env", "GOOS=windows", "go", "vet", "./cmd/...", "./internal/target/...")).NotTo(ContainSubstring(".go:"))
	})
})

var _ = Describe("a clone", func() {
	var clone string
	BeforeEach(func() {
		clone = GinkgoT().TempDir()
		in(clone, "git", "clone", "--quiet", "file://"+rig.Root(), ".")
	})

	It("installs a binary that knows its tag, and passes the demo once the clone is gone", func() {
		bin := GinkgoT().TempDir()
		in(clone, "git", "tag", "v0.99.1")
		in(clone, "env", "GOBIN="+bin, "go", "install", "-buildvcs=true", "./cmd/conform")
		in(bin, "rm", "-rf", clone)
		Expect(in(bin, "./conform", "--version")).To(Equal("conform 0.99.1\n"))
		passesTheDemo(filepath.Join(bin, "conform"))
	})

	It("gives conformtest to another module", func() {
		user := rig.NewFolder(rig.Files{
			"go.mod":        "module example.com/api\n\ngo 1.26\n\nrequire " + module + " v0.0.0\n\nreplace " + module + " => " + clone + "\n",
			"go.sum":        rig.In(clone).Read("go.sum"),
			"suites/s.yaml": "cases: [{name: nothing-there, steps: [{http: {method: GET, path: /x}, expect: {status: 404}}]}]",
			"api_test.go": `package api_test

import (
	"net/http"
	"testing"

	"` + module + `/conformtest"
)

func TestContract(t *testing.T) { conformtest.Run(t, conformtest.Options{Handler: http.NotFoundHandler()}) }
`,
		})
		Expect(in(user.Path, "go", "test", "-mod=mod", "-v", ".", "-ginkgo.v", "-ginkgo.no-color")).To(And(ContainSubstring("nothing-there"), ContainSubstring("1 Passed | 0 Failed")))
	})
})
