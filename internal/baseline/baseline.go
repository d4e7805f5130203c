// Package baseline reads and writes the file of known failures. What an entry
// does to a run is in package reports.
package baseline

import (
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/conform/conform/internal/atomicfile"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/reports"
)

// Format is the version of the baseline file.
const Format = 1

// Read reads a baseline, which people edit by hand, as YAML or JSON.
func Read(files fs.FS, name string) ([]reports.Entry, error) {
	if !source.Exists(files, name) {
		return nil, core.Mistakef(core.Pos{}, "the baseline %s does not exist", name).Hintf("--update-baseline writes it")
	}
	root, err := source.Read(files, name)
	if err != nil {
		return nil, err
	}
	var check source.Checker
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
	}
	if _, err := time.Parse(time.DateOnly, e.Expires); e.Expires != "" && err != nil {
		check.Failf(n.Get("expires").Pos(), "%q is not a date", e.Expires).Hintf("write it as YYYY-MM-DD")
	}
	return e
}

// Write writes a baseline: as JSON if its name says so, and otherwise as YAML.
func Write(name string, entries []reports.Entry) error {
	file := struct {
		Format  int             `json:"format" yaml:"format"`
		Entries []reports.Entry `json:"entries" yaml:"entries"`
	}{Format, entries}
	var text []byte
	var err error
	if strings.EqualFold(filepath.Ext(name), ".json") {
		text, err = json.Marshal(file, jsontext.WithIndent("  "))
		text = append(text, '\n')
	} else {
		text, err = yaml.Dump(file, yaml.WithIndent(2))
		text = append([]byte("# Known failures. An entry may have a reason, and expires: YYYY-MM-DD.\n"), text...)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(name, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}
