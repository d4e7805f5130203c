//go:build unix

package targets_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

const execute = `{exec: {args: []}}`

// script gives the folder a program, and returns the flags that name it.
func script(f *rig.Folder, text string, flags ...string) []string {
	f.Write(rig.Files{"tool": "#!/bin/sh\n" + text + "\n"})
	return append(flags, "--cli", "./tool")
}

// ended asserts that the process whose id is in a file of the folder runs no more.
func ended(f *rig.Folder, name string) {
	GinkgoHelper()
	pid := strings.TrimSpace(f.Read(name))
	Expect(pid).To(MatchRegexp(`^\d+$`))
	Eventually(func() string {
		if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil {
			return strings.Fields(string(stat))[2]
		}
		state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output() // it fails if there is no such process
		return strings.TrimSpace(string(state))
	}, 10*time.Second).Should(Or(BeEmpty(), HavePrefix("Z")))
}

var _ = Describe("A CLI", func() {
	const coded = "envelope: {code: $.error.code}\ncodes: {GONE: {exit: 4}}\ncli: {errors: stderr, interrupted: 130}\n"

	DescribeTable("fails in bounded memory if it floods", func(text string) {
		f := suite(4, execute)
		r := run(f, script(f, text)...)
		fails(r, "exit/finished", "more than the limit of 64 MiB")
		staysSmall(r)
	}, Entry("stdout", "exec cat /dev/zero"), Entry("both streams", "cat /dev/zero & cat /dev/zero >&2"))

	It("fails if it prints JSON 100,000 deep, also after prose", func() {
		f := suite(1, execute)
		f.Write(rig.Files{"deep.json": deepJSON()})
		fails(run(f, script(f, "echo working; cat deep.json")...), "exit/finished", "nested over 1000 levels")
	})

	It("fails if it crashes", func() {
		f := suite(1, execute)
		fails(run(f, script(f, "kill -KILL $$")...), "exit/finished", "death by SIGKILL")
	})

	It("cannot be judged if it cannot be started", func() {
		cannotJudge(run(suite(1, execute), "--cli", "./missing"), "cannot start ./missing")
	})

	It("is ended with its children at the timeout, though it ignores signals", func() {
		f := suite(1, execute)
		fails(run(f, script(f, "trap '' INT TERM; sleep 600 & echo $! >child; wait", "--timeout", "1s")...), "exit/finished", "no end within")
		ended(f, "child")
	})

	DescribeTable("is judged by its own end, and its grandchild is ended", func(grandchild string) {
		f := suite(1, `{exec: {args: []}, expect: {text: done}}`)
		passes(run(f, script(f, grandchild+" & echo $! >child; echo done", "--timeout", "1h")...))
		ended(f, "child")
	},
		Entry("that holds the pipe", "sleep 600"),
		Entry("that keeps writing", "while echo tick; do sleep 0.01; done"),
		Entry("that holds no pipe", "sleep 600 >/dev/null 2>&1"),
	)

	It("is ended at the timeout with a child in another process group", func() {
		if runtime.GOOS != "linux" {
			Skip("only Linux lists a session's processes")
		}
		f := suite(1, execute)
		fails(run(f, script(f, "timeout 600 sleep 600 & echo $! >child; wait", "--timeout", "1s")...), "exit/finished", "no end within")
		ended(f, "child")
	})

	It("is ended with its children when conform is interrupted", func() {
		f := suite(1, execute)
		process, wait := f.Start(script(f, "sleep 600 & echo $! >pid; mv pid child; wait", "run", "suite.yaml", "--no-probes", "--timeout", "1h")...)
		Eventually(filepath.Join, time.Minute).WithArguments(f.Path, "child").Should(BeARegularFile())
		Expect(process.Signal(os.Interrupt)).To(Succeed())
		Expect(wait().Exit).To(Equal(reports.ExitInterrupted))
		ended(f, "child")
	})

	It("exits 130 by dying of SIGINT, and an exit of 129 is no signal", func() {
		f := suite(1, `{exec: {args: [wait], signal: {name: SIGINT, after: 100ms}}, expect: {exit: 130}}`, `{exec: {args: []}, expect: {exit: 129}}`)
		passes(run(f, script(f, `[ "$1" = wait ] && exec sleep 600; exit 129`)...))
	})

	It("needs no spec and no JSON, and may leave its input unread", func() {
		f := suite(1,
			`{exec: {args: [cat], stdin: hello}, expect: {text: ^hello$}}`,
			`{exec: {args: [cat]}, expect: {text: ^$}}`,
			`{exec: {args: ["true"], stdin: `+strings.Repeat("x", 1<<18)+`}}`,
			`{exec: {args: [cat, a/b], dir: "${tmp}", files: {a/b: text}}, expect: {text: text}}`,
			`{exec: {args: [cat, missing]}, expect: {exit: 1, stderr: missing}}`)
		passes(run(f, script(f, `exec "$@"`)...))
	})

	It("gets a HOME of its case's own, and nothing else of the caller's but PATH", func() {
		f := suite(2, execute, execute)
		f.Env = append(f.Env, "HOME="+f.Path, "PRIVATE=1")
		passes(run(f, script(f, `echo "$HOME$PRIVATE" >>homes; test -d "$HOME"`, "--jobs", "1")...))
		homes := strings.Fields(f.Read("homes"))
		Expect(homes).To(HaveExactElements(homes[0], homes[0], homes[2], homes[2]))
		Expect(homes[0]).NotTo(BeElementOf(homes[2], f.Path))
		Expect(homes).To(HaveEach(And(ContainSubstring("conform-"), Not(BeAnExistingFile()))))
	})

	It("cannot lead a step's files out of the scratch folder", func() {
		f := suite(1, execute, `{exec: {args: [], files: {out/planted: text}}}`)
		cannotJudge(run(f, script(f, `ln -s "$PWD" "$HOME/out"`)...), "escapes")
		Expect(filepath.Join(f.Path, "planted")).NotTo(BeAnExistingFile())
	})

	DescribeTable("gets a value as one word that is no flag", func(binding, value, want string) {
		f := suite(1, `{call: POST /notes, body: {text: `+value+`}}`)
		f.Write(rig.Files{"contract.yaml": "operations: {POST /notes: {cli: " + binding + "}}", "words": ""})
		r := run(f, script(f, `printf '<%s>' "$@" >words`, "--contract", "contract.yaml")...)
		Expect(f.Read("words")).To(Equal(want), "%v", r)
		if want == "" {
			Expect(r.Case("c1").Reason).To(ContainSubstring("begins with a dash"))
		}
	},
		Entry("with no shell between", `[add, "${body.text}"]`, `'$(id) * ; "a b"'`, `<add><$(id) * ; "a b">`),
		Entry("after a long flag", `[add, --text, "${body.text}"]`, `--force`, `<add><--text=--force>`),
		Entry("after two dashes", `[add, "--", "${body.text}"]`, `--force`, `<add><--><--force>`),
		Entry("or not at all", `[add, "${body.text}"]`, `--force`, ``),
	)

	It("has its error read from the last JSON value, after prose", func() {
		f := suite(1, `{exec: {args: []}, expect: {code: GONE}}`)
		f.Write(rig.Files{"contract.yaml": coded, "said": "retry [1] of {3}\n{\"level\":\"info\"}\nerror: {\n  \"error\": {\"code\": \"GONE\"}\n}\nsee [1]\n"})
		passes(run(f, script(f, "cat said >&2; exit 4", "--contract", "contract.yaml")...))
		fails(run(f, script(f, "cat said >&2; exit 1", "--contract", "contract.yaml")...), "exit/for-code", "exit 1")
	})
})
