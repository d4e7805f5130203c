package atomicfile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/atomicfile"
)

func TestAtomicfile(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "atomicfile")
}

var _ = Describe("a file that exists", func() {
	var folder, name string
	BeforeEach(func() {
		folder = GinkgoT().TempDir()
		name = filepath.Join(folder, "file")
		Expect(atomicfile.Create(name, 0o600, []byte("old"))).To(Succeed())
	})

	It("stays whole, and alone, through all but a write that succeeds", func() {
		broken := errors.New("broken")
		Expect(atomicfile.Write(name, func(w io.Writer) error {
			_, _ = w.Write(make([]byte, 1<<20))
			return broken
		})).To(MatchError(broken))
		Expect(atomicfile.Create(name, 0o600, []byte("new"))).To(MatchError(fs.ErrExist))
		Expect(atomicfile.Try(name)).To(Succeed())
		Expect(os.ReadFile(name)).To(BeEquivalentTo("old"))
		Expect(os.ReadDir(folder)).To(HaveLen(1))
	})

	It("keeps its mode, and a link to it", func() {
		link := filepath.Join(folder, "link")
		Expect(os.Symlink(name, link)).To(Succeed())
		Expect(atomicfile.WriteBytes(link, []byte("new"))).To(Succeed())
		Expect(os.ReadFile(name)).To(BeEquivalentTo("new"))
		Expect(os.Stat(name)).To(HaveField("Mode()", fs.FileMode(0o600)))
	})
})
