// Package source reads YAML and JSON files into one kind of tree that knows
// its positions, and checks such trees with messages that point at them.
package source

import (
	"encoding/json"
	"iter"
	"strconv"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// A Kind is a JSON type.
type Kind uint8

// The kinds. Absent is the kind of a nil Node.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "true or false", "a number", "text", "a list", "a map"}[k]
}

// A Node is a JSON value in a file. Every method accepts a nil Node, so that
// lookups chain. Nodes are never changed once read.
type Node struct {
	key   string
	text  string
	kids  *kids
	file  *core.File
	at    mark
	keyAt mark
	kind  Kind
}

type mark struct{ line, column int32 }

type kids struct {
	list  []*Node
	byKey map[string]*Node // only for large maps
}

// add appends a child, or returns the child that already has its key.
func (n *Node) add(kid *Node) (twin *Node) {
	const scanned = 32
	if n.kids == nil {
		n.kids = &kids{}
	}
	if n.kind == Map {
		if twin := n.Get(kid.key); twin != nil {
			return twin
		}
		if n.kids.byKey == nil && len(n.kids.list) == scanned {
			n.kids.byKey = make(map[string]*Node, cap(n.kids.list))
			for _, older := range n.kids.list {
				n.kids.byKey[older.key] = older
			}
		}
		if n.kids.byKey != nil {
			n.kids.byKey[kid.key] = kid
		}
	}
	n.kids.list = append(n.kids.list, kid)
	return nil
}

// Kind returns the node's type.
func (n *Node) Kind() Kind {
	if n == nil {
		return Absent
	}
	return n.kind
}

// Key returns the name of a map's member.
func (n *Node) Key() string {
	if n == nil {
		return ""
	}
	return n.key
}

// Text returns a scalar as text, so that an unquoted 1.0 stays "1.0".
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// True reports whether the node says true, quoted or not.
func (n *Node) True() bool { return n.Text() == "true" }

// Given reports whether the node exists and is not null.
func (n *Node) Given() bool { return n.Kind() > Null }

// Kids returns a list's items or a map's members, in the file's order.
func (n *Node) Kids() []*Node {
	if n == nil || n.kids == nil {
		return nil
	}
	return n.kids.list
}

// Members yields a map's members by name, and nothing for any other kind.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for _, kid := range n.Kids() {
			if n.kind != Map || !yield(kid.key, kid) {
				return
			}
		}
	}
}

// Get returns a map's member, or nil.
func (n *Node) Get(key string) *Node {
	if n.Kind() != Map || n.kids == nil {
		return nil
	}
	if n.kids.byKey != nil {
		return n.kids.byKey[key]
	}
	for _, kid := range n.kids.list {
		if kid.key == key {
			return kid
		}
	}
	return nil
}

// At follows a JSON pointer (RFC 6901).
func (n *Node) At(pointer string) *Node {
	for _, token := range strings.Split(pointer, "/")[1:] {
		if i, err := strconv.ParseUint(token, 10, 31); err == nil && n.Kind() == List && int(i) < len(n.Kids()) {
			n = n.Kids()[i]
		} else {
			n = n.Get(jsonv.UnescapeToken(token))
		}
	}
	return n
}

// Pos returns where the value starts.
func (n *Node) Pos() core.Pos {
	if n == nil {
		return core.Pos{}
	}
	return core.Pos{File: n.file, Line: n.at.line, Column: n.at.column}
}

// KeyPos returns where a member's name starts, or else where the value does.
func (n *Node) KeyPos() core.Pos {
	if n == nil || n.keyAt.line == 0 {
		return n.Pos()
	}
	return core.Pos{File: n.file, Line: n.keyAt.line, Column: n.keyAt.column}
}

// Value returns the node as a new JSON value.
func (n *Node) Value() any {
	switch n.Kind() {
	case Bool:
		return n.True()
	case Number:
		return json.Number(n.text)
	case String:
		return n.text
	case List:
		list := make([]any, len(n.Kids()))
		for i, kid := range n.Kids() {
			list[i] = kid.Value()
		}
		return list
	case Map:
		object := make(map[string]any, len(n.Kids()))
		for _, kid := range n.Kids() {
			object[kid.key] = kid.Value()
		}
		return object
	default:
		return nil
	}
}

// FromValue makes a tree of a JSON value, all of it placed at one position.
func FromValue(v any, where core.Pos) *Node {
	n := &Node{file: where.File, at: mark{where.Line, where.Column}, kind: Null}
	switch v := v.(type) {
	case bool:
		n.kind, n.text = Bool, strconv.FormatBool(v)
	case json.Number:
		n.kind, n.text = Number, string(v)
	case string:
		n.kind, n.text = String, v
	case []any:
		n.kind = List
		for _, item := range v {
			n.add(FromValue(item, where))
		}
	case map[string]any:
		n.kind = Map
		for _, name := range jsonv.Keys(v) {
			n.add(FromValue(v[name], where).Named(name))
		}
	}
	return n
}

// Named returns a copy of the node that goes by another key.
func (n *Node) Named(key string) *Node {
	named := *n
	named.key = key
	return &named
}

// With returns a map in n's place that holds the given members. Of two with
// one key, the first stays.
func (n *Node) With(members ...*Node) *Node {
	out := &Node{key: n.key, file: n.file, at: n.at, keyAt: n.keyAt, kind: Map}
	for _, member := range members {
		if member != nil {
			out.add(member)
		}
	}
	return out
}
