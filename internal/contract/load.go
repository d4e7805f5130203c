package contract

import (
	"cmp"
	"io/fs"
	"math"

	"golang.org/x/net/http/httpguts"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

const blockKey = "x-conform"

// DefaultKeyHeader carries idempotency keys unless the contract says otherwise.
const DefaultKeyHeader = "Idempotency-Key"

type loader struct {
	source.Checker
	contract *Contract
	files    fs.FS
	rules    []string
}

// Load reads the x-conform block of a spec or, in its place, the separate one.
// rules are the ids that may be waived.
func Load(doc *spec.Document, separate *source.Node, files fs.FS, rules []string) (*Contract, error) {
	c := &Contract{Spec: doc, Schemes: doc.Schemes(), codes: map[string]*Code{}, operations: map[string]*Operation{}}
	l := &loader{contract: c, files: files, rules: rules}
	block := cmp.Or(unwrap(separate), doc.Root.Get(blockKey))
	if block != nil {
		var err error
		if block, err = l.extend(block); err != nil {
			return nil, err
		}
	}
	l.Fields(block, "extends", "envelope", "codes", "refusals", "answers", "maxBodyBytes", "certify",
		"idempotency", "cli", "mcp", "operations")
	// Later parts name the codes and the operations of earlier ones.
	c.Envelope = l.envelope(block.Get("envelope"))
	l.codes(block.Get("codes"))
	l.mcp(block.Get("mcp"))
	l.cli(block.Get("cli"))
	l.operations(block.Get("operations"))
	l.refusals(block.Get("refusals"))
	l.idempotency(block.Get("idempotency"))
	c.Answers = l.answers(block.Get("answers"))
	c.MaxBodyBytes = l.Int(block.Get("maxBodyBytes"), 1, math.MaxInt)
	l.Fields(block.Get("certify"), "minCoverage")
	c.MinCoverage = ReadFloor(&l.Checker, block.Get("certify").Get("minCoverage"))
	return c, l.Err()
}

func stated[T any](n *source.Node, read func(*source.Node) T) Stated[T] {
	if n == nil {
		return Stated[T]{}
	}
	return Stated[T]{read(n), n.KeyPos()}
}

func (l *loader) numbers(n *source.Node, least, most int) Stated[[]int] {
	return stated(n, func(n *source.Node) []int {
		var numbers []int
		for _, item := range l.OneOrMore(n) {
			numbers = append(numbers, l.Int(item, least, most))
		}
		return numbers
	})
}

func (l *loader) schema(n *source.Node) *schema.Schema {
	return l.contract.Spec.Schemas.Inline(&l.Checker, n)
}

func (l *loader) envelope(n *source.Node) *Envelope {
	if !l.Fields(n, "schema", "mediaType", "code", "message", "retryable", "requestId", "when") {
		return nil
	}
	path := func(key string) Stated[*jsonv.Path] {
		if p := l.Path(n.Get(key)); p != nil {
			return Stated[*jsonv.Path]{p, n.Get(key).KeyPos()}
		}
		return Stated[*jsonv.Path]{}
	}
	return &Envelope{
		Schema:    l.schema(n.Get("schema")),
		MediaType: stated(n.Get("mediaType"), func(n *source.Node) string { return spec.BareType(l.Text(n)) }),
		Code:      path("code"), Message: path("message"), Retryable: path("retryable"), RequestID: path("requestId"),
		When:  l.condition(n.Get("when")),
		Where: n.KeyPos(),
	}
}

func (l *loader) condition(n *source.Node) Condition {
	var condition Condition
	for _, member := range l.Map(n) {
		term := Term{Path: l.ParsePath(member.Key(), member.KeyPos())}
		for _, item := range l.OneOrMore(member) {
			term.AnyOf = append(term.AnyOf, item.Value())
		}
		condition = append(condition, term)
	}
	if n != nil && n.Kind() != source.List && len(n.Kids()) == 0 && n.Text() == "" {
		l.Failf(n.Pos(), `"when" is empty`).Hintf("give it a path and a value, as in {$.ok: false}")
	}
	return condition
}

func (l *loader) codes(table *source.Node) {
	l.contract.CodesWhere = table.KeyPos()
	for _, n := range l.Map(table) {
		l.Fields(n, "status", "exit", "retryable", "reserved", "generic", "schema")
		row := &Code{
			Name:      n.Key(),
			Status:    l.numbers(n.Get("status"), 100, 599),
			Exit:      l.numbers(n.Get("exit"), 0, 255),
			Retryable: stated(n.Get("retryable"), l.Bool),
			Reserved:  stated(n.Get("reserved"), l.Bool),
			Generic:   stated(n.Get("generic"), l.Bool),
			Schema:    l.schema(n.Get("schema")),
			Where:     n.KeyPos(),
		}
		// A row on one line is quoted whole, so point at its start.
		for _, where := range []*core.Pos{&row.Status.Where, &row.Exit.Where, &row.Retryable.Where, &row.Reserved.Where, &row.Generic.Where} {
			if where.File == row.Where.File && where.Line == row.Where.Line {
				*where = row.Where
			}
		}
		l.contract.Codes, l.contract.codes[row.Name] = append(l.contract.Codes, row), row
	}
}

func (l *loader) refusals(table *source.Node) {
	for _, n := range l.Map(table) {
		if !l.Is(n, source.Map) {
			continue
		}
		l.Fields(n, "operations", "when", "schema")
		r := &Refusal{Name: n.Key(), When: l.condition(l.Need(n, "when")), Schema: l.schema(n.Get("schema")), Where: n.KeyPos()}
		for _, name := range l.OneOrMore(n.Get("operations")) {
			if op, err := l.contract.Find(l.Text(name)); l.Check(name.Pos(), err) {
				r.Operations = append(r.Operations, op.Name)
			}
		}
		l.contract.Refusals = append(l.contract.Refusals, r)
	}
}

func (l *loader) idempotency(n *source.Node) {
	l.Fields(n, "header", "field", "quoted", "flag", "argument", "ignore", "scope")
	keys := &l.contract.Idempotency
	*keys = Idempotency{
		Header: l.Text(n.Get("header")), Quoted: l.Bool(n.Get("quoted")),
		Flag: l.Text(n.Get("flag")), Argument: l.Text(n.Get("argument")),
		Private: stated(n.Get("scope"), func(n *source.Node) bool { return l.Choice(n, "identity", "global") == "identity" }),
		Where:   n.KeyPos(),
	}
	if field := l.Path(n.Get("field")); field != nil {
		// A field replaces the header of a preset.
		if keys.Header, keys.Field = "", field.Fixed(); len(keys.Field) == 0 {
			l.Failf(n.Get("field").Pos(), `"field" must name one field of the body`).Hintf("as in $.idempotency_key")
		}
	} else if keys.Header = cmp.Or(keys.Header, DefaultKeyHeader); !httpguts.ValidHeaderFieldName(keys.Header) {
		l.Failf(n.Get("header").Pos(), "%q is not a header's name", keys.Header)
	}
	for _, item := range l.List(n.Get("ignore")) {
		keys.Ignore = append(keys.Ignore, l.Path(item))
	}
}

func (l *loader) cli(n *source.Node) {
	l.Fields(n, "errors", "usage", "interrupted", "backend", "unreachable")
	backend := n.Get("backend")
	if l.Fields(backend, "env", "flag") && len(backend.Kids()) != 1 {
		l.Failf(backend.Pos(), `"backend" takes either "env" or "flag"`)
	}
	l.contract.CLI = CLI{
		Errors:      cmp.Or(l.Choice(n.Get("errors"), Stderr, Stdout, None), Stderr),
		Usage:       l.numbers(n.Get("usage"), 0, 255),
		Interrupted: l.numbers(n.Get("interrupted"), 0, 255),
		BackendEnv:  l.Text(backend.Get("env")),
		BackendFlag: l.Text(backend.Get("flag")),
		Unreachable: stated(n.Get("unreachable"), func(n *source.Node) string {
			if code := l.Text(n); !l.contract.Knows(code) {
				l.Failf(n.Pos(), "unknown code %q", code).Suggest(code, l.contract.CodeNames())
			}
			return n.Text()
		}),
		Where: n.KeyPos(),
	}
}

func (l *loader) mcp(n *source.Node) {
	l.Fields(n, "errors")
	errors, mcp := n.Get("errors"), &l.contract.MCP
	mcp.Where = errors.KeyPos()
	if errors.Kind() != source.Map {
		mcp.Errors = cmp.Or(l.Choice(errors, InJSON, None), InJSON)
		return
	}
	l.Fields(errors, "code")
	code := l.Need(errors, "code")
	prose, err := schema.ParsePattern(l.Text(code))
	l.Check(code.Pos(), err)
	mcp.Errors, mcp.Prose = None, prose
}
