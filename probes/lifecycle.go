package probes

import (
	"bytes"
	"net/http"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
)

// lifecycle follows one thing: create, read twice, list, update, delete, read again.
func (s subject) lifecycle() {
	r := s.creates[s.op]
	if r == nil || r.reader == nil && r.deleter == nil {
		return
	}
	s.add("lifecycle", "", func(p *prober) error {
		own, err := p.create(r, nil)
		if err != nil {
			return err
		}
		item := p.byShape[shapeOf(r.item)]
		var reads []*core.Exchange
		var deletion *core.Exchange
		for _, op := range []*operation{r.reader, r.reader, r.lister, item[http.MethodPut], item[http.MethodPatch], r.reader, r.deleter} {
			x, err := p.visit(op, own)
			switch {
			case err != nil:
				return err
			case x == nil:
			case op == r.reader && x.Class == core.Failure:
				return core.Skipf("the new %s could not be read: %s answered %s", r.noun, op.Name, p.told(x))
			case op == r.reader:
				reads = append(reads, x)
			case op == r.deleter:
				deletion = x
			}
		}
		if reads == nil || deletion == nil || deletion.Class != core.Success || deletion.Status() == http.StatusAccepted {
			return nil
		}
		return p.gone(own, reads)
	}).Serial = !r.surelyDistinctive() // another case may be given the deleted id
}

func (r *resource) surelyDistinctive() bool {
	id, _ := r.randomID()
	_, isText := id.(string)
	return isText && distinctive(id) && !r.param.Schema.Accepts("1")
}

// visit calls an operation on a thing, if it can be; otherwise it returns nil.
func (p *prober) visit(op *operation, own *thing) (*core.Exchange, error) {
	if op == nil || op.Exclude || !op.On(p.surface) || op.Flaw() != nil {
		return nil, nil
	}
	request, err := p.requestAt(op, own.path[:min(len(own.path), len(p.slots[op]))])
	if core.IsSkip(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return p.do(request)
}

// gone reads a thing that was deleted.
func (p *prober) gone(own *thing, reads []*core.Exchange) error {
	reader, before := own.resource.reader, reads[len(reads)-1]
	promise := p.Contract.Promise(reader, contract.NotFound)
	request := *before.Request
	request.Note, request.Expects = "a read after the delete", promise.Answers
	x, err := p.do(request)
	if err != nil {
		return err
	}
	// An API that keeps what is deleted must at least show that something happened.
	if x.Class == core.Success && changed(reads, x) && p.Contract.Disguised(x) == nil {
		return nil
	}
	p.session.Report(x, rules.Rejected(p.Contract, rules.InputNotFound, promise, x, reader.Where)...)
	if x.Class == core.Success {
		own.removed = false // cleanup has another try
		return nil
	}
	// Whatever a second delete answers, it must not be a crash. But a short id may
	// be somebody else's by now.
	if distinctive(own.path[own.resource.position]) {
		_, err = p.visit(own.resource.deleter, own)
	}
	return err
}

// changed reports whether an answer differs from the last of some reads, other
// than in what the first two differed in, such as a request id.
func changed(reads []*core.Exchange, x *core.Exchange) bool {
	const mostVolatile = 20
	last := reads[len(reads)-1]
	if !x.Content.IsJSON || x.Outcome() != last.Outcome() {
		return x.Outcome() != last.Outcome() || !bytes.Equal(x.Text, last.Text)
	}
	bodies := []any{reads[0].Content.Value, reads[min(1, len(reads)-1)].Content.Value, last.Content.Value, x.Content.Value}
	for range mostVolatile {
		at, differ := jsonv.Difference(bodies[0], bodies[1])
		if !differ || len(at) == 0 {
			break
		}
		for i := range bodies {
			bodies[i] = at.Set(bodies[i], nil)
		}
	}
	return !jsonv.Equal(bodies[2], bodies[3])
}
