package probes

import (
	"net/http"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
)

// lifecycle follows one thing: create, read twice, list, update, delete, read again.
func (s subject) lifecycle() {
	r := s.creates[s.op]
	if r == nil || r.reader == nil && r.deleter == nil {
		return
	}
	s.add("lifecycle", "", func(p *prober) error {
		own, err := p.create(r)
		if err != nil {
			return err
		}
		item := p.byShape[shapeOf(r.item)]
		var before, deletion *core.Exchange
		for _, op := range []*operation{r.reader, r.reader, r.lister, item[http.MethodPut], item[http.MethodPatch], r.reader, r.deleter} {
			x, err := p.visit(op, own)
			switch {
			case err != nil:
				return err
			case x == nil:
			case op == r.reader && x.Class == core.Failure:
				return core.Skipf("the new %s could not be read: %s answered %s", r.noun, op.Name, rules.Outcome(p.Contract, x))
			case op == r.reader:
				before = x
			case op == r.deleter:
				deletion = x
			}
		}
		if before == nil || deletion == nil || deletion.Class != core.Success || deletion.Status() == http.StatusAccepted {
			return nil
		}
		return p.gone(own, before)
	})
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
func (p *prober) gone(own *thing, before *core.Exchange) error {
	reader := own.resource.reader
	promise := p.Contract.Promise(reader, contract.NotFound)
	request := *before.Request
	request.Note, request.Expects = "a read after the delete", promise.Answers
	x, err := p.do(request)
	if err != nil {
		return err
	}
	// An API that keeps what is deleted must at least show that something happened.
	if x.Class == core.Success && rules.Difference(p.Contract, before, x) != "" && p.Contract.Disguised(x) == nil {
		return nil
	}
	p.session.Report(x, rules.Rejected(p.Contract, rules.InputNotFound, promise, x, reader.Where)...)
	if x.Class == core.Success {
		own.removed = false // cleanup has another try
		return nil
	}
	_, err = p.visit(own.resource.deleter, own) // whatever a second delete answers, it must not be a crash
	return err
}
