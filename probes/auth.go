package probes

import (
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/secret"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/template"
)

// A place is where a credential goes.
type place struct {
	in, name string
	prefix   string // before the secret, as in "Bearer "
}

const inEnv = "env"

func placeOf(scheme *openapi3.SecurityScheme) (place, bool) {
	switch {
	case scheme.Type == "apiKey":
		return place{in: scheme.In, name: scheme.Name}, true
	case scheme.Type == "http" && scheme.Scheme != "":
		return place{spec.InHeader, "Authorization", strings.ToUpper(scheme.Scheme[:1]) + scheme.Scheme[1:] + " "}, true
	case scheme.Type == "oauth2" || scheme.Type == "openIdConnect":
		return place{spec.InHeader, "Authorization", "Bearer "}, true
	}
	return place{}, false // a client certificate is not an identity's to change
}

// usesEnv reports whether a surface takes credentials from an identity's env.
func (d *deriver) usesEnv(surface core.Surface) bool {
	return surface == core.CLI || surface == core.MCP && !d.MCPOverHTTP
}

// presented returns where the default identity has credentials on the surface.
func (s subject) presented() []place {
	id := s.Identities[core.DefaultIdentity]
	in, values := spec.InHeader, id.Headers
	if s.usesEnv(s.surface) {
		in, values = inEnv, id.Env
	}
	var places []place
	for _, name := range jsonv.Keys(values) {
		if secret.NamesCredential(name) {
			places = append(places, place{in: in, name: name})
		}
	}
	return places
}

// locks returns the alternative sets of credentials that the operation takes.
func (s subject) locks() [][]place {
	stated := s.op.Answers[contract.MissingAuth].Stated() || !s.op.Documented && s.Contract.Answers[contract.MissingAuth].Stated()
	var alternatives [][]place
	switch {
	case s.model.Security == nil && !stated:
	case s.model.Security == nil || s.usesEnv(s.surface):
		if places := s.presented(); places != nil {
			alternatives = append(alternatives, places)
		}
	default:
		for _, schemes := range s.model.Security {
			var places []place
			for _, scheme := range schemes {
				if at, ok := placeOf(scheme); ok {
					places = append(places, at)
				}
			}
			if places == nil {
				return nil
			}
			alternatives = append(alternatives, places)
		}
	}
	return alternatives
}

func (s subject) auth() []family {
	var families []family
	if locks := s.locks(); locks != nil {
		families = append(families,
			family{name: "missing-auth", trials: func(valid core.Request) []trial { return s.missingAuth(locks, valid) }},
			family{name: "bad-auth", trials: func(valid core.Request) []trial { return s.badAuth(locks, valid) }})
	}
	for _, rejected := range s.Rejected {
		listed := slices.Contains(rejected.Operations, s.op.Name)
		secured := s.model.Security != nil || !s.op.Documented || len(s.Contract.Schemes) == 0 && s.locks() != nil
		if !listed && (rejected.Operations != nil || !secured) || !s.carries(s.surface, rejected.Identity) {
			continue
		}
		families = append(families, family{name: "identity", detail: rejected.Identity, trials: func(valid core.Request) []trial {
			valid.As, valid.Note = rejected.Identity, "the identity "+rejected.Identity
			return []trial{{request: valid, rule: rules.AuthIdentity, promise: rejected.Promise}}
		}})
	}
	return families
}

// carries reports whether an identity has anything to present on a surface.
func (d *deriver) carries(surface core.Surface, identity string) bool {
	id := d.Identities[identity]
	if d.usesEnv(surface) {
		return len(id.Env) > 0
	}
	return len(id.Headers)+len(id.Query) > 0
}

func (s subject) tampered(valid core.Request, note string, rule *rules.Rule, situation contract.Situation, tamper func(core.Identity) core.Identity) trial {
	t := s.trial(valid, note, rule, situation)
	t.request.Tamper, t.where = tamper, s.op.Where
	return t
}

func (s subject) missingAuth(locks [][]place, valid core.Request) []trial {
	all := slices.Concat(append(locks, s.presented())...)
	trials := []trial{s.tampered(valid, "no credential", rules.AuthMissing, contract.MissingAuth, func(id core.Identity) core.Identity {
		return without(id, all)
	})}
	// Where two credentials are needed together, neither may do alone.
	if len(locks) == 1 && len(locks[0]) > 1 && s.model.Security != nil && !s.usesEnv(s.surface) {
		for _, at := range locks[0] {
			t := s.tampered(valid, "no "+at.name, rules.AuthMissing, contract.MissingAuth, func(id core.Identity) core.Identity {
				return without(id, []place{at})
			})
			t.also = []contract.Promise{s.Contract.Promise(s.op, contract.BadAuth)}
			trials = append(trials, t)
		}
	}
	return trials
}

func (s subject) badAuth(locks [][]place, valid core.Request) []trial {
	var trials []trial
	all := slices.Concat(append(locks, s.presented())...)
	for _, lock := range locks {
		spoilt := [][]place{lock} // with no spec to tell them apart, they are all wrong at once
		if s.model.Security != nil && !s.usesEnv(s.surface) {
			spoilt = slices.Collect(slices.Chunk(lock, 1))
		}
		for _, wrong := range spoilt {
			t := s.tampered(valid, "a wrong credential in "+wrong[0].name, rules.AuthBad, contract.BadAuth, func(id core.Identity) core.Identity {
				kept := without(id, slices.DeleteFunc(slices.Clone(all), func(other place) bool { return slices.ContainsFunc(lock, other.same) }))
				for _, at := range wrong {
					kept = with(kept, at, at.forge(at.held(id)))
				}
				return kept
			})
			if len(locks) > 1 { // a server may not count a scheme that this caller has no right to
				t.also = []contract.Promise{s.Contract.Promise(s.op, contract.MissingAuth)}
			}
			trials = append(trials, t)
		}
	}
	return trials
}

func (at place) same(other place) bool {
	return at.in == other.in && strings.EqualFold(at.name, other.name) ||
		at.in == spec.InHeader && strings.EqualFold(at.name, "Cookie") && other.in == spec.InCookie
}

// values returns the part of an identity that has the place.
func (at place) values(id *core.Identity) *map[string]string {
	switch at.in {
	case spec.InQuery:
		return &id.Query
	case inEnv:
		return &id.Env
	}
	return &id.Headers
}

// held returns what an identity has in the place.
func (at place) held(id core.Identity) string {
	for name, value := range *at.values(&id) {
		if strings.EqualFold(name, at.name) {
			return value
		}
	}
	return ""
}

// forge returns a credential that is well formed and wrong. It shares nothing with
// the real one but its scheme, since targets log what they turn down.
func (at place) forge(genuine string) string {
	prefix, token := at.prefix, "wrong"+template.Unique()+template.Unique()
	if scheme, _, has := strings.Cut(genuine, " "); has && prefix == "" {
		prefix = scheme + " "
	}
	if name, _, has := strings.Cut(genuine, "="); has && strings.EqualFold(at.name, "Cookie") {
		return name + "=" + token
	}
	if strings.EqualFold(prefix, "Basic ") {
		token = base64.StdEncoding.EncodeToString([]byte(template.Unique() + ":" + token))
	}
	return prefix + token
}

func without(id core.Identity, places []place) core.Identity {
	for _, at := range places {
		id = with(id, at, "")
	}
	return id
}

// with returns an identity with a value in a place, or with none if it is empty.
func with(id core.Identity, at place, value string) core.Identity {
	if at.in == spec.InCookie {
		jar := place{in: spec.InHeader, name: "Cookie"}
		var pairs []string
		for _, cookie := range (&http.Request{Header: http.Header{"Cookie": {jar.held(id)}}}).Cookies() {
			if cookie.Name != at.name {
				pairs = append(pairs, cookie.String())
			}
		}
		if value != "" {
			pairs = append(pairs, at.name+"="+value)
		}
		return with(id, jar, strings.Join(pairs, "; "))
	}
	values := map[string]string{}
	maps.Copy(values, *at.values(&id))
	maps.DeleteFunc(values, func(name, _ string) bool { return strings.EqualFold(name, at.name) })
	if value != "" {
		values[at.name] = value
	}
	*at.values(&id) = values
	return id
}
