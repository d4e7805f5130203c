package core

import (
	"bytes"
	"fmt"
	"sync"
)

// A File is an input as the user named it, with its text in UTF-8.
type File struct {
	Name string
	Text []byte

	split sync.Once
	lines [][]byte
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

// Excerpt returns the line at p, unless it is too long to be read at a glance.
func (p Pos) Excerpt() string {
	const longest = 400
	if p.File == nil {
		return ""
	}
	f := p.File
	f.split.Do(func() { f.lines = bytes.Split(f.Text, []byte("\n")) })
	if p.Line < 1 || int(p.Line) > len(f.lines) || len(f.lines[p.Line-1]) > longest {
		return ""
	}
	return string(bytes.TrimSpace(f.lines[p.Line-1]))
}
