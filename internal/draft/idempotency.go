package draft

import (
	"net/http"
	"slices"
	"strings"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

// A keyPlace is where an operation takes its idempotency key.
type keyPlace struct {
	header, field string
	quoted        bool
}

var keyLikeName = pattern(`(key|token|requestid)$`)

// keyOf returns where an operation takes a key, if it takes the keys that conform makes.
func (d *drafter) keyOf(op *operation) (at keyPlace, required, found bool) {
	const key = "8a6e0804-2bd0-4672-b79d-d97027f9071a"
	isKey := func(name, about string) bool {
		return isUsable(name) && (strings.Contains(plain(name), "idempoten") && !strings.HasPrefix(plain(name), "is") && !strings.Contains(plain(name), "expir") ||
			keyLikeName().MatchString(plain(name)) && strings.Contains(strings.ToLower(about), "idempoten"))
	}
	abouts := map[string]string{}
	for _, p := range op.node.Get("parameters").Kids() {
		abouts[d.follow(p).Get("name").Text()] = d.follow(p).Get("description").Text()
	}
	for _, p := range op.model.Params {
		if p.In == spec.InHeader && isHeaderName(p.Name) && isKey(p.Name, abouts[p.Name]) && (p.Schema.Accepts(key) || p.Schema.Accepts(`"`+key+`"`)) {
			return keyPlace{header: http.CanonicalHeaderKey(p.Name), quoted: !p.Schema.Accepts(key)}, p.Required, true
		}
	}
	body := d.shape(d.bodySchema(op), 1)
	for _, name := range jsonv.Keys(body.fields) {
		if field := body.fields[name]; field.is("string") && isKey(name, field.about) {
			if s := schema.Property(op.model.Body.Content.Preferred().Schema.Compiled(), name); s != nil && schema.Fits(s, key) {
				return keyPlace{field: name}, body.required[name], true
			}
		}
	}
	return keyPlace{}, false, false
}

// bodySchema returns the schema of an operation's request body, or nil.
func (d *drafter) bodySchema(op *operation) *source.Node {
	if op.model.Body == nil || op.model.Body.Content.Preferred() == nil {
		return nil
	}
	for _, p := range op.node.Get("parameters").Kids() {
		if d.follow(p).Get("in").Text() == "body" {
			return d.follow(p).Get("schema")
		}
	}
	return d.follow(d.follow(op.node.Get("requestBody")).Get("content").Get(op.model.Body.Content.Preferred().Declared)).Get("schema")
}

// idempotency returns the commonest place of a key, and the value of "idempotent"
// for each operation that takes it there.
func (d *drafter) idempotency(e *envelope) (lines, map[*operation]string) {
	takers := map[keyPlace]map[*operation]string{}
	var commonest keyPlace
	for _, op := range d.operations {
		if op.Reads() {
			continue
		}
		at, required, found := d.keyOf(op)
		if !found {
			continue
		}
		if takers[at] == nil {
			takers[at] = map[*operation]string{}
		}
		if takers[at][op] = "true"; required {
			takers[at][op] = "required"
		}
		if len(takers[at]) > len(takers[commonest]) {
			commonest = at
		}
	}
	if len(takers) == 0 {
		return nil, nil
	}
	block := lines{"header: " + quote(commonest.header)}
	if commonest.field != "" {
		block = lines{"field: " + quote(jsonv.Location{}.Field(commonest.field).String())}
	}
	if commonest.quoted {
		block = append(block, "quoted: true")
	}
	if ignored := d.perAnswer(e, takers[commonest]); ignored != nil {
		block = append(block, remarked("ignore: "+flow(ignored), "may differ between an answer and its replay"))
	}
	return append(prose("Where an idempotency key goes. With write: true, probes replay, race and misuse the keys of the idempotent operations."),
		block.under("idempotency")...), takers[commonest]
}

// perAnswer returns the paths of the request ids, which even a replay may renew.
func (d *drafter) perAnswer(e *envelope, ops map[*operation]string) []string {
	var paths []string
	if e != nil && e.requestID != nil {
		paths = append(paths, quote(e.requestID.path()))
	}
	for op := range ops {
		if at := partsOf(d.success(op, 2)).requestID; at != nil {
			paths = append(paths, quote(at.path()))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

var (
	totalName = pattern(`^total(count|items|results|elements|size|records)?$`)
	listName  = pattern(`^(data|items|results|values?|content|records|entries|list)$`)
)

// witness returns the read that likely counts what a POST makes: the listing on its
// path. A wrong guess costs nothing, since a probe first checks that a call moves it.
func (d *drafter) witness(op *operation, listing *operation) string {
	if op.Method != http.MethodPost || listing == nil || listing.hazard() != "" {
		return ""
	}
	if _, others := listing.needs(); others != nil {
		return ""
	}
	all := spots(d.success(listing, 2))
	lists := slices.DeleteFunc(slices.Clone(all), func(s *spot) bool { return !s.is("array") || strings.Contains(s.path(), "[*]") })
	list := best(lists, func(s *spot) int {
		switch s.sure = false; {
		case len(s.at) == 0 || s.name == listing.lastSegment():
			return 20
		case listName().MatchString(s.name):
			return 10
		case len(lists) == 1 && len(s.at) == 1 && strings.HasSuffix(listing.lastSegment(), "s"):
			return 1
		}
		return 0
	})
	if list == nil {
		return ""
	}
	measure := "count: " + quote(list.path()+"[*]")
	for _, s := range slices.Backward(all) { // a total sees past the first page
		if totalName().MatchString(s.name) && s.is("number") && !strings.Contains(s.path(), "[*]") {
			measure = "value: " + quote(s.path())
		}
	}
	return "witness: {call: " + quote(listing.key) + ", " + measure + "}"
}
