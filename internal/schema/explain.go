package schema

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
)

// mostViolations keeps one bad answer from filling a report.
const mostViolations = 10

type failure = jsonschema.ValidationError

// explain turns the library's tree of errors into the few that a person needs.
// A thousand items that break one keyword are one violation.
func (c *Compiler) explain(root *failure, value any, fallback core.Pos) ([]core.Violation, error) {
	first := map[string]*failure{}
	for _, leaf := range leaves(root, nil) {
		key := leaf.SchemaURL + fmt.Sprint(leaf.ErrorKind.KeywordPath())
		if known := first[key]; known == nil || slices.CompareFunc(leaf.InstanceLocation, known.InstanceLocation, shortlex) < 0 {
			first[key] = leaf
		}
	}
	var violations []core.Violation
	for _, leaf := range first {
		origin := c.origin(leaf.SchemaURL)
		if _, circular := leaf.ErrorKind.(*kind.RefCycle); circular {
			return nil, core.Mistakef(origin.Pos().Or(fallback), "bad schema: it takes itself in without end")
		}
		v := describe(leaf, origin, value)
		v.Where = origin.Get(v.Keyword).KeyPos().Or(origin.KeyPos()).Or(fallback)
		violations = append(violations, v)
	}
	slices.SortFunc(violations, func(a, b core.Violation) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Want, b.Want), strings.Compare(a.Where.String(), b.Where.String()))
	})
	violations = slices.CompactFunc(violations, func(a, b core.Violation) bool { return a.Want == b.Want })
	return violations[:min(len(violations), mostViolations)], nil
}

func shortlex(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

func (c *Compiler) origin(location string) *source.Node {
	c.mu.Lock()
	defer c.mu.Unlock()
	resource, escaped, _ := strings.Cut(location, "#")
	pointer, _ := url.PathUnescape(escaped) // the library escaped it
	if u := c.byURL[resource]; u != nil {
		return u.origins[pointer]
	}
	return nil
}

func leaves(f *failure, found []*failure) []*failure {
	switch k := f.ErrorKind.(type) {
	case *kind.Format:
		if item, ok := errors.AsType[*badItem](k.Err); ok {
			for _, leaf := range leaves(item.failure, nil) {
				moved := *leaf
				moved.InstanceLocation = slices.Concat(f.InstanceLocation, []string{strconv.Itoa(item.index)}, leaf.InstanceLocation)
				found = append(found, &moved)
			}
			return found
		}
		if errors.Is(k.Err, errTooMany) {
			return append(found, &failure{SchemaURL: f.SchemaURL, InstanceLocation: f.InstanceLocation, ErrorKind: &kind.MaxItems{}})
		}
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range f.Causes {
			found = leaves(cause, found)
		}
		return found
	case *kind.AnyOf, *kind.OneOf:
		if nearest := nearestBranch(f); nearest != nil {
			return append(found, nearest...)
		}
	}
	return append(found, f)
}

// nearestBranch returns the failures of the alternative that the value was
// evidently meant to be: the one with the fewest, among those whose type and
// tag it has. It returns nil if there is no such alternative.
func nearestBranch(f *failure) []*failure {
	var nearest []*failure
	depth := len(f.InstanceLocation)
	for _, branch := range f.Causes {
		found := leaves(branch, nil)
		another := slices.ContainsFunc(found, func(leaf *failure) bool {
			switch k := leaf.ErrorKind.(type) {
			case *kind.Format:
				return errors.Is(k.Err, errOtherTag)
			case *kind.Type:
				return len(leaf.InstanceLocation) == depth
			case *kind.Const, *kind.Enum, *kind.Not:
				return len(leaf.InstanceLocation) <= depth+1
			}
			return false
		})
		if !another && (nearest == nil || len(found) < len(nearest)) {
			nearest = found
		}
	}
	return nearest
}

func describe(leaf *failure, origin *source.Node, root any) core.Violation {
	at, value := locate(root, leaf.InstanceLocation)
	v := core.Violation{Path: at.String()}
	if path := leaf.ErrorKind.KeywordPath(); len(path) > 0 {
		v.Keyword = path[0]
	}
	want, got := "fit "+strconv.Quote(v.Keyword), "is "+jsonv.Brief(value)
	switch k := leaf.ErrorKind.(type) {
	case *kind.Required:
		v.Keyword = "required"
		want, got = "have "+quoted(k.Missing), "lacks "+quoted(k.Missing)
	case *kind.AdditionalProperties:
		slices.Sort(k.Properties)
		want, got = "have no other fields", "has "+quoted(k.Properties[:min(len(k.Properties), mostViolations)])
	case *kind.Type:
		want = "be of type " + core.Either(k.Want)
	case *kind.Enum:
		want = "be one of " + jsonv.Brief(k.Want)
	case *kind.Const:
		want = "be " + jsonv.Brief(k.Want)
	case *kind.AnyOf, *kind.OneOf:
		want, got = alternatives(leaf, origin, got)
	case *kind.FalseSchema:
		// The value may be a password, so it stays out of the report.
		want, got = "be absent", "is present"
		if origin.Kind() == source.Map {
			want += ", as it does not travel this way (writeOnly or readOnly)"
		}
	default:
		if demand := origin.Get(v.Keyword); demand != nil {
			want = "fit " + v.Keyword + ": " + jsonv.Brief(demand.Value())
		}
	}
	v.Want, v.Got = anyIndex(at)+" to "+want, v.Path+" "+got
	return v
}

func alternatives(leaf *failure, origin *source.Node, is string) (want, got string) {
	if k, ok := leaf.ErrorKind.(*kind.OneOf); ok && len(k.Subschemas) > 1 {
		return "fit exactly one alternative", fmt.Sprintf("fits alternatives %d and %d", k.Subschemas[0]+1, k.Subschemas[1]+1)
	}
	if property := discriminatorProperty(origin); property != "" {
		return "fit the alternative that " + strconv.Quote(property) + " names", is
	}
	return "fit one of " + core.Count(len(leaf.Causes), "alternative"), is
}

func locate(value any, tokens []string) (jsonv.Location, any) {
	var at jsonv.Location
	for _, token := range tokens {
		step := jsonv.Step{Name: token}
		if _, isObject := value.(map[string]any); !isObject {
			step.Index, _ = strconv.Atoi(token)
			step.IsIndex = true
		}
		at = append(at, step)
		value, _ = jsonv.Location{step}.Get(value)
	}
	return at, value
}

// anyIndex words a location without its indexes, so that equal findings merge.
func anyIndex(at jsonv.Location) string {
	path := "$"
	for _, step := range at {
		if step.IsIndex {
			path += "[*]"
		} else {
			path += jsonv.Location{step}.String()[1:]
		}
	}
	return path
}

func quoted(names []string) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = jsonv.Encode(name)
	}
	return strings.Join(words, ", ")
}
