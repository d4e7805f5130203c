package script_test

import (
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/script"
	"github.com/conform/conform/internal/script/scripttest"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

func compile(c *contract.Contract, root *source.Node, files fstest.MapFS) ([]*core.Case, error) {
	compiler := &script.Compiler{
		Contract: c, Surfaces: []core.Surface{core.HTTP}, Rules: rules.IDs(), Files: files, Vars: map[string]any{"agent": "a"},
		Env: &template.Env{Lookup: func(name string) (string, bool) { return name, true }},
	}
	cases := compiler.Suite(root)
	return cases, compiler.Err()
}

func FuzzSuite(f *testing.F) {
	for _, seed := range []string{
		"", "cases: [{}]", "cases: [{name: a, each: x, steps: [{http: {}, expect: {text: [], match: {$: 1}}}]}]",
		`cases: [{name: a, each: [{a: "${uuid}"}], steps: [{exec: {args: "${row.a}"}, until: {exit: "${row.a}"}, save: {b: "text:("}}]}]`,
	} {
		f.Add([]byte(seed))
	}
	coord := scripttest.Coord(f)
	scripttest.Fuzz(f, "suites/*s.yaml", func(root *source.Node) ([]*core.Case, error) { return compile(coord, root, nil) })
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestRowsStaySmall(t *testing.T) {
	const rows, mostBytesEach = 20_000, 300
	g, coord := NewWithT(t), scripttest.Coord(t)
	files := fstest.MapFS{"rows.json": {Data: []byte("[{" + strings.Repeat(`"title": "a task", "state": "open"}, {`, rows-1) + `"title": "", "state": ""}]`)}}
	root, err := source.Parse(&core.File{Name: "suite.yaml", Text: []byte(`cases: [{name: a, each: rows.json, steps: [
  {call: createTask, body: {title: "${row.title}"}, expect: {match: {$.state: {const: "${row.state}"}}}}]}]`)})
	g.Expect(err).NotTo(HaveOccurred())
	before := liveBytes()
	cases, err := compile(coord, root, files)
	g.Expect(cases, err).To(HaveLen(rows))
	for _, c := range cases {
		g.Expect(c.Run(t.Context(), &scripttest.Session{})).To(Succeed())
	}
	g.Expect((liveBytes() - before) / rows).To(BeNumerically("<", mostBytesEach))
	runtime.KeepAlive(cases)
}
