package script

import (
	"strings"
	"sync"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

// A late value has to be parsed, but may hold references. Without any, it is
// parsed once; with some, each time that they are filled.
type late[T any] func(template.Scope) (T, error)

func fixed[T any](value T) late[T] { return func(template.Scope) (T, error) { return value, nil } }

// A memo keeps the first few things that were parsed, as rows and cases mostly repeat them.
type memo[T any] struct {
	mu     sync.Mutex
	parsed map[string]T
}

func (m *memo[T]) get(text string, parse func() (T, error)) (T, error) {
	const most = 256
	m.mu.Lock()
	value, found := m.parsed[text]
	m.mu.Unlock()
	if found {
		return value, nil
	}
	value, err := parse()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.parsed == nil {
		m.parsed = map[string]T{}
	}
	if err == nil && len(m.parsed) < most {
		m.parsed[text] = value
	}
	return value, err
}

// lateNode reads a node with read, now or later.
func lateNode[T any](b *builder, n *source.Node, read func(*source.Checker, *source.Node) T) late[T] {
	v := b.value(n)
	if v.Refs() == nil {
		if value, _ := v.Fill(nil); v.Escapes() { // with nothing to look up, nothing can fail
			n = source.FromValue(value, n.KeyPos()).Named(n.Key())
		}
		return fixed(read(&b.Checker, n))
	}
	key, where := n.Key(), n.KeyPos()
	var known memo[T]
	parse := func(scope template.Scope) (T, error) {
		value, err := v.Fill(scope)
		if err != nil {
			return *new(T), err
		}
		return known.get(jsonv.Encode(value), func() (T, error) {
			var check source.Checker
			parsed := read(&check, source.FromValue(value, where).Named(key))
			return parsed, check.Err()
		})
	}
	tryRows(b, v, parse)
	return parse
}

// lateText parses text whose references are written into it by quote.
func lateText[T any](b *builder, text string, where core.Pos, quote func(string, any) string, parse func(string) (T, error)) late[T] {
	v := b.note(template.ParseText(&b.Checker, text, where))
	var known memo[T]
	filled := func(scope template.Scope) (T, error) {
		text, err := v.Render(scope, func(before string, _ *template.Ref, value any) (string, error) { return quote(before, value), nil })
		if err != nil {
			return *new(T), err
		}
		return known.get(text, func() (T, error) { return parse(text) })
	}
	if v.Refs() != nil {
		tryRows(b, v, filled)
		return filled
	}
	parsed, err := filled(nil)
	b.Check(where, err)
	return fixed(parsed)
}

// path parses a JSONPath. A reference in it is one literal, inside quotes or not.
func (b *builder) path(text string, where core.Pos) late[*jsonv.Path] {
	quote := func(before string, value any) string {
		if template.OpenQuote(before) != 0 || strings.HasSuffix(before, ".") || before == "" {
			return template.InQuotes(before, jsonv.Text(value))
		}
		return jsonv.Encode(value)
	}
	parse := func(text string) (*jsonv.Path, error) {
		var check source.Checker
		path := check.ParsePath(text, where)
		return path, check.Err()
	}
	if isReference(text) {
		return lateText(b, text, where, quote, parse)
	}
	path, err := b.paths.get(text, func() (*jsonv.Path, error) { return parse(text) })
	b.Check(where, err)
	return fixed(path)
}

// pattern parses a regular expression. A reference in it matches literally,
// unless it is a row's field and all of the pattern; then null demands nothing.
func (b *builder) pattern(n *source.Node) late[*schema.Pattern] {
	text := b.Text(n)
	if strings.HasPrefix(text, "${row.") && strings.Index(text, "}") == len(text)-1 {
		return lateNode(b, n, func(check *source.Checker, n *source.Node) *schema.Pattern {
			if !n.Given() {
				return nil
			}
			pattern, err := parsePattern(check.Text(n))
			check.Check(n.Pos(), err)
			return pattern
		})
	}
	quote := func(_ string, value any) string { return schema.QuotePattern(jsonv.Text(value)) }
	if n.Kind() == source.Null || n.Kind() >= source.List {
		return fixed[*schema.Pattern](nil)
	}
	return lateText(b, text, n.Pos(), quote, parsePattern)
}

func parsePattern(text string) (*schema.Pattern, error) {
	if text == "" {
		return nil, core.Mistakef(core.Pos{}, "an empty pattern matches anything").Hintf("write ^$ for no text at all")
	}
	pattern, err := schema.ParsePattern(text)
	if err != nil {
		return nil, core.Mistakef(core.Pos{}, "%v", err).Hintf(`it is a regular expression: put \ before ( [ * + ? to match them`)
	}
	return pattern, nil
}

// schema compiles the schema of a "match".
func (b *builder) schema(n *source.Node) late[*schema.Schema] {
	shared := b.Contract.Spec.Schemas
	switch text := jsonv.Encode(n.Value()); {
	case strings.Contains(text, `"$ref"`): // what it means depends on where it stands
		return lateNode(b, n, shared.Inline)
	case !isReference(text):
		compiled, err := b.schemas.get(text, func() (*schema.Schema, error) {
			var check source.Checker
			compiled := shared.Inline(&check, n)
			return compiled, check.Err()
		})
		b.Check(n.Pos(), err)
		return fixed(compiled)
	}
	// The spec's compiler would keep one schema for every row until the run ends.
	return lateNode(b, n, func(check *source.Checker, n *source.Node) *schema.Schema {
		index, _ := refs.Load(nil, true, nil) // with no spec there is nothing to fail
		return schema.NewCompiler(index, false).Inline(check, n)
	})
}
