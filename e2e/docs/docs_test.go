// Package docs_test keeps the manual in step with the product.
package docs_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/internal/rules"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestDocs(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "docs")
}

func read(name string) string { return rig.In(rig.Root()).Read(name) }

func pages() []string {
	var names []string
	for _, pattern := range []string{"*.md", "bench/*.md", "docs/*.md", "docs/*/*.md"} {
		found, _ := filepath.Glob(filepath.Join(rig.Root(), pattern)) // the patterns are well formed
		for _, name := range found {
			names = append(names, filepath.ToSlash(strings.TrimPrefix(name, rig.Root()+string(filepath.Separator))))
		}
	}
	return names
}

var (
	fileBlock = regexp.MustCompile("(?s)```yaml\n# (contract\\.yaml|conform\\.yaml|suites/[\\w./-]+)\\b[^\n]*\n(.*?)```")
	codeBlock = regexp.MustCompile("(?s)```(?:sh|yaml)\n(.*?)```")
	command   = regexp.MustCompile(`(?m)(?:^|run: |- |\$ )\s*conform ([a-z].*)`)
	link      = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	variable  = regexp.MustCompile(`\$\{env\.(\w+)`)
	longFlag  = regexp.MustCompile(`(?m)^\s+(?:-\w, )?(--[\w-]+)`)
)

func flagsOf(words ...string) []string {
	GinkgoHelper()
	r := rig.NewFolder(nil).Conform(append(words, "--help")...)
	Expect(r.Stdout).To(ContainSubstring("conform "+strings.Join(words, " ")), "%v", r)
	var flags []string
	for _, match := range longFlag.FindAllStringSubmatch(r.Stdout, -1) {
		flags = append(flags, match[1])
	}
	return flags
}

var _ = Describe("a page", func() {
	for _, page := range pages() {
		It(page+" has example files that load", func() {
			for _, block := range fileBlock.FindAllStringSubmatch(read(page), -1) {
				name, text := block[1], block[2]
				f := rig.NewFolder(rig.Files{"openapi.yaml": read("openapi.yaml"), name: text})
				for _, match := range variable.FindAllStringSubmatch(text, -1) {
					f.Env = append(f.Env, match[1]+"=http://127.0.0.1:1")
				}
				args := []string{"run", "--dry-run"}
				if name == "contract.yaml" {
					args = append(args, "--contract", name)
				}
				r := f.Conform(args...)
				Expect(r.Exit).To(Equal(0), "%s\n%v", block[0], r)
			}
		})

		It(page+" uses commands and flags that exist", func() {
			for _, block := range codeBlock.FindAllStringSubmatch(read(page), -1) {
				for _, line := range command.FindAllStringSubmatch(strings.ReplaceAll(block[1], "\\\n", " "), -1) {
					typed, _, _ := strings.Cut(line[1], " # ")
					words, err := shellwords.Parse(strings.NewReplacer("(", "", ")", "").Replace(typed))
					Expect(err).NotTo(HaveOccurred(), line[0])
					depth := map[bool]int{false: 1, true: 2}[words[0] == "reference"]
					known := flagsOf(slices.Clone(words[:depth])...)
					for _, word := range words {
						if flag, _, _ := strings.Cut(word, "="); strings.HasPrefix(flag, "--") {
							Expect(known).To(ContainElement(flag), line[0])
						}
					}
				}
			}
		})

		It(page+" links to what exists", func() {
			for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(read(page), ""), -1) {
				target := page
				if match[1] != "" {
					target = path.Join(path.Dir(page), match[1])
				}
				Expect(filepath.Join(rig.Root(), target)).To(BeAnExistingFile())
				if match[2] != "" {
					Expect(anchors(read(target))).To(ContainElement(match[2]), match[0])
				}
			}
		})
	}
})

func anchors(text string) []string {
	var found []string
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		found = append(found, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return found
}

var _ = Describe("the reference", func() {
	It("of commands names each command, and each flag of run", func() {
		text, help := read("docs/commands.md"), rig.NewFolder(nil).Conform("--help").Stdout
		_, listed, _ := strings.Cut(help, "Available Commands:\n")
		listed, _, _ = strings.Cut(listed, "\n\n")
		Expect(listed).NotTo(BeEmpty())
		for line := range strings.Lines(listed) {
			if name := strings.Fields(line)[0]; name != "help" {
				Expect(text).To(ContainSubstring("`conform " + name))
			}
		}
		for _, flag := range flagsOf("run") {
			Expect(text).To(ContainSubstring("`" + flag))
		}
	})

	It("of rules is made from their values; UPDATE=1 writes it", func() {
		if os.Getenv("UPDATE") != "" {
			Expect(os.WriteFile(filepath.Join(rig.Root(), "docs", "rules.md"), []byte(ruleReference()), 0o644)).To(Succeed())
		}
		Expect(read("docs/rules.md")).To(Equal(ruleReference()))
	})
})

func ruleReference() string {
	var page strings.Builder
	page.WriteString(`# Rules

<!-- Made from the rule values: UPDATE=1 go test ./e2e/docs -->

Every exchange on every surface is judged by each rule that applies to it. An error fails its case; a warning does so
only with ` + "`--strict`" + `. Change a level under ` + "`rules`" + ` in [conform.yaml](configuration.md), or set a rule aside with
` + "`waive`" + ` on an [operation](contract.md) or a [step](suites.md); reports show both. ` + "`conform explain RULE`" + ` prints a row.
`)
	family, cell := "", strings.NewReplacer("|", `\|`).Replace
	for _, rule := range rules.All() {
		if name, _, _ := strings.Cut(rule.ID, "/"); name != family {
			family = name
			fmt.Fprintf(&page, "\n## %s\n\n| Rule | Level | Demands | Remedy | Source |\n|---|---|---|---|---|\n", family)
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %s |\n", rule.ID, rule.Level, cell(rule.Demands), cell(rule.Remedy), strings.ReplaceAll(cell(rule.Source), "*", `\*`))
	}
	return page.String()
}
