package probes

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
)

// A resource is the things behind an item route, such as /tasks/{id}.
type resource struct {
	noun                             string // "task"
	param                            *spec.Param
	position                         int // of the id, among the path's names
	item                             spec.Template
	lax                              bool // an id need not fit its schema
	creator, lister, reader, deleter *operation
	links                            []link
	actions                          []*operation // the writes that change one, but neither make nor remove it
}

// A link is an OpenAPI link: where an operation's exchange holds a resource's id.
type link struct {
	from       *operation
	expression string
}

// A slot is a name in an operation's path.
type slot struct {
	param    *spec.Param
	resource *resource // nil if the value is a choice from a list, not an id
}

// An atlas knows the resources of an API from the shapes of its paths.
type atlas struct {
	byShape   map[string]map[string]*operation // and by method
	resources map[string]*resource             // by the item route's shape
	byNoun    map[string]*resource             // those that have no parent
	byForm    map[string]*resource             // the same, by the pattern that their ids alone have
	roots     []*resource                      // the same, in the spec's order
	slots     map[*operation][]slot
	creates   map[*operation]*resource
	lists     map[*operation]*resource
}

func shapeOf(t spec.Template) string {
	shape, _, _ := strings.Cut(t.Shape(), "?")
	return strings.TrimSuffix(strings.TrimRight(shape, "/"), ".json")
}

func chart(c *contract.Contract) *atlas {
	a := &atlas{
		byShape: map[string]map[string]*operation{}, resources: map[string]*resource{}, byNoun: map[string]*resource{},
		byForm: map[string]*resource{}, slots: map[*operation][]slot{}, creates: map[*operation]*resource{}, lists: map[*operation]*resource{},
	}
	sound := slices.DeleteFunc(slices.Clone(c.Operations), func(op *operation) bool {
		_, flaw := op.Model()
		return flaw != nil
	})
	for _, op := range sound {
		shape := shapeOf(op.Template)
		if a.byShape[shape] == nil {
			a.byShape[shape] = map[string]*operation{}
		}
		a.byShape[shape][op.Method] = op
	}
	for _, op := range sound {
		model, _ := op.Model()
		for position, name := range op.Template.Names() {
			s := slot{param: model.Param(spec.InPath + ":" + name)}
			if generate.Choices(s.param.Schema.Compiled()) == nil {
				s.resource = a.resource(op, position, s.param)
			}
			a.slots[op] = append(a.slots[op], s)
		}
	}
	for _, op := range sound {
		a.adopt(op)
		a.followLinks(c, op)
	}
	for _, op := range sound {
		if r := a.target(op); r != nil && !op.Reads() && !op.Exclude && a.creates[op] == nil && op.Method != http.MethodDelete {
			r.actions = append(r.actions, op)
		}
	}
	// POST /restart with POST /restart/{service} is a verb twice, and no collection.
	for op, r := range a.creates {
		if !op.Probe && len(a.byShape[shapeOf(r.item)]) == 1 && len(r.actions) == 1 && shapeOf(r.actions[0].Template) == shapeOf(r.item) && r.actions[0].Method == http.MethodPost {
			r.creator = nil
			delete(a.creates, op)
		}
	}
	return a
}

func (a *atlas) resource(op *operation, position int, param *spec.Param) *resource {
	item := append(slices.Clone(op.Template[:2*position+2]), "")
	shape := shapeOf(item)
	if r := a.resources[shape]; r != nil {
		return r
	}
	collection := shapeOf(item[:2*position+1])
	r := &resource{noun: singular(collection[strings.LastIndexByte(collection, '/')+1:]), param: param, position: position, item: item}
	usable := func(shape, method string) *operation {
		if op := a.byShape[shape][method]; op != nil && !op.Exclude {
			return op
		}
		return nil
	}
	r.reader, r.deleter = usable(shape, http.MethodGet), usable(shape, http.MethodDelete)
	if r.lister = usable(collection, http.MethodGet); r.lister == nil {
		r.lister = usable(collection+"s", http.MethodGet) // as in /silences and /silence/{id}
	}
	switch post, plural := usable(collection, http.MethodPost), usable(collection+"s", http.MethodPost); {
	case post != nil && !post.ReadOnly:
		r.creator = post
	case plural != nil && !plural.ReadOnly && (plural.Probe || answersWith(plural, param.Name)):
		r.creator = plural
	case post == nil && plural == nil:
		r.creator = usable(shape, http.MethodPut) // the caller chooses the id
	}
	if r.creator != nil && a.creates[r.creator] == nil {
		a.creates[r.creator] = r
	}
	if r.lister != nil {
		a.lists[r.lister] = r
	}
	if a.resources[shape] = r; position == 0 && a.byNoun[r.noun] == nil {
		a.byNoun[r.noun], a.roots = r, append(a.roots, r)
		if form := formOf(param.Schema.Compiled()); form != "" {
			_, shared := a.byForm[form]
			if a.byForm[form] = r; shared {
				a.byForm[form] = nil
			}
		}
	}
	return r
}

func answersWith(op *operation, field string) bool {
	return slices.ContainsFunc(op.SuccessSchemas(), func(s *schema.Schema) bool { return slices.Contains(s.Properties(), field) })
}

var prefixed = regexp.MustCompile(`^\^[A-Za-z]+[_-]`)

// formOf returns a schema's pattern if it starts with a prefix, as in ^task_.
func formOf(s *jsonschema.Schema) string {
	for _, part := range schema.Parts(s) {
		if part.Pattern != nil && prefixed.MatchString(part.Pattern.String()) {
			return part.Pattern.String()
		}
	}
	return ""
}

// adopt takes POST /projects/{id}/tasks for the creation of /tasks/{id}, where
// neither has a counterpart of its own.
func (a *atlas) adopt(op *operation) {
	shape := shapeOf(op.Template)
	last := shape[strings.LastIndexByte(shape, '/')+1:]
	r := a.byNoun[singular(last)]
	if r == nil || r.creator != nil && !r.byPut() || op.Method != http.MethodPost || op.Reads() || op.Exclude || a.creates[op] != nil ||
		a.target(op) == nil || a.target(op) == r || !strings.HasSuffix(shapeOf(r.item), "/"+last+"/{}") {
		return
	}
	delete(a.creates, r.creator)
	r.creator, a.creates[op] = op, r
}

// above returns the slots of the collection that a resource is made in.
func (a *atlas) above(r *resource) []slot {
	if r.byPut() {
		return a.slots[r.creator][:r.position]
	}
	return a.slots[r.creator]
}

// randomID returns a valid id, and how many bits of chance are in it.
func (r *resource) randomID() (any, float64) { return generate.ID(r.param.Schema.Compiled(), nil) }

// byPut reports whether the resource is made by a PUT to an id of our choosing.
func (r *resource) byPut() bool { return r.creator != nil && r.creator.Method == http.MethodPut }

func (a *atlas) followLinks(c *contract.Contract, from *operation) {
	model, _ := from.Model()
	for _, response := range model.Successes() {
		for _, l := range response.Links {
			name := l.OperationID
			if rest, ok := strings.CutPrefix(l.OperationRef, "#/paths/"); ok {
				path, method, _ := strings.Cut(rest, "/")
				path, _ = url.PathUnescape(path) // a bad one names no operation
				name = strings.ToUpper(method) + " " + jsonv.UnescapeToken(path)
			}
			to, _ := c.Find(name) // a link that dangles is only no help
			for _, s := range a.slots[to] {
				for _, key := range []string{s.param.Name, "path." + s.param.Name} {
					if expression, ok := l.Parameters[key].(string); ok && s.resource != nil && !from.Exclude {
						s.resource.links = append(s.resource.links, link{from, expression})
					}
				}
			}
		}
	}
}

// target returns the resource that an operation is about: that of the last id in
// its path. It is nil if there is none.
func (a *atlas) target(op *operation) *resource {
	for _, s := range slices.Backward(a.slots[op]) {
		if s.resource != nil {
			return s.resource
		}
	}
	return nil
}

func singular(noun string) string {
	noun = core.PlainName(noun)
	for _, ending := range [][2]string{{"ies", "y"}, {"sses", "ss"}, {"xes", "x"}, {"ches", "ch"}, {"lves", "lf"}, {"ss", "ss"}, {"s", ""}} {
		if stem, ok := strings.CutSuffix(noun, ending[0]); ok {
			return stem + ending[1]
		}
	}
	return noun
}
