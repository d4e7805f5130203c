// Package baseline reads and writes the file of known failures. What an entry
// does to a run is in package reports.
package baseline

import (
	"errors"
	"io/fs"
	"math"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/reports"
)

// Format is the version of the baseline file.
const Format = 1

// Read reads a baseline, which people edit by hand, as YAML or JSON.
func Read(files fs.FS, name string) ([]reports.Entry, error) {
	switch info, err := fs.Stat(files, name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, core.Mistakef(core.Pos{}, "the baseline %s does not exist", name).Hintf("--update-baseline writes it")
	case err == nil && info.Mode().IsRegular() && info.Size() == 0: // as touch and mktemp leave it
		return nil, nil
	}
	root, err := source.Read(files, name)
	if err != nil || !root.Given() {
		return nil, err
	}
	var check source.Checker
	if !check.Is(root, source.Map) {
		return nil, check.Err()
	}
	if format := check.Int(check.Need(root, "format"), 1, math.MaxInt); format > Format {
		return nil, core.Mistakef(root.Get("format").Pos(), "the baseline has format %d", format).Hintf("this conform reads up to format %d; upgrade it", Format)
	}
	check.Fields(root, "format", "entries")
	var entries []reports.Entry
	ids, seen := rules.IDs(), map[reports.Entry]bool{}
	for _, n := range check.List(root.Get("entries")) {
		e := readEntry(&check, n, ids)
		if seen[e.Key()] {
			check.Failf(n.Pos(), "a second entry for %v", e)
		}
		entries, seen[e.Key()] = append(entries, e), true
	}
	return entries, check.Err()
}

func readEntry(check *source.Checker, n *source.Node, ids []string) reports.Entry {
	check.Fields(n, "case", "surface", "rule", "reason", "expires")
	optional := func(key string) string {
		if !n.Get(key).Given() {
			return ""
		}
		return check.Text(n.Get(key))
	}
	e := reports.Entry{Case: optional("case"), Rule: check.Choice(check.Need(n, "rule"), ids...), Reason: optional("reason"), Expires: optional("expires")}
	if e.Case != "" {
		e.Surface = core.Surface(check.Choice(check.Need(n, "surface"), string(core.HTTP), string(core.CLI), string(core.MCP)))
	} else if surface := n.Get("surface"); surface.Given() {
		check.Failf(surface.KeyPos(), "the entry has a surface but no case").Hintf("name the case; only an entry for a run-wide rule has neither")
	}
	if _, err := time.Parse(time.DateOnly, e.Expires); e.Expires != "" && err != nil {
		check.Failf(n.Get("expires").Pos(), "%q is not a date", e.Expires).Hintf("write it as YYYY-MM-DD")
	}
	return e
}

// Open is Read for a run, which may name no baseline, or one that it is to start.
func Open(files fs.FS, name string, updating bool) ([]reports.Entry, error) {
	if name == "" || updating && !source.Exists(files, name) {
		return nil, nil
	}
	return Read(files, name)
}
