package reference

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// KeyArgument carries the idempotency key over MCP.
const KeyArgument = "idempotency_key"

// A Sender takes a tool call to the API. It is given the call for its headers.
type Sender func(context.Context, *mcp.CallToolRequest, *Operation, Input) *Answer

// Tools offers an API's operations over MCP.
type Tools struct {
	Name       string
	Operations []*Operation
	Reject     Rejecter
	Send       Sender
	// StructuredErrors puts the envelope in structuredContent as well as in the text.
	StructuredErrors bool
}

// Server returns an MCP server with a tool for each operation that names one.
func (t Tools) Server() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: t.Name, Version: "1"}, nil)
	for _, op := range t.Operations {
		if op.Tool == "" {
			continue
		}
		tool := &mcp.Tool{Name: op.Tool, Description: op.Summary, InputSchema: op.inputSchema(), OutputSchema: op.outputSchema()}
		// The SDK's typed AddTool would validate first, and answer without our envelope.
		server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			in, violations := op.readArguments(request.Params.Arguments)
			if len(violations) > 0 {
				return t.result(t.Reject.invalid(violations)), nil
			}
			return t.result(t.Send(ctx, request, op, in)), nil
		})
	}
	return server
}

func (t Tools) result(a *Answer) *mcp.CallToolResult {
	body := a.Body
	if len(body) == 0 {
		body = []byte("{}") // a tool with an output schema must give a value
	}
	result := &mcp.CallToolResult{IsError: a.Failed(), Content: []mcp.Content{&mcp.TextContent{Text: string(body)}}}
	if json.Valid(body) && (!a.Failed() || t.StructuredErrors) {
		result.StructuredContent = json.RawMessage(body)
	}
	return result
}

// readArguments splits a tool's arguments into parameters, key and body. It
// judges the first two itself, because a URL or a header would lose their types.
func (op *Operation) readArguments(raw json.RawMessage) (Input, []Violation) {
	var arguments Object
	if len(raw) > 0 && json.Unmarshal(raw, &arguments) != nil {
		return Input{}, []Violation{{"arguments", "must be of type object"}}
	}
	schema := op.outsideBody()
	outside, body := Object{}, Object{}
	for name, value := range arguments {
		if schema.Properties[name] != nil || op.Body == nil {
			outside[name] = value
		} else {
			body[name] = value
		}
	}
	if violations := schema.check("", outside); len(violations) > 0 {
		return Input{}, violations
	}

	in := Input{Params: map[string]string{}}
	for name, value := range outside {
		switch v := value.(type) {
		case string:
			in.Params[name] = v
		case float64:
			in.Params[name] = strconv.FormatFloat(v, 'f', -1, 64)
		}
	}
	in.Key = in.Params[KeyArgument]
	if op.Body != nil {
		in.Body = encode(body)
	}
	return in, nil
}

// outsideBody describes the arguments that are not fields of the body.
func (op *Operation) outsideBody() *Schema {
	s := op.paramSchema()
	if op.Key != KeyIgnored {
		s.Properties[KeyArgument] = Matching(`^[!-~]{1,255}$`)
	}
	return s
}

func (op *Operation) inputSchema() *Schema {
	s := op.outsideBody()
	if op.Body != nil {
		maps.Copy(s.Properties, op.Body.Properties)
		s.Required = slices.Concat(s.Required, op.Body.Required)
	}
	return s
}

func (op *Operation) outputSchema() Object {
	var shapes []any
	for _, shape := range op.Answers {
		s, err := shape(nil)
		if err != nil { // a mistake in our own types, on which the SDK would panic too
			panic(fmt.Errorf("the answer of %s has no schema: %w", op.ID, err))
		}
		shapes = append(shapes, s)
	}
	if shapes == nil {
		return Object{"type": "object"}
	}
	return Object{"type": "object", "anyOf": shapes}
}
