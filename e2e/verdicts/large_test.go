//go:build linux

package verdicts_test

import (
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

var _ = DescribeTable("an answer of very many small objects", func(array, last string, want ...string) {
	const item, count = `{"n":1},`, 400_000 // decoded whole, they would take 150 MiB
	r := run(rig.Files{
		"openapi.yaml":  returning(v31, "A: {properties: {all: {oneOf: [{type: string}, {items: {properties: {n: {type: integer}}}, "+array+"}]}}}"),
		"suites/a.yaml": `cases: [{name: get, steps: [{call: get, expect: {equal: {"$.all[400000].last": true}}}]}]`,
	}, answer{body: `{"all":[` + strings.Repeat(item, count) + last + "]}"})
	var got []string
	for _, f := range r.Case("get").Findings {
		got = append(got, f.Got)
	}
	Expect(got).To(ConsistOf(want), "%v", r)
	if usage, _ := r.State.SysUsage().(*syscall.Rusage); !strings.Contains(array, "contains") {
		Expect(usage.Maxrss >> 10).To(BeNumerically("<", 150))
	}
},
	Entry("passes", "minItems: 1", `{"last":true}`),
	Entry("fails by its last item", "minItems: 1", `{"last":true,"n":"1"}`, `$.all[400000].n is "1"`),
	Entry("fails by its length", "maxItems: 1000", `{"last":true}`, "$.all is an array of 400001 items"),
	Entry("is judged whole if its schema needs that", "contains: {required: [last]}", `{"last":true}`),
)
