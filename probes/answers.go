package probes

import (
	"net/url"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/wire"
)

// items finds the list in a listing's body.
func items(body any, noun string, depth int) []any {
	if list, ok := body.([]any); ok {
		return list
	}
	object, _ := body.(map[string]any)
	names := jsonv.Keys(object)
	likely := func(name string) int {
		return -boolInt(singular(name) == noun || slices.Contains([]string{"data", "items", "results", "value"}, name))
	}
	slices.SortStableFunc(names, func(a, b string) int { return likely(a) - likely(b) })
	for _, name := range names {
		if depth == 0 {
			break
		}
		if list := items(object[name], noun, depth-1); len(list) > 0 || likely(name) != 0 && list != nil {
			return list
		}
	}
	return nil
}

// idIn finds a resource's own id in its representation. It never looks into
// other members, whose ids are those of other things.
func (r *resource) idIn(body any) any {
	object, isObject := body.(map[string]any)
	if !isObject {
		return r.asID(body)
	}
	param := core.PlainName(r.param.Name)
	wanted := []string{param, strings.TrimPrefix(param, r.noun)}
	if strings.HasSuffix(param, "id") || param == r.noun || r.param.Schema == nil {
		wanted = append(wanted, r.noun+"id", "id", "uuid")
	}
	if strings.HasSuffix(param, "number") || param == r.noun+"no" {
		wanted = append(wanted, "number")
	}
	if param == r.noun || r.param.Schema == nil {
		wanted = append(wanted, "slug", "key", "name")
	}
	// /tickets/{ticket} may take either, and the wrong one is somebody else's.
	if id, number := r.asID(object["id"]), r.asID(object["number"]); param == r.noun && jsonv.Rat(id) != nil && jsonv.Rat(number) != nil && !jsonv.Equal(id, number) {
		return nil
	}
	for _, want := range wanted {
		for _, name := range jsonv.Keys(object) {
			if id := r.asID(object[name]); core.PlainName(name) == want && id != nil {
				return id
			}
		}
	}
	for _, name := range jsonv.Keys(object) {
		if _, isObject := object[name].(map[string]any); isObject && wraps(name, r.noun) {
			if id := r.idIn(object[name]); id != nil {
				return id
			}
		}
	}
	return nil
}

// chosenIn is idIn for an id that need not be valid.
func (r *resource) chosenIn(body any) any {
	lax := *r
	lax.lax = true
	return lax.idIn(body)
}

// asID returns a value as the id's parameter would have it, or nil if it is none.
func (r *resource) asID(value any) any {
	if text, isText := value.(string); (!isText || text == "") && jsonv.Rat(value) == nil {
		return nil
	}
	if r.lax || r.param.Schema.Accepts(value) {
		return value
	}
	if id := wire.AsText(r.param.Schema.Compiled(), value); r.param.Schema.Accepts(id) {
		return id
	}
	return nil
}

// idAt returns the id in a URL of the resource's item route, or nil.
func (r *resource) idAt(location string) any {
	u, err := url.Parse(location)
	if err != nil || location == "" {
		return nil
	}
	path := "/" + strings.Trim(u.EscapedPath(), "/")
	for ; path != ""; path = path[1:] { // a base path may come first
		if values, ok := r.item.Match(path); ok && path[0] == '/' {
			return r.asID(values[len(values)-1])
		}
	}
	return nil
}

// evaluate returns the value of a link's runtime expression, or nil.
func (l link) evaluate(x *core.Exchange) any {
	expression := strings.Trim(l.expression, "{}")
	at := func(value any, pointer string) any { return source.FromValue(value, core.Pos{}).At(pointer).Value() }
	if pointer, ok := strings.CutPrefix(expression, "$response.body"); ok {
		return at(x.Content.Value, strings.TrimPrefix(pointer, "#"))
	}
	if pointer, ok := strings.CutPrefix(expression, "$request.body"); ok && x.Request.Body != nil {
		return at(x.Request.Body.Value, strings.TrimPrefix(pointer, "#"))
	}
	if name, ok := strings.CutPrefix(expression, "$response.header."); ok && x.HTTP != nil && x.HTTP.Header.Get(name) != "" {
		return x.HTTP.Header.Get(name)
	}
	if rest, ok := strings.CutPrefix(expression, "$request."); ok {
		return x.Request.Params[rest[strings.IndexByte(rest, '.')+1:]]
	}
	return nil
}

// linked returns the id that a creation's links give for the new thing, or nil. A
// link may as well lead to another of its kind, such as its parent.
func (r *resource) linked(x *core.Exchange) (id any) {
	for _, l := range r.links {
		value := r.asID(l.evaluate(x))
		switch {
		case l.from != r.creator || value == nil || !l.isAbout(r):
		case id != nil && !jsonv.Equal(id, value):
			return nil
		default:
			id = value
		}
	}
	return id
}

// isAbout reports whether a link reads a field of the thing itself, and one that
// is not named for another.
func (l link) isAbout(r *resource) bool {
	_, pointer, inBody := strings.Cut(strings.Trim(l.expression, "{}"), "#/")
	if !inBody {
		return strings.HasPrefix(strings.TrimPrefix(l.expression, "{"), "$response.")
	}
	steps := strings.Split(pointer, "/")
	field := steps[len(steps)-1]
	own := slices.Contains([]string{"id", r.noun + "id", "new" + r.noun + "id", "newid", core.PlainName(r.param.Name)}, core.PlainName(field))
	return (own || !generate.NamesID(field) && !namesRole(field)) &&
		!slices.ContainsFunc(steps[:len(steps)-1], func(step string) bool { return !wraps(step, r.noun) })
}

// wraps reports whether a member of this name holds the thing itself.
func wraps(name, noun string) bool {
	return core.PlainName(name) == noun || slices.Contains([]string{"data", "result", "item", "metadata", "attributes", "payload", "resource", "created"}, name)
}

// unwrapped returns a representation without the wrapper around it, if it has one.
func unwrapped(body any, noun string) any {
	object, _ := body.(map[string]any)
	for _, name := range jsonv.Keys(object) {
		if inner, isObject := object[name].(map[string]any); isObject && wraps(name, noun) && object["id"] == nil {
			return inner
		}
	}
	return body
}
