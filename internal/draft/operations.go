package draft

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

// An operation is one that the drafted files can name.
type operation struct {
	*contract.Operation
	key       string // its id or, if that is ambiguous, its route
	node      *source.Node
	model     *spec.Model
	responses []*response
}

func (d *drafter) readOperations() {
	paths := d.follow(d.contract.Spec.Root.Get("paths"))
	for _, described := range d.contract.Operations {
		item := d.follow(paths.Get(described.Path))
		op := &operation{Operation: described, node: d.follow(cmp.Or(item.Get("additionalOperations").Get(described.Method), item.Get(strings.ToLower(described.Method))))}
		for _, key := range []string{op.Route(), op.Name} {
			if found, _ := d.contract.Find(key); found == described && len(key) <= 2*longestName && isUsable(key[:min(len(key), longestName)]) && printable(key) == key {
				op.key = key
			}
		}
		var flaw error
		if op.model, flaw = op.Model(); flaw == nil && op.key != "" {
			op.responses = d.responses(op)
			d.operations = append(d.operations, op)
		}
	}
}

// needs returns the required parameters: those of the path, and the others.
func (op *operation) needs() (ids, others []*spec.Param) {
	for _, p := range op.model.Params {
		if p.In == spec.InPath {
			ids = append(ids, p)
		} else if p.Required {
			others = append(others, p)
		}
	}
	return ids, others
}

// lastSegment returns the end of the path, as plain returns it.
func (op *operation) lastSegment() string {
	path := strings.TrimRight(op.Path, "/")
	return plain(strings.TrimSuffix(path[strings.LastIndex(path, "/")+1:], ".json"))
}

var actingWord = pattern(`^(log(out|off)|sign(out|off)|shutdown|restart|reboot|reset|delete|remove|destroy|purge|flush|revoke|unsubscribe|quit)$`)

// hazard says why a GET is no harmless question, or returns "".
func (op *operation) hazard() string {
	if op.Method != http.MethodGet {
		return ""
	}
	if !strings.HasSuffix(op.Path, "}") && actingWord().MatchString(op.lastSegment()) {
		return "a GET, but its name says that it acts"
	}
	for _, r := range op.model.Successes() {
		if types := r.Content.Types(); len(types) == 1 && types[0] == "text/event-stream" {
			return "its answer is a stream that may never end"
		}
	}
	return ""
}

// reads returns the GETs that are likeliest to work as they are: those that need
// the least, answer in JSON, and stand nearest the root.
func (d *drafter) reads() []*operation {
	const most = 200
	cost := func(op *operation) int {
		ids, others := op.needs()
		cost := 100*len(others) + 10*len(ids) + strings.Count(op.Path, "/")
		if !slices.ContainsFunc(op.responses, func(r *response) bool { return r.succeeds() && r.isJSON }) {
			cost += 5
		}
		return cost
	}
	reads := slices.DeleteFunc(slices.Clone(d.operations), func(op *operation) bool {
		return op.Method != http.MethodGet || op.Exclude || op.hazard() != "" || op.model.Body != nil && op.model.Body.Required
	})
	slices.SortStableFunc(reads, func(a, b *operation) int { return cost(a) - cost(b) })
	// Looking for a flaw compiles an operation's schemas, so only a few of each kind are tried.
	tried := map[[3]bool]int{}
	return slices.DeleteFunc(reads[:min(most, len(reads))], func(op *operation) bool {
		ids, others := op.needs()
		kind := [3]bool{ids != nil, others != nil, op.model.Security != nil}
		tried[kind]++
		return tried[kind] > 2*ofEachKind || op.Flaw() != nil
	})
}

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

var searchWord = pattern(`^(search|query|lookup|validate|preview)$`)

func (d *drafter) operationLines(e *envelope, idempotent map[*operation]string) lines {
	listings := map[string]*operation{}
	for _, op := range d.operations {
		if op.Method == http.MethodGet {
			listings[op.Path] = op
		}
	}
	var entries lines
	for _, op := range d.operations {
		var entry lines
		if idempotent[op] != "" {
			entry = append(entry, "idempotent: "+idempotent[op])
		}
		if witness := d.witness(op, listings[op.Path]); witness != "" {
			entry = append(entry, witness)
		}
		if hazard := op.hazard(); hazard != "" {
			entry = append(entry, remarked("exclude: true", hazard))
		}
		if entry = append(entry, e.waivers(op)...); entry != nil {
			entries = append(entries, entry.under(quote(op.key))...)
		} else if op.Method == http.MethodPost && searchWord().MatchString(op.lastSegment()) {
			entries = append(entries, remarked("# "+quote(op.key)+": {readOnly: true}", "if it changes nothing, so that probes may call it"))
		}
	}
	if entries == nil {
		return nil
	}
	return append(prose("What probes need to know of each operation. A witness is a read that counts its effects, and so shows that a replay or a rejected call had none."),
		entries.under("operations")...)
}
