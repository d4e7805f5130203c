package schema

import (
	"errors"
	"iter"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/jsonv"
)

// standIn returns the array that the library sees in place of a Long: its first
// item, with the Long behind the end, where only a guard looks.
func standIn(long *jsonv.Long) any {
	return []any{jsonv.MapLongs(long.Head(1)[0], standIn), long}[:1]
}

func behind(array []any) *jsonv.Long {
	if len(array) != 1 || cap(array) != 2 {
		return nil
	}
	long, _ := array[:2][1].(*jsonv.Long)
	return long
}

var errTooMany = errors.New("more items than maxItems")

// needsWhole is the panic of a guard that cannot judge a Long item by item.
type needsWhole struct{}

func (needsWhole) Error() string { return "the array must be judged whole" }

// A badItem is the first item of a long array that breaks its schema.
type badItem struct {
	index   int
	failure *failure
}

func (b *badItem) Error() string { return b.failure.Error() }

// judgesOneByOne reports whether s asks nothing of an array but its length and
// each item alone.
func judgesOneByOne(s *jsonschema.Schema) bool {
	return !s.UniqueItems && s.Contains == nil && s.PrefixItems == nil && s.UnevaluatedItems == nil
}

// checkItems is the guard of an array. It judges the items of a Long. And where
// many items are bad it stops at the first, since a failure for each would
// outweigh the answer several times over.
func checkItems(s *jsonschema.Schema, oneByOne bool, v any) error {
	const many, stride = 10_000, 211 // a prime, so that no short cycle of items escapes it
	array, _ := v.([]any)
	if long := behind(array); long != nil {
		if s.MaxItems != nil && *s.MaxItems < long.Len() {
			return errTooMany
		}
		if !oneByOne || s.MinItems != nil && *s.MinItems > 1 {
			panic(needsWhole{})
		}
		return firstBadItem(s.Items2020, long.All())
	}
	for i := 0; oneByOne && s.Items2020 != nil && len(array) >= many && i < len(array); i += stride {
		if s.Items2020.Validate(array[i]) != nil {
			return firstBadItem(s.Items2020, slices.All(array))
		}
	}
	return nil
}

func firstBadItem(s *jsonschema.Schema, items iter.Seq2[int, any]) error {
	if s == nil {
		return nil
	}
	for i, item := range items {
		if failed, ok := errors.AsType[*failure](s.Validate(jsonv.MapLongs(item, standIn))); ok {
			return &badItem{i, failed}
		}
	}
	return nil
}
