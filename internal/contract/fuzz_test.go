package contract_test

import (
	"io/fs"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/conform/conform"
	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

func openReference(name string) (*source.Node, error) { return source.Read(conform.Files(), name) }

// expectPlaced wants a position in every mistake.
func expectPlaced(t *testing.T, err error) {
	for _, mistake := range core.Mistakes(err) {
		NewWithT(t).Expect(mistake.Message).To(MatchRegexp(`^[^:]+:\d+:\d+: `))
	}
}

// FuzzContract wants any text to load as a contract, or to be refused with a position.
func FuzzContract(f *testing.F) {
	g := NewWithT(f)
	presets, _ := fs.Glob(conform.Files(), "presets/*.yaml") // a bad pattern matches nothing
	g.Expect(presets).NotTo(BeEmpty())
	for _, name := range presets {
		text, _ := fs.ReadFile(conform.Files(), name) // it has just been listed
		f.Add(text)
	}
	f.Add([]byte(`{extends: coord, operations: {getTask: {cli: [show, "${params.id}"], answers: {not-found: [4xx, {code: 5}]}}}}`))
	f.Add([]byte(`operations: {createTask: {idempotent: required, witness: {call: listTasks, count: "$.tasks[*]"}, example: {body: {title: a}}}}`))
	root, err := openReference("openapi.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	f.Fuzz(func(t *testing.T, text []byte) {
		block, err := source.Parse(&core.File{Name: "contract.yaml", Text: text})
		if err != nil {
			return
		}
		doc, err := spec.Load(root, openReference)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		if _, err := contract.Load(doc, block, conform.Files(), rules.IDs()); err != nil {
			expectPlaced(t, err)
		}
	})
}

// FuzzSpec wants any spec to be refused with a position, or else each of its
// operations to have a flaw or schemas that give a verdict, whatever its $refs do.
func FuzzSpec(f *testing.F) {
	const answer = "paths: {'/a/{b}': {get: {parameters: [$ref: '#/p'], responses: {200: {$ref: '#/r'}}}}}\np: {name: b, in: path}\n"
	f.Add([]byte("swagger: '2.0'\n" + answer + "r: {schema: {$ref: '#/definitions/A'}}\ndefinitions: {A: {discriminator: t}, B: {allOf: [$ref: '#/definitions/A']}}"))
	f.Add([]byte("openapi: 3.0.3\n" + answer + "r: {content: {a/json: {schema: {$ref: '#/x-s'}}}}\nx-s: {nullable: true, items: {$ref: '#/x-s'}}"))
	f.Add([]byte("openapi: 3.1.0\n" + answer + "r: {content: {a/json: {schema: {$ref: 'b#c'}}}}\ns: {$id: b, $dynamicAnchor: c, oneOf: [{$dynamicRef: '#c'}, true]}"))
	f.Add([]byte("openapi: 3.2.0\n" + answer + "r: {$ref: 'openapi.yaml#/components/responses/Error'}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		root, err := source.Parse(&core.File{Name: "spec.yaml", Text: text})
		if err != nil {
			return
		}
		doc, err := spec.Load(root, openReference)
		if err != nil {
			expectPlaced(t, err)
			return
		}
		for _, op := range doc.Operations {
			if op.Flaw() != nil {
				continue
			}
			model, err := op.Model()
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			for _, s := range model.Schemas() {
				NewWithT(t).Expect(s == nil || s.Compiled() != nil).To(BeTrue(), "a schema with no flaw compiles")
				_, _ = s.Validate([]any{map[string]any{"t": "B"}, nil}) // any verdict will do
			}
		}
	})
}
