package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
)

func BenchmarkParse(b *testing.B) {
	var suite strings.Builder
	suite.WriteString("cases:\n")
	for i := 0; suite.Len() < 1<<20; i++ {
		fmt.Fprintf(&suite, `  - name: tasks/%d
    steps:
      - call: createTask
        body: {title: "t-${unique}", priority: %d}
        save: {id: $.id}
      - call: getTask
        params: {id: "${id}"}
        expect:
          status: 200
          equal: {$.state: open}
`, i, i%5)
	}
	yaml := &core.File{Name: "suite.yaml", Text: []byte(suite.String())}
	root, err := source.Parse(yaml)
	if err != nil {
		b.Fatal(err)
	}
	for _, file := range []*core.File{yaml, {Name: "suite.json", Text: jsonv.Append(nil, root.Value())}} {
		b.Run(file.Name, func(b *testing.B) {
			b.SetBytes(int64(len(file.Text)))
			for b.Loop() {
				if _, err := source.Parse(file); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
