package jobs_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/certificate"
	"github.com/conform/conform/internal/rig"
)

// A vendor has a server that conforms, a project and a pair of keys.
type vendor struct {
	*rig.Folder
	server *stage
}

func newVendor(files rig.Files) vendor {
	GinkgoHelper()
	v := vendor{rig.NewFolder(rig.Files{"openapi.yaml": specOf("a"), "suites/s.yaml": suiteOf("a")}), newStage()}
	v.Write(files)
	Expect(v.Conform("keygen", "acme")).To(exitWith(0))
	return v
}

func (v vendor) certify(args ...string) *rig.Result {
	GinkgoHelper()
	return v.Conform(append([]string{"certify", "--url", v.server.url, "--sign-key", "acme.key", "--out", "cert.json"}, args...)...)
}

func (v vendor) verify(args ...string) *rig.Result {
	GinkgoHelper()
	return v.Conform(append([]string{"verify", "cert.json", "--public-key", "acme.pub"}, args...)...)
}

func (v vendor) path(name string) string { return filepath.Join(v.Path, name) }

func (v vendor) statement() (s certificate.Statement) {
	GinkgoHelper()
	Expect(json.Unmarshal(payloadOf(v.Read("cert.json")), &s)).To(Succeed())
	return s
}

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

var _ = Describe("keygen", func() {
	It("writes a key that only its owner reads, and overwrites neither half", func() {
		v := newVendor(nil)
		Expect(os.Stat(v.path("acme.key"))).To(HaveField("Mode()", os.FileMode(0o600)))
		key := v.Read("acme.key")
		Expect(v.Conform("keygen", "acme")).To(And(exitWith(2), say("never overwritten")))
		Expect(os.Remove(v.path("acme.pub"))).To(Succeed())
		Expect(v.Conform("keygen", "acme")).To(And(exitWith(2), say("acme.key exists")))
		Expect(v.Read("acme.key")).To(Equal(key))
		Expect(v.path("acme.pub")).NotTo(BeAnExistingFile())
	})
})

var _ = Describe("certify", func() {
	It("records the run, and binds its report", func() {
		v := newVendor(nil)
		Expect(v.certify("--name", "Acme", "--seed", "7", "--report", "json:report.json")).To(And(exitWith(0), say("grade full")))
		s := v.statement()
		run := s.Predicate.Run
		Expect(s.Subject).To(ConsistOf(HaveField("Digest.SHA256", sum(v.Read("report.json")))))
		Expect(s.Predicate.Passed).To(ContainElement("a (http)"))
		Expect(run.Name).To(Equal("Acme"))
		Expect(run.Targets).To(ConsistOf(v.server.url))
		Expect(run.Seed).To(BeEquivalentTo(7))
		Expect(v.Conform("--version")).To(say(run.Version))
		Expect(run.Inputs.Spec).To(Equal("sha256:" + sum(v.Read("openapi.yaml"))))
		Expect(run.Inputs.Suites).To(Equal("sha256:" + sum(v.Read("suites/s.yaml"))))
		Expect(run.Coverage.Operations.Seen).To(ConsistOf("a"))
		Expect(v.Conform(strings.Fields(run.Command)[1:]...)).To(exitWith(0))
		Expect(v.verify("--grade", "full", "--max-age", "1d")).To(And(exitWith(0), say("Acme"), say("VERIFIED")))
		Expect(v.verify("--max-age", "1ns")).To(And(exitWith(1), say("older than"), Not(say("VERIFIED"))))
	})

	Context("of a CLI", func() {
		const suite = "cases: [{name: runs, steps: [{exec: {args: []}}]}]"
		certify := func(v vendor, command string) *rig.Result {
			Expect(os.Remove(v.path("openapi.yaml"))).To(Succeed())
			return v.certify("--cli", command)
		}

		It("has the digests of an interpreter's script, and not of a flag's file", func() {
			v := newVendor(rig.Files{"suites/s.yaml": suite, "tool": "#!/bin/sh\n", "main.py": "pass", "token": "1234"})
			Expect(certify(v, "./tool --token-file token -u main.py")).To(exitWith(0))
			Expect(v.statement().Subject).To(HaveExactElements(HaveField("Digest.SHA256", sum("#!/bin/sh\n")), HaveField("Digest.SHA256", sum("pass"))))
		})

		It("signs nothing if the program changed meanwhile", func() {
			v := newVendor(rig.Files{"suites/s.yaml": suite, "tool": "#!/bin/sh\necho >>tool\n"})
			Expect(certify(v, "./tool")).To(And(exitWith(3), say("changed during the run")))
			Expect(v.path("cert.json")).NotTo(BeAnExistingFile())
		})
	})

	It("holds no secret", func() {
		v := newVendor(rig.Files{"conform.yaml": "identities: {default: {headers: {X-Api-Key: '${env.KEY}'}}}"})
		v.Env = append(v.Env, "KEY=hush-from-env")
		url := strings.Replace(v.server.url, "://", "://me:hush-in-url@", 1)
		r := v.certify("--url", url, "--header", "X-Tenant: hush-in-flag", "--var", "password=hush-in-var")
		Expect(r).To(And(exitWith(0), Not(say("hush"))))
		Expect(string(payloadOf(v.Read("cert.json")))).NotTo(Or(ContainSubstring("hush"), ContainSubstring(base64.StdEncoding.EncodeToString([]byte("me:hush-in-url")))))
	})

	DescribeTable("refuses, before it sends anything",
		func(settings, message string, flags ...string) {
			v := newVendor(rig.Files{"conform.yaml": settings, "known.yaml": "format: 1"})
			Expect(v.Conform("keygen", "other")).To(exitWith(0))
			key := v.Read("acme.key") + v.Read("other.key")
			Expect(v.certify(flags...)).To(And(exitWith(2), say(message)))
			Expect(v.server.count()).To(BeZero())
			Expect(v.path("cert.json")).NotTo(BeAnExistingFile())
			Expect(v.Read("acme.key") + v.Read("other.key")).To(Equal(key))
		},
		Entry("--only", "", "--only: a certificate needs", "--only", "*"),
		Entry("--label-filter", "", "--label-filter: a certificate needs", "--label-filter", "http"),
		Entry("--shard", "", "--shard: a certificate needs", "--shard", "1/2"),
		Entry("--no-probes", "", "--no-probes: a certificate needs", "--no-probes"),
		Entry("--dry-run", "", "--dry-run: a certificate needs", "--dry-run"),
		Entry("--baseline", "", "--baseline: a certificate needs", "--baseline", "known.yaml"),
		Entry("only in the file", "only: a", "conform.yaml:1:7: only"),
		Entry("a filter in the file", "label-filter: http", "conform.yaml:1:15: label-filter"),
		Entry("a shard in the file", "shard: 1/2", "conform.yaml:1:8: shard"),
		Entry("no probes in the file", "no-probes: true", "conform.yaml:1:12: no-probes"),
		Entry("a baseline in the file", "baseline: known.yaml", "conform.yaml:1:11: baseline"),
		Entry("an error made a warning", "rules: {spec/body: warning}", "spec/body is lowered to warning"),
		Entry("a warning that a contract may raise, held down", "rules: {http/problem-status: warning}", "http/problem-status is lowered to warning"),
		Entry("a warning turned off", "rules: {http/allow-on-405: off}", "http/allow-on-405 is lowered to off"),
		Entry("a missing key", "", "no such file", "--sign-key", "gone.key"),
		Entry("a public key to sign with", "", "acme.pub is not an Ed25519 private key", "--sign-key", "acme.pub"),
		Entry("an --out in no folder", "", "--out: ", "--out", "gone/cert.json"),
		Entry("an --out that is a folder", "", "is a folder", "--out", "suites"),
		Entry("an --out that is an input", "", "is an input", "--out", "./openapi.yaml"),
		Entry("an --out that is its key", "", "never overwritten", "--out", "acme.key"),
		Entry("an --out that is another key", "", "never overwritten", "--out", "other.key"),
		Entry("a report over its key", "", "acme.key", "--report", "json:acme.key"),
		Entry("a report over the certificate", "", "cert.json", "--report", "json:cert.json"),
	)

	It("takes a rule that was raised", func() {
		Expect(newVendor(rig.Files{"conform.yaml": "rules: {http/allow-on-405: error, spec/body: error}"}).certify()).To(exitWith(0))
	})

	DescribeTable("gives none to a run that did not pass, and leaves an older one",
		func(status, exit int) {
			v := newVendor(rig.Files{"cert.json": "older"})
			v.server.answer("a", status)
			Expect(v.certify("--retries", "0")).To(And(exitWith(exit), say("no certificate was written")))
			Expect(v.Read("cert.json")).To(Equal("older"))
		},
		Entry("a failure", fails, 1),
		Entry("an error", busy, 3),
	)

	It("holds to the contract's floor, which no flag lowers", func() {
		v := newVendor(rig.Files{"openapi.yaml": specOf("a", "b") + "x-conform: {certify: {minCoverage: {operations: 100}}}"})
		v.server.answer("b", http.StatusForbidden)
		Expect(v.Conform("run", "--url", v.server.url)).To(exitWith(0))
		Expect(v.certify("--min-coverage", "operations=1")).To(And(exitWith(1), say("below the minimum of 100%")))
		Expect(v.path("cert.json")).NotTo(BeAnExistingFile())
	})

	DescribeTable("grades as partial, with the list",
		func(files rig.Files, listed string, args ...string) {
			v := newVendor(files)
			Expect(v.certify(args...)).To(And(exitWith(0), say("grade partial")))
			Expect(v.verify("--grade", "partial")).To(And(exitWith(0), say(listed)))
			Expect(v.verify("--grade", "full")).To(And(exitWith(1), say("its grade is partial")))
		},
		Entry("a skip", rig.Files{"suites/t.yaml": "cases: [{name: t, steps: [{call: a, as: admin}]}]"}, "skipped   t (http)"),
		Entry("an identity", rig.Files{"conform.yaml": "identities: {old: {optional: true, headers: {X-Key: '${env.UNSET}'}}}"}, "left out  the identity old"),
		Entry("a write", rig.Files{"openapi.yaml": specOf("a") + "  /w: {post: {operationId: w, responses: {'204': {description: done}}}}"}, "left out  w: "),
		Entry("a suite", rig.Files{"suites/t.yaml": suiteOf("b")}, "left out  suites/t.yaml", "./suites/s.yaml"),
		Entry("a surface", rig.Files{"openapi.yaml": specOf("a") + "x-conform: {operations: {a: {cli: [a]}}}"}, "left out  the cli surface"),
		Entry("the owner's contract", rig.Files{"openapi.yaml": specOf("a") + "x-conform: {maxBodyBytes: 9}", "c.yaml": "{}"}, "x-conform block", "--contract", "c.yaml"),
	)

	It("shows each waiver", func() {
		v := newVendor(rig.Files{"openapi.yaml": specOf("a") + "x-conform: {operations: {a: {waive: {spec/body: a legacy shape}}}}"})
		Expect(v.certify()).To(exitWith(0))
		Expect(v.verify()).To(say("a legacy shape"))
	})
})

var _ = Describe("verify", func() {
	project := rig.Files{
		"openapi.yaml": specOf("a") + `components:
  schemas:
    A: {$ref: a/schema.yaml}
    B: {$ref: b/schema.yaml}
    C: {discriminator: {propertyName: kind, mapping: {c: ./mapped.yaml}}}
x-conform: {extends: base.yaml}
`,
		"a/schema.yaml": "type: object\n",
		"b/schema.yaml": "type: string\n",
		"base.yaml":     "codes: {GONE: {status: 410, schema: {$ref: gone.yaml}}}\n",
		"mapped.yaml":   "type: object\n",
		"gone.yaml":     "type: object\n",
		"suites/s.yaml": `cases:
  - name: a
    each: ../data/rows.json
    steps: [{call: a, headers: {X-Row: "${row.n}${env.ROW}"}, expect: {match: {$: {$ref: ../data/shape.json}}}}]
`,
		"suites/t.yaml":   suiteOf("b"),
		"data/rows.json":  `[{"n": 1}]`,
		"data/shape.json": `{"type": "object"}`,
	}
	// owner returns a reader who has the project in another place, and no environment.
	owner := func(changes rig.Files) vendor {
		GinkgoHelper()
		v := newVendor(project)
		v.Env = append(v.Env, "ROW=0")
		Expect(v.certify()).To(exitWith(0))
		reader := vendor{Folder: rig.NewFolder(rig.Files{"cert.json": v.Read("cert.json"), "acme.pub": v.Read("acme.pub"), "conform.yaml": "url: ${env.UNSET}"})}
		files := maps.Clone(project)
		maps.Copy(files, changes)
		for name, text := range files {
			reader.Write(rig.Files{"deep/api/" + name: text})
		}
		return reader
	}

	It("finds the same digests wherever the files are", func() {
		v := owner(nil)
		for _, args := range [][]string{
			{"--spec", "deep/api/openapi.yaml"},
			{"--spec", v.path("deep/api/openapi.yaml"), "deep/api/suites/t.yaml", "./deep/api/suites/s.yaml"},
		} {
			r := v.verify(args...)
			Expect(r).To(exitWith(0))
			Expect(strings.Count(r.Stdout, "same as yours")).To(Equal(3))
		}
		Expect(v.verify("deep/api/suites")).To(And(exitWith(1), say("give --spec too")))
		Expect(v.verify("--spec", "deep/api/openapi.yaml", "deep/api/suites/s.yaml")).To(exitWith(1))
		Expect(v.verify("deep/api/suites/gone.yaml")).To(exitWith(2))
		Expect(v.verify("--spec", "gone.yaml")).To(exitWith(2))
		Expect(v.verify("--spec", "")).To(exitWith(2))
	})

	DescribeTable("sees a change to any file that was read",
		func(name, input string) {
			Expect(owner(rig.Files{name: project[name] + "\n"}).verify("--spec", "deep/api/openapi.yaml")).To(And(exitWith(1), say("the digest of its "+input)))
		},
		EntryDescription("%s, of the %s"),
		Entry(nil, "openapi.yaml", "spec"),
		Entry(nil, "a/schema.yaml", "spec"),
		Entry(nil, "mapped.yaml", "spec"),
		Entry(nil, "base.yaml", "contract"),
		Entry(nil, "gone.yaml", "contract"),
		Entry(nil, "suites/t.yaml", "suites"),
		Entry(nil, "data/rows.json", "suites"),
		Entry(nil, "data/shape.json", "suites"),
	)

	It("sees two files change places", func() {
		v := owner(rig.Files{"a/schema.yaml": project["b/schema.yaml"], "b/schema.yaml": project["a/schema.yaml"]})
		Expect(v.verify("--spec", "deep/api/openapi.yaml")).To(And(exitWith(1), say("the digest of its spec")))
	})

	It("compares suites alone, also under another name", func() {
		v := newVendor(rig.Files{"copy.yaml": suiteOf("a"), "other.yaml": suiteOf("b")})
		Expect(v.certify()).To(exitWith(0))
		Expect(os.Remove(v.path("openapi.yaml"))).To(Succeed())
		Expect(v.verify("copy.yaml")).To(And(exitWith(0), say("same as yours"), say("not compared")))
		Expect(v.verify("other.yaml")).To(exitWith(1))
	})

	It("compares a contract of its own file", func() {
		v := newVendor(rig.Files{"c.yaml": "operations: {a: {readOnly: true}}", "weak.yaml": "{}", "other.yaml": specOf("z")})
		Expect(v.certify("--contract", "c.yaml")).To(exitWith(0))
		Expect(v.verify("--spec", "openapi.yaml", "--contract", "c.yaml")).To(And(exitWith(0), Not(say("not compared"))))
		Expect(v.verify("--contract", "weak.yaml")).To(And(exitWith(1), say("the digest of its contract")))
		Expect(v.verify("--spec", "other.yaml", "--contract", "c.yaml")).To(And(exitWith(1), say("the digest of its spec")))
	})

	It("prints nothing of a certificate that another key signed", func() {
		v := newVendor(nil)
		Expect(v.certify()).To(exitWith(0))
		Expect(v.Conform("keygen", "other")).To(exitWith(0))
		Expect(v.verify("--public-key", "other.pub")).To(And(exitWith(1), HaveField("Stdout", "")))
		Expect(v.verify("--public-key", "acme.key")).To(exitWith(2))
	})
})
