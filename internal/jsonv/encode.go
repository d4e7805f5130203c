package jsonv

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conform/conform/internal/core"
)

// Encode returns v as compact JSON with sorted keys.
func Encode(v any) string { return string(Append(nil, v)) }

// Append appends v as compact JSON with sorted keys.
func Append(out []byte, v any) []byte { return appendValue(out, v, false) }

// AppendReversed is Append with the keys of every object in the opposite order.
func AppendReversed(out []byte, v any) []byte { return appendValue(out, v, true) }

func appendValue(out []byte, v any, reversed bool) []byte {
	switch v := v.(type) {
	case bool:
		return strconv.AppendBool(out, v)
	case json.Number:
		return append(out, v...)
	case string:
		out, _ = jsontext.AppendQuote(out, v) // its only complaint is invalid UTF-8, which it replaces
		return out
	case []any:
		return appendItems(out, slices.All(v), reversed)
	case *Long:
		return appendItems(out, v.All(), reversed)
	case map[string]any:
		names := Keys(v)
		if reversed {
			slices.Reverse(names)
		}
		out = append(out, '{')
		for i, name := range names {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(append(appendValue(out, name, false), ':'), v[name], reversed)
		}
		return append(out, '}')
	}
	return append(out, "null"...)
}

func appendItems(out []byte, items iter.Seq2[int, any], reversed bool) []byte {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendValue(out, item, reversed)
	}
	return append(out, ']')
}

// Keys returns a map's keys in order.
func Keys[V any](m map[string]V) []string {
	keys := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(keys)
	return keys
}

// Text returns a string as it is, and any other value as JSON.
func Text(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return Encode(v)
}

// Brief returns v as JSON, or describes it if it has many members. It never
// cuts a string, which might hold a secret that is still to be removed.
func Brief(v any) string {
	const most = 24
	if budget := most; fits(v, &budget) {
		return Encode(v)
	}
	switch array := v.(type) {
	case []any:
		return "an array of " + core.Count(len(array), "item")
	case *Long:
		return "an array of " + core.Count(array.count, "item")
	}
	object, _ := v.(map[string]any)
	return "an object with " + core.Count(len(object), "field")
}

func fits(v any, budget *int) bool {
	*budget--
	switch v := v.(type) {
	case *Long:
		return false
	case []any:
		for _, item := range v {
			if !fits(item, budget) {
				return false
			}
		}
	case map[string]any:
		for _, member := range v {
			if !fits(member, budget) {
				return false
			}
		}
	}
	return *budget >= 0
}
