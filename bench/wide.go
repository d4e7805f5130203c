//go:build unix

package main

import (
	"fmt"
	"strconv"

	"github.com/conform/conform/bench/server"
)

const megabyte = 1_000_000

// spoiled is in the finding for a spoiled task.
const spoiled = "$.owner.id"

// wide returns the workloads that time the rest of conform, each at two sizes so that growth shows.
func wide() []*workload {
	return []*workload{
		probing(50), probing(500),
		answering(1), answering(50),
		auditing(20), auditing(200),
		calling(1000), calling(10_000),
		failing(1000), failing(10_000),
		reporting(10_000), reporting(100_000),
		linting(13, githubSpec, "api.github.com.json"),
		linting(20, publicAPIs, "microsoft.com/graph.json"), linting(47, publicAPIs, "microsoft.com/graph-beta.json"),
	}
}

// sized makes a workload one of a wide family. The title is a format for the size.
func (w *workload) sized(family string, size int, title string) *workload {
	w.family, w.size = family, size
	return w.named(fmt.Sprintf("wide/%s/%d", family, size), fmt.Sprintf(title, size))
}

// bothWays runs suites through the binary and through conformtest.
func bothWays(args ...string) []contender {
	return []contender{ours(conform, args...), inGinkgo(args...)}
}

func command(name string, args ...string) contender {
	return contender{name: name, program: conform, args: args}
}

func probing(operations int) *workload {
	args := overHTTP("--spec", "resources.yaml", "--write", "--min-coverage", "operations=100")
	w := &workload{
		base: server.Resources, proof: proof{calls: operations, orMore: true},
		inputs: []input{repeated("resources.yaml", operations/5)},
		contenders: []contender{
			command(conform, append([]string{"run"}, args...)...),
			{name: conformtest, program: conformtest, args: append([]string{"--"}, args...)},
		},
	}
	return w.sized("probes", operations, "every probe of a spec with %d operations")
}

func answering(megabytes int) *workload {
	w := &workload{
		base: server.Plain, proof: proof{calls: 1},
		inputs:     []input{copied("openapi.yaml"), copied("list.yaml")},
		contenders: bothWays(overHTTP("list.yaml", "--var", "bytes="+strconv.Itoa(megabytes*megabyte))...),
	}
	return w.sized("answer", megabytes, "one answer of %d MB")
}

func auditing(megabytes int) *workload {
	w := &workload{
		proof:      proof{exit: 1, says: spoiled},
		inputs:     []input{copied("openapi.yaml"), recording(megabytes * megabyte)},
		contenders: []contender{command(conform, "audit", "traffic.har")},
	}
	return w.sized("har", megabytes, "a HAR file of %d MB, whose last entry is wrong")
}

func calling(n int) *workload {
	w := scenarios(n)
	w.inputs, w.contenders = append(w.inputs, tinyOnPath), bothWays("--mcp", tiny+" mcp", "rows.yaml")
	return w.sized("mcp", n, "%d scenarios over MCP's stdio")
}

func failing(n int) *workload {
	w := scenarios(n)
	w.base, w.proof = server.Broken, proof{exit: 1, calls: n, orMore: true, says: spoiled}
	w.contenders = append(bothWays(overHTTP("rows.yaml")...),
		ours("conform, three reports", overHTTP("rows.yaml", "--report", "json:report.json", "--report", "junit:report.xml", "--report", "html:report.html")...))
	return w.sized("failing", n, "%d scenarios that all fail")
}

func reporting(n int) *workload {
	w := scenarios(n)
	w.inputs, w.proof = append(w.inputs, shardReports(n, 2)), proof{}
	w.contenders = []contender{
		command("conform, to JSON", "report", "1.json", "2.json", "--report", "json:report.json"),
		command("conform, to HTML", "report", "1.json", "2.json", "--report", "html:report.html"),
	}
	return w.sized("report", n, "merging two shards of %d cases in all")
}

func linting(megabytes int, tool, file string) *workload {
	w := &workload{inputs: []input{publicSpec(tool, file)}, contenders: []contender{command(conform, "lint", "--spec", "spec.json")}}
	w.sized("lint", megabytes, "lint of "+file+", %d MB")
	w.family += tool // only versions of one API differ in size alone
	return w
}
