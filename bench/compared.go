//go:build unix

package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/conform/conform/bench/server"
)

// compared returns W0 to W5, which have peers or targets.
func compared() []*workload {
	one := scenarios(1).named("W0", "one scenario")
	one.contenders = []contender{ours(conform, overHTTP("rows.yaml")...), inGinkgo(overHTTP("rows.yaml")...), bare(1, baseURL), withK6(k6, 1), withVenom("venom.yaml", 1), withRedocly(1)}
	one.targets = []target{faster(k6, wall, 4), faster(venom, wall, 2)}

	rows := scenarios(1000).named("W1/rows", "1,000 scenarios as rows, 8 at a time")
	rows.contenders = []contender{ours(conform, overHTTP("rows.yaml", "--jobs", "8")...), inGinkgo(overHTTP("rows.yaml")...), bare(1000, baseURL), withK6(k6, 8)}
	rows.planted, rows.targets = true, []target{faster(k6, wall, 2), faster(k6, cpu, 2), faster(k6, peak, 1)}

	cases := scenarios(1000).named("W1/cases", "1,000 scenarios, each written out")
	cases.inputs = append(cases.inputs, repeated("cases.yaml", 1000))
	cases.contenders = []contender{ours(conform, overHTTP("cases.yaml", "--jobs", "8")...), bare(1000, baseURL), withRedocly(1000), withVenom("venom.yaml", 1000)}
	cases.planted, cases.targets = true, []target{faster(redocly, wall, 15)}

	slow := scenarios(200).named("W2", "200 scenarios, 20 ms for each answer, default settings")
	slow.contenders = []contender{ours(conform, overHTTP("rows.yaml")...), bare(200, baseURL), withK6(k6, 1), withK6("k6, 8 users", 8), withRedocly(200)}
	slow.base, slow.targets = server.Slow, []target{near(floor, 1.1)}

	cli := scenarios(100).named("W3", "300 calls of a CLI")
	cli.inputs = append(cli.inputs, tinyOnPath)
	cli.contenders = []contender{ours(conform, "--cli", tiny, "rows.yaml"), inGinkgo("--cli", tiny, "rows.yaml"), bare(100, tiny), withVenom("venom-cli.yaml", 100)}
	cli.targets = []target{faster(venom, wall, 2.5)}

	github := &workload{
		name: "W4", title: "one operation of GitHub's 13 MB spec", base: server.GitHub,
		inputs: []input{publicSpec(githubSpec, "api.github.com.json"), copied("license.yaml")},
		proof:  proof{calls: 1},
		contenders: []contender{
			ours(conform, overHTTP("license.yaml", "--spec", "spec.json")...),
			inGinkgo(overHTTP("license.yaml", "--spec", "spec.json")...),
			{name: kinload, program: kinload, args: []string{"spec.json"}, offline: true},
		},
		targets: []target{faster(kinload, wall, 8), under(100)},
	}
	return []*workload{one, rows, cases, slow, cli, github, many(10_000), many(100_000)}
}

func many(n int) *workload {
	w := scenarios(n).named(fmt.Sprintf("W5/%dk", n/1000), fmt.Sprintf("%d,000 scenarios as rows", n/1000))
	w.family, w.targets = "W5", []target{under(150)}
	w.contenders = []contender{
		ours(conform, overHTTP("rows.yaml")...),
		ours("conform, JSON and JUnit", overHTTP("rows.yaml", "--report", "json:report.json", "--report", "junit:report.xml")...),
		bare(n, baseURL),
	}
	return w
}

// scenarios returns a workload of n scenarios: create a task, read it, and read a missing one.
func scenarios(n int) *workload {
	return &workload{
		size: n, base: server.Plain, proof: proof{calls: 3 * n},
		inputs: []input{copied("openapi.yaml"), repeated("rows.yaml", n), repeated("rows.json", n)},
	}
}

func (w *workload) named(name, title string) *workload {
	w.name, w.title = name, title
	return w
}

func overHTTP(args ...string) []string { return append([]string{"--url", baseURL}, args...) }

// ours runs suites alone: probes would be work that no peer does.
func ours(name string, args ...string) contender {
	return contender{name: name, program: conform, args: slices.Concat([]string{"run", "--no-probes"}, args), checksSchemas: true}
}

// inGinkgo is ours through conformtest, in one process, so one case at a time.
func inGinkgo(args ...string) contender {
	return contender{name: conformtest, program: conformtest, args: slices.Concat([]string{"--", "--no-probes"}, args), checksSchemas: true}
}

func bare(n int, target string) contender {
	return contender{name: floor, program: floor, args: []string{strconv.Itoa(n), target}}
}

func withK6(name string, users int) contender {
	return contender{
		name: name, program: k6, checksSchemas: true,
		args:   []string{"run", "--quiet", "--no-usage-report", "--address=", "--vus", strconv.Itoa(users), "--env", "URL=" + baseURL, "k6.js"},
		inputs: []input{copied("k6.js"), copied("precompile.cjs"), validators},
	}
}

func withRedocly(n int) contender {
	return contender{
		name: redocly, program: redocly, checksSchemas: true,
		args:   []string{"respect", "arazzo.yaml", "--server", "api=" + baseURL, "--max-steps", strconv.Itoa(3*n + 1)},
		inputs: []input{repeated("arazzo.yaml", n)},
	}
}

func withVenom(suite string, n int) contender {
	return contender{name: venom, program: venom, args: []string{"run", "--var", "url=" + baseURL, suite}, inputs: []input{repeated(suite, n)}}
}
