package jobs_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/baseline"
	"github.com/conform/conform/internal/certificate"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/reports"
)

func parsed(text string) any {
	GinkgoHelper()
	root, err := source.Parse(&core.File{Name: "text", Text: []byte(text)})
	Expect(err).NotTo(HaveOccurred())
	return root.Value()
}

// closed forbids the members that a schema does not describe. A published one lets them be.
func closed(schema any) any {
	if members, ok := schema.(map[string]any); ok {
		for _, member := range members {
			closed(member)
		}
		if members["properties"] != nil {
			members["additionalProperties"] = false
		}
	}
	return schema
}

// misfit returns why a text does not fit one of the published schemas, whole.
func misfit(format, text string) error {
	GinkgoHelper()
	folder, compiler := rig.In(filepath.Join(rig.Root(), "schemas")), jsonschema.NewCompiler()
	compiler.AssertFormat()
	compiler.AssertContent()
	for _, name := range []string{"report", format} {
		_ = compiler.AddResource(name+".schema.json", closed(parsed(folder.Read(name+".schema.json")))) // it may be there already
	}
	schema, err := compiler.Compile(format + ".schema.json")
	Expect(err).NotTo(HaveOccurred())
	return schema.Validate(parsed(text))
}

// kept returns all of got that old has a place for, so that a later release may write more.
func kept(old, got any) any {
	switch got := got.(type) {
	case map[string]any:
		members, _ := old.(map[string]any)
		for name := range got {
			if member, had := members[name]; had {
				got[name] = kept(member, got[name])
			} else {
				delete(got, name)
			}
		}
	case []any:
		items, _ := old.([]any)
		for i := range min(len(items), len(got)) {
			got[i] = kept(items[i], got[i])
		}
	}
	return got
}

func expectWhole(sample string, again []byte) {
	GinkgoHelper()
	Expect(kept(parsed(sample), parsed(string(again)))).To(Equal(parsed(sample)))
}

var _ = Describe("a kept sample", func() {
	samples := rig.In(filepath.Join(rig.Root(), "schemas", "samples"))

	It("of a report fits its schema and is read whole", func() {
		text := samples.Read("report-1.json")
		Expect(misfit("report", text)).To(Succeed())
		Expect(misfit("report", strings.Replace(text, `"known"`, `"fine"`, 1))).NotTo(Succeed())
		report, err := reports.ReadFrom(strings.NewReader(text), "sample")
		Expect(err).NotTo(HaveOccurred())
		var again bytes.Buffer
		Expect(reports.WriteJSON(&again, report)).To(Succeed())
		expectWhole(text, again.Bytes())
		Expect(samples.Conform("report", "report-1.json")).To(And(exitWith(1), say("FLAKY"), say("known")))
	})

	It("of a baseline fits its schema and is read whole, as is the guide's", func() {
		_, guide, _ := strings.Cut(rig.In(rig.Root()).Read("docs/guides/ci.md"), "```yaml\n# known.yaml\n")
		guide, _, _ = strings.Cut(guide, "```")
		for _, text := range []string{samples.Read("baseline-1.yaml"), guide} {
			Expect(misfit("baseline", text)).To(Succeed())
			Expect(misfit("baseline", strings.Replace(text, "surface:", "side:", 1))).NotTo(Succeed())
			f := rig.NewFolder(rig.Files{"old.yaml": text})
			entries, err := baseline.Read(source.Disk{}, filepath.Join(f.Path, "old.yaml"))
			Expect(err).NotTo(HaveOccurred())
			Expect(baseline.Write(filepath.Join(f.Path, "new.json"), entries)).To(Succeed())
			expectWhole(text, []byte(f.Read("new.json")))
		}
	})

	It("of a certificate fits its schema, still holds, and is read whole", func(ctx SpecContext) {
		text := samples.Read("certificate-1.json")
		Expect(misfit("certificate", text)).To(Succeed())
		Expect(misfit("certificate", `{"payloadType": "application/vnd.in-toto+json", "payload": "e30=", "signatures": [{"sig": ""}]}`)).NotTo(Succeed())
		Expect(samples.Conform("verify", "certificate-1.json", "--public-key", "certificate-1.pub")).To(exitWith(0))
		key, err := certificate.ReadPublicKey(filepath.Join(samples.Path, "certificate-1.pub"))
		Expect(err).NotTo(HaveOccurred())
		statement, err := certificate.Open(ctx, []byte(text), key)
		Expect(err).NotTo(HaveOccurred())
		again, err := jsonv2.Marshal(statement)
		Expect(err).NotTo(HaveOccurred())
		expectWhole(string(payloadOf(text)), again)
	})
})

var _ = Describe("what conform writes today", func() {
	It("fits the schema of a report, on every surface", func() {
		f := rig.NewFolder(nil)
		for _, fault := range []string{"not-found-is-retryable", "cli-not-found-exits-1", "mcp-error-unflagged"} {
			Expect(f.Conform("demo", "--fault", fault, "--only", "coord/task/unknown-id", "--report", "json:r.json")).To(exitWith(1))
			Expect(misfit("report", f.Read("r.json"))).To(Succeed())
		}
	})

	It("fits the schemas of a baseline, a shard and a merge", func() {
		v := newVendor(rig.Files{"suites/s.yaml": suiteOf("a", "b", "c", "d", "e", "f"), "conform.yaml": "rules: {spec/body: warning}"})
		v.server.answer("b", fails, passes)
		v.server.answer("e", fails, passes)
		v.server.answer("f", busy)
		v.Conform("run", "--url", v.server.url, "--retries", "0", "--repeat", "2", "--shard", "1/2", "--min-coverage", "codes=1",
			"--baseline", "known.yaml", "--update-baseline", "--report", "json:shard.json")
		Expect(v.Conform("report", "shard.json", "--report", "json:merged.json")).To(exitWith(3))
		Expect(v.Read("known.yaml")).To(ContainSubstring("case:"))
		Expect(misfit("baseline", v.Read("known.yaml"))).To(Succeed())
		Expect(misfit("report", v.Read("shard.json"))).To(Succeed())
		Expect(misfit("report", v.Read("merged.json"))).To(Succeed())
	})

	It("fits the schema of a certificate", func() {
		v := newVendor(rig.Files{
			"openapi.yaml":  specOf("a") + "x-conform: {operations: {a: {cli: [a], waive: {spec/body: a legacy shape}}}}",
			"suites/t.yaml": "cases: [{name: t, steps: [{call: a, as: admin}]}]",
		})
		Expect(v.certify("--name", "Acme", "--min-coverage", "operations=100")).To(exitWith(0))
		Expect(misfit("certificate", v.Read("cert.json"))).To(Succeed())
	})
})

func payloadOf(text string) []byte {
	GinkgoHelper()
	var envelope struct{ Payload []byte }
	Expect(json.Unmarshal([]byte(text), &envelope)).To(Succeed())
	return envelope.Payload
}
