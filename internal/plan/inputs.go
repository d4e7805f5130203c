package plan

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conform/conform/internal/arazzo"
	"github.com/conform/conform/internal/baseline"
	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/script"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

func (p *Plan) readContract(ctx context.Context) error {
	s := p.Settings
	open := func(name string) (*source.Node, error) {
		if refs.IsURL(name) {
			return p.fetch(ctx, name)
		}
		return source.Read(s.Files, name)
	}
	if s.Spec == "" {
		if err := p.findSpec(); err != nil {
			return err
		}
	}
	var root, block *source.Node
	var err error
	if s.Spec != "" {
		if root, err = open(s.Spec); err != nil {
			return err
		}
	}
	doc, err := spec.Load(root, open)
	if err != nil {
		return err
	}
	p.specFiles = doc.Refs.Files()
	if s.Contract == "" && doc.Root.Get("x-conform") == nil && source.Exists(s.Files, "contract.yaml") {
		p.notes = append(p.notes, "contract.yaml was not read; name it with --contract, or under contract in conform.yaml")
	}
	if s.Contract != "" {
		if block, err = source.Read(s.Files, s.Contract); err != nil {
			return err
		}
	}
	if p.Contract, err = contract.Load(doc, block, s.Files, rules.IDs()); err != nil {
		return err
	}
	for _, file := range doc.Refs.Files() { // the block may refer to files of its own
		if !slices.Contains(p.specFiles, file) {
			p.Contract.Files = append(p.Contract.Files, file)
		}
	}
	return nil
}

// findSpec takes the default file for the spec, or the source of an Arazzo suite
// if there is no such file or only Arazzo suites were named.
func (p *Plan) findSpec() error {
	s := p.Settings
	for _, name := range []string{"openapi.yaml", "openapi.yml", "openapi.json"} {
		s.Spec = cmp.Or(s.Spec, s.Existing(name, source.Beside(s.Config, name)))
	}
	if s.Spec != "" && s.Suites == nil {
		return nil
	}
	names, _ := p.suiteNames() // readSuites reports what cannot be read
	if s.Spec != "" && slices.ContainsFunc(names, func(name string) bool { return !arazzo.Named(name) }) {
		return nil
	}
	for _, name := range names {
		if !arazzo.Named(name) {
			continue
		}
		root, _ := source.Read(s.Files, name)
		switch spec, where := arazzo.Spec(s.Files, root); {
		case spec == "":
		case !source.Exists(s.Files, spec):
			return core.Mistakef(where, "there is no file %s", spec).Hintf("the url is relative to this file; or name the spec with --spec")
		default:
			s.Suites = p.suitePlaces() // they were found beside another file than the spec
			s.Spec = spec
			return nil
		}
	}
	return nil
}

func (p *Plan) readBaseline() (err error) {
	s := p.Settings
	p.Baseline, err = baseline.Open(s.Files, s.Baseline, s.UpdateBaseline)
	return err
}

func (p *Plan) readSuites(compiler *script.Compiler) error {
	s := p.Settings
	names, err := p.suiteNames()
	mistakes := []error{err}
	compiler.Identities = jsonv.Keys(p.callers)
	var workflows, lists []*source.Node
	for _, name := range names {
		root, err := source.Read(s.Files, name)
		if mistakes = append(mistakes, err); err != nil {
			continue
		}
		switch p.suites = append(p.suites, root.Pos().File); {
		case arazzo.Is(root):
			workflows = append(workflows, root)
		case root.Kind() == source.List:
			lists = append(lists, root)
		case root.Get("openapi") == nil && root.Get("swagger") == nil:
			p.Cases = append(p.Cases, compiler.Suite(root)...)
		case slices.Contains(s.Suites, name): // one that only lies in a folder is an Arazzo file's source
			mistakes = append(mistakes, core.Mistakef(root.Pos(), "this is a spec, not a suite").Hintf("name it with --spec"))
		}
	}
	for _, list := range lists { // the rows of an "each" may lie beside their suite
		if !slices.ContainsFunc(compiler.Data, func(rows *core.File) bool { return rows.Name == list.Pos().File.Name }) {
			compiler.Suite(list)
		}
	}
	flows := arazzo.Compiler{Contract: p.Contract, Vars: s.Vars, Files: s.Files, Timeout: s.Timeout}
	cases, err := flows.Compile(workflows)
	p.Cases, p.secrets = append(p.Cases, cases...), append(p.secrets, flows.Secrets...)
	p.suites = slices.Concat(p.suites, compiler.Data, flows.Read)
	return errors.Join(append(mistakes, compiler.Err(), err)...)
}

// suitePlaces returns the files and folders that were named, or else suites/.
func (p *Plan) suitePlaces() []string {
	s, anchor := p.Settings, p.Settings.Spec
	if s.Suites != nil {
		return s.Suites
	}
	if anchor == "" || refs.IsURL(anchor) {
		anchor = cmp.Or(s.Contract, s.Config)
	}
	if folder := s.Existing(source.Beside(anchor, "suites")); folder != "" {
		return []string{folder}
	}
	return nil
}

// suiteNames returns the file of every suite, each once.
func (p *Plan) suiteNames() ([]string, error) {
	s := p.Settings
	var names []string
	for _, name := range p.suitePlaces() {
		found := []string{path.Clean(filepath.ToSlash(name))}
		if info, err := fs.Stat(s.Files, name); err == nil && info.IsDir() {
			if found, err = suitesUnder(s.Files, found[0]); err != nil {
				return nil, err
			} else if found == nil && s.Suites != nil {
				return nil, core.Mistakef(core.Pos{}, "%s holds no *.yaml or *.yml file", name)
			}
		}
		names = append(names, slices.DeleteFunc(found, func(name string) bool { return slices.Contains(names, name) })...)
	}
	return names, nil
}

func suitesUnder(files fs.FS, folder string) ([]string, error) {
	var names []string
	err := fs.WalkDir(files, folder, func(name string, entry fs.DirEntry, err error) error {
		switch lower := strings.ToLower(name); {
		case err != nil:
			return err
		case name != folder && strings.HasPrefix(entry.Name(), "."): // editors and macOS leave such files
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && (strings.HasSuffix(lower, ".yaml") || strings.HasSuffix(lower, ".yml") || arazzo.Named(name)):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// InputFiles returns the name of every file that the plan has read.
func (p *Plan) InputFiles() []string {
	s := p.Settings
	names := []string{s.Config, s.CACert, s.Cert, s.Key}
	for _, file := range slices.Concat(p.specFiles, p.Contract.Files, p.suiteFiles()) {
		names = append(names, file.Name)
	}
	return names
}
