package onboard_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/internal/source"
)

func inStep(step string) string         { return "cases: [{name: c, steps: [" + step + "]}]" }
func inOperation(entry string) string   { return "operations: {GET /a: " + entry + "}" }
func inIdentity(identity string) string { return "identities: {default: " + identity + "}" }

// places has, for each titled part of each schema, a file with @ in its place.
var places = map[string]map[string]string{
	"suite": {
		"conform suite": "@", "case": "cases: [@]", "step": inStep("@"),
		"http step": inStep("{http: @}"), "exec step": inStep("{exec: @}"), "tool step": inStep("{tool: @}"),
		"signal": inStep("{exec: {signal: @}}"), "signal name": inStep("{exec: {signal: {name: @}}}"),
		"surface": inStep("{exec: {}, via: @}"), "expect": inStep("{exec: {}, expect: @}"), "until": inStep("{exec: {}, until: @}"),
	},
	"contract": {
		"conform contract": "@", "envelope": "envelope: @", "code": "codes: {A: @}", "refusal": "refusals: {a: @}",
		"answers": "answers: @", "numeric code": "answers: {not-found: @}", "certify": "certify: @", "coverage": "certify: {minCoverage: @}",
		"idempotency": "idempotency: @", "scope": "idempotency: {scope: @}",
		"cli": "cli: @", "cli errors": "cli: {errors: @}", "backend": "cli: {backend: @}",
		"mcp": "mcp: @", "mcp errors": "mcp: {errors: @}", "mcp prose": "mcp: {errors: @}",
		"operation": inOperation("@"), "idempotent": inOperation("{idempotent: @}"), "witness": inOperation("{witness: @}"), "example": inOperation("{example: @}"),
	},
	"config": {
		"conform settings": "@", "level": "rules: {spec/status: @}", "coverage": "min-coverage: @",
		"identity": inIdentity("@"), "basic": inIdentity("{basic: @}"), "gets": inIdentity("{gets: @}"),
		"login": inIdentity("{login: @}"), "oauth2": inIdentity("{login: {oauth2: @}}"),
	},
}

// mistakes returns what conform finds wrong with one file.
func mistakes(kind, text string) []*core.Mistake {
	s := config.New()
	name := map[string]string{"suite": "suites/s.yaml", "contract": "contract.yaml", "config": "conform.yaml"}[kind]
	if s.Files = (fstest.MapFS{name: {Data: []byte(text)}}); kind == "contract" {
		s.Contract = name
	}
	err := s.Complete()
	if err == nil {
		_, err = plan.Load(context.Background(), s, core.Surfaces())
	}
	if err == nil {
		return nil
	}
	return core.Mistakes(err)
}

// vocabulary has every word that is quoted in the parsers, and so every key that they can know.
var vocabulary = sync.OnceValue(func() (words []string) {
	for _, name := range matching("internal/config/*.go", "internal/contract/*.go", "internal/plan/*.go", "internal/script/*.go") {
		text, err := os.ReadFile(name)
		Expect(err).NotTo(HaveOccurred())
		for _, match := range regexp.MustCompile(`"([a-zA-Z][\w-]*)"`).FindAllSubmatch(text, -1) {
			words = append(words, string(match[1]))
		}
	}
	// These say that a file is of another kind.
	return slices.DeleteFunc(words, func(word string) bool {
		return word == "x-conform" || word == "arazzo" || word == "openapi" || word == "swagger"
	})
})

func matching(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(filepath.Join(rig.Root(), pattern)) // the patterns are well formed
		names = append(names, found...)
	}
	return names
}

// accepted returns the words that conform does not call unknown as keys in a place.
func accepted(kind, place string, words []string) []string {
	words = slices.Compact(slices.Sorted(slices.Values(words)))
	said := map[string]bool{}
	for _, mistake := range mistakes(kind, strings.Replace(place, "@", `{"`+strings.Join(words, `": null, "`)+`": null}`, 1)) {
		for _, match := range regexp.MustCompile(`unknown key "([\w-]+)"`).FindAllStringSubmatch(mistake.Message, -1) {
			said[match[1]] = true
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return said[word] })
}

// closedParts yields each part of a schema that lists all its keys, or all its values.
func closedParts(n *source.Node, visit func(*source.Node)) {
	if n.Get("additionalProperties").Text() == "false" || n.Get("enum") != nil {
		visit(n)
	}
	for _, kid := range n.Kids() {
		closedParts(kid, visit)
	}
}

func schemaFile(kind string) string { return filepath.Join(rig.Root(), "schemas", kind+".schema.json") }

func validate(kind string, n *source.Node) error {
	GinkgoHelper()
	compiled, err := jsonschema.NewCompiler().Compile(schemaFile(kind))
	Expect(err).NotTo(HaveOccurred())
	return compiled.Validate(n.Value())
}

func parse(name string) *source.Node {
	GinkgoHelper()
	n, err := source.Read(source.Disk{}, name)
	Expect(err).NotTo(HaveOccurred())
	return n
}

func parseText(text string) *source.Node {
	GinkgoHelper()
	n, err := source.Parse(&core.File{Name: "example.yaml", Text: []byte(text)})
	Expect(err).NotTo(HaveOccurred())
	return n
}

var _ = Describe("The schema for editors", func() {
	for kind, files := range places {
		It("of a "+kind+" has the keys and the values that the parser has, and no others", func() {
			var titles []string
			closedParts(parse(schemaFile(kind)), func(part *source.Node) {
				title := part.Get("title").Text()
				Expect(files).To(HaveKey(title), "%v", part.Pos())
				titles = append(titles, title)
				var listed []string
				for _, value := range part.Get("enum").Kids() {
					listed = append(listed, value.Text())
				}
				if listed != nil {
					Expect(mistakes(kind, strings.Replace(files[title], "@", "nothing-like-it", 1))).
						To(ContainElement(HaveField("Hint", "use "+core.Either(listed))), title)
					return
				}
				for name, property := range part.Get("properties").Members() {
					listed = append(listed, name)
					Expect(property.Get("description").Text()+property.Get("$ref").Text()).NotTo(BeEmpty(), "%v", property.Pos())
				}
				Expect(accepted(kind, files[title], slices.Concat(vocabulary(), listed))).To(ConsistOf(listed), title)
			})
			Expect(titles).To(ConsistOf(jsonv.Keys(files)))
		})
	}

	It("accepts the project's own files, and the examples in the manual", func() {
		for kind, names := range map[string][]string{
			"suite":    matching("suites/*.yaml", "examples/*/suites/*.yaml"),
			"contract": matching("presets/*.yaml"),
			"config":   matching("conform.yaml", "examples/*/conform.yaml", "e2e/real/testdata/*/conform.yaml"),
		} {
			Expect(names).NotTo(BeEmpty())
			for _, name := range names {
				if !strings.Contains(name, ".arazzo.") {
					Expect(validate(kind, parse(name))).To(Succeed(), name)
				}
			}
		}
		for _, name := range matching("openapi.yaml", "examples/*/openapi.yaml") {
			Expect(validate("contract", parse(name).Get("x-conform"))).To(Succeed(), name)
		}
		example := regexp.MustCompile("(?s)```yaml\n# (contract|conform|suites/[\\w-]+)\\.yaml\\b(.*?)```")
		for _, name := range matching("README.md", "docs/*.md", "docs/*/*.md") {
			for i, block := range example.FindAllStringSubmatch(rig.In("").Read(name), -1) {
				kind := map[string]string{"contract": "contract", "conform": "config", "suites": "suite"}[strings.Split(block[1], "/")[0]]
				Expect(validate(kind, parseText("#"+block[2]))).To(Succeed(), name+", example "+strconv.Itoa(i+1))
			}
		}
	})

	It("accepts what init drafts", func() {
		folder := rig.NewFolder(rig.Files{"openapi.yaml": strings.Replace(securedSpec(bearerScheme), "components:", loginPath, 1)})
		exits(0, folder.Conform("init", "--url", securedServer(&diary{})))
		for kind, name := range map[string]string{"suite": "suites/smoke.yaml", "contract": "contract.yaml", "config": "conform.yaml"} {
			Expect(validate(kind, parseText(folder.Read(name)))).To(Succeed(), name)
		}
	})

	DescribeTable("refuses what the parser refuses", func(kind, text string) {
		Expect(mistakes(kind, text)).NotTo(BeEmpty())
		Expect(validate(kind, parseText(text))).NotTo(Succeed())
	},
		Entry(nil, "suite", "cases: []"),
		Entry(nil, "suite", "cases: [{steps: [{exec: {}}]}]"),
		Entry(nil, "suite", inStep("{exec: {}, http: {path: /}}")),
		Entry(nil, "suite", inStep("{http: {path: things}}")),
		Entry(nil, "suite", inStep("{http: {path: /}, expect: {status: 42}}")),
		Entry(nil, "suite", inStep("{exec: {}, parallel: 0}")),
		Entry(nil, "suite", inStep("{exec: {}, until: {within: 5}}")),
		Entry(nil, "contract", "envelope: {code: error.code}"),
		Entry(nil, "contract", "codes: {A: {status: 42}}"),
		Entry(nil, "contract", "refusals: {a: {operations: []}}"),
		Entry(nil, "contract", "cli: {backend: {env: A, flag: b}}"),
		Entry(nil, "contract", inOperation("{witness: {call: GET /a}}")),
		Entry(nil, "config", "jobs: 0"),
		Entry(nil, "config", "write: yes"),
		Entry(nil, "config", "timeout: 30"),
		Entry(nil, "config", "identities: {none: {}}"),
		Entry(nil, "config", inIdentity("{login: {steps: [{htp: {path: /}}]}}")),
	)
})
