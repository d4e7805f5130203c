package rules

import (
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

func mcpRules() []*Rule {
	return []*Rule{mcpIsError, mcpKeepsCode, mcpOutputSchema, mcpStdout, mcpToolExists, mcpAnswered}
}

var mcpIsError = &Rule{
	ID: "mcp/is-error", Level: core.Error,
	Demands: "An error of a listed tool is a result with `isError`, not an ordinary result and not a JSON-RPC error. For invalid arguments, -32602 only warns.",
	Source:  "MCP, Tools: Error Handling",
	Remedy:  "Return the error as the tool's result, where a model can read it.",
	Exchange: func(s *Subject) []core.Finding {
		switch m := s.MCP; {
		case m == nil:
		case m.InvalidArguments() && m.Listed:
			if m.Revision < "2025-11-25" { // either channel was right before
				return nil
			}
			return []core.Finding{{Level: core.Warning, Want: "a result with isError for invalid arguments", Got: Outcome(s.Contract, s.Exchange)}}
		case m.RPCError != nil && m.Listed:
			return found("a result with isError", Outcome(s.Contract, s.Exchange), s.Contract.MCP.Where)
		case s.disguised != nil || s.Class == core.Failure && !s.Flagged:
			return found("isError with the error envelope", "an ordinary result with "+strings.Join(append(s.disguised, s.Codes...), ", "), s.Contract.Envelope.Where)
		}
		return nil
	},
}

var mcpKeepsCode = &Rule{
	ID: "mcp/keeps-code", Level: core.Error,
	Demands: "A result with `isError` holds the error's code, where `mcp.errors` says.",
	Source:  "x-conform.mcp.errors",
	Remedy:  "Put the envelope in `structuredContent`, or as JSON in the first text block.",
	Exchange: func(s *Subject) []core.Finding {
		c := s.Contract
		if s.MCP == nil || s.Class != core.Failure || !s.MCP.IsResult() || s.Codes != nil ||
			c.MCP.Prose == nil && (c.MCP.Errors == contract.None || !c.ShowsCodes()) {
			return nil
		}
		where := c.MCP.Where
		if c.Envelope != nil {
			where = where.Or(c.Envelope.Code.Where)
		}
		return found("the error's code in the result", text(s.Exchange), where)
	},
}

var mcpOutputSchema = &Rule{
	ID: "mcp/output-schema", Level: core.Error,
	Demands: "If a tool declares an `outputSchema`, each result that is no error has `structuredContent` that fits it.",
	Source:  "MCP, Tools: Output Schema",
	Remedy:  "Change the result or the schema. A refusal is an ordinary result, so the schema must allow it.",
	Exchange: func(s *Subject) []core.Finding {
		switch {
		case s.MCP == nil || s.MCP.Output == nil || s.Flagged:
			return nil
		case !s.MCP.Structured:
			return found("structuredContent, as "+s.MCP.Tool+" declares an outputSchema", "only "+text(s.Exchange), core.Pos{})
		}
		return s.check(s.MCP.Output, s.Content.Value)
	},
}

var mcpStdout = &Rule{
	ID: "mcp/stdout", Level: core.Error,
	Demands: "A stdio server writes only protocol messages to stdout, one a line.",
	Source:  "MCP, Transports: stdio",
	Remedy:  "Log to stderr.",
	Exchange: func(s *Subject) []core.Finding {
		if s.MCP == nil {
			return nil
		}
		return junk(s.MCP.Junk)
	},
}

func junk(lines []string) []core.Finding {
	if len(lines) == 0 {
		return nil
	}
	return found("only protocol messages on stdout", jsonv.Encode(lines[0]), core.Pos{})
}

// LateJunk judges the lines that a server printed after its last answer.
func LateJunk(lines []string) []core.Finding { return mcpStdout.claim(junk(lines)) }

var mcpToolExists = &Rule{
	ID: "mcp/tool-exists", Level: core.Error,
	Demands: "`tools/list` names every tool that the contract binds.",
	Source:  "x-conform.operations.*.tool",
	Remedy:  "Register the tool, or correct the binding.",
	Exchange: func(s *Subject) []core.Finding {
		if s.MCP == nil || s.Op == nil || !s.Request.AsDefault() { // other callers may be shown fewer tools
			return nil
		}
		return unlisted(s.Op, s.Exchange)
	},
}

func unlisted(op *contract.Operation, x *core.Exchange) []core.Finding {
	if x.MCP.Listed || x.MCP.HTTPStatus != 0 {
		return nil
	}
	return found("the tool "+x.MCP.Tool+" in tools/list", "no such tool", op.Tool.Where)
}

// ToolExists judges the look-up of a tool that is not to be called.
func ToolExists(op *contract.Operation, x *core.Exchange) []core.Finding {
	return mcpToolExists.claim(unlisted(op, x))
}

var mcpAnswered = &Rule{
	ID: "mcp/answered", Level: core.Error,
	Demands: "A server answers each tool call within the timeout, with a well-formed result or error of at most 64 MiB.",
	Source:  "JSON-RPC 2.0 §5; MCP, Tools: Calling Tools",
	Remedy:  "Look for a crash or a wait in the tool's handler.",
	Exchange: func(s *Subject) []core.Finding {
		if s.MCP == nil || s.Silence+s.Unreadable == "" {
			return nil
		}
		return found("a result or an error", s.Silence+s.Unreadable, core.Pos{})
	},
}
