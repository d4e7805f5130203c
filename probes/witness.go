package probes

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/template"
)

// lag is how long an effect is given to show after a 202.
const lag = 50 * time.Millisecond

// A meter counts an operation's effects by its witness. A nil meter sees none.
type meter struct {
	*prober
	witness *contract.Witness
	unit    *big.Rat // how far one effect moves the witness
	last    reading
}

// A reading stands for as long as the probe sends nothing else.
type reading struct {
	params string
	sent   int
	value  *big.Rat
}

// witnessed returns the operation's witness if this run can read it, or nil.
func (s subject) witnessed() *contract.Witness {
	if w := s.op.Witness; w != nil && (w.Call.On(s.surface) || s.has(core.HTTP)) && w.Call.Flaw() == nil {
		return w
	}
	return nil
}

// calibrate checks that a fresh call moves the witness, and that nothing else does.
// If not, it returns a skip: a witness that is blind would pass anything.
func (p *prober) calibrate(witness *contract.Witness, worked *sample) (*meter, error) {
	if witness == nil {
		return nil, nil
	}
	m := &meter{prober: p, witness: witness}
	request, err := p.build(worked)
	if err != nil {
		return nil, err
	}
	var x *core.Exchange
	m.unit, err = m.around(request, func() (err error) {
		x, err = p.do(request)
		return err
	})
	if err != nil {
		return nil, err
	}
	if x.Class != core.Success || m.unit.Sign() == 0 {
		return nil, core.Skipf("a fresh call (%s) did not move the witness at %v; it must count every effect at once, with no paging", x.Outcome(), witness.Where)
	}
	drift, err := m.around(request, func() error { return nil })
	if err == nil && drift.Sign() != 0 {
		err = core.Skipf("the witness at %v moves by itself, so something else is writing to the target", witness.Where)
	}
	return m, err
}

// stillSees returns a skip if a list has stopped growing since it was calibrated, as
// a page does once it is full. Whatever it did not show meanwhile proves nothing.
func (m *meter) stillSees(worked *sample) error {
	if m == nil || m.witness.Count == nil {
		return nil
	}
	_, err := m.calibrate(m.witness, worked)
	return err
}

// around returns how far the witness of a request moves while act runs.
func (m *meter) around(request core.Request, act func() error) (*big.Rat, error) {
	if m == nil {
		return new(big.Rat), act()
	}
	before, err := m.read(request, m.last)
	if err == nil {
		err = act()
	}
	if err != nil {
		return nil, err
	}
	after, err := m.read(request, reading{})
	if err != nil {
		return nil, err
	}
	return new(big.Rat).Sub(after, before), nil
}

// exceeds describes a movement that is more than the given number of effects.
func (m *meter) exceeds(moved *big.Rat, effects int64) string {
	if m == nil {
		return ""
	}
	allowed := new(big.Rat).Mul(m.unit, big.NewRat(1000*effects+1, 1000)) // a sum of floats is not exact
	if new(big.Rat).Abs(moved).Cmp(allowed.Abs(allowed)) <= 0 {
		return ""
	}
	return fmt.Sprintf("the witness moved by %s, where one effect moves it by %s", decimal(moved), decimal(m.unit))
}

func decimal(n *big.Rat) string {
	return strings.TrimSuffix(strings.TrimRight(n.FloatString(6), "0"), ".")
}

// read returns the witness's value, which may be a known one.
func (m *meter) read(of core.Request, known reading) (*big.Rat, error) {
	defer m.serve()()
	request, err := m.witnessRequest(of)
	if wait := lag - time.Since(m.accepted); err == nil && wait > 0 {
		err = target.Sleep(m.ctx, wait)
	}
	if err != nil {
		return nil, err
	}
	params := jsonv.Encode(request.Params)
	if known.value != nil && known.params == params && known.sent == m.sent {
		return known.value, nil
	}
	x, err := m.do(request)
	if err != nil {
		return nil, err
	}
	value, err := m.valueIn(x)
	m.last = reading{params, m.sent, value}
	return value, err
}

func (m *meter) valueIn(x *core.Exchange) (*big.Rat, error) {
	w := m.witness
	if x.Class != core.Success {
		return nil, core.Skipf("the witness %s answered %s", w.Call.Name, m.told(x))
	}
	if w.Count != nil {
		nodes := w.Count.Select(x.Content.Value)
		if w.Count.Singular() && len(nodes) == 1 { // $.tasks, where $.tasks[*] was meant
			if list, ok := nodes[0].([]any); ok {
				nodes = list
			}
		}
		return big.NewRat(int64(len(nodes)), 1), nil
	}
	if nodes := w.Value.Select(x.Content.Value); len(nodes) == 1 {
		if value := jsonv.Rat(jsonv.Decode([]byte(jsonv.Text(nodes[0]))).Value); value != nil { // money often comes as text
			return value, nil
		}
	}
	return nil, core.Skipf("the witness %s has no number at %v", w.Call.Name, w.Value)
}

// witnessRequest takes the path from the request that is witnessed, as far as the
// two go together, and then the witness's own params.
func (m *meter) witnessRequest(of core.Request) (core.Request, error) {
	w, theirs := m.witness, m.slots[m.Contract.Operation(of.Operation)]
	inputs := map[string]any{"params": of.Params}
	if of.Body != nil {
		inputs["body"] = of.Body.Value
	}
	params, err := w.Params.Object(func(ref *template.Ref) (any, error) {
		if value, found := ref.Into(inputs[ref.Head]); found && value != nil {
			return value, nil
		}
		return m.scope("")(ref)
	})
	if err != nil {
		return core.Request{}, err
	}
	var path []any
	for _, s := range m.slots[w.Call] {
		value, found := s.param.From(params)
		if i := slices.IndexFunc(theirs, func(other slot) bool { return other.resource == s.resource && s.resource != nil }); !found && i >= 0 {
			value, found = theirs[i].param.From(of.Params)
		}
		if !found {
			if value, err = m.readable(w.Call, s, path, given, documented); err != nil {
				return core.Request{}, err
			}
		}
		path = append(path, value)
	}
	request, err := m.requestAt(w.Call, path)
	if err != nil {
		return request, err
	}
	maps.Copy(request.Params, params)
	if request.Note = "the witness"; m.session.Carries(request) != nil && m.has(core.HTTP) {
		request.Via = core.HTTP
	}
	return request, nil
}
