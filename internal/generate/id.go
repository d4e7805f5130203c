package generate

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
)

var lastWord = regexp.MustCompile(`[0-9A-Za-z]+$`)

// NamesID reports whether a field's name says that it holds an id, or several.
func NamesID(name string) bool {
	stem := strings.TrimSuffix(name, "s")
	return strings.EqualFold(stem, "id") || slices.ContainsFunc([]string{"_id", "-id", "_ID", "Id", "ID"}, func(ending string) bool {
		return strings.HasSuffix(stem, ending)
	})
}

// NameAt returns the name of the field at a place, or of the list that it is in.
func NameAt(at jsonv.Location) string {
	for _, step := range slices.Backward(at) {
		if !step.IsIndex {
			return step.Name
		}
	}
	return ""
}

// SchemaAt returns the first schema that judges a place of a value, or nil.
func SchemaAt(s *node, root any, at jsonv.Location) *node {
	if v := viewAt(s, root, at); len(v) > 0 {
		return v[0]
	}
	return nil
}

// ID returns a random valid id, and how many bits of chance are in it; with none,
// there is no id. like is a real one, or nil: servers often demand more of an
// id's form than their spec says.
func ID(s *node, like any) (id any, bits float64) {
	v := expand([]*node{s}, fitting(like, like != nil))
	if examples := v.examples(); like == nil && examples != nil {
		like = examples[0]
	}
	types := v.types()
	var makers []func(*dice) any
	switch text, isText := like.(string); {
	case v.enum() != nil:
	case slices.Contains(types, "integer") && !slices.Contains(types, "string"), types == nil && like != nil && !isText:
		makers = append(makers, v.largeInteger)
	case types == nil || slices.Contains(types, "string"):
		if isText && lastWord.MatchString(text) {
			makers = append(makers, func(d *dice) any { return lookalike(d, text) })
		}
		makers = append(makers, v.randomText)
	}
	for _, propose := range makers {
		d := &dice{}
		if id := propose(d); d.bits > 0 && (s == nil || schema.Fits(s, id)) {
			return id, d.bits
		}
	}
	return nil, 0
}

// largeInteger picks from the upper half of the range, which real ids reach last.
func (v view) largeInteger(d *dice) any {
	top := whole(1<<31 - 1) // more would overflow many a database column
	if v.format() == "int64" {
		top = big.NewRat(1<<52, 1)
	}
	low, high := v.bounds()
	bottom := whole(0)
	if low.value != nil {
		bottom = floor(low.value)
		if bottom.Cmp(top) >= 0 {
			top = product(bottom, whole(2))
		}
	}
	if high.value != nil && high.value.Cmp(top) < 0 {
		top = beyond(high.value, whole(1), -1, high.open)
	}
	half := floor(product(new(big.Rat).Sub(top, bottom), big.NewRat(1, 2))).Num()
	if half.Sign() <= 0 {
		return nil
	}
	const widest = 1<<31 - 1
	span := widest
	if half.IsInt64() && half.Int64() < widest {
		span = int(half.Int64()) + 1
	}
	return number(new(big.Rat).Sub(top, whole(d.roll(span))))
}

func randomUUID(d *dice) string {
	d.bits += 122
	return uuid.NewString()
}

func (v view) randomText(d *dice) any {
	least, most := v.counts(lengths)
	switch {
	case v.format() == "uuid":
		return randomUUID(d)
	case v.format() == "email" || v.format() == "hostname":
		return formatted(d, v.format(), "", 0)
	case v.pattern() != "":
		text, bits, _ := matching(v.pattern(), least, most)
		d.bits += bits
		return text
	}
	return d.text(letters, min(max(usualLength, least), most, longestText))
}

// lookalike keeps an id's prefix, and the kind of characters after it.
func lookalike(d *dice, id string) string {
	if uuid.Validate(id) == nil && strings.Contains(id, "-") {
		return randomUUID(d)
	}
	word := lastWord.FindString(id)
	prefix := strings.TrimSuffix(id, word)
	switch stem := strings.TrimRight(word, digits); {
	case len(word) >= usualLength && strings.Trim(word, digits+"abcdef") == "" && stem != "":
		return prefix + d.text(digits+"abcdef", len(word))
	case stem != word && len(stem) <= 4 && len(word) < usualLength:
		return prefix + stem + "1" + d.text(digits, 9)
	case stem == "":
		return prefix + "1" + d.text(digits, len(word)-1)
	case strings.ToUpper(word) == word:
		return prefix + d.text("ABCDEFGHJKMNPQRSTVWXYZ", max(len(word), usualLength))
	}
	return prefix + d.text(letters, max(len(word), usualLength))
}

// Renew returns root with a random value at a place, and how many bits of chance
// are in it; with none, no valid one could be made.
func Renew(s *node, root any, at jsonv.Location) (renewed any, bits float64) {
	old, _ := at.Get(root)
	value, bits := ID(SchemaAt(s, root, at), old)
	if text, _ := old.(string); strings.Contains(text, "@") {
		d := &dice{}
		value = formatted(d, "email", "", 0)
		bits = d.bits
	}
	if renewed = at.Set(root, value); s != nil && !schema.Fits(s, renewed) {
		return root, 0
	}
	return renewed, bits
}

// Example returns a schema's first valid example or default.
func Example(s *node) (any, bool) {
	for _, example := range expand([]*node{s}, fitting(nil, false)).examples() {
		if schema.Fits(s, example) {
			return example, true
		}
	}
	return nil, false
}

// IsExample reports whether a value is one that the schema's author gave.
func IsExample(s *node, value any) bool {
	v := expand([]*node{s}, fitting(value, true))
	return slices.ContainsFunc(append(v.examples(), v.enum()...), func(example any) bool { return jsonv.Equal(example, value) })
}

// Choices returns the values of a schema that lists them, or of a boolean.
func Choices(s *node) []any {
	v := expand([]*node{s}, fitting(nil, false))
	if v.enum() == nil && slices.Equal(v.types(), []string{"boolean"}) {
		return []any{false, true}
	}
	return v.enum()
}

// Edges returns the valid values at the limits of a schema, the least first.
// They are where a server that is off by one crashes.
func Edges(s *node) []any {
	const longest = 2000
	v := expand([]*node{s}, fitting(nil, false))
	var edges []any
	switch types := v.types(); {
	case v.enum() != nil:
	case slices.Contains(types, "integer"):
		low, high := v.bounds()
		if low.value != nil {
			edges = append(edges, number(low.value))
		}
		if high.value != nil {
			edges = append(edges, number(high.value))
		}
	case slices.Contains(types, "string") && v.format() == "":
		least, most := v.counts(lengths)
		for _, length := range []int{least, most} {
			// A short text may well be somebody's name.
			if length >= usualLength/2 && length <= longest {
				edges = append(edges, new(dice).text(letters, length))
			}
		}
	case slices.Contains(types, "array"):
		edges = append(edges, []any{})
	}
	return slices.DeleteFunc(edges, func(edge any) bool { return !schema.Fits(s, edge) })
}
