package draft

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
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
