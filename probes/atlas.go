package probes

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/spec"
)

// A resource is the things behind an item route, such as /tasks/{id}.
type resource struct {
	noun                             string // "task"
	param                            *spec.Param
	position                         int // of the id, among the path's names
	item                             spec.Template
	creator, lister, reader, deleter *operation
	links                            []link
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
		slots: map[*operation][]slot{}, creates: map[*operation]*resource{}, lists: map[*operation]*resource{},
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
		a.followLinks(c, op)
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
	case plural != nil && plural.Probe && !plural.ReadOnly:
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
		a.byNoun[r.noun] = r
	}
	return r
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
				name = strings.ToUpper(method) + " " + strings.NewReplacer("~1", "/", "~0", "~").Replace(path)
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

// referred returns the resource whose id a field such as "taskId" holds, or nil.
func (a *atlas) referred(field string) *resource {
	noun, isID := strings.CutSuffix(strings.TrimSuffix(plain(field), "s"), "id")
	if !isID || noun == "" {
		return nil
	}
	return a.byNoun[noun]
}

// plain spells task_id, task-id and taskId alike.
func plain(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}

func singular(noun string) string {
	noun = plain(noun)
	for _, ending := range [][2]string{{"ies", "y"}, {"sses", "ss"}, {"xes", "x"}, {"ches", "ch"}, {"ss", "ss"}, {"s", ""}} {
		if stem, ok := strings.CutSuffix(noun, ending[0]); ok {
			return stem + ending[1]
		}
	}
	return noun
}
