package source

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/conform/conform/internal/core"
)

// MaxBytes caps an input file, also once its YAML aliases are expanded.
const MaxBytes = 128 << 20

// Disk is the machine's files, under the names that users give them.
type Disk struct{}

// Open implements fs.FS, without its limit to unrooted names.
func (Disk) Open(name string) (fs.File, error) { return os.Open(name) }

// Beside resolves a name that a file gives against that file's own folder.
func Beside(file, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return path.Join(path.Dir(filepath.ToSlash(file)), filepath.ToSlash(name))
}

// Exists reports whether there is a file or folder of this name.
func Exists(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return !errors.Is(err, fs.ErrNotExist)
}

// SameFile reports whether writing to one name would replace the other.
func SameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return first.Mode().IsRegular() && os.SameFile(first, second)
	}
	return a != "" && b != "" && SamePath(a, b)
}

// SamePath reports whether two names are one path, whether or not a file is there.
func SamePath(a, b string) bool {
	a, _ = filepath.Abs(a) // it fails only without a working folder, where no file opens
	b, _ = filepath.Abs(b)
	return a == b
}

// Read reads and parses a file.
func Read(files fs.FS, name string) (*Node, error) {
	f, err := files.Open(name)
	if err != nil {
		return nil, unreadable(name, err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, unreadable(name, err)
	}
	return ReadFrom(f, name, info.Size())
}

// ReadFrom parses a stream of about the given size, which may be unknown.
func ReadFrom(r io.Reader, name string, size int64) (*Node, error) {
	if size > MaxBytes {
		return nil, tooLarge(core.Pos{File: &core.File{Name: name}})
	}
	text := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	if _, err := text.ReadFrom(io.LimitReader(r, MaxBytes+1)); err != nil {
		return nil, unreadable(name, err)
	}
	file := &core.File{Name: name, Text: text.Bytes()}
	if len(file.Text) > 0 && len(file.Text) <= MaxBytes && file.Text[0] >= utf8.RuneSelf { // as every byte order mark starts
		var err error
		if file.Text, err = io.ReadAll(Decoded(text)); err != nil {
			return nil, unreadable(name, err)
		}
	}
	return Parse(file)
}

// Decoded returns r as UTF-8, going by its byte order mark.
func Decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Parse parses a file's text. JSON is parsed as JSON, which is both faster and,
// for tabs and surrogate pairs, more right than reading it as YAML.
func Parse(file *core.File) (*Node, error) {
	if len(file.Text) > MaxBytes {
		return nil, tooLarge(core.Pos{File: file})
	}
	if err := checkEncoding(file); err != nil {
		return nil, err
	}
	named := strings.EqualFold(path.Ext(file.Name), ".json")
	if named || bytes.HasPrefix(bytes.TrimSpace(file.Text), []byte("{")) {
		if n, err := parseJSON(file); named || err == nil {
			return n, err
		}
	}
	return parseYAML(file)
}

func unreadable(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return core.Mistakef(core.Pos{}, "cannot read %s: %v", name, err)
}

func tooLarge(where core.Pos) *core.Mistake {
	return core.Mistakef(where, "larger than the limit of %d MiB", MaxBytes>>20)
}

// posAt returns the position of a byte.
func posAt(file *core.File, offset int) core.Pos {
	before := file.Text[:min(offset, len(file.Text))]
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return core.Pos{File: file, Line: int32(bytes.Count(before, []byte("\n")) + 1), Column: int32(column + 1)}
}

// checkEncoding refuses text that is not UTF-8, as UTF-16 without its mark is not.
func checkEncoding(file *core.File) error {
	bad := bytes.IndexByte(file.Text, 0)
	if bad < 0 && utf8.Valid(file.Text) {
		return nil
	}
	for offset := 0; bad < 0; {
		r, size := utf8.DecodeRune(file.Text[offset:])
		if r == utf8.RuneError && size == 1 {
			bad = offset
		}
		offset += size
	}
	return core.Mistakef(posAt(file, bad), "the text is not UTF-8").Hintf("save the file as UTF-8")
}
