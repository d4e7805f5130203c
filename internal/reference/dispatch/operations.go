package dispatch

import (
	"maps"
	"net/http"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	ref "github.com/conform/conform/internal/reference"
)

const maxPhotos = 20

// operations is the one table from which the REST API and the MCP tools are built.
func operations(m *market) []*ref.Operation {
	var (
		capabilityName = ref.Matching(`^[a-z][a-z0-9_]{2,39}$`)
		id             = []ref.Param{{Name: "id", In: ref.InPath, Schema: ref.Matching(`^tsk_[0-9a-f]{16}$`)}}
		aTask          = []ref.Shape{jsonschema.For[task]}
	)
	quoteFields := ref.Fields{
		"capability":       capabilityName,
		"location":         ref.Record(ref.Fields{"lat": ref.Number(-90, 90), "lon": ref.Number(-180, 180)}, "lat", "lon"),
		"deadline_minutes": ref.Integer(5, 10080),
	}
	taskFields := ref.Fields{
		"spec":              ref.Record(ref.Fields{"subject": ref.Text(1, 200), "photos": ref.Integer(1, maxPhotos)}, "subject"),
		"mode":              ref.OneOf("sandbox", modeLive),
		"webhook_url":       ref.Formatted("uri"),
		"complete_after_ms": ref.Integer(0, 60000),
	}
	maps.Copy(taskFields, quoteFields)

	return []*ref.Operation{{
		ID: "listCapabilities", Summary: "List the kinds of task on offer.", Tool: "list_capabilities",
		Method: http.MethodGet, Path: "/v1/capabilities", Handle: listCapabilities, Public: true,
		Answers: []ref.Shape{jsonschema.For[capabilityList]},
	}, {
		ID: "getCapability", Summary: "Show one kind of task.", Tool: "get_capability",
		Method: http.MethodGet, Path: "/v1/capabilities/{capability}", Handle: getCapability,
		Params:  []ref.Param{{Name: "capability", In: ref.InPath, Schema: capabilityName}},
		Answers: []ref.Shape{jsonschema.For[capability]},
	}, {
		ID: "createQuote", Summary: "Price a task without ordering it. Check feasible.", Tool: "quote",
		Method: http.MethodPost, Path: "/v1/quotes", Handle: createQuote,
		Body:    ref.Record(quoteFields, "capability", "location"),
		Answers: []ref.Shape{jsonschema.For[quote]},
	}, {
		ID: "listTasks", Summary: "List the agent's tasks, oldest first.", Tool: "list_tasks",
		Method: http.MethodGet, Path: "/v1/tasks", Handle: m.listTasks,
		Params: []ref.Param{
			{Name: "state", In: ref.InQuery, Schema: ref.OneOf(stateQueued, stateCompleted, stateCancelled, stateDisputed)},
			{Name: "limit", In: ref.InQuery, Schema: ref.Integer(1, 100)},
		},
		Answers: []ref.Shape{jsonschema.For[taskList]},
	}, {
		ID: "createTask", Summary: "Order a task. Check created.", Tool: "create_task",
		Method: http.MethodPost, Path: "/v1/tasks", Handle: m.createTask, Key: ref.KeyOptional,
		Body:    ref.Record(taskFields, "capability", "location", "spec"),
		Answers: []ref.Shape{jsonschema.For[createdTask], jsonschema.For[refusedTask]},
	}, {
		ID: "getTask", Summary: "Show a task.", Tool: "get_task",
		Method: http.MethodGet, Path: "/v1/tasks/{id}", Handle: m.onTask(showTask),
		Params: id, Answers: aTask,
	}, {
		ID: "cancelTask", Summary: "Cancel a task that has no result yet.", Tool: "cancel_task",
		Method: http.MethodPost, Path: "/v1/tasks/{id}/cancel", Handle: m.onTask(cancelTask),
		Params: id, Answers: aTask,
	}, {
		ID: "disputeTask", Summary: "Dispute a result as " + strings.Join(disputeReasons(), " or ") + ".", Tool: "dispute_task",
		Method: http.MethodPost, Path: "/v1/tasks/{id}/dispute", Handle: m.disputeTask,
		// The handler checks the reason, since a wrong one has a code of its own.
		Body:   ref.Record(ref.Fields{"reason": ref.Text(1, 100), "note": ref.Text(1, 500)}, "reason"),
		Params: id, Answers: aTask,
	}}
}
