package baseline

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/lockedfile"
	"go.yaml.in/yaml/v4"

	"github.com/conform/conform/internal/atomicfile"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/reports"
)

type file struct {
	Format  int             `json:"format" yaml:"format"`
	Entries []reports.Entry `json:"entries" yaml:"entries"`
}

// Update changes the entries that the file holds by now, and returns them. Shards
// on one machine may do so at once, and what was edited during the run stays.
func Update(name string, change func([]reports.Entry) []reports.Entry) (entries []reports.Entry, err error) {
	// The baseline is replaced, so it cannot be its own lock; nor should one litter the project.
	lock := filepath.Join(os.TempDir(), fmt.Sprintf("conform-baseline-%d.lock", os.Getuid()))
	if unlock, err := lockedfile.MutexAt(lock).Lock(); err == nil { // without a scratch folder, one run alone still works
		defer unlock()
	}
	if source.Exists(source.Disk{}, name) {
		if entries, err = Read(source.Disk{}, name); err != nil {
			return nil, err
		}
	}
	entries = change(entries)
	return entries, Write(name, entries)
}

// Write writes a baseline: as JSON if its name says so, and otherwise as YAML,
// with the comments that the old file has on all that stays.
func Write(name string, entries []reports.Entry) error {
	var text []byte
	var err error
	if strings.EqualFold(filepath.Ext(name), ".json") {
		text, err = json.Marshal(file{Format, entries}, jsontext.WithIndent("  "))
		text = append(text, '\n')
	} else {
		text, err = commented(name, file{Format, entries})
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(name, text)
}

func commented(name string, content file) ([]byte, error) {
	var root yaml.Node
	if err := root.Encode(content); err != nil {
		return nil, err
	}
	document := &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{&root}}
	if old := oldDocument(name); old != nil {
		carry(document, old)
	} else {
		document.HeadComment = "# Known failures. An entry may have a reason, and expires: YYYY-MM-DD."
	}
	return yaml.Dump(document, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}

// oldDocument returns what the file holds now, or nil.
func oldDocument(name string) *yaml.Node {
	root, err := source.Read(source.Disk{}, name)
	if err != nil || !root.Given() {
		return nil
	}
	var document yaml.Node
	// The parser would take each CRLF after a comment for a blank line.
	if yaml.Unmarshal(bytes.ReplaceAll(root.Pos().File.Text, []byte("\r\n"), []byte("\n")), &document) != nil {
		return nil
	}
	return &document
}

// carry copies the comments of old, and of all in it, to what they stand by in n.
func carry(n, old *yaml.Node) {
	n.HeadComment, n.LineComment, n.FootComment = old.HeadComment, old.LineComment, old.FootComment
	if n.Kind != old.Kind {
		return
	}
	switch n.Kind {
	case yaml.DocumentNode:
		carry(n.Content[0], old.Content[0])
	case yaml.MappingNode:
		n.Style = old.Style // only on one line can an entry have a comment at its end
		for i := 0; i < len(n.Content); i += 2 {
			for j := 0; j < len(old.Content); j += 2 {
				if n.Content[i].Value == old.Content[j].Value {
					carry(n.Content[i], old.Content[j])
					carry(n.Content[i+1], old.Content[j+1])
				}
			}
		}
	case yaml.SequenceNode:
		byKey := map[reports.Entry]*yaml.Node{}
		for _, item := range old.Content {
			byKey[keyOf(item)] = item
		}
		for _, item := range n.Content {
			if was := byKey[keyOf(item)]; was != nil {
				carry(item, was)
			}
		}
	default:
	}
}

func keyOf(item *yaml.Node) reports.Entry {
	var e reports.Entry
	_ = item.Decode(&e) // what is no entry matches none
	return e.Key()
}
