package script

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

// A table is the rows of an "each".
type table struct {
	where core.Pos
	rows  []row
}

// A row stays JSON text until its case runs: as a tree it would take ten times the room.
type row struct {
	text []byte
	// written is set for a row in the suite itself that holds references.
	// A row from a file is only data.
	written *template.Value
}

func (r *row) value(scope template.Scope) (any, error) {
	if r.written != nil {
		return r.written.Fill(scope)
	}
	content := jsonv.Decode(r.text)
	return content.Value, content.Invalid
}

// table reads an "each". It is nil if there is none.
func (c *Compiler) table(each *source.Node) *table {
	switch each.Kind() {
	case source.Absent:
		return nil
	case source.String:
		return c.tableFile(source.Beside(each.Pos().File.Name, each.Text()), each.Pos())
	}
	return c.tableOf(each, true)
}

func (c *Compiler) tableOf(list *source.Node, inSuite bool) *table {
	t := &table{where: list.Pos()}
	switch {
	case list.Kind() != source.List:
		c.Failf(list.Pos(), "the rows must be a list, not %v", list.Kind()).Hintf(`"each" takes a list of maps, or the name of a JSON file of one`)
		return t
	case len(list.Kids()) == 0:
		c.Failf(list.Pos(), `"each" has no rows, so the case would not run`).Hintf("add a row, or remove the case")
	}
	for _, n := range list.Kids() {
		if n.Kind() != source.Map {
			c.Failf(n.Pos(), "a row must be a map, not %v", n.Kind()).Hintf("write {value: ...}, and read it as ${row.value}")
			break
		}
		r := row{text: jsonv.Append(nil, n.Value())}
		if inSuite && bytes.Contains(r.text, []byte("${")) {
			r.written = template.Parse(&c.Checker, n)
		}
		t.rows = append(t.rows, r)
	}
	return t
}

func (c *Compiler) tableFile(name string, where core.Pos) *table {
	if c.tables[name] != nil {
		return c.tables[name]
	}
	file := &core.File{Name: name, Text: readSmall(c.Files, name)}
	t := &table{where: core.Pos{File: file}, rows: splitRows(file.Text)}
	if t.rows == nil { // it is YAML, or the tree will show what is wrong and where
		list, err := source.Read(c.Files, name)
		if !c.Check(where, err) {
			return t
		}
		t, file = c.tableOf(list, false), list.Pos().File
	}
	if c.tables == nil {
		c.tables = map[string]*table{}
	}
	c.tables[name], c.Data = t, append(c.Data, file)
	return t
}

// readSmall returns the bytes of a plain file within the limit, or else nil.
func readSmall(files fs.FS, name string) []byte {
	if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() || info.Size() > source.MaxBytes {
		return nil
	}
	text, _ := fs.ReadFile(files, name) // the caller reads it again for the reason
	return text
}

// splitRows cuts a sound JSON list of objects into its items, without a tree.
// It returns nil for any other text.
func splitRows(text []byte) (rows []row) {
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text))
	if first, err := tokens.ReadToken(); err != nil || first.Kind() != '[' {
		return nil
	}
	for tokens.PeekKind() == '{' {
		value, err := tokens.ReadValue()
		if err != nil {
			return nil
		}
		end := int(tokens.InputOffset())
		rows = append(rows, row{text: text[end-len(value) : end]})
	}
	last, err := tokens.ReadToken()
	if err != nil || last.Kind() != ']' {
		return nil
	}
	if _, err := tokens.ReadToken(); !errors.Is(err, io.EOF) {
		return nil
	}
	return rows
}

// A rowCheck finds a mistake that a row brings about.
type rowCheck struct {
	where core.Pos
	check func(row any) error
}

// needField checks that every row has what a reference reads.
func (b *builder) needField(ref *template.Ref) {
	b.checks = append(b.checks, rowCheck{ref.Where, func(row any) error {
		fields, _ := row.(map[string]any)
		if _, found := ref.Into(row); found || isReference(fields[ref.Tail[0]]) {
			return nil
		}
		mistake := core.Mistakef(ref.Where, "${%s} has no value", ref.Name).Hintf("give every row the field; null will do")
		if near := core.Nearest(ref.Tail[0], jsonv.Keys(fields)); near != "" && near != ref.Tail[0] {
			return mistake.Hintf("did you mean ${row.%s}?", near)
		}
		return mistake
	}})
}

// tryRows checks a value with every row, if it depends on nothing else.
func tryRows[T any](b *builder, v *template.Value, parse late[T]) {
	// Past so many different values, a bad one is found only when its case runs.
	const mostTried = 1000
	if slices.ContainsFunc(v.Refs(), func(ref *template.Ref) bool { return ref.Head != "row" }) {
		return
	}
	tried := map[string]bool{}
	b.checks = append(b.checks, rowCheck{v.Where, func(row any) error {
		if len(tried) == mostTried {
			return nil
		}
		scope := func(ref *template.Ref) (any, error) {
			if value, found := ref.Into(row); found && !isReference(value) {
				return value, nil
			}
			return nil, template.Unset(ref)
		}
		value, unset := v.Fill(scope) // a missing field is reported by itself
		if key := jsonv.Encode(value); unset == nil && !tried[key] {
			tried[key] = true
			_, err := parse(scope)
			return err
		}
		return nil
	}})
}

// checkRows reads each row once, and reports the first that fails each check.
func (b *builder) checkRows() {
	for i := 0; b.table != nil && i < len(b.table.rows) && len(b.checks) > 0; i++ {
		value, err := b.table.rows[i].value(template.Verbatim)
		if !b.Check(b.table.where, err) {
			return
		}
		b.checks = slices.DeleteFunc(b.checks, func(c rowCheck) bool {
			err := c.check(value)
			if err != nil {
				first := core.Mistakes(err)[0]
				if inner, ok := errors.AsType[*core.Mistake](err); ok {
					first = inner
				}
				b.Failf(c.where, "with row %d of %v: %s", i+1, b.table.where, first.Message).Hint = first.Hint
			}
			return err != nil
		})
	}
}
