package generate

import (
	"slices"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
)

// Places returns the places in a schema's values that can be broken, outer ones
// first, and whether there were more than the given number.
func Places(s *node, most int) (places []jsonv.Location, more bool) {
	const deepest = 6
	type entry struct {
		at    jsonv.Location
		parts []*node
		above []*node
	}
	for queue := []entry{{at: jsonv.Location{}, parts: schema.Parts(s)}}; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		if len(places) == most {
			return places, true
		}
		places = append(places, e.at)
		// A recursive schema is entered once: its constraints are the same below.
		fresh := view(slices.DeleteFunc(slices.Clone(e.parts), func(part *node) bool { return slices.Contains(e.above, part) }))
		steps := []jsonv.Step{{IsIndex: true}}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(append(fresh.properties(), fresh.required()...)))) {
			steps = append(steps, jsonv.Step{Name: name})
		}
		for _, step := range steps {
			var parts []*node
			for _, child := range fresh.child(step) {
				parts = append(parts, schema.Parts(child)...)
			}
			if (parts != nil || !step.IsIndex) && len(e.at) < deepest && len(queue) <= most {
				queue = append(queue, entry{append(slices.Clip(e.at), step), parts, slices.Concat(e.above, e.parts)})
			}
		}
	}
	return places, false
}

// Reaches reports whether a place can be broken by changing root there alone.
func Reaches(s *node, root any, at jsonv.Location) bool {
	if len(at) == 0 {
		return true
	}
	parent, last := at[:len(at)-1], at[len(at)-1]
	v := viewAt(s, root, parent)
	// An open object may hold a field that only another alternative describes.
	if _, present := at.Get(root); present {
		return v.child(last) != nil || slices.Contains(v.required(), last.Name)
	}
	holder, _ := parent.Get(root)
	_, isObject := holder.(map[string]any)
	return isObject && !last.IsIndex && slices.Contains(v.properties(), last.Name)
}

// A Branch is one of the alternatives that describe a place differently.
type Branch struct {
	Number int   // for Generator.Branch
	judge  *node // nil if any will do
}

// Branches returns at least one branch for a place, and whether a value could be
// made for each that was tried.
func Branches(s *node, at jsonv.Location) (branches []Branch, ok bool) {
	const most = 8
	parts, ways := view(schema.Parts(s)), 1
	for _, step := range at {
		children := parts.child(step)
		ways, parts = max(ways, len(children)), nil
		for _, child := range children {
			parts = append(parts, schema.Parts(child)...)
		}
	}
	ok = true
	for n := 0; ok && ways > 1 && n < min(ways, most); n++ {
		var value any
		value, ok = Generator{Toward: at, Branch: n}.Value("", s)
		judge := SchemaAt(s, value, at)
		if ok && judge != nil && !slices.ContainsFunc(branches, func(b Branch) bool { return b.judge == judge }) {
			branches = append(branches, Branch{n, judge})
		}
	}
	if len(branches) < 2 {
		return []Branch{{}}, ok
	}
	return branches, ok
}

// Reaches reports whether a value has the place, and in this branch.
func (b Branch) Reaches(s *node, root any, at jsonv.Location) bool {
	return Reaches(s, root, at) && (b.judge == nil || SchemaAt(s, root, at) == b.judge)
}
