package contract

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/conform/conform"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/source"
)

// Presets returns the names that "extends" knows.
func Presets() []string {
	files, _ := fs.Glob(conform.Files(), "presets/*.yaml") // the pattern is well formed
	for i, file := range files {
		files[i] = strings.TrimSuffix(path.Base(file), ".yaml")
	}
	return files
}

// extend returns a block merged onto all that it extends.
func (l *loader) extend(block *source.Node) (*source.Node, error) {
	const longestChain = 32
	l.contract.Files = append(l.contract.Files, block.Pos().File)
	extends := block.Get("extends")
	if !extends.Given() {
		return block, nil
	}
	if len(l.contract.Files) > longestChain {
		return nil, core.Mistakef(extends.Pos(), `"extends" leads back to itself`)
	}
	base, err := l.openBase(extends)
	if err != nil {
		return nil, err
	}
	if base, err = l.extend(unwrap(base)); err != nil {
		return nil, err
	}
	return merge("", base, block), nil
}

func (l *loader) openBase(extends *source.Node) (*source.Node, error) {
	name, from := l.Text(extends), extends.Pos().File.Name
	if slices.Contains(Presets(), name) {
		text, err := fs.ReadFile(conform.Files(), "presets/"+name+".yaml")
		if err != nil {
			return nil, err
		}
		return source.Parse(&core.File{Name: "presets/" + name + ".yaml", Text: text})
	}
	if refs.IsURL(from) {
		return nil, core.Mistakef(extends.Pos(), "a remote spec can only extend a preset").Suggest(name, Presets())
	}
	if file := source.Beside(from, name); name != "" && source.Exists(l.files, file) {
		return source.Read(l.files, file)
	}
	return nil, core.Mistakef(extends.Pos(), "%q is neither a preset nor a file", name).Suggest(name, Presets())
}

// unwrap returns a file's block, whether or not it was saved with its key.
func unwrap(root *source.Node) *source.Node {
	if block := root.Get(blockKey); block != nil {
		return block
	}
	return root
}

// merge lays over onto base, key by key; null removes a key. A schema, a
// condition and an example are values, and are replaced whole.
func merge(parent string, base, over *source.Node) *source.Node {
	isName := slices.Contains([]string{"codes", "refusals", "operations"}, parent)
	isValue := !isName && slices.Contains([]string{"schema", "when", "example", "witness", "backend", "errors"}, over.Key())
	if isValue || base.Kind() != source.Map || over.Kind() != source.Map {
		return over
	}
	var members []*source.Node
	for name, member := range base.Members() {
		if replacement := over.Get(name); replacement == nil {
			members = append(members, member)
		} else if replacement.Given() {
			members = append(members, merge(over.Key(), member, replacement))
		}
	}
	for name, member := range over.Members() {
		if base.Get(name) == nil {
			members = append(members, member)
		}
	}
	return over.With(members...)
}
