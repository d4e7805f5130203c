package jsonv

import (
	"iter"
	"maps"
	"slices"
)

// Small objects take ten times their text once decoded, and more. These weights,
// in bytes, tell when an answer is about to outgrow its share of memory.
const (
	valueWeight  = 48
	objectWeight = 240
	heavyValue   = 48 << 20
	heavyArray   = 1 << 20
)

// A Long is an array that stays text, since its items would not all fit in memory.
// Every function of this package takes it for the array that it is.
type Long struct {
	text  []byte // known to be well formed
	count int
}

// Len returns the number of items.
func (l *Long) Len() int { return l.count }

// All decodes the items one by one.
func (l *Long) All() iter.Seq2[int, any] {
	return func(yield func(int, any) bool) {
		d := open(l.text)
		defer d.close()
		_, _ = d.tokens.ReadToken()
		for i := range l.count {
			d.weight = 0
			if item, _ := d.value(); !yield(i, item) {
				return
			}
		}
	}
}

// Head returns the first n items.
func (l *Long) Head(n int) []any {
	items := make([]any, 0, min(n, l.count))
	for i, item := range l.All() {
		if i == n {
			break
		}
		items = append(items, item)
	}
	return items
}

func (l *Long) item(index int) any {
	for i, item := range l.All() {
		if i == index {
			return item
		}
	}
	return nil
}

func (l *Long) equal(other any) bool {
	var items iter.Seq2[int, any]
	if long, ok := other.(*Long); ok && long.count == l.count {
		items = long.All()
	} else if array, ok := other.([]any); ok && len(array) == l.count {
		items = slices.All(array)
	} else {
		return false
	}
	next, stop := iter.Pull2(items)
	defer stop()
	for _, item := range l.All() {
		if _, twin, _ := next(); !Equal(item, twin) {
			return false
		}
	}
	return true
}

// Whole returns v with every Long decoded.
func Whole(v any) any {
	return MapLongs(v, func(l *Long) any { return Whole(l.Head(l.count)) })
}

// MapLongs returns v with every Long passed through change. It copies only what
// holds one.
func MapLongs(v any, change func(*Long) any) any {
	changed, _ := mapLongs(v, change)
	return changed
}

func mapLongs(value any, change func(*Long) any) (_ any, changed bool) {
	switch v := value.(type) {
	case *Long:
		return change(v), true
	case []any:
		for i, item := range v {
			if item, holds := mapLongs(item, change); holds {
				if !changed {
					v, changed = slices.Clone(v), true
					value = v
				}
				v[i] = item
			}
		}
	case map[string]any:
		for name, member := range v {
			if member, holds := mapLongs(member, change); holds {
				if !changed {
					v, changed = maps.Clone(v), true
					value = v
				}
				v[name] = member
			}
		}
	}
	return value, changed
}
