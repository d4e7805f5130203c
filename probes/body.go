package probes

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/wire"
)

var (
	uniqueName   = regexp.MustCompile(`^(.*name|.*email|slug|title|login|handle|sku|key|reference|externalid)$`)
	revisionName = regexp.MustCompile(`^(expected|if)?(revision|version|etag|rev)$`)
)

// encodes reports whether conform can write a JSON value in a media type.
func encodes(media *spec.Media) bool {
	return isJSON(media) || media.Type == spec.Form || strings.HasPrefix(media.Type, "multipart/")
}

func isJSON(media *spec.Media) bool { return spec.IsJSON(spec.BareType(wire.Concrete(media))) }

func (p *prober) fillBody(op *operation, media *spec.Media, r recipe, request *core.Request, own *thing) (err error) {
	var body any
	ok := r.example != nil
	if ok {
		body = r.example.Value
	} else if r.generate.Seed = p.seed(op, "body"); media.Schema != nil {
		body, ok = r.generate.Value("", media.Schema.Compiled())
	} else if ok = true; encodes(media) {
		body = map[string]any{}
	} else {
		body = "text"
	}
	if _, isText := body.(string); !ok || !isText && !encodes(media) {
		return core.Skipf("no valid %s body could be made for %s; give it an example in the contract", media.Type, op.Name)
	}
	if body, err = p.adapt(op, media, r, body, own); err == nil {
		request.Body = &core.Body{Value: body}
	}
	return err
}

// adapt fits a body's ids to this run. An id from an example, or a small generated
// number, may be a real resource's, which a write must not touch.
func (p *prober) adapt(op *operation, media *spec.Media, r recipe, body any, own *thing) (any, error) {
	places := []jsonv.Location{{}}
	if list, isList := body.([]any); isList {
		places = nil
		for i := range list {
			places = append(places, jsonv.Location{}.Item(i))
		}
	}
	for _, place := range places {
		holder, _ := place.Get(body)
		fields, _ := holder.(map[string]any)
		for _, name := range jsonv.Keys(fields) {
			var err error
			if body, err = p.adaptField(op, media, r, body, place.Field(name), own); err != nil {
				return nil, err
			}
		}
	}
	return body, nil
}

func (p *prober) adaptField(op *operation, media *spec.Media, r recipe, body any, at jsonv.Location, own *thing) (any, error) {
	name, compiled := at[len(at)-1].Name, media.Schema.Compiled()
	old, _ := at.Get(body)
	set := func(value any) (any, bool) {
		for _, form := range []any{value, jsonv.Text(value), []any{value}} {
			if changed := at.Set(body, form); value != nil && media.Schema.Accepts(changed) {
				return changed, true
			}
		}
		return body, false
	}
	isOwnID := p.isOwnID(op, name)
	known, err := p.knownValue(op, name, own, isOwnID)
	if changed, ok := set(known); ok || err != nil {
		return changed, err
	}
	_, isText := old.(string)
	guessable := r.example == nil && namesID(name) && jsonv.Rat(old) != nil && !generate.IsExample(property(media, name), old)
	mustRenew := !op.Reads() && (isOwnID || guessable)
	if !mustRenew && (!r.renew || !isText || !uniqueName.MatchString(plain(name))) {
		return body, nil
	}
	renewed, bits := generate.Renew(compiled, body, at)
	switch less := at.Delete(body); {
	case mustRenew && r.example == nil && media.Schema.Accepts(less) && !slices.Equal(at, r.generate.Toward):
		return less, nil
	case bits >= unguessableWrite:
		value, _ := at.Get(renewed)
		p.random = append(p.random, jsonv.Text(value))
		return renewed, nil
	case !mustRenew:
		return body, nil
	case media.Schema.Accepts(less):
		return less, nil
	}
	return nil, core.Skipf("%s needs %q, and any value of it might be an existing id; give it an example in the contract", op.Name, name)
}

// isOwnID reports whether a body's field is the id of what the operation is about.
func (p *prober) isOwnID(op *operation, field string) bool {
	r := p.creates[op]
	if r == nil && op.Method != http.MethodPost {
		r = p.target(op)
	}
	return plain(field) == "id" || r != nil && (plain(field) == plain(r.param.Name) || plain(field) == r.noun+"id")
}

// knownValue returns what a field has to be for the request to fit our things, or nil.
func (p *prober) knownValue(op *operation, field string, own *thing, isOwnID bool) (any, error) {
	switch {
	case own != nil && (isOwnID || p.referred(field) == own.resource):
		return own.path[own.resource.position], nil
	case own != nil && revisionName.MatchString(plain(field)):
		state, _ := own.creation.Content.Value.(map[string]any)
		for _, name := range jsonv.Keys(state) {
			if revisionName.MatchString(plain(name)) {
				return state[name], nil
			}
		}
	case !isOwnID:
		return p.refer(op, field)
	}
	return nil, nil
}
