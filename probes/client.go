package probes

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/standin"
	"github.com/conform/conform/internal/template"
)

// A staged is one run of a client probe: a CLI before a backend of our own.
type staged struct {
	*prober
	backend *standin.Server
	read    *operation
	proved  bool // the read has come to the stand-in
}

// client adds the probes that put a stand-in in place of the CLI's backend. So the
// whole exit table is checked without a server that can produce those errors.
func (d *deriver) client() {
	c := d.Contract
	reads, writes := d.bound(core.CLI, true), d.bound(core.CLI, false)
	if c.CLI.BackendEnv+c.CLI.BackendFlag == "" {
		return
	}
	if len(reads) == 0 {
		d.probe("client", "client", core.CLI, c.CLI.Where, func(*prober) error {
			return core.Skipf("no read is bound on the CLI, so nothing can prove that it talks to the stand-in")
		})
		return
	}
	// The plainest read is the likeliest to need nothing of the stand-in's answers.
	read := slices.MinFunc(reads, func(a, b *operation) int { return len(d.slots[a]) - len(d.slots[b]) })
	keyed := slices.DeleteFunc(slices.Clone(writes), func(op *operation) bool { return !op.Idempotent.Value })
	callers := append([]*operation{read}, append(keyed, writes...)[:min(1, len(writes))]...)
	add := func(name string, where core.Pos, run func(*staged) error) {
		d.probe("client/"+name, "client", core.CLI, where, func(p *prober) error { return p.stage(read, run) })
	}
	codeless := c.Envelope == nil || !c.ShowsCodes()
	if codeless && len(c.CodeNames()) > 0 {
		add("code", c.CodesWhere, func(*staged) error {
			return core.Skipf("the contract has no envelope.code, so the stand-in cannot answer with a code")
		})
	}
	var retryable, final *contract.Code
	for _, name := range c.CodeNames() {
		row := c.Row(name)
		if row.Retryable.Value && (retryable == nil || retryable.Reserved.Value) {
			retryable = row
		}
		if codeless {
			continue
		}
		add("code/"+name, row.Where, func(s *staged) error { return s.code(row, callers) })
		// A client that retries wrongly is likeliest to do so after a server's error.
		if c.Final(row) && (final == nil || slices.Contains(row.Status.Value, http.StatusInternalServerError)) {
			final = row
		}
	}
	for _, op := range slices.Concat(reads, writes) {
		if final != nil && !slices.Contains(callers, op) {
			add("no-retry/"+op.Name, final.Where, func(s *staged) error { return s.code(final, []*operation{op}) })
		}
	}
	for _, refusal := range c.Refusals {
		for _, op := range slices.Concat(reads, writes) {
			if refusal.Covers(op.Name) && (refusal.Operations != nil || op == callers[len(callers)-1]) {
				add("refusal/"+refusal.Name+"/"+op.Name, refusal.Where, func(s *staged) error { return s.refusal(refusal, op) })
			}
		}
	}
	for _, op := range keyed {
		if retryable != nil && c.Envelope != nil {
			add("retry-key/"+op.Name, op.Idempotent.Where, func(s *staged) error { return s.retryKey(op, retryable) })
		}
	}
	if c.CLI.Unreachable.Set() {
		add("unreachable", c.CLI.Unreachable.Where, func(s *staged) error { return s.unreachable(read) })
	}
	if c.CLI.Interrupted.Set() {
		add("interrupted", c.CLI.Interrupted.Where, func(s *staged) error { return s.interrupted(read) })
	}
}

// stage runs a probe with a stand-in of its own.
func (p *prober) stage(read *operation, run func(*staged) error) error {
	backend, err := standin.Start(p.Contract)
	if err != nil {
		return err
	}
	defer backend.Close()
	return run(&staged{prober: p, backend: backend, read: read})
}

// prove shows by a read that the CLI talks to the stand-in, unless one has. Only
// then may a write be sent, which would otherwise reach the user's real backend.
func (s *staged) prove() error {
	if s.proved {
		return nil
	}
	request, err := s.request(s.read, "a read, to prove that the stand-in is used")
	if err != nil {
		return err
	}
	_, _, err = s.play(request, standin.Success(s.read))
	return err
}

// request makes a call without asking any target for ids.
func (s *staged) request(op *operation, note string) (request core.Request, err error) {
	var path []any
	for _, slot := range s.slots[op] {
		value, _ := s.documented(slot.param)
		if id, bits := generate.ID(slot.param.Schema.Compiled(), value); bits > 0 {
			value = id
		} else {
			value, _ = s.plausible(op, slot.param)
		}
		path = append(path, value)
	}
	s.offline = true
	request, err = s.requestAt(op, path)
	request.Note, request.Backend, request.Synthetic = note, s.backend.URL, true
	return request, err
}

// play runs a call against a script, and returns the attempts that the stand-in saw.
func (s *staged) play(request core.Request, script ...standin.Answer) (*core.Exchange, []standin.Attempt, error) {
	if !s.Contract.Operation(request.Operation).Reads() {
		if err := s.prove(); err != nil {
			return nil, nil, err
		}
	}
	s.backend.Play(request.Operation, script...)
	x, err := s.session.Do(s.ctx, request)
	if err != nil {
		return nil, nil, err
	}
	if !s.backend.Reached() {
		return nil, nil, core.Skipf("the CLI did not call the stand-in (%s); check cli.backend at %v", x.Outcome(), s.Contract.CLI.Where)
	}
	attempts := s.backend.Attempts()
	if len(attempts) == 0 {
		return nil, nil, core.Skipf("%s did not call the stand-in at its route: %s", request.Operation, s.told(x))
	}
	s.proved = true
	return x, attempts, nil
}

// code answers a read, and a write, with one code.
func (s *staged) code(row *contract.Code, callers []*operation) error {
	var skipped error
	judged := false
	for _, op := range callers {
		request, err := s.request(op, "a backend that answers "+row.Name)
		request.Dictated = func() []string {
			if len(s.backend.Attempts()) == 0 {
				return nil
			}
			return []string{row.Name}
		}
		if err == nil {
			var x *core.Exchange
			var attempts []standin.Attempt
			if x, attempts, err = s.play(request, standin.Error(s.Contract, row)); err == nil {
				s.session.Report(x, rules.ClientError(s.Contract, row, len(attempts), x)...)
				judged = true
			}
		}
		if err != nil && !core.IsSkip(err) {
			return err
		}
		skipped = cmp.Or(skipped, err)
	}
	if judged {
		return nil
	}
	return skipped
}

func (s *staged) refusal(refusal *contract.Refusal, op *operation) error {
	request, err := s.request(op, "a backend that answers with the refusal "+refusal.Name)
	if err != nil {
		return err
	}
	x, _, err := s.play(request, standin.Refusal(refusal, op))
	if err == nil {
		s.session.Report(x, rules.ClientRefusal(refusal, x)...)
	}
	return err
}

// retryKey fails a write's first attempt, with a key of the CLI's own and then of ours.
func (s *staged) retryKey(op *operation, retryable *contract.Code) error {
	keys := []core.Key{{None: true}}
	if s.Contract.Idempotency.Travels(core.CLI, op) {
		keys = append(keys, core.Key{Value: template.UUID()})
	}
	retried := false
	for _, key := range keys {
		request, err := s.request(op, "a backend that answers "+retryable.Name+" once")
		if err != nil {
			return err
		}
		request.Key = key
		x, attempts, err := s.play(request, standin.Error(s.Contract, retryable), standin.Success(op))
		if key.None && core.IsSkip(err) {
			continue // it may insist on being given a key
		} else if err != nil {
			return err
		}
		if len(attempts) > 1 {
			var sent []string
			for _, attempt := range attempts {
				sent = append(sent, attempt.Key)
			}
			retried = true
			s.session.Report(x, rules.ClientRetries(s.Contract, key.Value, sent, op.Idempotent.Where)...)
		}
	}
	if !retried {
		return core.Skipf("the CLI does not retry, so there is no key to compare")
	}
	return nil
}

func (s *staged) unreachable(read *operation) error {
	if err := s.prove(); err != nil {
		return err
	}
	request, err := s.request(read, "no backend at all")
	if err != nil {
		return err
	}
	if request.Backend, err = s.backend.DeadURL(s.ctx); err != nil {
		return err
	}
	x, err := s.session.Do(s.ctx, request)
	if err == nil {
		s.session.Report(x, rules.ClientUnreachable(s.Contract, x)...)
	}
	return err
}

// interrupted sends SIGINT once the backend has the request; exit/interrupted judges the end.
func (s *staged) interrupted(read *operation) error {
	request, err := s.request(read, "SIGINT while the backend holds the answer")
	if err != nil {
		return err
	}
	hold := standin.Hold()
	request.Signal = &core.Signal{Name: "SIGINT", On: hold.Arrived}
	x, _, err := s.play(request, hold)
	if err == nil && !x.CLI.Interrupted {
		return core.Skipf("the CLI ended before it could be interrupted: %s", x.Outcome())
	}
	return err
}
