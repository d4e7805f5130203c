package script

import (
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

// A late value has to be parsed, but may hold references. Without any, it is
// parsed once; with some, each time that they are filled.
type late[T any] func(template.Scope) (T, error)

func fixed[T any](value T) late[T] { return func(template.Scope) (T, error) { return value, nil } }

// lateNode reads a node with read, now or later.
func lateNode[T any](b *builder, n *source.Node, read func(*source.Checker, *source.Node) T) late[T] {
	v := b.value(n)
	parse := func(scope template.Scope) (T, error) {
		var check source.Checker
		var parsed T
		value, err := v.Fill(scope)
		if check.Check(n.Pos(), err) {
			parsed = read(&check, source.FromValue(value, n.KeyPos()).Named(n.Key()))
		}
		return parsed, check.Err()
	}
	if v.Refs() == nil {
		return fixed(read(&b.Checker, n))
	}
	checkRows(b, v, parse)
	return parse
}

// lateText parses text whose references are written into it by quote.
func lateText[T any](b *builder, text string, where core.Pos, quote func(string, any) string, parse func(string) (T, error)) late[T] {
	v := b.note(template.ParseText(&b.Checker, text, where))
	filled := func(scope template.Scope) (T, error) {
		text, err := v.Render(scope, func(before string, _ *template.Ref, value any) (string, error) { return quote(before, value), nil })
		if err != nil {
			return *new(T), err
		}
		return parse(text)
	}
	if v.Refs() != nil {
		checkRows(b, v, filled)
		return filled
	}
	parsed, err := filled(nil)
	b.Check(where, err)
	return fixed(parsed)
}

// checkRows tries a value with every row, if it depends on nothing else.
func checkRows[T any](b *builder, v *template.Value, parse late[T]) {
	if slices.ContainsFunc(v.Refs(), func(ref *template.Ref) bool { return ref.Head != "row" }) {
		return
	}
	for _, r := range b.rows {
		missing := false
		_, err := parse(func(ref *template.Ref) (any, error) {
			value, found := ref.Into(r.node.Value())
			missing = missing || !found
			return value, nil
		})
		// A missing field is reported by itself.
		if !missing && r.written.Refs() == nil && !b.Check(v.Where, err) {
			return
		}
	}
}

// path parses a JSONPath. A reference in it is one literal, inside quotes or not.
func (b *builder) path(text string, where core.Pos) late[*jsonv.Path] {
	quote := func(before string, value any) string {
		switch encoded := jsonv.Encode(jsonv.Text(value)); {
		case strings.Count(before, `"`)%2 == 1:
			return encoded[1 : len(encoded)-1]
		case strings.Count(before, "'")%2 == 1:
			return strings.NewReplacer(`\"`, `"`, "'", `\'`).Replace(encoded[1 : len(encoded)-1])
		case strings.HasSuffix(before, ".") || before == "":
			return jsonv.Text(value)
		}
		return jsonv.Encode(value)
	}
	return lateText(b, text, where, quote, func(text string) (*jsonv.Path, error) {
		var check source.Checker
		path := check.ParsePath(text, where)
		return path, check.Err()
	})
}

// pattern parses a regular expression. A reference in it matches literally.
func (b *builder) pattern(n *source.Node) late[*schema.Pattern] {
	quote := func(before string, value any) string {
		if before == "" && strings.HasSuffix(n.Text(), "}") && strings.Count(n.Text(), "${") == 1 && strings.HasPrefix(n.Text(), "${row.") {
			return jsonv.Text(value) // a row that gives the whole pattern means it as one
		}
		return schema.QuotePattern(jsonv.Text(value))
	}
	return lateText(b, b.Text(n), n.Pos(), quote, schema.ParsePattern)
}
