package probes

import (
	"net/http"
	"slices"
)

// How many bits of chance make an id one that no real resource has. A read of a
// real one would only be a false alarm; a write would be harm.
const (
	unguessableRead  = 18
	unguessableWrite = 29
)

// shortestWrongID is the length below which a broken id might still be a real one.
const shortestWrongID = 8

// forbids says why probes must leave an operation alone, and how to let them.
func (d *deriver) forbids(op *operation) (reason, remedy string) {
	switch {
	case op.Exclude:
		return "the contract excludes it", "a suite may still call it"
	case op.Reads():
		return "", ""
	case !d.Write && (op.Probe || d.creates[op] != nil || d.target(op) != nil):
		return "it writes", "add --write to probe it"
	case !d.Write:
		return "it writes, and not to a resource that probes make", "mark it readOnly: true, or probe: true and add --write"
	case d.canAddress(op) || op.Flaw() != nil:
		return "", ""
	case d.target(op) == nil:
		return "it writes, and not to a resource that probes make", "mark it probe: true, or readOnly: true if it changes nothing"
	}
	// It is still tried on an id that does not exist.
	remedy = "only a missing id is tried; call it from a suite"
	if d.addsTo(op) {
		remedy = "to let probes add to an existing parent, mark it probe: true and give the parent's id in params"
	}
	d.leaveOut(op, "it needs a resource that probes cannot make", remedy)
	return "", ""
}

// addsTo reports whether an operation is a POST to a collection with an item route.
func (d *deriver) addsTo(op *operation) bool {
	return op.Method == http.MethodPost && d.creates[op] != nil
}

// canAddress reports whether a write can be aimed at something that is ours.
func (d *deriver) canAddress(op *operation) bool {
	if r := d.creates[op]; r != nil {
		return d.canMake(r)
	}
	if r := d.target(op); r != nil {
		return d.canMake(r)
	}
	return op.Probe
}

// canMake reports whether probes can make a resource, and any parent it needs.
func (d *deriver) canMake(r *resource, children ...*resource) bool {
	if !d.Write || r.creator == nil || r.creator.Flaw() != nil || slices.Contains(children, r) {
		return false
	}
	if _, bits := r.randomID(); r.byPut() && bits < unguessableWrite {
		return false
	}
	parent := d.parent(r)
	return parent == nil || d.canMake(parent, append(children, r)...) || d.lent(r)
}

func (d *deriver) parent(r *resource) *resource {
	for _, s := range slices.Backward(d.above(r)) {
		if s.resource != nil {
			return s.resource
		}
	}
	return nil
}

// lent reports whether the user lets probes add to a parent that is not theirs,
// by marking the creation and giving the parent's id. The parent is never changed.
func (d *deriver) lent(r *resource) bool {
	for _, s := range d.above(r) {
		if _, given := d.given(r.creator, s.param, nil); s.resource != nil && !given {
			return false
		}
	}
	return r.creator.Probe
}
