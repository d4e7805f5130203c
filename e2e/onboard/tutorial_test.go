//go:build real

package onboard_test

import (
	"regexp"
	"strings"

	"github.com/mattn/go-shellwords"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/e2e/real/servers"
	"github.com/conform/conform/internal/rig"
)

// follow does what a part of the tutorial says: it types each sh block, saves each yaml
// block as a suite, and finds the lines of each text block in the last output.
func follow(folder *rig.Folder, part string) (typed int, printed string) {
	GinkgoHelper()
	var last string
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)\n```").FindAllStringSubmatch(part, -1) {
		for line := range strings.SplitSeq(block[2], "\n") {
			switch {
			case block[1] == "sh":
				last, typed = enter(folder, line), typed+1
				printed += last
			case block[1] == "text" && line != "...":
				Expect(last).To(ContainSubstring(line))
			case block[1] == "yaml" && strings.HasSuffix(line, ", under suites/"):
				folder.Write(rig.Files{"suites/" + strings.Trim(strings.Fields(line)[1], ","): block[2]})
			}
		}
	}
	return typed, printed
}

func enter(folder *rig.Folder, line string) string {
	GinkgoHelper()
	command, fails := strings.CutSuffix(line, "# exits 1")
	words, err := shellwords.Parse(command)
	Expect(err).NotTo(HaveOccurred())
	if words[0] == "export" {
		folder.Env = append(folder.Env, words[1:]...)
		return ""
	}
	Expect(words[0]).To(Equal("conform"))
	return exits(map[bool]int{true: 1}[fails], folder.Conform(words[1:]...)).String()
}

var _ = Describe("The tutorial", func() {
	var first, second string
	BeforeEach(func() {
		first, second, _ = strings.Cut(rig.In(rig.Root()).Read("docs/tutorial.md"), "## An API with a login")
	})

	It("gives true findings on Alertmanager in under ten lines", func() {
		folder := rig.NewFolder(rig.Files{"openapi.yaml": rig.In("").Read(servers.AlertmanagerSpec())})
		origin := strings.TrimSuffix(servers.Alertmanager(), "/api/v2")
		typed, _ := follow(folder, strings.ReplaceAll(first, "http://127.0.0.1:9093", origin))
		Expect(typed).To(BeNumerically("~", 5, 4))
		Expect(folder.Read("results.xml")).To(ContainSubstring("silence/expires-when-deleted"))
	})

	It("gives true findings on FastAPI behind a login in under ten lines", func() {
		folder := rig.NewFolder(nil)
		typed, printed := follow(folder, strings.ReplaceAll(second, "http://127.0.0.1:8000", servers.FastAPI()))
		Expect(typed).To(BeNumerically("~", 5, 4))
		Expect(printed).NotTo(MatchRegexp(`Bearer [0-9a-f]{32}|` + servers.FastAPIPassword))

		// The draft itself is blamed for nothing, and the login opens every operation.
		r := exits(1, folder.Judge("run", "--write"))
		for _, cause := range r.Report.Causes() {
			if cause.Rule != "envelope/shape" || !strings.HasPrefix(cause.Got, "500") { // a crash has no envelope
				Expect(cause.Rule).NotTo(MatchRegexp("^(envelope|code|expect|auth)/"), "%v", r)
			}
		}
		Expect(r.Report.Coverage.Operations.Missing).To(BeEmpty())

		folder.Env = append(folder.Env, "CONFORM_PASSWORD=not-the-password")
		Expect(exits(3, folder.Conform("run")).Stdout).To(ContainSubstring("Wrong name or password"))
	})
})
