package jsonv

import (
	"encoding/json"
	"iter"
	"maps"
	"math/big"
	"slices"
	"strconv"
)

// Equal reports whether two values are the same JSON: 1.0 equals 1, and the
// order of keys does not count.
func Equal(a, b any) bool {
	if x, ok := a.(*Long); ok {
		return x.equal(b)
	} else if y, ok := b.(*Long); ok {
		return y.equal(a)
	}
	switch a := a.(type) {
	case json.Number:
		b, ok := b.(json.Number)
		if !ok || a == b {
			return ok
		}
		x, y := Rat(a), Rat(b)
		return x != nil && y != nil && x.Cmp(y) == 0
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	}
	return a == b
}

// Rat returns a number's exact value, or nil if v is none or is absurdly large.
func Rat(v any) *big.Rat {
	number, _ := v.(json.Number)
	rat, _ := new(big.Rat).SetString(string(number))
	return rat
}

// Int returns n as a JSON value.
func Int(n int) json.Number { return json.Number(strconv.Itoa(n)) }

// MapLeaves returns a copy of v with every scalar passed through change.
func MapLeaves(v any, change func(any) any) any {
	switch v := v.(type) {
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = MapLeaves(item, change)
		}
		return out
	case *Long:
		return MapLeaves(v.Head(v.count), change)
	case map[string]any:
		out := make(map[string]any, len(v))
		for name, member := range v {
			out[name] = MapLeaves(member, change)
		}
		return out
	}
	return change(v)
}

// Strings yields every string value in v, in no fixed order.
func Strings(v any) iter.Seq[string] {
	return func(yield func(string) bool) { walkStrings(v, yield) }
}

func walkStrings(v any, yield func(string) bool) bool {
	switch v := v.(type) {
	case string:
		return yield(v)
	case []any:
		for _, item := range v {
			if !walkStrings(item, yield) {
				return false
			}
		}
	case *Long:
		for _, item := range v.All() {
			if !walkStrings(item, yield) {
				return false
			}
		}
	case map[string]any:
		for _, member := range v {
			if !walkStrings(member, yield) {
				return false
			}
		}
	}
	return true
}

// A Location leads into a value, by strings for names and ints for indexes.
type Location []Step

// A Step is a member's name or, if IsIndex, an array's index.
type Step struct {
	Name    string
	Index   int
	IsIndex bool
}

// Field returns the location of a member of the object at l.
func (l Location) Field(name string) Location { return append(slices.Clip(l), Step{Name: name}) }

// Item returns the location of an item of the array at l.
func (l Location) Item(i int) Location { return append(slices.Clip(l), Step{Index: i, IsIndex: true}) }

// String returns the location as a JSONPath.
func (l Location) String() string {
	path := "$"
	for _, step := range l {
		switch {
		case step.IsIndex:
			path += "[" + strconv.Itoa(step.Index) + "]"
		case plainName.MatchString(step.Name):
			path += "." + step.Name
		default:
			path += "[" + Encode(step.Name) + "]"
		}
	}
	return path
}

// Get returns the value at l.
func (l Location) Get(v any) (value any, found bool) {
	for _, step := range l {
		if array, ok := v.([]any); ok && step.IsIndex && step.Index < len(array) {
			v = array[step.Index]
			continue
		}
		if long, ok := v.(*Long); ok && step.IsIndex && step.Index < long.count {
			v = long.item(step.Index)
			continue
		}
		object, _ := v.(map[string]any)
		if v, found = object[step.Name]; !found || step.IsIndex {
			return nil, false
		}
	}
	return v, true
}

// Set returns a copy of root with value at l, making objects and arrays on the way.
func (l Location) Set(root, value any) any {
	if len(l) == 0 {
		return value
	}
	if l[0].IsIndex {
		array, _ := Whole(root).([]any)
		array = append(slices.Clone(array), make([]any, max(0, l[0].Index+1-len(array)))...)
		array[l[0].Index] = l[1:].Set(array[l[0].Index], value)
		return array
	}
	old, _ := root.(map[string]any)
	object := make(map[string]any, len(old)+1)
	maps.Copy(object, old)
	object[l[0].Name] = l[1:].Set(old[l[0].Name], value)
	return object
}

// Delete returns a copy of root without the object member at l.
func (l Location) Delete(root any) any {
	if _, found := l.Get(root); !found || len(l) == 0 {
		return root
	}
	parent, last := l[:len(l)-1], l[len(l)-1]
	if last.IsIndex {
		return l.Set(root, nil)
	}
	holder, _ := parent.Get(root)
	object, _ := holder.(map[string]any)
	object = maps.Clone(object)
	delete(object, last.Name)
	return parent.Set(root, object)
}

// Difference returns the first place, in the order of keys, where a and b differ.
func Difference(a, b any) (at Location, differ bool) {
	if Equal(a, b) {
		return nil, false
	}
	switch a := a.(type) {
	case []any:
		if b, ok := b.([]any); ok && len(a) == len(b) {
			for i := range a {
				if below, differ := Difference(a[i], b[i]); differ {
					return append(at.Item(i), below...), true
				}
			}
		}
	case map[string]any:
		if b, ok := b.(map[string]any); ok {
			for _, name := range append(Keys(a), Keys(b)...) {
				x, inA := a[name]
				y, inB := b[name]
				if below, differ := Difference(x, y); differ || inA != inB {
					return append(at.Field(name), below...), true
				}
			}
		}
	}
	return nil, true
}
