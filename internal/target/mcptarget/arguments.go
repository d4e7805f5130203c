package mcptarget

import (
	"maps"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/wire"
)

// toolOf returns a call as a tool call, or a skip if that cannot say all of it.
func toolOf(keys *contract.Idempotency, call *target.Call) (tool core.Tool, err error) {
	tool.Arguments = map[string]any{}
	switch {
	case call.Abandon:
		return tool, core.Skipf("a tool call has no connection of its own to close")
	case len(call.Headers) > 0:
		return tool, core.Skipf("a tool cannot be given the header %s", jsonv.Keys(call.Headers)[0])
	case call.Key != "" && !keys.Travels(core.MCP, call.Op):
		return tool, core.Skipf("a tool cannot be given a key: the contract has no idempotency.argument")
	case call.Tool != nil:
		tool.Name, tool.Lookup = call.Tool.Name, call.Tool.Lookup
		maps.Copy(tool.Arguments, call.Tool.Arguments)
	case !call.Op.On(core.MCP):
		return tool, core.Skipf("the contract binds no tool to %s", call.Op.Name)
	default:
		tool.Name = call.Op.Tool.Value
		if tool.Arguments, err = merged(call); err != nil {
			return tool, err
		}
	}
	if call.Key != "" {
		field := keys.Field
		if keys.Argument != "" {
			field = jsonv.Location{}.Field(keys.Argument)
		}
		tool.Arguments, _ = target.WithKey(&core.Body{Value: tool.Arguments}, field, call).Value.(map[string]any)
	}
	return tool, nil
}

// merged returns a call's parameters and its body's fields as one object.
func merged(call *target.Call) (map[string]any, error) {
	arguments := call.PlainParams()
	for _, name := range call.Op.Template.Names() {
		if err := wire.CheckPathValue(name, arguments[name]); err != nil {
			return nil, err
		}
	}
	if call.Body == nil {
		return arguments, nil
	}
	fields, isObject := call.Body.Value.(map[string]any)
	if !isObject || call.Body.Raw != nil || call.Body.MediaType != "" && !spec.IsJSON(spec.BareType(call.Body.MediaType)) {
		return nil, core.Skipf("a tool takes a body only as the fields of a JSON object")
	}
	for name, value := range fields {
		if param, both := arguments[name]; both && !jsonv.Equal(param, value) {
			return nil, core.Skipf("%q is both a parameter and a field of the body, and a tool has one argument of that name", name)
		}
		arguments[name] = value
	}
	return arguments, nil
}
