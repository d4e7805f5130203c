package source

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// A Checker reads typed values from nodes and gathers every mistake, so that
// one run shows them all. An absent node reads as the zero value.
type Checker struct {
	mistakes []error
}

// Err returns the mistakes so far, joined, or nil.
func (c *Checker) Err() error { return errors.Join(c.mistakes...) }

// Failf records a mistake, and returns it so that it can be given a hint.
func (c *Checker) Failf(where core.Pos, format string, args ...any) *core.Mistake {
	mistake := core.Mistakef(where, format, args...)
	c.mistakes = append(c.mistakes, mistake)
	return mistake
}

// Check records err, if any, and reports whether there was none. An error with
// no position of its own is placed at where.
func (c *Checker) Check(where core.Pos, err error) bool {
	if mistake, ok := errors.AsType[*core.Mistake](err); ok {
		mistake.Where = mistake.Where.Or(where)
		c.mistakes = append(c.mistakes, err)
	} else if err != nil {
		c.Failf(where, "%v", err)
	}
	return err == nil
}

func (c *Checker) wrong(n *Node, want string) *core.Mistake {
	got := n.kind.String()
	if n.kind == Number || n.kind == Bool {
		got = n.text
	}
	if n.key == "" {
		return c.Failf(n.Pos(), "expected %s, not %s", want, got)
	}
	return c.Failf(n.Pos(), "%q must be %s, not %s", n.key, want, got)
}

// Is reports whether n has this kind, and records a mistake if it has another.
func (c *Checker) Is(n *Node, kind Kind) bool {
	if n != nil && n.kind != kind {
		c.wrong(n, kind.String())
	}
	return n.Kind() == kind
}

// Fields reports whether n is a map, and records every key that is not known.
func (c *Checker) Fields(n *Node, known ...string) bool {
	for _, kid := range c.Map(n) {
		if !slices.Contains(known, kid.key) {
			c.Failf(kid.KeyPos(), "unknown key %q", kid.key).Suggest(kid.key, known)
		}
	}
	return n.Kind() == Map
}

// Need returns a member of the map n that must be there.
func (c *Checker) Need(n *Node, key string) *Node {
	kid := n.Get(key)
	if kid == nil && n.Kind() == Map {
		c.Failf(n.Pos(), "%q is missing", key)
	}
	return kid
}

// Map returns a map's members. Null, as left by commenting them out, has none.
func (c *Checker) Map(n *Node) []*Node {
	if n.Given() && c.Is(n, Map) {
		return n.Kids()
	}
	return nil
}

// List returns a list's items. Null has none.
func (c *Checker) List(n *Node) []*Node {
	if n.Given() && c.Is(n, List) {
		return n.Kids()
	}
	return nil
}

// OneOrMore returns a list's items, or else the node as the only one.
func (c *Checker) OneOrMore(n *Node) []*Node {
	switch {
	case n == nil:
		return nil
	case n.kind != List:
		return []*Node{n}
	case len(n.Kids()) == 0:
		c.Failf(n.Pos(), "the list is empty")
	}
	return n.Kids()
}

// Text returns a scalar's text.
func (c *Checker) Text(n *Node) string {
	if n != nil && (n.kind == Null || n.kind >= List) {
		c.wrong(n, "text").Hintf("if it is meant as text, quote it")
	}
	return n.Text()
}

// Texts returns the text of each item of a list.
func (c *Checker) Texts(n *Node) []string {
	var texts []string
	for _, item := range c.List(n) {
		texts = append(texts, c.Text(item))
	}
	return texts
}

// Choice returns a scalar that must be one of the given words.
func (c *Checker) Choice(n *Node, words ...string) string {
	if n != nil && !slices.Contains(words, n.text) {
		c.Failf(n.Pos(), "%q cannot be %s", n.key, jsonv.Brief(n.Value())).Suggest(n.text, words)
	}
	return n.Text()
}

// Bool returns true or false.
func (c *Checker) Bool(n *Node) bool { return c.Is(n, Bool) && n.True() }

// Int returns a whole number from least to most.
func (c *Checker) Int(n *Node, least, most int) int {
	if n == nil {
		return 0
	}
	value, err := strconv.Atoi(n.text)
	if err != nil || value < least || value > most {
		c.wrong(n, "a whole number from "+strconv.Itoa(least)+" to "+strconv.Itoa(most))
		return least
	}
	return value
}

// Duration returns a positive duration, or fallback if n is absent.
func (c *Checker) Duration(n *Node, fallback time.Duration) time.Duration {
	if n == nil {
		return fallback
	}
	value, err := time.ParseDuration(n.text)
	if err != nil || value <= 0 {
		c.wrong(n, "a duration").Hintf("give it a unit, as in 500ms, 5s or 2m")
	}
	return value
}

// Path returns the JSONPath that n holds, or nil.
func (c *Checker) Path(n *Node) *jsonv.Path {
	if n == nil || !c.Is(n, String) {
		return nil
	}
	return c.ParsePath(n.text, n.Pos())
}

// ParsePath returns text as a JSONPath, or nil.
func (c *Checker) ParsePath(text string, where core.Pos) *jsonv.Path {
	path, err := jsonv.ParsePath(text)
	if err != nil {
		c.Failf(where, "%v", err).Hintf(`a path looks like $.items[0].id, or $["a-name"]`)
	}
	return path
}
