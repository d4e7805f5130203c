package coord

import (
	"net/http"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	ref "github.com/conform/conform/internal/reference"
)

const (
	maxTitle    = 120
	maxRevision = 1_000_000
)

// operations is the one table from which the daemon, the CLI and the MCP
// server are built. The last two never run a handler, so they pass nil.
func operations(d *daemon) []*ref.Operation {
	return slices.Concat(taskOperations(d), leaseOperations(d), policyOperations(d))
}

func resourceName() *ref.Schema { return ref.Matching(`^[A-Za-z0-9][A-Za-z0-9._/-]{0,199}$`) }

func taskOperations(d *daemon) []*ref.Operation {
	var (
		id       = ref.Param{Name: "id", In: ref.InPath, Schema: ref.Matching(`^t_[0-9a-f]{16}$`)}
		title    = ref.Text(1, maxTitle)
		priority = ref.Integer(1, 5)
		state    = ref.OneOf(stateOpen, stateBlocked, stateDone)
		digest   = ref.Matching(`^[0-9a-f]{12}$`)
		aTask    = []ref.Shape{jsonschema.For[task]}
	)
	return []*ref.Operation{{
		ID: "listTasks", Summary: "List the tasks, oldest first.", Command: "task list", Tool: "list_tasks",
		Method: http.MethodGet, Path: "/v1/tasks", Handle: d.locked(d.listTasks),
		Params: []ref.Param{
			{Name: "state", In: ref.InQuery, Schema: state},
			{Name: "limit", In: ref.InQuery, Schema: ref.Integer(1, 100)},
		},
		Answers: []ref.Shape{jsonschema.For[taskList]},
	}, {
		ID: "createTask", Summary: "Create a task.", Command: "task create", Tool: "create_task",
		Method: http.MethodPost, Path: "/v1/tasks", Handle: d.locked(d.createTask), Key: ref.KeyOptional,
		Body: ref.Record(ref.Fields{
			"title": title, "priority": priority, "due": ref.Formatted("date"), "labels": ref.List(ref.Text(1, 24), 5),
		}, "title"),
		Answers: aTask,
	}, {
		ID: "getTask", Summary: "Show a task.", Command: "task show", Tool: "get_task",
		Method: http.MethodGet, Path: "/v1/tasks/{id}", Handle: d.onTask(showTask),
		Params: []ref.Param{id}, Answers: aTask,
	}, {
		ID: "checkTask", Summary: "Read a task's revision without its body.",
		Method: http.MethodHead, Path: "/v1/tasks/{id}", Handle: d.onTask(showTask),
		Params: []ref.Param{id},
	}, {
		ID: "updateTask", Summary: "Change a task.", Command: "task update", Tool: "update_task",
		Method: http.MethodPatch, Path: "/v1/tasks/{id}", Handle: d.onTask(d.updateTask),
		Params: []ref.Param{id},
		Body: ref.Record(ref.Fields{
			"title": title, "priority": priority, "state": state, "depends_on": ref.List(id.Schema, 10),
			"artifact": digest, "checks": ref.OneOf(checksPassed, checksFailed), "revision": ref.Integer(1, maxRevision),
		}),
		Answers: aTask,
	}, {
		ID: "deleteTask", Summary: "Delete a task.", Command: "task delete", Tool: "delete_task",
		Method: http.MethodDelete, Path: "/v1/tasks/{id}", Handle: d.onTask(d.deleteTask),
		Params: []ref.Param{id},
	}, {
		ID: "claimTask", Summary: "Become a task's holder.", Command: "task claim", Tool: "claim_task",
		Method: http.MethodPost, Path: "/v1/tasks/{id}/claim", Handle: d.onTask(d.claimTask),
		Params: []ref.Param{id}, Answers: aTask,
	}, {
		ID: "reviewTask", Summary: "Approve a task or ask for changes.", Command: "task review", Tool: "review_task",
		Method: http.MethodPost, Path: "/v1/tasks/{id}/review", Handle: d.onTask(d.reviewTask),
		Params:  []ref.Param{id},
		Body:    ref.Record(ref.Fields{"verdict": ref.OneOf("request_changes", approve), "artifact": digest}, "verdict"),
		Answers: aTask,
	}, {
		ID: "waitForTask", Summary: "Wait until a task is in a state.", Command: "task wait", Tool: "wait_for_task",
		Method: http.MethodGet, Path: "/v1/tasks/{id}/wait", Handle: d.waitForTask,
		Params: []ref.Param{
			id,
			{Name: "state", In: ref.InQuery, Required: true, Schema: state},
			{Name: "cursor", In: ref.InQuery, Schema: ref.Integer(1, maxRevision)},
			{Name: "timeout_ms", In: ref.InQuery, Schema: ref.Integer(0, 5000)},
		},
		Answers: []ref.Shape{jsonschema.For[waitResult]},
	}}
}

func leaseOperations(d *daemon) []*ref.Operation {
	id := []ref.Param{{Name: "id", In: ref.InPath, Schema: ref.Matching(`^l_[0-9a-f]{16}$`)}}
	aLease := []ref.Shape{jsonschema.For[lease]}
	return []*ref.Operation{{
		ID: "createLease", Summary: "Take a lease on a resource.", Command: "lease take", Tool: "take_lease",
		Method: http.MethodPost, Path: "/v1/leases", Handle: d.locked(d.createLease), Key: ref.KeyRequired,
		Body:    ref.Record(ref.Fields{"resource": resourceName(), "mode": ref.OneOf(modeShared, modeExclusive)}, "resource", "mode"),
		Answers: aLease,
	}, {
		ID: "getLease", Summary: "Show a lease.", Command: "lease show", Tool: "get_lease",
		Method: http.MethodGet, Path: "/v1/leases/{id}", Handle: d.locked(d.getLease),
		Params: id, Answers: aLease,
	}, {
		ID: "releaseLease", Summary: "End a lease.", Command: "lease release", Tool: "release_lease",
		Method: http.MethodDelete, Path: "/v1/leases/{id}", Handle: d.locked(d.releaseLease),
		Params: id,
	}}
}

func policyOperations(d *daemon) []*ref.Operation {
	return []*ref.Operation{{
		ID: "admit", Summary: "Ask whether an action may go ahead.", Command: "admit", Tool: "admit",
		Method: http.MethodPost, Path: "/v1/admit", Handle: d.locked(d.admit),
		Body: ref.Record(ref.Fields{
			"action": ref.OneOf(actionWrite, actionDeploy, actionNetwork), "resource": resourceName(),
		}, "action", "resource"),
		Answers: []ref.Shape{jsonschema.For[admission]},
	}, {
		ID: "doctor", Summary: "Report the daemon's health.", Command: "doctor", Tool: "doctor",
		Method: http.MethodGet, Path: "/v1/doctor", Handle: d.locked(d.doctor),
		Params:  []ref.Param{{Name: versionHeader, In: ref.InHeader, Schema: ref.Integer(1, 99)}},
		Answers: []ref.Shape{jsonschema.For[health]},
	}}
}
