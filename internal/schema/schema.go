// Package schema judges JSON values by the schemas of a spec. Each schema is
// translated from its raw tree to JSON Schema 2020-12 and compiled once, when
// it is first needed, by jsonschema/v6.
package schema

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/source"
)

// A Direction says who sends a value, which decides readOnly and writeOnly.
type Direction uint8

// The directions.
const (
	Response Direction = iota
	Request
)

// A Compiler compiles the schemas of one spec. It is safe for concurrent use.
type Compiler struct {
	refs    *refs.Index
	legacy  bool // Swagger 2 or OpenAPI 3.0
	formats []*jsonschema.Format

	mu       sync.Mutex
	units    map[unitKey]*unit
	byURL    map[string]*unit
	families map[*source.Node][]variant
	heirs    map[*source.Node][]*source.Node
	lineages map[*source.Node]map[*source.Node]bool // all that a parent's variants take in
	patterns map[string]*Pattern
	dynamic  bool // some unit has a $dynamicRef
}

// NewCompiler returns a compiler whose references resolve through index.
func NewCompiler(index *refs.Index, legacy bool) *Compiler {
	return &Compiler{
		refs: index, legacy: legacy, formats: formats(),
		units:    map[unitKey]*unit{},
		byURL:    map[string]*unit{},
		families: map[*source.Node][]variant{},
		lineages: map[*source.Node]map[*source.Node]bool{},
		patterns: map[string]*Pattern{},
	}
}

// A Schema is a lazily compiled schema.
type Schema struct {
	compiler  *Compiler
	node      *source.Node
	direction Direction
	ready     atomic.Pointer[jsonschema.Schema]
}

// Schema returns the schema at a node of the spec, or nil if there is none.
func (c *Compiler) Schema(n *source.Node, direction Direction) *Schema {
	if !n.Given() {
		return nil
	}
	return &Schema{compiler: c, node: n, direction: direction}
}

func (s *Schema) settle(goal stage) (*jsonschema.Schema, error) {
	if ready := s.ready.Load(); ready != nil {
		return ready, nil
	}
	c := s.compiler
	c.mu.Lock()
	defer c.mu.Unlock()
	n := s.node
	// All who merely name one schema share it, unless they bring a dynamic scope.
	if target := c.target(n); target != nil && len(n.Kids()) == 1 && len(c.refs.DynamicAnchors(n)) == 0 {
		n = target
	}
	u := c.unit(unitKey{node: n, direction: s.direction})
	if c.settle(u, goal); u.flaw != nil {
		return nil, u.flaw
	}
	s.ready.Store(u.compiled)
	return u.compiled, nil
}

// Inline checks and compiles a schema that stands in a contract or a suite.
// The user wrote it for conform, so an unknown keyword is a slip.
func (c *Compiler) Inline(check *source.Checker, n *source.Node) *Schema {
	if n == nil {
		return nil
	}
	if n.Kind() != source.Bool && !check.Is(n, source.Map) {
		return nil
	}
	checkKeywords(check, n)
	s := c.Schema(n, Response)
	if check.Check(n.Pos(), c.refs.Adopt(n)) {
		_, flaw := s.settle(joined)
		check.Check(n.Pos(), flaw)
	}
	return s
}

// Where returns the schema's position.
func (s *Schema) Where() core.Pos { return s.node.KeyPos() }

// Flaw returns why the schema cannot be compiled, if it cannot.
func (s *Schema) Flaw() error {
	if s == nil {
		return nil
	}
	_, err := s.settle(translated)
	return err
}

// Compiled returns the library's form of the schema, with references resolved.
// It is nil for a nil or a flawed schema.
func (s *Schema) Compiled() *jsonschema.Schema {
	if s == nil {
		return nil
	}
	compiled, _ := s.settle(joined)
	return compiled
}

// Validate returns how value breaks the schema. An error means "cannot check",
// which is never a pass. A nil Schema allows everything.
func (s *Schema) Validate(value any) ([]core.Violation, error) {
	if s == nil {
		return nil, nil
	}
	compiled, err := s.settle(joined)
	if err != nil {
		return nil, err
	}
	failure, err := run(compiled, value)
	if err != nil {
		return nil, core.Mistakef(s.Where(), "cannot check a value: %v", err)
	}
	if failure == nil {
		return nil, nil
	}
	return s.compiler.explain(failure, value, s.Where())
}

// Accepts reports whether value is known to fit the schema.
func (s *Schema) Accepts(value any) bool {
	compiled := s.Compiled()
	return s == nil || compiled != nil && Fits(compiled, value)
}

// Fits reports whether value is known to fit a part of a compiled schema.
func Fits(compiled *jsonschema.Schema, value any) bool {
	failure, err := run(compiled, value)
	return failure == nil && err == nil
}

// Breaks reports whether value is known not to fit a part of a compiled schema.
func Breaks(compiled *jsonschema.Schema, value any) bool {
	failure, _ := run(compiled, value)
	return failure != nil
}

func run(compiled *jsonschema.Schema, value any) (*failure, error) {
	failed, err := attempt(compiled, jsonv.MapLongs(value, standIn))
	if errors.Is(err, needsWhole{}) {
		return attempt(compiled, jsonv.Whole(value))
	}
	return failed, err
}

func attempt(compiled *jsonschema.Schema, value any) (failure *jsonschema.ValidationError, err error) {
	// The library has no way to fail a match that timed out, and it panics on a
	// number such as 1e99999999, which math/big refuses.
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case slowPattern:
			err = cause
		case needsWhole:
			err = cause
		default:
			err = fmt.Errorf("the validator gave up, as it does on a number with a huge exponent (%v)", cause)
		}
	}()
	failure, _ = errors.AsType[*jsonschema.ValidationError](compiled.Validate(value))
	return failure, nil
}
