package arazzo

import (
	"maps"
	"slices"
	"strconv"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
)

// readInputs gives each workflow of a file its inputs: the run's vars, and the
// defaults of its schema.
func (c *Compiler) readInputs(d *document) {
	// Only schemas are indexed, since a "$ref" in a payload is data.
	var schemas []*source.Node
	if components := d.root.Get("components"); components != nil {
		schemas = append(schemas, components.With(components.Get("inputs")))
	}
	for i, w := range d.workflows {
		if inputs := w.node.Get("inputs"); inputs.Given() && c.Is(inputs, source.Map) {
			schemas = append(schemas, inputs.Named(strconv.Itoa(i)))
		}
	}
	index, err := refs.Load(d.root.With(schemas...), true, func(name string) (*source.Node, error) {
		root, err := source.Read(c.Files, name)
		if err == nil {
			c.Read = append(c.Read, root.Pos().File)
		}
		return root, err
	})
	if !c.Check(d.root.Pos(), err) {
		return
	}
	compiler := schema.NewCompiler(index, false)
	for _, w := range d.workflows {
		w.declared, w.given = map[string]*source.Node{}, map[string]any{}
		maps.Copy(w.given, c.Vars)
		c.declareInputs(w, index, w.node.Get("inputs"), map[*source.Node]bool{})
		for _, name := range jsonv.Keys(w.declared) {
			c.giveInput(w, name, index, compiler)
		}
	}
}

func (c *Compiler) declareInputs(w *workflow, index *refs.Index, n *source.Node, seen map[*source.Node]bool) {
	if n == nil || seen[n] {
		return
	}
	seen[n] = true
	for name, property := range n.Get("properties").Members() {
		if w.declared[name] == nil {
			w.declared[name] = property
		}
	}
	w.required = append(w.required, c.Texts(n.Get("required"))...)
	if ref := n.Get("$ref"); ref != nil {
		target, err := index.Resolve(n, ref)
		c.Check(ref.Pos(), err)
		c.declareInputs(w, index, target, seen)
	}
	for _, part := range n.Get("allOf").Kids() {
		c.declareInputs(w, index, part, seen)
	}
}

func (c *Compiler) giveInput(w *workflow, name string, index *refs.Index, compiler *schema.Compiler) {
	declared := w.declared[name]
	property, err := index.Follow(declared)
	if !c.Check(declared.Pos(), err) {
		return
	}
	v, given := w.given[name]
	if given {
		w.given[name] = c.fit(v, declared, compiler.Schema(declared, schema.Request))
	} else if fallback := property.Get("default"); fallback != nil {
		w.given[name] = fallback.Value()
	}
	if property.Get("format").Text() == "password" {
		c.Secrets = slices.AppendSeq(c.Secrets, jsonv.Strings(w.given[name]))
	}
}

// fit returns a var in the type that its schema asks for, since --var only gives text.
func (c *Compiler) fit(v any, declared *source.Node, s *schema.Schema) any {
	violations, err := s.Validate(v)
	if !c.Check(declared.Pos(), err) || len(violations) == 0 {
		return v
	}
	var other any = jsonv.Text(v)
	if text, isText := v.(string); isText {
		if decoded := jsonv.Decode([]byte(text)); decoded.IsJSON {
			other = decoded.Value
		}
	}
	again, err := s.Validate(other)
	if len(again) == 0 && err == nil {
		return other
	}
	if violations[0].Keyword == "type" && len(again) > 0 {
		violations = again
	}
	// The value is left out, as it may be a secret.
	c.Failf(declared.KeyPos(), "the var %q does not fit this input, which wants %s", declared.Key(), violations[0].Want).
		Hintf("give a list or a map as JSON, as in --var 'tags=[\"a\"]'")
	return v
}
