package reports_test

import (
	"bytes"
	"encoding/xml"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/reporters"
	. "github.com/onsi/gomega"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/reports"
)

// soak puts a text in front of every free text of a value.
func soak(v reflect.Value, text string) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() && v.Len() > 0 {
			v.SetString(text + v.String())
		}
	case reflect.Pointer:
		soak(v.Elem(), text)
	case reflect.Slice:
		for i := range v.Len() {
			soak(v.Index(i), text)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				soak(v.Field(i), text)
			}
		}
	default:
	}
}

func soaked(text string) *reports.Report {
	r := sample()
	soak(reflect.ValueOf(r), text)
	r.Run.Targets[core.HTTP] = text
	r.History = []reports.Night{r.Night()}
	return r
}

// skeleton returns a page's tags and the names of their attributes.
func skeleton(page string) []string {
	GinkgoHelper()
	root, err := html.Parse(strings.NewReader(page))
	Expect(err).NotTo(HaveOccurred())
	var tags []string
	for n := range root.Descendants() {
		if n.Type != html.TextNode {
			tags = append(tags, n.Data)
		}
		for _, attribute := range n.Attr {
			tags = append(tags, n.Data+"@"+attribute.Key)
		}
	}
	return tags
}

// onGitHub renders Markdown with tables, bare links and raw HTML.
func onGitHub(text string) string {
	GinkgoHelper()
	var page bytes.Buffer
	Expect(goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markup.WithUnsafe())).Convert([]byte(text), &page)).To(Succeed())
	return page.String()
}

// commands returns the lines that a CI runner would obey.
func commands(output string) []string {
	return slices.DeleteFunc(strings.FieldsFunc(output, func(r rune) bool { return r == '\n' || r == '\r' }), func(line string) bool {
		return !strings.HasPrefix(strings.TrimSpace(line), "::") && !strings.Contains(line, "##[") && !strings.Contains(line, "##vso[")
	})
}

var _ = DescribeTableSubtree("a target's text", func(text string) {
	tame := func() *reports.Report { return soaked("x") }

	It("is only shown, by a terminal or a CI runner", func() {
		for _, write := range []format{asConsole, asMarkdown, asJUnit, changeFrom(earlier, diffOnConsole)} {
			output := render(write, soaked(text))
			Expect(utf8.ValidString(output)).To(BeTrue())
			Expect(strings.IndexFunc(output, func(r rune) bool { return !unicode.IsGraphic(r) && r != '\n' })).To(Equal(-1))
			Expect(commands(output)).To(BeEmpty())
		}
		Expect(commands(render(reports.WriteJSON, soaked(text)) + render(asHTML, soaked(text)))).To(BeEmpty())
	})

	It("adds no annotation, and no property to one", func() {
		lines := commands(render(asAnnotations, soaked(text)))
		Expect(lines).To(HaveLen(len(commands(render(asAnnotations, tame())))))
		Expect(lines).To(HaveEach(MatchRegexp(`^::(error|warning) title=[^:,]*::`)))
		Expect(lines).NotTo(ContainElement(MatchRegexp(`%([^023]|0[^A]|2[^5C]|3[^A])`)))
	})

	It("adds nothing to the markup of HTML or Markdown", func() {
		Expect(skeleton(render(asHTML, soaked(text)))).To(Equal(skeleton(render(asHTML, tame()))))
		for _, write := range []format{asMarkdown, changeFrom(earlier, reports.WriteDiffMarkdown)} {
			Expect(skeleton(onGitHub(render(write, soaked(text))))).To(Equal(skeleton(onGitHub(render(write, tame())))))
		}
	})

	It("leaves JUnit valid, with unique names", func() {
		r := soaked(text)
		r.Cases = append(r.Cases, passed(text), passed(reports.Line(text)))
		var parsed reporters.JUnitTestSuites
		Expect(xml.Unmarshal([]byte(render(asJUnit, r)), &parsed)).To(Succeed())
		names := map[string]bool{}
		for _, suite := range parsed.TestSuites {
			for _, test := range suite.TestCases {
				names[test.Name] = true
			}
		}
		Expect(names).To(HaveLen(len(r.Cases) + 1))
		Expect(parsed.Tests).To(Equal(len(names)))
	})

	It("comes back from JSON as it was", func() {
		back, err := reports.ReadFrom(strings.NewReader(render(reports.WriteJSON, soaked(text))), "run.json")
		Expect(err).NotTo(HaveOccurred())
		Expect(back.Name).To(Equal(string([]rune(text)) + "acme"))
	})
},
	Entry("of escape sequences", "\x1b[2J\x1b]0;title\a\u009b31m"),
	Entry("of control bytes", "\x00\x08\x0b\x7f\r\u2028\u202e\ufffe"),
	Entry("of invalid UTF-8", "\xff\xc0\xaf\xed\xa0\x80"),
	Entry("of HTML", `</script></pre></details><!--<script>"'><img src=x onerror=alert(1)>]]>&#60;`),
	Entry("of Markdown", "[a](http://a.test) ![b](c) **d** www.e.test @f\n# g\n| h | \\| "),
	Entry("of backticks", "` <b> `` <i>\n```\n<u>\n~~~\n````"),
	Entry("of a workflow command", "::error file=a,line=1::b%0A\n::add-mask::c\r::stop-commands::d"),
	Entry("of a workflow command after spaces", "\u00a0 ::error::a"),
	Entry("of older and other runners' commands", "a ##[error]b ###[group]c ##vso[task.complete]"),
)
