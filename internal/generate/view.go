package generate

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
)

type node = jsonschema.Schema

// A view is the schemas that all judge one value, once every choice among
// alternatives has been made.
type view []*node

// A chooser picks one of several alternatives.
type chooser func(alternatives []*node) *node

func expand(schemas []*node, choose chooser) view {
	var v view
	var add func(*node)
	add = func(s *node) {
		if s == nil || slices.Contains(v, s) {
			return
		}
		v = append(v, s)
		add(s.Ref)
		if s.DynamicRef != nil {
			add(s.DynamicRef.Ref)
		}
		for _, member := range s.AllOf {
			add(member)
		}
		for _, alternatives := range [][]*node{s.AnyOf, s.OneOf} {
			if len(alternatives) > 0 {
				add(choose(alternatives))
			}
		}
		switch {
		case s.If == nil:
		case isNull(s.If) || choose([]*node{s.If, {}}) != s.If:
			add(s.Else)
		default:
			add(s.If)
			add(s.Then)
		}
	}
	for _, s := range schemas {
		add(s)
	}
	return v
}

func isNull(s *node) bool {
	return s.Types != nil && slices.Equal(s.Types.ToStrings(), []string{"null"})
}

// fitting chooses the alternative that a value is, or else the first but null.
func fitting(value any, present bool) chooser {
	return func(alternatives []*node) *node {
		for _, s := range alternatives {
			if present && (s.Location == "" || schema.Fits(s, value)) {
				return s
			}
		}
		return alternatives[max(0, slices.IndexFunc(alternatives, func(s *node) bool { return !isNull(s) }))]
	}
}

func fitsAll(schemas []*node, value any) bool {
	return !slices.ContainsFunc(schemas, func(s *node) bool { return !schema.Fits(s, value) })
}

func forbidden(schemas []*node) bool {
	return slices.ContainsFunc(schemas, func(s *node) bool { return s.Bool != nil && !*s.Bool })
}

// types returns the types that every schema allows, guessing from the keywords
// where none is named. It returns nil if anything goes.
func (v view) types() []string {
	var types []string
	named := false
	for _, s := range v {
		if s.Types == nil {
			continue
		}
		own := s.Types.ToStrings()
		if slices.Contains(own, "number") {
			own = append(own, "integer")
		}
		if !named {
			types, named = own, true
		}
		types = slices.DeleteFunc(types, func(t string) bool { return !slices.Contains(own, t) })
	}
	if len(types) > 1 {
		return slices.DeleteFunc(types, func(t string) bool { return t == "null" })
	}
	for i := 0; !named && i < len(v); i++ {
		switch s := v[i]; {
		case s.Properties != nil || s.Required != nil || s.AdditionalProperties != nil || s.MinProperties != nil:
			return []string{"object"}
		case s.Items2020 != nil || s.PrefixItems != nil || s.MinItems != nil || s.Contains != nil:
			return []string{"array"}
		case s.Minimum != nil || s.Maximum != nil || s.ExclusiveMinimum != nil || s.ExclusiveMaximum != nil || s.MultipleOf != nil:
			return []string{"number"}
		case s.Pattern != nil || s.MinLength != nil || s.MaxLength != nil:
			return []string{"string"}
		}
	}
	return types
}

// enum returns the values that some schema lists, if one does.
func (v view) enum() []any {
	for _, s := range v {
		switch {
		case s.Const != nil:
			return []any{*s.Const}
		case s.Enum != nil:
			return s.Enum.Values
		}
	}
	return nil
}

func (v view) format() string {
	for _, s := range v {
		if s.Format != nil {
			return s.Format.Name
		}
	}
	return ""
}

func (v view) pattern() string {
	for _, s := range v {
		if s.Pattern != nil {
			return s.Pattern.String()
		}
	}
	return ""
}

func (v view) examples() []any {
	var examples []any
	for _, s := range v {
		if examples = append(examples, s.Examples...); s.Default != nil {
			examples = append(examples, *s.Default)
		}
	}
	return examples
}

// unbounded stands for a count that has no upper limit.
const unbounded = 1 << 30

// counts returns the tightest limits on a length or a number of members.
func (v view) counts(limits func(*node) (least, most *int)) (least, most int) {
	most = unbounded
	for _, s := range v {
		low, high := limits(s)
		if low != nil {
			least = max(least, *low)
		}
		if high != nil {
			most = min(most, *high)
		}
	}
	return least, most
}

func lengths(s *node) (least, most *int)     { return s.MinLength, s.MaxLength }
func itemCounts(s *node) (least, most *int)  { return s.MinItems, s.MaxItems }
func fieldCounts(s *node) (least, most *int) { return s.MinProperties, s.MaxProperties }

// A bound is one end of a range of numbers. A nil value means that there is none.
type bound struct {
	value *big.Rat
	open  bool
}

func (v view) bounds() (low, high bound) {
	tighten := func(b *bound, value *big.Rat, open bool, direction int) {
		if value != nil && (b.value == nil || value.Cmp(b.value) == direction || value.Cmp(b.value) == 0 && open) {
			*b = bound{value, open}
		}
	}
	for _, s := range v {
		tighten(&low, s.Minimum, false, 1)
		tighten(&low, s.ExclusiveMinimum, true, 1)
		tighten(&high, s.Maximum, false, -1)
		tighten(&high, s.ExclusiveMaximum, true, -1)
	}
	return low, high
}

func (v view) required() []string {
	var names []string
	for _, s := range v {
		names = append(names, s.Required...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// properties returns the names of the declared properties that may be sent.
func (v view) properties() []string {
	var names []string
	for _, s := range v {
		names = append(names, jsonv.Keys(s.Properties)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return forbidden(v.child(jsonv.Step{Name: name})) })
}

// child returns the schemas that judge one member or item.
func (v view) child(step jsonv.Step) []*node {
	var schemas []*node
	for _, s := range v {
		var judge *node
		switch additional, _ := s.AdditionalProperties.(*node); {
		case step.IsIndex && step.Index < len(s.PrefixItems):
			judge = s.PrefixItems[step.Index]
		case step.IsIndex:
			judge = s.Items2020
		case s.Properties[step.Name] != nil:
			judge = s.Properties[step.Name]
		default:
			judge = additional
			for _, pattern := range patternsOf(s) {
				if pattern.MatchString(step.Name) {
					judge = s.PatternProperties[pattern]
				}
			}
		}
		if judge != nil {
			schemas = append(schemas, judge)
		}
	}
	return schemas
}

func patternsOf(s *node) []jsonschema.Regexp {
	if len(s.PatternProperties) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(s.PatternProperties), func(a, b jsonschema.Regexp) int { return cmp.Compare(a.String(), b.String()) })
}

// isMap reports whether an object has typed members, but none by name.
func (v view) isMap() bool {
	return len(v.properties()) == 0 && slices.ContainsFunc(v, func(s *node) bool {
		values, _ := s.AdditionalProperties.(*node)
		return s.PatternProperties != nil || values != nil && values.Bool == nil
	})
}

// viewAt returns the view of a place in a value, which need not be filled.
func viewAt(root *node, value any, at jsonv.Location) view {
	v := expand([]*node{root}, fitting(value, true))
	for i, step := range at {
		part, present := at[:i+1].Get(value)
		v = expand(v.child(step), fitting(part, present))
	}
	return v
}
