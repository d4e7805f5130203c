package generate

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
)

// A Breach is a valid value with one thing made wrong.
type Breach struct {
	Root    any    // the whole value
	Keyword string // the constraint that it breaks
	What    string // the change, in words that are the same in every run
}

// The largest values that a breach is made of.
const (
	longestBreach = 1 << 17
	mostBreached  = 1001
)

// ExtraField is the name of the property that a closed object must refuse.
const ExtraField = "conformUnknownField"

// Breaches returns the ways to break one constraint at a place of a valid value.
// Each is known to be invalid.
func Breaches(s *node, root any, at jsonv.Location) []Breach { return breaches(s, root, at, false) }

func breaches(s *node, root any, at jsonv.Location, inEntry bool) []Breach {
	v := viewAt(s, root, at)
	valid, _ := at.Get(root)
	if valid == nil { // it is absent or null, and so shows nothing to break
		v = viewAt(s, at.Delete(root), at)
		valid, _ = Generator{}.Value(NameAt(at), v...)
	}
	b := &breaker{view: v, valid: valid, inEntry: inEntry}
	required := false
	if n := len(at); n > 0 && !at[n-1].IsIndex {
		required = slices.Contains(viewAt(s, root, at[:n-1]).required(), at[n-1].Name)
	}
	// Many servers take null for "not given", which is only wrong of a required value.
	if b.wrongTypes(); required {
		b.add("type", "null", nil)
	}
	b.unlisted()
	switch valid := valid.(type) {
	case json.Number:
		b.outOfRange(valid)
	case string:
		b.badText(valid)
	case []any:
		b.badArray(valid)
	case map[string]any:
		b.badObject(valid)
	}
	found := b.breaches
	if !schema.Fits(s, root) { // an example may work although it is invalid, and then only the place can tell
		found = slices.DeleteFunc(found, func(b Breach) bool { return fitsAll(v[:min(1, len(v))], b.Root) })
	}
	for i := range found {
		found[i].Root = at.Set(root, found[i].Root)
	}
	if required {
		found = slices.Insert(found, 0, Breach{at.Delete(root), "required", "left out"})
	}
	return slices.DeleteFunc(found, func(b Breach) bool { return !schema.Breaks(s, b.Root) })
}

// InLaterItem returns a breach inside a list's first item as one of its second,
// since a server may check only the first.
func InLaterItem(s *node, valid any, at jsonv.Location, b Breach) (Breach, bool) {
	i := slices.IndexFunc(at, func(step jsonv.Step) bool { return step.IsIndex })
	if i < 0 || b.Root == nil {
		return b, false
	}
	sound, _ := at[:i+1].Get(valid)
	broken, _ := at[:i+1].Get(b.Root)
	_, most := viewAt(s, valid, at[:i]).counts(itemCounts)
	b.Root, b.What = at[:i].Set(valid, []any{sound, broken}), b.What+", in a second item"
	return b, most > 1 && schema.Breaks(s, b.Root)
}

type breaker struct {
	view
	valid    any
	inEntry  bool // of a map, whose own maps are left alone: a schema may hold itself
	breaches []Breach
}

func (b *breaker) add(keyword, what string, value any) {
	b.breaches = append(b.breaches, Breach{value, keyword, what})
}

// wrongTypes tries those that frameworks coerce, and one that none does.
func (b *breaker) wrongTypes() {
	add := func(what string, value any) { b.add("type", what, value) }
	switch valid := b.valid.(type) {
	case json.Number:
		add("a word in place of a number", new(dice).text(letters, usualLength))
		add("its number in quotes", string(valid))
		add("true in place of a number", true)
		// A float has no room for the fraction of a longer number.
		if rat := jsonv.Rat(valid); rat != nil && len(valid) < 16 && slices.Equal(b.types(), []string{"integer"}) {
			// Whether a server cuts or rounds it, an id does not become the next one.
			for _, part := range []*big.Rat{big.NewRat(1, 4), big.NewRat(-1, 4)} {
				if _, high := b.bounds(); high.value == nil || sum(rat, part).Cmp(high.value) < 0 {
					add("a fraction", number(sum(rat, part)))
					break
				}
			}
		}
	case bool:
		add("a word in place of a boolean", "perhaps")
		add("its boolean in quotes", fmt.Sprint(valid))
		add("1 in place of a boolean", jsonv.Int(1))
	case string:
		add("a number in place of text", json.Number("1"+new(dice).text(digits, 8)))
		add("its text inside an array", []any{valid})
	case []any:
		add("an object in place of an array", map[string]any{})
		if len(valid) > 0 {
			add("an item in place of its array", valid[0])
		}
	case map[string]any:
		add("an array in place of an object", []any{})
		add("text in place of an object", "text")
	}
}

func (b *breaker) unlisted() {
	values := b.enum()
	if values == nil {
		return
	}
	switch valid := b.valid.(type) {
	case string:
		b.add("enum", "a value that is not listed", new(dice).text(letters, usualLength))
	case bool:
		b.add("enum", "a value that is not listed", !valid)
	case json.Number:
		greatest := whole(0)
		for _, value := range values {
			if rat := jsonv.Rat(value); rat != nil && rat.Cmp(greatest) > 0 {
				greatest = rat
			}
		}
		b.add("enum", "a value that is not listed", number(sum(greatest, whole(1))))
	}
}

func (b *breaker) outOfRange(valid json.Number) {
	integer := slices.Equal(b.types(), []string{"integer"})
	step, stepped := b.step(integer), slices.ContainsFunc(b.view, func(s *node) bool { return s.MultipleOf != nil })
	past := func(keyword, side string, limit bound, direction int) {
		switch {
		case limit.value == nil:
		case integer || stepped:
			b.add(keyword, "just "+side+" its "+keyword, number(beyond(limit.value, step, direction, !limit.open)))
		case limit.open:
			b.add(keyword, "exactly its exclusive "+keyword, number(limit.value))
		case new(big.Rat).Abs(limit.value).Cmp(whole(1e9)) > 0: // a small step is lost in a float
			b.add(keyword, side+" its "+keyword, number(sum(limit.value, product(new(big.Rat).Abs(limit.value), big.NewRat(int64(direction), 100)))))
		default:
			b.add(keyword, "just "+side+" its "+keyword, number(sum(limit.value, big.NewRat(int64(direction), 100))))
		}
	}
	low, high := b.bounds()
	past("minimum", "below", low, -1)
	past("maximum", "above", high, 1)
	if rat := jsonv.Rat(valid); stepped && rat != nil {
		off := product(step, big.NewRat(1, 2))
		if integer {
			off = whole(1)
		}
		b.add("multipleOf", "no multiple of its step", number(sum(rat, off)))
	}
	if high.value == nil && b.format() == "int32" {
		b.add("format", "too large for int32", json.Number("2147483648"))
	}
	if high.value == nil && b.format() == "int64" {
		b.add("format", "too large for int64", json.Number("9223372036854775808"))
	}
}

func (b *breaker) badText(valid string) {
	least, most := b.counts(lengths)
	sized := func(length int) string { // it keeps the pattern if it can, so that only the length is wrong
		if text, _, ok := matching(b.pattern(), length, length); ok && b.pattern() != "" {
			return text
		}
		if local, domain, isAddress := strings.Cut(valid, "@"); isAddress && length > len(valid) {
			return local + new(dice).text(letters, length-len(valid)) + "@" + domain
		}
		return string([]rune(valid + new(dice).text(letters, length))[:length])
	}
	if least > 0 && least <= longestBreach {
		b.add("minLength", "one character too short", sized(least-1))
	}
	if most < longestBreach {
		b.add("maxLength", "one character too long", sized(most+1))
	}
	if pattern, err := schema.ParsePattern(b.pattern()); b.pattern() != "" && err == nil {
		b.unmatched(pattern, []rune(valid), least, most)
	}
	if format := b.format(); format != "" {
		b.add("format", "not of the format "+format, "not "+new(dice).text(letters, usualLength)+"!")
	}
}

// unmatched spoils each end in turn, since a server may have lost either anchor.
func (b *breaker) unmatched(pattern *schema.Pattern, valid []rune, least, most int) {
	kept := valid
	if len(kept) >= most && len(kept) > 0 {
		kept = kept[:len(kept)-1]
	}
	found := false
	try := func(what string, texts ...string) {
		for _, text := range texts {
			if matched, err := pattern.Match(text); !matched && err == nil {
				b.add("pattern", what, text)
				found = true
				return
			}
		}
	}
	try("a bad first character for its pattern", "!"+string(kept), "~"+string(kept))
	try("a bad last character for its pattern", string(kept)+"!", string(kept)+"~")
	if length := min(max(least, usualLength), most, longestBreach); !found {
		try("text outside its pattern", new(dice).text(letters, length), new(dice).text(digits, length),
			strings.Repeat("!", length), "a "+strings.Repeat("A", max(1, length-2)))
	}
}

func (b *breaker) badArray(valid []any) {
	least, most := b.counts(itemCounts)
	if least > 0 && least <= len(valid) {
		b.add("minItems", "one item too few", valid[:least-1])
	}
	unique := slices.ContainsFunc(b.view, func(s *node) bool { return s.UniqueItems })
	if most < mostBreached {
		longer := slices.Clone(valid)
		for len(longer) <= most {
			g := Generator{}
			if unique {
				g.Not = longer
			}
			item, ok := g.Value("", b.child(jsonv.Step{Index: len(longer), IsIndex: true})...)
			if len(valid) > 0 && (!ok || !unique) {
				item = valid[0] // it has worked
			}
			longer = append(longer, item)
		}
		b.add("maxItems", "one item too many", longer)
	}
	if unique && len(valid) > 0 && most > 1 {
		b.add("uniqueItems", "an item twice", append(slices.Clone(valid[:min(len(valid), most-1)]), valid[0]))
	}
}

func (b *breaker) badObject(valid map[string]any) {
	extra := jsonv.Location{}.Field(ExtraField)
	if b.child(extra[0]) == nil || forbidden(b.child(extra[0])) {
		b.add("additionalProperties", "a field that it does not have", extra.Set(valid, "x"))
	} else {
		for _, wrong := range []any{"x", jsonv.Int(1)} {
			if !fitsAll(b.child(extra[0]), wrong) {
				b.add("type", "an entry of the wrong type", extra.Set(valid, wrong))
				break
			}
		}
	}
	b.badEntries(valid)
	b.badCompanions(valid)
	least, most := b.counts(fieldCounts)
	if least > 0 {
		fewer := map[string]any{}
		for _, name := range append(b.required(), jsonv.Keys(valid)...) {
			if len(fewer) < least-1 {
				fewer[name] = valid[name]
			}
		}
		b.add("minProperties", "one field too few", fewer)
	}
	if most < mostBreached {
		var more any = valid
		for i := len(valid); i <= most; i++ {
			name := jsonv.Location{}.Field(fmt.Sprint("extra", i))
			value, _ := Generator{}.Value("", b.child(name[0])...)
			more = name.Set(more, value)
		}
		b.add("maxProperties", "one field too many", more)
	}
}

// badEntries breaks the names and the values of a map, apart from their types.
func (b *breaker) badEntries(valid map[string]any) {
	const mostPlaces = 10
	if b.inEntry || !b.isMap() || len(valid) == 0 {
		return
	}
	key := jsonv.Location{}.Field(jsonv.Keys(valid)[0])
	entry, _ := key.Get(valid)
	for _, s := range b.child(key[0]) {
		places, _ := Places(s, mostPlaces)
		for _, at := range slices.DeleteFunc(places, func(at jsonv.Location) bool { return NamesID(NameAt(at)) || !Reaches(s, entry, at) }) {
			for _, inner := range breaches(s, entry, at, true) {
				if inner.Keyword != "type" || len(at) > 0 {
					b.add(inner.Keyword, "an entry"+at.String()[1:]+": "+inner.What, key.Set(valid, inner.Root))
				}
			}
		}
	}
	for _, s := range b.view {
		if s.PropertyNames == nil {
			continue
		}
		for _, inner := range Breaches(s.PropertyNames, key[0].Name, nil) {
			if name, isText := inner.Root.(string); isText {
				b.add(inner.Keyword, "an entry's name: "+inner.What, jsonv.Location{}.Field(name).Set(key.Delete(valid), entry))
			}
		}
	}
}

// badCompanions gives a field without one that must come with it.
func (b *breaker) badCompanions(valid map[string]any) {
	for _, s := range b.view {
		for _, name := range jsonv.Keys(s.DependentRequired) {
			field := jsonv.Location{}.Field(name)
			value, ok := field.Get(valid)
			if !ok {
				value, ok = Generator{}.Value(name, b.child(field[0])...)
			}
			for i := 0; ok && i < len(s.DependentRequired[name]); i++ {
				companion := s.DependentRequired[name][i]
				b.add("dependentRequired", name+" without "+companion, jsonv.Location{}.Field(companion).Delete(field.Set(valid, value)))
			}
		}
	}
}
