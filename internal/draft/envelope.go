package draft

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/spec"
)

// An envelope is the drafted shape of every error. Only what every correct answer
// has is demanded; the rest is offered in comments, with the doubt about it.
type envelope struct {
	parts
	body    shape
	schema  string // in the spec's names; empty if an outline must do
	problem bool
	when    *flag

	origin   string
	doubt    string           // why the whole of it is only offered
	doubts   map[*spot]string // why a part is
	declared []*response      // those that it was made from
	// exempt has the operations that the spec lets answer otherwise, with a status that does.
	exempt map[*operation]string
}

// draftEnvelope returns nil if neither the spec nor the target shows one.
func (d *drafter) draftEnvelope() *envelope {
	declared := d.declaredErrors()
	when, inSuccesses := d.errorsInSuccesses()
	described := slices.DeleteFunc(slices.Concat(declared, inSuccesses), func(r *response) bool {
		s := d.shape(r.schema, deepest)
		return !r.problem && len(s.fields) == 0 && s.items == nil && !s.only("string")
	})
	if when == nil && !slices.ContainsFunc(described, func(r *response) bool { return r.status[0] == '4' }) {
		when = d.seenFlag()
	}
	e := d.declaredEnvelope(described)
	if e == nil {
		e = d.seenEnvelope(when)
	}
	if e == nil {
		return nil
	}
	e.when, e.doubts = when, map[*spot]string{}
	d.exempt(e, declared)
	d.doubtParts(e)
	if e.schema == "" && !e.problem && when == nil && !e.demands(e.code) && !e.demands(e.message) && !e.body.only("object") {
		e.doubt = cmp.Or(e.doubt, "They have nothing in common.")
	}
	return e
}

// mostExempt is how many waivers are fewer to read than the spec itself.
const mostExempt = 25

func (d *drafter) declaredEnvelope(described []*response) *envelope {
	if len(described) == 0 {
		return nil
	}
	e := d.envelopeOf(described)
	if e.code != nil && e.code.sure {
		return e
	}
	// A few operations with errors of their own should not cost the others their codes.
	families, codeAt := map[string][]*response{}, map[string]string{}
	for _, r := range described {
		key := cmp.Or(r.schema.Get("$ref").Text(), r.schema.Pos().String())
		if _, known := codeAt[key]; !known {
			codeAt[key] = ""
			if code := partsOf(d.shape(r.schema, deepest)).code; code != nil && code.sure {
				codeAt[key] = code.path()
			}
		}
		families[codeAt[key]] = append(families[codeAt[key]], r)
	}
	for path, family := range families {
		if others := len(described) - len(family); path != "" && others > 0 && others <= mostExempt && 3*others <= len(family) {
			return d.envelopeOf(family)
		}
	}
	return e
}

func (d *drafter) envelopeOf(responses []*response) *envelope {
	e := &envelope{declared: responses, schema: d.named(responses), problem: true}
	var shapes []shape
	met := map[string]bool{}
	for _, r := range responses {
		e.problem = e.problem && r.problem
		key := r.schema.Pos().String()
		if ref := d.reference(r.schema); ref != "" && len(r.schema.Kids()) == 1 {
			key = ref
		}
		if met[key] {
			continue
		}
		met[key] = true
		s := d.shape(r.schema, deepest)
		if listsOnlyInputErrors(s) {
			s, e.schema = shape{types: []string{"object"}, required: map[string]bool{"detail": true}, fields: map[string]shape{"detail": {types: []string{"string", "array"}}}}, ""
		}
		shapes = append(shapes, s)
	}
	e.body, e.origin = anyOf(shapes), "From "+core.Count(len(responses), "error response")+" of the spec."
	e.parts = partsOf(e.body)
	return e
}

// listsOnlyInputErrors knows the one schema that FastAPI declares by itself. Its
// other errors have a text under the same key.
func listsOnlyInputErrors(s shape) bool {
	items := s.fields["detail"].items
	return len(s.fields) == 1 && items != nil && items.required["loc"] && items.required["msg"]
}

func (d *drafter) seenEnvelope(when *flag) *envelope {
	seen, ofRouter := d.seenErrors(when)
	routerOnly := seen == nil
	if routerOnly {
		seen = ofRouter
	}
	e := &envelope{problem: true, origin: "From " + core.Count(len(seen), "error") + " that the server answered with; the spec describes none. Check that it is what you mean to promise."}
	var shapes []shape
	for _, s := range seen {
		if !s.isJSON {
			e.doubt = fmt.Sprintf("The server also answered %d without JSON.", s.status)
			continue
		}
		shapes, e.problem = append(shapes, shapeOf(s.body, deepest)), e.problem && s.mediaType == spec.Problem
	}
	if shapes == nil {
		return nil
	}
	e.body = anyOf(shapes)
	e.parts = partsOf(e.body)
	switch {
	case e.problem:
	case (e.code == nil || !e.code.sure) && (e.message == nil || !e.message.sure) && when == nil:
		e.doubt = "Those errors have no code and no message in common."
	case routerOnly && (e.code == nil || namesStatus(e.code.query().Select(seen[0].body), seen[0].status)):
		e.doubt = "Only a path that does not exist could be asked for, so this may be the framework's and not the API's."
	}
	return e
}

// namesStatus reports whether a code only repeats the status, as a framework's does.
func namesStatus(nodes []any, status int) bool {
	return len(nodes) == 0 || slices.Contains([]string{strconv.Itoa(status), http.StatusText(status)}, jsonv.Text(nodes[0]))
}

// has reports whether an answer has something at a spot.
func (s *sighting) has(at *spot) bool {
	nodes := at.query().Select(s.body)
	return s.isJSON && nodes != nil && !slices.ContainsFunc(nodes, func(node any) bool { return node == nil || node == "" })
}

// resembles reports whether an answer looks like the envelope.
func (e *envelope) resembles(s *sighting) bool {
	if e.problem {
		return s.mediaType == spec.Problem
	}
	at := cmp.Or(e.code, e.message)
	return at != nil && s.has(at)
}

// exempt finds the operations whose errors may rightly lack the envelope. A response
// with no body in the spec counts, unless the server shows that the spec is only terse.
func (d *drafter) exempt(e *envelope, declared []*response) {
	covered := map[*response]bool{}
	for _, r := range e.declared {
		covered[r] = true
	}
	seen, _ := d.seenErrors(e.when)
	seen = slices.DeleteFunc(seen, func(s *sighting) bool {
		r := s.op.model.Response(s.status)
		return r != nil && len(r.Content) > 0
	})
	terse := e.declared == nil || len(seen) > 0 && !slices.ContainsFunc(seen, func(s *sighting) bool { return !e.resembles(s) })
	e.exempt = map[*operation]string{}
	erring := map[*operation]bool{}
	for _, r := range declared {
		erring[r.op] = true
		vague := !r.hasBody || r.isJSON && len(d.shape(r.schema, 1).fields) == 0 && !d.shape(r.schema, 1).is("string")
		if excused := terse && vague; !covered[r] && !excused && e.exempt[r.op] == "" {
			e.exempt[r.op] = strings.ToLower(r.status)
		}
	}
	if len(e.exempt) > mostExempt || 2*len(e.exempt) > len(erring) {
		e.doubt = fmt.Sprintf("The spec gives some errors of %s another body, or none.", core.Count(len(e.exempt), "operation"))
	}
}

func (d *drafter) doubtParts(e *envelope) {
	seen, ofRouter := d.seenErrors(e.when)
	if seen == nil {
		seen = ofRouter
	}
	for _, at := range []*spot{e.code, e.message, e.retryable, e.requestID} {
		if at == nil {
			continue
		}
		essential := at == e.code || at == e.message
		switch always := len(seen) > 0 && !slices.ContainsFunc(seen, func(s *sighting) bool { return !s.has(at) }); {
		case at.seen && !at.sure:
			e.doubts[at] = "not in every error that was seen"
		case at.seen && !essential && len(seen) < 2:
			e.doubts[at] = "seen only once"
		case at.seen && e.problem && !essential, at.seen && e.problem && at == e.message:
			e.doubts[at] = "a problem may leave it out"
		case !at.sure && (!essential || !always || e.problem):
			e.doubts[at] = "the spec does not require it"
		}
	}
	if e.problem && !e.demands(e.code) {
		e.code = nil // the preset's is the problem's type
	}
	// Some APIs answer {code: 0, message: "ok"}, which would pass for an error in disguise.
	for _, s := range d.seen {
		if e.code != nil && e.code.seen && s.situation == "" && s.succeeded() && !e.when.marks(s.body) && s.has(e.code) && hasOnly(s.body, e.body) {
			e.doubts[e.code] = "successes have it too"
		}
	}
}

// hasOnly reports whether a body has no field that a shape lacks.
func hasOnly(body any, s shape) bool {
	object, _ := body.(map[string]any)
	return !slices.ContainsFunc(jsonv.Keys(object), func(name string) bool { return s.fields[name].types == nil })
}

func (e *envelope) active() bool { return e != nil && e.doubt == "" }

func (e *envelope) demands(at *spot) bool { return at != nil && e.doubts[at] == "" }

// A role is a key of the envelope, its place, and the rule that judges it.
type role struct {
	key  string
	at   *spot
	rule string
}

func (e *envelope) roles() []role {
	return []role{
		{"code", e.code, "code/known"}, {"message", e.message, "envelope/message"},
		{"retryable", e.retryable, "retry/flag"}, {"requestId", e.requestID, "envelope/request-id"},
	}
}

func (e *envelope) lines() lines {
	if e == nil {
		return slices.Concat(
			prose("The shape of every error. Neither the spec nor the server shows one in JSON; if there is one, say where its parts are."),
			lines{"code: $.error.code", "message: $.error.message"}.under("envelope").offered())
	}
	var paths lines
	var wanted []*spot
	for _, r := range e.roles() {
		if e.demands(r.at) {
			paths, wanted = append(paths, r.key+": "+quote(r.at.path())), append(wanted, r.at)
		} else if r.at != nil {
			paths = append(paths, remarked("# "+r.key+": "+quote(r.at.path()), e.doubts[r.at]))
		}
	}
	if e.when != nil {
		when := fmt.Sprintf("when: {%s: %s}", quote(jsonv.Location{}.Field(e.when.name).String()), jsonv.Encode(e.when.value))
		paths = append(paths, remarked(when, "this API sends its errors with 200"))
	}
	if e.schema != "" {
		paths = append(lines{"schema: " + e.schema}, paths...)
	} else if !e.problem {
		paths = append(lines{"schema: " + outline(e.body, wanted, 0)}, paths...)
	}
	block := paths.under("envelope")
	if e.schema == "" && e.problem && wanted == nil && e.when == nil { // a key with nothing under it would remove the preset's
		block = block.offered()
	}
	if e.problem {
		block = append(lines{remarked("extends: rfc9457", "application/problem+json")}, block...)
	}
	if !e.active() {
		return append(prose("The shape of every error. "+e.origin+" "+e.doubt+" Switch it on if every error should have it."), block.offered()...)
	}
	return append(prose("The shape of every error. "+e.origin), block...)
}

// waivers returns those of an operation that may answer without the envelope.
func (e *envelope) waivers(op *operation) lines {
	if !e.active() || e.exempt[op] == "" {
		return nil
	}
	reason := ": " + quote("the spec does not give its "+e.exempt[op]+" response the envelope")
	waived := lines{"envelope/shape" + reason}
	for _, r := range e.roles() {
		if e.demands(r.at) {
			waived = append(waived, r.rule+reason)
		}
	}
	return waived.under("waive")
}
