// Package generate makes values that fit a compiled schema, and values that break
// exactly one of its constraints. It only proposes: whether a value fits is
// always the validator's word.
package generate

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
)

// Limits that keep a hostile or enormous schema from costing much.
const (
	attempts      = 6    // for each value
	effort        = 4000 // values tried for one result
	deepest       = 16   // levels of required nesting
	optionalDepth = 3    // levels to which Full adds what is optional
	mostItems     = 1000
)

// A Generator makes valid values. Seed fixes their shape; free text is new each
// time, so that two runs against one server do not collide.
type Generator struct {
	Seed     uint64
	Examples bool           // use the schema's examples and defaults
	Full     bool           // add optional properties
	SmallIDs bool           // make numeric ids that are likely to exist, which only a read may use
	Toward   jsonv.Location // a place that the value must have
	Branch   int            // how many alternatives to pass over on the way there
	Not      []any          // values that the result must differ from
}

type maker struct {
	Generator
	shape  *rand.Rand
	effort int
}

// Value returns a value that fits all of the schemas, of which any may be nil.
// name is the field that it is for, as a hint at what it means.
func (g Generator) Value(name string, schemas ...*node) (value any, ok bool) {
	m := &maker{Generator: g, shape: rand.New(rand.NewPCG(g.Seed, 0)), effort: effort}
	return m.value(slices.DeleteFunc(slices.Clone(schemas), func(s *node) bool { return s == nil }), place{name: name, toward: g.Toward, not: g.Not})
}

// A place is where in the result a value goes.
type place struct {
	name   string
	depth  int
	toward jsonv.Location // what is left of Toward, if this place is on the way
	not    []any
}

func (p place) enter(step jsonv.Step) place {
	inner := place{name: step.Name, depth: p.depth + 1}
	if step.IsIndex {
		inner.name = p.name
	}
	if len(p.toward) > 0 && p.toward[0] == step {
		inner.toward = p.toward[1:]
	}
	return inner
}

func (m *maker) value(schemas []*node, at place) (any, bool) {
	for attempt := 0; attempt < attempts && at.depth <= deepest && m.effort > 0 && !forbidden(schemas); attempt++ {
		m.effort--
		v := expand(schemas, m.chooser(at, attempt))
		for _, candidate := range m.candidates(v, at, attempt) {
			_, reaches := at.toward.Get(candidate)
			if reaches && fitsAll(schemas, candidate) && !slices.ContainsFunc(at.not, func(other any) bool { return jsonv.Equal(other, candidate) }) {
				return candidate, true
			}
		}
	}
	// A cycle of required properties can still end in a null.
	return nil, len(at.toward) == 0 && at.not == nil && fitsAll(schemas, nil)
}

// chooser tries the alternatives in order, since authors put the plain one first.
func (m *maker) chooser(at place, attempt int) chooser {
	return func(alternatives []*node) *node {
		good := slices.DeleteFunc(slices.Clone(alternatives), func(s *node) bool {
			return isNull(s) || len(at.toward) > 0 && !at.toward[0].IsIndex && schema.Property(s, at.toward[0].Name) == nil
		})
		if len(good) == 0 {
			good = alternatives
		}
		if len(at.toward) > 0 && attempt < len(good) {
			return good[(m.Branch+attempt)%len(good)]
		} else if attempt < len(good) {
			return good[attempt]
		}
		return good[m.shape.IntN(len(good))]
	}
}

func (m *maker) candidates(v view, at place, attempt int) []any {
	var candidates []any
	if m.Examples && attempt == 0 && (m.Branch == 0 || len(at.toward) == 0) {
		candidates = v.examples()
	}
	if values := v.enum(); values != nil {
		first := m.shape.IntN(max(1, len(values)))
		turned := slices.Concat(values[first:], values[:first])
		slices.SortStableFunc(turned, func(a, b any) int { return boolInt(a == nil) - boolInt(b == nil) })
		return append(candidates, turned...)
	}
	kind := "string"
	if types := v.types(); len(types) > 0 {
		kind = types[attempt%len(types)]
	}
	switch kind {
	case "object":
		if object, ok := m.object(v, at, attempt); ok {
			candidates = append(candidates, object)
		}
	case "array":
		if array, ok := m.array(v, at, attempt); ok {
			candidates = append(candidates, array)
		}
	case "integer", "number":
		if NamesID(at.name) && !m.SmallIDs {
			if id := v.largeInteger(new(dice)); id != nil {
				candidates = append(candidates, id)
			}
		}
		candidates = append(candidates, numbers(v, kind == "integer", m.shape.IntN(5)+len(at.not)+attempt)...)
	case "boolean":
		first := m.shape.IntN(2) == 0
		candidates = append(candidates, first, !first)
	case "string":
		candidates = append(candidates, texts(v, at.name, len(at.not)+attempt)...)
	default:
		candidates = append(candidates, nil)
	}
	return candidates
}

func boolInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (m *maker) object(v view, at place, attempt int) (map[string]any, bool) {
	object, needed := map[string]any{}, v.required()
	if len(at.toward) > 0 && !at.toward[0].IsIndex {
		needed = append(needed, at.toward[0].Name)
	}
	least, most := v.counts(fieldCounts)
	var add func(name string) bool
	add = func(name string) bool {
		if _, done := object[name]; done {
			return true
		}
		step := jsonv.Step{Name: name}
		value, ok := m.value(v.child(step), at.enter(step))
		if !ok {
			return false
		}
		object[name] = value
		for _, s := range v {
			for _, companion := range s.DependentRequired[name] {
				ok = ok && add(companion)
			}
		}
		return ok
	}
	for _, name := range needed {
		if !add(name) {
			return nil, false
		}
	}
	// Later attempts vary what is optional, for the sake of oneOf and not.
	for _, name := range v.properties() {
		wanted := m.Full && at.depth < optionalDepth && attempt == 0 || attempt > 1 && at.depth < optionalDepth && m.shape.IntN(2) == 0
		if len(object) < most && (wanted || len(object) < least) && m.effort > effort/2 {
			add(name)
		}
	}
	// Servers often refuse an empty map, whatever their spec says.
	if attempt == 0 && at.depth <= optionalDepth && most > 0 && v.isMap() {
		least = max(least, 1)
	}
	for i := 0; len(object) < least && i < mostItems; i++ {
		add(m.key(v, i))
	}
	return object, true
}

// key returns a name for a member that the schema does not declare.
func (m *maker) key(v view, i int) string {
	for _, s := range v {
		if s.PropertyNames != nil {
			name, _ := m.value([]*node{s.PropertyNames}, place{})
			return jsonv.Text(name)
		}
		for _, pattern := range patternsOf(s) {
			if name, _, ok := matching(pattern.String(), 1, unbounded); ok {
				return name
			}
		}
	}
	return "key" + strconv.Itoa(i)
}

func (m *maker) array(v view, at place, attempt int) ([]any, bool) {
	least, most := v.counts(itemCounts)
	size := least
	if at.depth <= optionalDepth && attempt < attempts-1 || len(at.toward) > 0 {
		size = max(size, 1+len(at.not)*(attempt%2))
	}
	var contains []*node
	unique := false
	for _, s := range v {
		size, unique = max(size, len(s.PrefixItems)), unique || s.UniqueItems
		if s.Contains != nil {
			size, contains = max(size, 1), append(contains, s.Contains)
			if s.MinContains != nil {
				size = max(size, *s.MinContains)
			}
		}
	}
	array := []any{}
	for i := range min(size, most, mostItems) {
		step := jsonv.Step{Index: i, IsIndex: true}
		inner := at.enter(step)
		if unique {
			inner.not = array
		}
		item, ok := m.value(append(v.child(step), contains...), inner)
		if !ok {
			return array, i >= least
		}
		array = append(array, item)
	}
	return array, true
}

// Other returns root with another valid value at a place, which need not be filled.
func (g Generator) Other(s *node, root any, at jsonv.Location) (any, bool) {
	old, present := at.Get(root)
	if g.Not = []any{old}; !present {
		for _, part := range viewAt(s, root, at) {
			if part.Default != nil { // to send the default is to send nothing new
				g.Not = append(g.Not, *part.Default)
			}
		}
	}
	schemas := viewAt(s, root, at[:len(at)-1]).child(at[len(at)-1])
	value, ok := g.Value(NameAt(at), schemas...)
	if flag, isFlag := old.(bool); isFlag && schemas == nil {
		value = !flag
	} else if rat := jsonv.Rat(old); rat != nil && schemas == nil {
		value = number(sum(rat, whole(1)))
	}
	changed := at.Set(root, value)
	return changed, ok && value != nil && (s == nil || schema.Fits(s, changed))
}
