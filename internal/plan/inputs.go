package plan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conform/conform/internal/baseline"
	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/script"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/reports"
)

func (p *Plan) readContract(ctx context.Context) error {
	s := p.Settings
	open := func(name string) (*source.Node, error) {
		if refs.IsURL(name) {
			return p.fetch(ctx, name)
		}
		return source.Read(s.Files, name)
	}
	for _, name := range []string{"openapi.yaml", "openapi.yml", "openapi.json"} {
		s.Spec = cmp.Or(s.Spec, s.Existing(name, source.Beside(s.Config, name)))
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

func (p *Plan) readBaseline() (err error) {
	s := p.Settings
	if s.Baseline == "" || s.UpdateBaseline && !source.Exists(s.Files, s.Baseline) {
		return nil
	}
	p.Baseline, err = baseline.Read(s.Files, s.Baseline)
	return err
}

func (p *Plan) readSuites(compiler *script.Compiler) error {
	names, err := p.suiteNames()
	mistakes := []error{err}
	for _, name := range names {
		root, err := source.Read(p.Settings.Files, name)
		if mistakes = append(mistakes, err); err != nil {
			continue
		}
		p.suites = append(p.suites, root.Pos().File)
		p.Cases = append(p.Cases, compiler.Suite(root)...)
	}
	p.suites = append(p.suites, compiler.Data...)
	return errors.Join(append(mistakes, compiler.Err())...)
}

// suiteNames returns the suites that were named, or else those under suites/.
func (p *Plan) suiteNames() ([]string, error) {
	s := p.Settings
	named := s.Suites
	if named == nil {
		anchor := s.Spec
		if anchor == "" || refs.IsURL(anchor) {
			anchor = cmp.Or(s.Contract, s.Config)
		}
		if folder := s.Existing(source.Beside(anchor, "suites")); folder != "" {
			return suitesUnder(s.Files, folder)
		}
	}
	var names []string
	for _, name := range named {
		found := []string{path.Clean(filepath.ToSlash(name))}
		if info, err := fs.Stat(s.Files, name); err == nil && info.IsDir() {
			if found, err = suitesUnder(s.Files, found[0]); err != nil {
				return nil, err
			} else if found == nil {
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
		case !entry.IsDir() && (strings.HasSuffix(lower, ".yaml") || strings.HasSuffix(lower, ".yml") || strings.HasSuffix(lower, ".arazzo.json")):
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
	for _, file := range slices.Concat(p.specFiles, p.Contract.Files, p.suites) {
		names = append(names, file.Name)
	}
	return names
}

// Inputs returns the digests of the spec, the contract and the suites.
func (p *Plan) Inputs() reports.Inputs {
	return reports.Inputs{Spec: digest(p.specFiles), Contract: digest(p.Contract.Files), Suites: digest(p.suites)}
}

// digest is the SHA-256 of one file's text or, of several, that of their sorted
// digests with a line each. So it does not depend on where the files are.
func digest(files []*core.File) string {
	var sums []string
	for _, file := range files {
		sums = append(sums, fmt.Sprintf("%x", sha256.Sum256(file.Text)))
	}
	slices.Sort(sums)
	switch sums = slices.Compact(sums); len(sums) {
	case 0:
		return ""
	case 1:
		return "sha256:" + sums[0]
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(sums, "\n")+"\n")))
}
