package script

import (
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

// mostCopies bounds "parallel", since each copy holds a connection or a process.
const mostCopies = 1000

var stepKeys = []string{
	"call", "http", "exec", "tool", "params", "body", "raw", "headers", "key", "as", "via",
	"expect", "save", "until", "parallel", "waive", "description",
}

type step struct {
	number int
	where  core.Pos
	op     *contract.Operation // nil for a raw step
	via    core.Surface        // empty if the step follows its case

	// parts each fill in a part of the request.
	parts  []func(*core.Request, template.Scope) error
	waive  core.Waivers
	copies int // 0 unless "parallel"

	expect  *expectation
	written bool // the step has an "expect" of its own
	until   *expectation
	within  time.Duration
	every   time.Duration
	saves   []save
}

// A save takes one value from an answer: at a path, from a header, or by a pattern.
type save struct {
	name, from string
	path       late[*jsonv.Path]
	header     string
	pattern    *schema.Pattern
	where      core.Pos
}

func (st *step) request(scope template.Scope) (core.Request, error) {
	request := core.Request{Step: st.number, Where: st.where, Waive: st.waive}
	for _, fill := range st.parts {
		if err := fill(&request, scope); err != nil {
			return request, err
		}
	}
	return request, nil
}

func (st *step) fill(part func(*core.Request, template.Scope) error) {
	st.parts = append(st.parts, part)
}

// value parses a template and notes its references.
func (b *builder) value(n *source.Node) *template.Value { return b.note(template.Parse(&b.Checker, n)) }

func (b *builder) scalar(n *source.Node) *template.Value {
	return b.note(template.ParseScalar(&b.Checker, n))
}

func (b *builder) note(v *template.Value) *template.Value {
	b.refs = append(b.refs, v.Refs()...)
	return v
}

// object parses a map, or one whole reference to a map.
func (b *builder) object(n *source.Node) *template.Value {
	v := b.value(n)
	if v.Whole() == nil {
		b.Map(n)
	}
	return v
}

func (b *builder) textMap(n *source.Node) template.TextMap {
	m := template.ParseTextMap(&b.Checker, n)
	b.refs = append(b.refs, m.Refs()...)
	return m
}

func (b *builder) step(n *source.Node, number int) *step {
	if n.Kind() != source.Map {
		b.Failf(n.Pos(), "a step must be a map, not %v", n.Kind()).Hintf("write it like call: OPERATION")
		return nil
	}
	b.checkKeys(n, stepKeys)
	st := &step{number: number, where: n.Pos(), written: n.Get("expect").Given()}
	if !b.action(st, n) {
		return nil
	}
	b.caller(st, n)
	st.waive = contract.ReadWaivers(&b.Checker, n.Get("waive"), b.Rules)
	b.Waivers = append(b.Waivers, st.waive...)
	st.copies = b.Int(n.Get("parallel"), 1, mostCopies)
	st.expect = b.expectation(st, n.Get("expect"), "tally")
	b.until(st, n.Get("until"))
	for _, member := range b.Map(n.Get("save")) {
		st.saves = append(st.saves, b.save(member))
		if st.saves[len(st.saves)-1].header != "" && st.via != "" && st.via != core.HTTP {
			b.Failf(member.Pos(), "only HTTP has headers, and this step goes via %s", st.via).Hintf(`save a path, or "text:REGEX"`)
		}
	}
	return st
}

// action reads what the step sends, and reports whether there is such a thing.
func (b *builder) action(st *step, n *source.Node) bool {
	var kinds []*source.Node
	for name, member := range n.Members() {
		if slices.Contains([]string{"call", "http", "exec", "tool"}, name) {
			kinds = append(kinds, member)
		}
	}
	if len(kinds) != 1 {
		b.Failf(n.Pos(), `a step takes exactly one of "call", "http", "exec" and "tool"`).Hintf(`each step starts with a "-" of its own`)
		return false
	}
	kind := kinds[0]
	if kind.Key() == "call" {
		return b.call(st, n)
	}
	for _, key := range []string{"params", "body", "raw", "headers"} {
		if stray := n.Get(key); stray != nil {
			b.Failf(stray.KeyPos(), `%q goes beside "call"`, key).Hintf("a raw step has all of its request inside %q", kind.Key())
		}
	}
	if kind.Kind() != source.Map {
		example := map[string]string{"http": "{method: GET, path: /tasks}", "exec": "{args: [task, list]}", "tool": "{name: list_tasks}"}
		b.Failf(kind.Pos(), "%q must be a map, not %v", kind.Key(), kind.Kind()).Hintf("write it like %s: %s", kind.Key(), example[kind.Key()])
		return false
	}
	switch kind.Key() {
	case "http":
		b.http(st, kind)
	case "exec":
		b.exec(st, kind)
	default:
		b.tool(st, kind)
	}
	return true
}

// caller reads who sends the step, where, and with which key.
func (b *builder) caller(st *step, n *source.Node) {
	via := core.Surface(b.Choice(n.Get("via"), string(core.HTTP), string(core.CLI), string(core.MCP)))
	switch {
	case via == "" || !slices.Contains(core.Surfaces(), via):
	case st.via != "" && via != st.via:
		b.Failf(n.Get("via").Pos(), "this step can only go via %s", st.via).Hintf(`leave "via" out`)
	case st.op != nil && !st.op.On(via):
		b.Failf(n.Get("via").Pos(), "the contract does not bind %s on %s", st.op.Name, via).Hintf(`give it "cli" or "tool" under operations`)
	default:
		st.via = via
	}
	if as := b.scalar(n.Get("as")); as != nil {
		b.checkIdentity(n.Get("as"))
		st.fill(func(r *core.Request, scope template.Scope) (err error) {
			r.As, err = as.Text(scope)
			return err
		})
	}
	if n.Get("key").Kind() >= source.List {
		b.Text(n.Get("key"))
	}
	if key := b.value(n.Get("key")); key != nil {
		st.fill(func(r *core.Request, scope template.Scope) error {
			value, err := key.Fill(scope)
			if r.Key.None = value == nil || value == ""; !r.Key.None {
				r.Key.Value = jsonv.Text(value)
			}
			return err
		})
	}
}

func (b *builder) until(st *step, n *source.Node) {
	if n == nil || !b.Is(n, source.Map) {
		return
	}
	if st.copies > 0 {
		b.Failf(n.KeyPos(), `a step cannot have both "until" and "parallel"`).Hintf("make it two steps")
	}
	st.within, st.every = b.Duration(n.Get("within"), 5*time.Second), b.Duration(n.Get("every"), 100*time.Millisecond)
	st.until = b.expectation(st, n, "within", "every")
	switch st.until.base.AnyClass = true; {
	case !slices.ContainsFunc(n.Kids(), func(k *source.Node) bool { return slices.Contains(expectKeys, k.Key()) }):
		st.until = st.expect // with no condition of its own, it waits for what the step expects
	case st.until.kinds && !st.expect.kinds:
		st.expect.base.AnyClass = true // a step that waits for an error does not then want a success
	}
}

func (b *builder) save(n *source.Node) save {
	b.Check(n.KeyPos(), template.CheckName(n.Key()))
	s := save{name: n.Key(), from: b.Text(n), where: n.KeyPos()}
	kind, rest, _ := strings.Cut(s.from, ":")
	switch {
	case kind == "header" && strings.TrimSpace(rest) != "":
		s.header = strings.TrimSpace(rest)
	case kind == "text":
		var err error
		s.pattern, err = parsePattern(rest)
		b.Check(n.Pos(), err)
	case strings.HasPrefix(s.from, "$"):
		s.path = b.path(s.from, n.Pos())
	case n.Given() && n.Kind() < source.List:
		b.Failf(n.Pos(), "nothing can be saved from %q", s.from).Hintf(`use a path such as $.id, "header:Location" or "text:REGEX"`)
	}
	return s
}
