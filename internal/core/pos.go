package core

import (
	"bytes"
	"fmt"
	"sync"
	"unicode/utf8"
)

// A File is an input as the user named it, with its text in UTF-8.
type File struct {
	Name string
	Text []byte

	split sync.Once
	lines [][]byte
	// Finding a column of a minified file takes long, and findings share few places.
	windows sync.Map
}

// A Pos is a place in a File. The zero Pos is nowhere.
type Pos struct {
	File         *File
	Line, Column int32
}

func (p Pos) String() string {
	switch {
	case p.File == nil:
		return ""
	case p.Line == 0:
		return p.File.Name
	}
	return fmt.Sprintf("%s:%d:%d", p.File.Name, p.Line, p.Column)
}

// Or returns p, or other if p is nowhere.
func (p Pos) Or(other Pos) Pos {
	if p.File == nil {
		return other
	}
	return p
}

// Excerpt returns the line at p or, of one too long to be read at a glance, the
// members that start at p.
func (p Pos) Excerpt() string {
	const longest = 400
	if p.File == nil {
		return ""
	}
	f := p.File
	f.split.Do(func() { f.lines = bytes.Split(f.Text, []byte("\n")) })
	if p.Line < 1 || int(p.Line) > len(f.lines) {
		return ""
	}
	line := f.lines[p.Line-1]
	if len(line) <= longest {
		return string(bytes.TrimSpace(line))
	}
	known, _ := f.windows.LoadOrStore(p, sync.OnceValue(func() string { return window(line, p.Column) }))
	excerpt, _ := known.(func() string)
	return excerpt()
}

func window(line []byte, column int32) string {
	const width = 160
	for range column - 1 {
		_, size := utf8.DecodeRune(line)
		line = line[size:]
	}
	return string(line[:bytes.LastIndexAny(line[:min(len(line), width)], ",{}")+1])
}
