package probes

import (
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
)

const mostFields = 200

// A layout is the places of a body's schema. Operations that share one share the
// work of finding them.
type layout struct {
	sites []site
	more  bool // there are more than mostFields
}

// A site is a place to break.
type site struct {
	at       jsonv.Location
	body     any // a valid one that reaches it, or nil if only a run can tell
	branches []generate.Branch
}

func (d *deriver) layout(s *jsonschema.Schema) layout {
	// To give up on a value costs far more than to make one.
	const mostFailures = 3
	if known, found := d.layouts[s]; found {
		return known
	}
	places, more := generate.Places(s, mostFields)
	l, failures := layout{more: more}, 0
	for _, at := range places {
		here, toward := site{at: at, branches: []generate.Branch{{}}}, at
		if n := len(at); n > 0 && !at[n-1].IsIndex {
			toward = at[:n-1]
		}
		if failures < mostFailures {
			body, ok := generate.Generator{Examples: true, Toward: toward}.Value("", s)
			if ok && generate.Reaches(s, body, at) {
				here.body = body
			}
			if ok {
				here.branches, ok = generate.Branches(s, at)
			}
			failures += boolInt(!ok)
		}
		l.sites = append(l.sites, here)
	}
	d.layouts[s] = l
	return l
}
