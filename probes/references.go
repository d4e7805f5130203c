package probes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
)

var (
	word     = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z]+s?`)
	idShaped = regexp.MustCompile(`^[\w.:-]+$`)
)

// namesRole reports whether an input's name starts with a word for a thing's part in
// a request, which does not say what it is: "source", toId.
func namesRole(name string) bool {
	switch strings.ToLower(word.FindString(name)) {
	case "parent", "child", "source", "src", "target", "destination", "dest", "from", "to", "into", "with", "other",
		"original", "previous", "next", "root", "template", "related", "duplicate", "primary", "secondary",
		"sources", "targets", "debit", "credit":
		return true
	}
	return false
}

// namesParty is namesRole for a part that only a person or an account plays.
func namesParty(name string) bool {
	return slices.Contains([]string{"sender", "recipient", "receiver", "payer", "payee", "owner", "assignee", "member"}, singular(word.FindString(name)))
}

// mayBe reports whether a short id under a name may be one of this resource. Most
// resources have a thing 1, so a name that says something else has to count.
func (r *resource) mayBe(name string) bool {
	words := word.FindAllString(name, -1)
	if generate.NamesID(name) {
		words = words[:len(words)-1]
	}
	if namesParty(name) {
		return slices.Contains([]string{"user", "account", "customer", "member", "person", "people", "wallet"}, r.noun)
	}
	return len(words) == 0 || len(words) == 1 && namesRole(name) || singular(words[len(words)-1]) == r.noun
}

// referred returns the resource whose id an input holds, or nil. It goes by names such
// as taskId, parent_task_id, task and fromAccount, and by a pattern that only its ids have.
func (a *atlas) referred(name string, s *jsonschema.Schema) *resource {
	if r := a.byForm[formOf(s)]; r != nil {
		return r
	}
	words := word.FindAllString(name, -1)
	if !generate.NamesID(name) {
		if types := schema.Types(s); generate.Choices(s) != nil || !slices.Contains(types, "string") && !slices.Contains(types, "integer") {
			return nil
		}
		if r := a.byNoun[core.PlainName(name)]; r != nil || len(words) < 2 || !namesRole(name) && !namesParty(name) {
			return r
		}
		return a.byNoun[core.PlainName(strings.Join(words[1:], ""))]
	}
	for i := range len(words) - 1 {
		if r := a.byNoun[core.PlainName(strings.Join(words[i:len(words)-1], ""))]; r != nil {
			return r
		}
	}
	return nil
}

// mayRefer reports whether an input's name suggests the id of something, without
// saying surely of what.
func (a *atlas) mayRefer(name string, s *jsonschema.Schema) bool {
	if generate.Choices(s) != nil {
		return false
	}
	return generate.NamesID(name) || a.referred(name, s) != nil || (namesRole(name) || namesParty(name)) && len(word.FindAllString(name, 2)) == 1 || a.byNoun[singular(name)] != nil
}

// A lookup asks whether a value is the id of an existing thing.
type lookup struct {
	call
	value string
}

// owner returns the resource that has an existing thing with a value for its id,
// among those that probes can make. A write must name a thing of ours in its place.
func (p *prober) owner(op *operation, name string, s *jsonschema.Schema, value any) (*resource, error) {
	const most = 16
	text, isText := value.(string)
	suspect := p.mayRefer(name, s) || isText && strings.ContainsAny(text, "0123456789")
	if p.offline || op.Reads() || !suspect || !idShaped.MatchString(jsonv.Text(value)) || p.drew(value) {
		return nil, nil
	}
	asked, short := 0, !distinctive(value) && strings.Trim(jsonv.Text(value), "0123456789") == ""
	for _, r := range append([]*resource{p.byNoun[singular(name)], p.target(op)}, p.roots...) {
		if r == nil || r.position > 0 || r.asID(value) == nil || !p.canMake(r) || short && !r.mayBe(name) {
			continue
		}
		if r.reader == nil || r.reader.Flaw() != nil || !r.reader.On(p.via(r.reader)) {
			if r == p.target(op) && namesRole(name) && (!isText || distinctive(value)) { // nobody can tell, so it may be
				return r, nil
			}
			continue
		}
		if asked++; asked > most {
			break
		}
		if exists, err := p.exists(r, r.asID(value)); exists || err != nil {
			return r, err
		}
	}
	return nil, nil
}

func (p *prober) exists(r *resource, id any) (bool, error) {
	key := lookup{call{r.reader, p.via(r.reader)}, jsonv.Text(id)}
	if exists, known := p.memory.existing.get(key); known {
		return exists, nil
	}
	x, err := p.peek(r.reader, []any{id})
	if core.IsSkip(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	exists := x.Class == core.Success && p.Contract.Disguised(x) == nil
	if exists || p.Contract.Gone(x) && distinctive(id) { // a short id may yet be given out
		p.memory.existing.put(key, exists)
	}
	return exists || p.Contract.Busy(x), nil
}

// peek reads a thing on an errand, so that no rule judges the answer.
func (p *prober) peek(reader *operation, path []any) (*core.Exchange, error) {
	defer p.serve()()
	request, err := p.requestAt(reader, path)
	if err != nil {
		return nil, err
	}
	request.Synthetic = true
	return p.do(request)
}

// refer returns an id of another resource, which may be nil, for an input to name.
// A write only ever refers to a thing of ours.
func (p *prober) refer(op *operation, r *resource) (id any, err error) {
	via := p.via(op)
	defer p.serve()()
	switch {
	case r == nil || p.offline:
	case p.canMake(r):
		var own *thing
		if own, err = p.create(r, nil); err == nil && (op.Reads() || p.sharesState(own, via)) {
			id = own.path[0]
		}
	case op.Reads() && r.lister != op:
		var ids []any
		if ids, err = p.discover(r, nil); len(ids) > 0 {
			id = ids[0]
		}
	}
	if core.IsSkip(err) {
		return nil, nil
	}
	return id, err
}

// isOurs reports whether a value is the text id of a thing that this probe has made.
func (p *prober) isOurs(value any) bool {
	for _, own := range p.made {
		if _, isText := value.(string); isText && own.path[own.resource.position] == value {
			return true
		}
	}
	return false
}
