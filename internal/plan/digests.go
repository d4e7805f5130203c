package plan

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/target/httptarget"
	"github.com/conform/conform/reports"
)

// ReadInputs returns the digests that a run with these settings would record.
// Beside an error, it returns those that it got to.
func ReadInputs(ctx context.Context, s *config.Settings) (_ reports.Inputs, err error) {
	p := &Plan{Settings: s, surfaces: core.Surfaces()}
	if p.dialer, err = httptarget.NewDialer("", "", ""); err != nil {
		return reports.Inputs{}, err
	}
	if err := p.readContract(ctx); err != nil {
		return reports.Inputs{Spec: p.specDigest()}, err
	}
	names, err := p.suiteNames()
	for _, name := range names {
		if _, err := source.Read(s.Files, name); err != nil {
			return reports.Inputs{Spec: p.specDigest()}, err
		}
	}
	// Compiling finds the files that suites refer to. Its mistakes do not matter:
	// whoever only compares digests has none of the run's variables.
	_ = p.readSuites(p.compiler())
	return p.Inputs(), err
}

// Inputs returns the digests of the spec, the contract and the suites.
func (p *Plan) Inputs() reports.Inputs {
	// These may lie anywhere, so only the last part of a name is sure to be the same elsewhere.
	base := func(file *core.File) string { return path.Base(filepath.ToSlash(file.Name)) }
	suites, _ := p.suiteNames() // they have been read
	return reports.Inputs{
		Spec: p.specDigest(),
		Contract: digestOf(p.Contract.Files, func(file *core.File) string {
			if file == p.Contract.Files[0] {
				return ""
			}
			return base(file)
		}),
		Suites: digestOf(p.suiteFiles(), func(file *core.File) string {
			if slices.Contains(suites, file.Name) {
				return ""
			}
			return base(file)
		}),
	}
}

func (p *Plan) specDigest() string {
	root := p.Settings.Spec
	if p.Contract != nil && p.Contract.Spec.Root != nil {
		root = p.Contract.Spec.Root.Pos().File.Name // a URL may have been redirected
	}
	folder, _ := filepath.Abs(filepath.Dir(root)) // these fail only without a working folder
	return digestOf(p.specFiles, func(file *core.File) string {
		if file.Name == root {
			return ""
		}
		name, _ := filepath.Abs(file.Name)
		name, _ = filepath.Rel(folder, name)
		return filepath.ToSlash(name)
	})
}

// suiteFiles returns the suites with their rows, and the schemas that only they refer to.
func (p *Plan) suiteFiles() []*core.File {
	others := map[*core.File]bool{}
	for _, file := range slices.Concat(p.specFiles, p.Contract.Files) {
		others[file] = true
	}
	return append(slices.DeleteFunc(p.Contract.Spec.Refs.Files(), func(file *core.File) bool { return others[file] }), p.suites...)
}

// digestOf is the SHA-256 of one file's text or, of several, that of a sorted list
// of their digests. A file that another refers to is listed with its name, or two
// could change places unseen. One that the user named has none, so it may be moved.
func digestOf(files []*core.File, name func(*core.File) string) string {
	var lines []string
	for _, file := range files {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%x  %s", sha256.Sum256(file.Text), name(file))))
	}
	slices.Sort(lines)
	switch lines = slices.Compact(lines); len(lines) {
	case 0:
		return ""
	case 1:
		return "sha256:" + lines[0][:2*sha256.Size]
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(lines, "\n")+"\n")))
}
