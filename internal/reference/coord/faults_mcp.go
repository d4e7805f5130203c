package coord

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	ref "github.com/conform/conform/internal/reference"
)

// An mcpHook breaks a promise of the MCP server. The zero hook breaks none.
type mcpHook struct {
	tools ref.ToolHook
	line  func([]byte) []byte // for what the SDK would refuse to send
}

func (h mcpHook) wrap(stdout io.WriteCloser) io.WriteCloser {
	if h.line == nil {
		return stdout
	}
	return lineEditor{stdout, h.line}
}

// A lineEditor relies on the SDK to write each message in one call.
type lineEditor struct {
	io.WriteCloser
	edit func([]byte) []byte
}

func (w lineEditor) Write(line []byte) (int, error) {
	if _, err := w.WriteCloser.Write(w.edit(line)); err != nil {
		return 0, err
	}
	return len(line), nil
}

func onCode(c code, edit ref.ResultEdit) mcpHook {
	return mcpHook{tools: ref.RewriteResult("error.code", string(c), edit)}
}

// reportsHealth finds the results of doctor, and not its schema in the list of tools.
func reportsHealth(line []byte) bool { return bytes.Contains(line, []byte(`"enforcement_gaps":[`)) }

func mcpFaults() []ref.Defect[mcpHook] {
	return []ref.Defect[mcpHook]{{
		Name: "mcp-error-unflagged", Rule: "mcp/is-error", Summary: "NOT_FOUND comes without isError",
		Hook: onCode(notFound, ref.IsError(false)),
	}, {
		Name: "mcp-protocol-error", Rule: "mcp/is-error", Summary: "UNAUTHORIZED is a JSON-RPC error in place of a result",
		Hook: onCode(unauthorized, func(*mcp.CallToolResult) error {
			return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: string(unauthorized)}
		}),
	}, {
		Name: "mcp-code-lost", Rule: "mcp/keeps-code", Summary: "NOT_FOUND keeps only its message",
		Hook: onCode(notFound, ref.MessageOnly),
	}, {
		Name: "mcp-pause-is-error", Rule: "refusal/status", Summary: "an ask pause sets isError",
		Hook: mcpHook{tools: ref.RewriteResult("needs_you", true, ref.IsError(true))},
	}, {
		Name: "mcp-output-drifts", Rule: "mcp/output-schema", Summary: "a grant has a field that its output schema forbids",
		Hook: mcpHook{tools: ref.RewriteResult("granted", true, ref.SetStructured("policy", "default"))},
	}, {
		Name: "mcp-tool-missing", Rule: "mcp/tool-exists", Summary: "there is no tool review_task",
		Hook: mcpHook{tools: ref.WithoutTool("review_task")},
	}, {
		Name: "mcp-logs-to-stdout", Rule: "mcp/stdout", Summary: "doctor prints a log line among the messages",
		Hook: mcpHook{line: func(line []byte) []byte {
			if !reportsHealth(line) {
				return line
			}
			return append([]byte("doctor: all checks done\n"), line...)
		}},
	}, {
		Name: "mcp-null-result", Rule: "mcp/answered", Summary: "doctor answers with a null result",
		Hook: mcpHook{line: func(line []byte) []byte {
			var message struct {
				ID json.RawMessage `json:"id"`
			}
			if !reportsHealth(line) || json.Unmarshal(line, &message) != nil {
				return line
			}
			return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":null}`+"\n", message.ID)
		}},
	}}
}
