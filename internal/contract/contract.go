// Package contract reads the promises that OpenAPI cannot state, the x-conform
// block, and classifies answers by them.
package contract

import (
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/template"
)

// A Contract is a spec with its x-conform block. Either may be empty.
type Contract struct {
	Spec    *spec.Document
	Schemes map[string]*openapi3.SecurityScheme
	Files   []*core.File // where the block is written, with all that it extends

	Envelope     *Envelope
	Codes        []*Code
	CodesWhere   core.Pos
	Refusals     []*Refusal
	Answers      map[Situation]Promise
	MaxBodyBytes int
	MinCoverage  Floor // for a certificate
	Idempotency  Idempotency
	CLI          CLI
	MCP          MCP
	Operations   []*Operation

	codes      map[string]*Code
	operations map[string]*Operation
}

// A Stated is a value with the place that states it. It is unset if Where is nowhere.
type Stated[T any] struct {
	Value T
	Where core.Pos
}

// Set reports whether the contract states the value.
func (s Stated[T]) Set() bool { return s.Where.File != nil }

// An Envelope is the shape of every error.
type Envelope struct {
	Schema                              *schema.Schema
	MediaType                           Stated[string]
	Code, Message, Retryable, RequestID Stated[*jsonv.Path]
	When                                Condition
	Where                               core.Pos
}

// AnyCode is the row of the codes that the table does not list.
const AnyCode = "*"

// A Code is a row of the table of error codes.
type Code struct {
	Name              string
	Status, Exit      Stated[[]int]
	Retryable         Stated[bool]
	Reserved, Generic Stated[bool]
	Schema            *schema.Schema
	Where             core.Pos
}

// A Refusal is a "no" that is answered as a success.
type Refusal struct {
	Name       string
	Operations []string // empty means all
	When       Condition
	Schema     *schema.Schema
	Where      core.Pos
}

// Covers reports whether the operation may answer with the refusal.
func (r *Refusal) Covers(operation string) bool {
	return len(r.Operations) == 0 || slices.Contains(r.Operations, operation)
}

// Idempotency says how keys travel.
type Idempotency struct {
	Header   string
	Field    jsonv.Location // in the body, in place of Header
	Quoted   bool
	Flag     string
	Argument string
	Ignore   []*jsonv.Path
	Private  Stated[bool] // a key belongs to its caller
	Where    core.Pos
}

// Travels reports whether a surface has a place for an operation's key.
func (i *Idempotency) Travels(surface core.Surface, op *Operation) bool {
	switch surface {
	case core.CLI:
		return i.Flag != "" || op.Binds("key") || i.Field != nil && (op.Binds("body") || op.Binds("body."+i.Field[0].Name))
	case core.MCP:
		return i.Argument != "" || i.Field != nil
	default:
		return true
	}
}

// CLI holds the promises of a command line.
type CLI struct {
	Errors      string // stderr, stdout or none
	Usage       Stated[[]int]
	Interrupted Stated[[]int]
	BackendEnv  string
	BackendFlag string
	Unreachable Stated[string]
	Where       core.Pos
}

// The values of "errors" under "cli" and "mcp".
const (
	Stderr = "stderr"
	Stdout = "stdout"
	InJSON = "json"
	None   = "none"
)

// MCP holds the promises of an MCP server.
type MCP struct {
	Errors string          // json, or none if there is no envelope
	Prose  *schema.Pattern // finds the code in an error's text
	Where  core.Pos
}

// An Operation is an operation of the spec with what the contract adds to it.
type Operation struct {
	*spec.Operation

	Idempotent  Stated[bool]
	KeyRequired bool
	Witness     *Witness
	Example     *Example
	Command     []*template.Value
	Tool        Stated[string]
	Answers     map[Situation]Promise
	Waive       core.Waivers

	ReadOnly, Probe, Exclude bool
}

// Reads reports whether calling the operation changes nothing.
func (op *Operation) Reads() bool { return op.ReadOnly || spec.IsSafe(op.Method) }

// On reports whether a surface binds the operation.
func (op *Operation) On(surface core.Surface) bool {
	switch surface {
	case core.CLI:
		return op.Command != nil
	case core.MCP:
		return op.Tool.Set()
	default:
		return true
	}
}

// Binds reports whether the operation's command line has this reference.
func (op *Operation) Binds(name string) bool {
	return slices.ContainsFunc(op.Command, func(word *template.Value) bool {
		return slices.ContainsFunc(word.Refs(), func(ref *template.Ref) bool { return ref.Name == name })
	})
}

// Takes reports whether the command line has a place for a parameter, or for a
// field of the body. part is "params" or "body".
func (op *Operation) Takes(part, name string) bool {
	return slices.ContainsFunc(op.Command, func(word *template.Value) bool {
		return slices.ContainsFunc(word.Refs(), func(ref *template.Ref) bool {
			return ref.Head == part && (len(ref.Tail) == 0 || ref.Tail[0] == name || strings.Join(ref.Tail, ".") == name)
		})
	})
}

// A Witness is a read that counts an operation's effects.
type Witness struct {
	Call         *Operation
	Params       *template.Value
	Count, Value *jsonv.Path
	Where        core.Pos
}

// An Example is a request that works.
type Example struct {
	Params, Body *template.Value
	Headers      template.TextMap
	Where        core.Pos
}

// Empty reports whether there is neither a spec nor a block.
func (c *Contract) Empty() bool { return c.Spec.Root == nil && len(c.Files) == 0 }

// Operation returns the operation whose Name this is, or nil.
func (c *Contract) Operation(name string) *Operation { return c.operations[name] }

// Find returns the operation that a user calls by this id or route.
func (c *Contract) Find(name string) (*Operation, error) {
	op, err := c.Spec.Find(name)
	if err != nil {
		return nil, err
	}
	return c.operations[op.Name], nil
}

// Match returns the operation that serves an HTTP request, or nil.
func (c *Contract) Match(method, target string) *Operation {
	if op := c.Spec.Match(method, target); op != nil {
		return c.operations[op.Name]
	}
	return nil
}

// Row returns the row that governs a code, or nil.
func (c *Contract) Row(code string) *Code {
	if row := c.codes[code]; row != nil {
		return row
	}
	return c.codes[AnyCode]
}

// Knows reports whether the table allows a code. An empty table allows all.
func (c *Contract) Knows(code string) bool {
	return len(c.Codes) == 0 || c.Row(code) != nil || code == blankProblem && c.Envelope.typed()
}

// CodeNames returns the codes that the table lists.
func (c *Contract) CodeNames() []string {
	var names []string
	for _, row := range c.Codes {
		if row.Name != AnyCode {
			names = append(names, row.Name)
		}
	}
	return names
}

// Refusal returns the refusal of this name, or nil.
func (c *Contract) Refusal(name string) *Refusal {
	for _, r := range c.Refusals {
		if r.Name == name {
			return r
		}
	}
	return nil
}

// RefusalNames returns the names of the refusals.
func (c *Contract) RefusalNames() []string {
	var names []string
	for _, r := range c.Refusals {
		names = append(names, r.Name)
	}
	return names
}

// GivesStatus reports whether any row of the table has this status.
func (c *Contract) GivesStatus(status int) bool {
	return slices.ContainsFunc(c.Codes, func(row *Code) bool { return slices.Contains(row.Status.Value, status) })
}
