package baseline_test

import (
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/baseline"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/reports"
)

func TestBaseline(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "baseline")
}

var _ = Describe("a baseline", func() {
	var name string
	BeforeEach(func() { name = filepath.Join(GinkgoT().TempDir(), "known.yaml") })
	entry := func(text string) reports.Entry {
		return reports.Entry{Case: text, Surface: core.HTTP, Rule: "spec/body", Reason: text}
	}

	It("loses nothing to updates at the same time", func() {
		const shards = 16
		var updates sync.WaitGroup
		for i := range shards {
			updates.Go(func() {
				defer GinkgoRecover()
				_, err := baseline.Update(name, func(old []reports.Entry) []reports.Entry { return append(old, entry(strconv.Itoa(i))) })
				Expect(err).NotTo(HaveOccurred())
			})
		}
		updates.Wait()
		Expect(baseline.Read(source.Disk{}, name)).To(HaveLen(shards))
	})

	It("reads back names that mean something to YAML", func() {
		var entries []reports.Entry
		for _, text := range []string{"null", "010", "1e3", "no", "a: b # c", "body.tags[0]", "*x", " padded ", "two\nlines\n", "GET /{id}", "${x}", "é\t\x1b"} {
			entries = append(entries, entry(text))
		}
		for range 2 { // the second time, there is an old file to take comments from
			Expect(baseline.Write(name, entries)).To(Succeed())
			Expect(baseline.Read(source.Disk{}, name)).To(Equal(entries))
		}
	})
})
