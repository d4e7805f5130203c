package script

import (
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

var expectKeys = []string{"code", "refusal", "error", "status", "headers", "exit", "stderr", "text", "equal", "match", "absent"}

// An expectation is an "expect" or an "until" whose references are still open.
type expectation struct {
	base  rules.Expectation
	parts []func(*rules.Expectation, template.Scope) error
	paths int
	kinds bool // it says what kind of answer it wants

	tally   contract.Stated[map[string]int]
	tallied core.Answers // the answers that the tally names
}

func (e *expectation) fill(scope template.Scope) (*rules.Expectation, error) {
	if e.parts == nil {
		return &e.base, nil
	}
	filled := e.base
	filled.Paths = make([]rules.PathDemand, 0, e.paths)
	for _, part := range e.parts {
		if err := part(&filled, scope); err != nil {
			return nil, err
		}
	}
	return &filled, nil
}

func add[T any](e *expectation, value late[T], set func(*rules.Expectation, T)) {
	e.parts = append(e.parts, func(filled *rules.Expectation, scope template.Scope) error {
		v, err := value(scope)
		set(filled, v)
		return err
	})
}

func (b *builder) expectation(st *step, n *source.Node, moreKeys ...string) *expectation {
	e := &expectation{base: rules.Expectation{Where: n.KeyPos().Or(st.where)}}
	if n == nil {
		return e
	}
	if n.Given() && n.Kind() != source.Map {
		b.Failf(n.Pos(), "%q must be a map, not %v", n.Key(), n.Kind()).Hintf("write it like {status: 404} or {code: NOT_FOUND}")
		return e
	}
	b.checkKeys(n, slices.Concat(expectKeys, moreKeys))
	refs := len(b.refs)
	for key, member := range n.Members() {
		if slices.Contains(expectKeys, key) && (!member.Given() || member.Kind() == source.Map && member.Kids() == nil) {
			b.Failf(member.KeyPos(), "%q is empty, so it would check nothing", key).Hintf("give it a value, or leave it out")
			continue
		}
		var only core.Surface
		switch key {
		case "status", "headers":
			only = core.HTTP
		case "exit", "stderr":
			only = core.CLI
		}
		e.kinds = e.kinds || slices.Contains([]string{"code", "refusal", "error", "status", "exit"}, key)
		if only != "" && st.via != "" && st.via != only {
			b.Failf(member.KeyPos(), "%q is for %s only, and this step goes via %s", key, only, st.via).
				Hintf(`"code", "error" and "text" work on every surface`)
		}
		b.kindDemand(e, member)
		b.contentDemand(e, member)
	}
	wantsError := n.Get("code").Given() || n.Get("error").True()
	if wantsError && n.Get("refusal").Given() {
		b.Failf(n.Get("refusal").KeyPos(), "an answer cannot be both an error and a refusal").Hintf("keep one of the two")
	}
	if tally := n.Get("tally"); tally != nil && slices.Contains(moreKeys, "tally") {
		b.tally(st, e, tally)
	}
	if len(b.refs) == refs { // it is the same in every run, so it is filled in once
		filled, _ := e.fill(nil) // with nothing to look up, nothing can fail
		e.base, e.parts = *filled, nil
	}
	return e
}

// kindDemand reads a key that says what kind of answer is wanted. Null, which a
// row may give, demands nothing.
func (b *builder) kindDemand(e *expectation, n *source.Node) {
	c := b.Contract
	answers := func(read func(*source.Checker, *source.Node) core.Answer) late[contract.Promise] {
		return lateNode(b, n, func(check *source.Checker, n *source.Node) (p contract.Promise) {
			for _, item := range check.OneOrMore(given(n)) {
				p.Answers, p.Where = append(p.Answers, read(check, item)), n.KeyPos()
			}
			return p
		})
	}
	switch n.Key() {
	case "code":
		add(e, answers(func(check *source.Checker, n *source.Node) core.Answer {
			return core.Answer{Code: c.ReadCode(check, n)}
		}),
			func(x *rules.Expectation, p contract.Promise) { x.Code = p })
	case "status":
		add(e, answers(readStatus), func(x *rules.Expectation, p contract.Promise) { x.Status = p })
	case "refusal":
		add(e, lateNode(b, n, func(check *source.Checker, n *source.Node) contract.Stated[string] {
			if name := check.Text(given(n)); n.Given() && c.Refusal(name) == nil {
				check.Failf(n.Pos(), "unknown refusal %q", name).Hintf("the contract has no refusals").Suggest(name, c.RefusalNames())
			}
			return contract.Stated[string]{Value: n.Text(), Where: given(n).KeyPos()}
		}), func(x *rules.Expectation, name contract.Stated[string]) { x.Refusal = name })
	case "error":
		add(e, lateNode(b, n, func(check *source.Checker, n *source.Node) contract.Stated[bool] {
			return contract.Stated[bool]{Value: check.Bool(given(n)), Where: given(n).KeyPos()}
		}), func(x *rules.Expectation, flag contract.Stated[bool]) { x.Error = flag })
	case "exit":
		add(e, lateNode(b, n, func(check *source.Checker, n *source.Node) (exits contract.Stated[[]int]) {
			for _, item := range check.OneOrMore(given(n)) {
				exits.Value, exits.Where = append(exits.Value, check.Int(item, 0, 255)), n.KeyPos()
			}
			return exits
		}), func(x *rules.Expectation, exits contract.Stated[[]int]) { x.Exit = exits })
	}
}

func given(n *source.Node) *source.Node {
	if n.Given() {
		return n
	}
	return nil
}

func readStatus(check *source.Checker, n *source.Node) core.Answer {
	answer, ok := contract.ParseStatus(n.Text())
	if !ok {
		check.Failf(n.Pos(), "%s is not an HTTP status", jsonv.Brief(n.Value())).Hintf("give a number such as 404, or a class such as 4xx")
	}
	return answer
}

// contentDemand reads a key that says what the answer must hold.
func (b *builder) contentDemand(e *expectation, n *source.Node) {
	where := n.KeyPos()
	pattern := func(p *schema.Pattern) contract.Stated[*schema.Pattern] {
		if p == nil {
			return contract.Stated[*schema.Pattern]{}
		}
		return contract.Stated[*schema.Pattern]{Value: p, Where: where}
	}
	switch n.Key() {
	case "text":
		add(e, b.pattern(n), func(x *rules.Expectation, p *schema.Pattern) { x.Text = pattern(p) })
	case "stderr":
		add(e, b.pattern(n), func(x *rules.Expectation, p *schema.Pattern) { x.Stderr = pattern(p) })
	case "headers":
		for _, member := range b.Map(n) {
			b.headerDemand(e, member)
		}
	case "absent":
		for _, item := range b.OneOrMore(n) {
			b.pathDemand(e, b.Text(item), rules.PathDemand{Absent: true, Where: item.Pos()})
		}
	case "equal":
		for _, member := range b.Map(n) {
			b.pathDemand(e, member.Key(), rules.PathDemand{Where: member.KeyPos()})
			add(e, b.value(member).Fill, func(x *rules.Expectation, value any) { x.Paths[len(x.Paths)-1].Value = value })
		}
	case "match":
		for _, member := range b.Map(n) {
			b.pathDemand(e, member.Key(), rules.PathDemand{Where: member.KeyPos()})
			add(e, b.schema(member), func(x *rules.Expectation, s *schema.Schema) { x.Paths[len(x.Paths)-1].Schema = s })
		}
	}
}

// headerDemand reads one header, which null, also from a row, wants absent.
func (b *builder) headerDemand(e *expectation, n *source.Node) {
	name, where, value := n.Key(), n.KeyPos(), b.scalar(given(n))
	if !httpguts.ValidHeaderFieldName(name) {
		b.Failf(where, "%q cannot be the name of a header", name).Hintf("write headers: {Name: value}")
	}
	add(e, value.Fill, func(x *rules.Expectation, value any) {
		x.Headers = append(x.Headers, rules.HeaderDemand{Name: name, Value: jsonv.Text(value), Absent: value == nil, Where: where})
	})
}

func (b *builder) pathDemand(e *expectation, text string, demand rules.PathDemand) {
	e.paths++
	add(e, b.path(text, demand.Where), func(x *rules.Expectation, path *jsonv.Path) {
		x.Paths = append(x.Paths, demand)
		x.Paths[len(x.Paths)-1].Path = path
	})
}

func (b *builder) tally(st *step, e *expectation, n *source.Node) {
	e.base.AnyClass, e.tally = true, contract.Stated[map[string]int]{Value: map[string]int{}, Where: n.KeyPos()}
	total := 0
	for _, member := range b.Map(n) {
		name := member.Key()
		e.tally.Value[name] = b.Int(member, 0, mostCopies)
		total += e.tally.Value[name]
		answer, isStatus := contract.ParseStatus(name)
		if slices.Contains([]core.Class{core.Success, core.Refusal, core.Failure}, core.Class(name)) || b.Contract.Refusal(name) != nil {
			continue
		}
		if !isStatus {
			answer.Code = b.Contract.ReadCode(&b.Checker, source.FromValue(name, member.KeyPos()))
		}
		e.tallied = append(e.tallied, answer)
	}
	switch {
	case st.copies == 0:
		b.Failf(n.KeyPos(), `"tally" needs "parallel"`).Hintf("add parallel: %d to the step", total)
	case total != st.copies:
		b.Failf(n.KeyPos(), "the tally adds up to %d, but the step sends %d copies", total, st.copies).Hintf("each answer counts once")
	}
}
