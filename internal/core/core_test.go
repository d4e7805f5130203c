package core_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/core"
)

func TestCore(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "core")
}

var _ = DescribeTable("an excerpt", func(text string, line, column int, want string) {
	at := core.Pos{File: &core.File{Text: []byte(text)}, Line: int32(line), Column: int32(column)}
	Expect(at.Excerpt()).To(Equal(want))
},
	Entry("is the whole of a short line", "a: 1\r\n  b: 2\r\n", 2, 6, "b: 2"),
	Entry("starts at the column of a long one", strings.Repeat("é", 500)+`"type":"integer"},"`+strings.Repeat("x", 500), 1, 501, `"type":"integer"},`),
	Entry("is empty past the end", "a: 1", 2, 1, ""),
)

var _ = DescribeTable("the nearest word", func(word, want string) {
	Expect(core.Nearest(word, []string{"expect", "exec", "as"})).To(Equal(want))
},
	Entry("mends swapped letters", "expcet", "expect"),
	Entry("mends the case", "Exec", "exec"),
	Entry("is none for another word", "assert", ""),
)
