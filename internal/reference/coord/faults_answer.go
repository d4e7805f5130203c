package coord

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	ref "github.com/conform/conform/internal/reference"
)

type serverFault = ref.Defect[ref.Hook]

// stackTrace is what a careless recover handler would publish.
const stackTrace = "panic: runtime error: invalid memory address or nil pointer dereference\n\n" +
	"goroutine 42 [running]:\nmain.(*store).load(0x0)\n\t/src/coord/store.go:118 +0x1d\n" +
	"main.serve(0xc000112000)\n\t/src/coord/main.go:57 +0x8a\n"

// serverFaults builds the table anew for each daemon, since some hooks keep state.
func serverFaults(d *daemon) []serverFault {
	return slices.Concat(specFaults(), envelopeFaults(), codeFaults(), wireFaults(),
		inputFaults(), authFaults(), effectFaults(d), businessFaults(d))
}

func has(c code) ref.Match { return ref.Code(string(c)) }

// become swaps an answer for a well-formed error.
func become(c code) ref.Edit {
	return func(_ *ref.Call, a *ref.Answer) { *a = *fail(c, "The request was turned down.", nil) }
}

func specFaults() []serverFault {
	return []serverFault{{
		Name: "create-answers-202", Rule: "spec/status", Summary: "createTask answers 202, which is not documented",
		Hook: ref.Rewrite(ref.Success("createTask"), ref.Status(http.StatusAccepted)),
	}, {
		Name: "list-labelled-as-text", Rule: "spec/media-type", Summary: "listTasks calls its JSON text/plain",
		Hook: ref.Rewrite(ref.Success("listTasks"), ref.SetHeader("Content-Type", "text/plain")),
	}, {
		Name: "location-missing", Rule: "spec/header", Summary: "createLease leaves out the required Location",
		Hook: ref.Rewrite(ref.Success("createLease"), ref.DropHeader("Location")),
	}, {
		Name: "etag-unquoted", Rule: "spec/header", Summary: "the ETag of a HEAD answer does not fit its pattern",
		Hook: ref.Rewrite(ref.Success("checkTask"), ref.SetHeader("ETag", "1")),
	}, {
		Name: "revision-as-string", Rule: "spec/body", Summary: "updateTask gives the revision as a string",
		Hook: ref.Rewrite(ref.Success("updateTask"), ref.Set("revision", "2")),
	}, {
		Name: "second-read-loses-title", Rule: "spec/body", Summary: "a task has no title from its second read on",
		Hook: ref.Rewrite(ref.Again(ref.Success("getTask")), ref.Drop("title")),
	}, {
		Name: "unknown-lease-crashes", Rule: "spec/server-error", Summary: "reading a lease that does not exist gives 500",
		Hook: ref.Rewrite(ref.Failure("getLease", string(notFound)), become(internal)),
	}, {
		Name: "junk-after-json", Rule: "spec/json", Summary: "a log line follows the JSON of doctor",
		Hook: ref.Rewrite(ref.Success("doctor"), ref.Splice("}", "} served in 2ms")),
	}, {
		Name: "trailing-comma", Rule: "spec/json", Summary: "the JSON of a lease ends with a comma",
		Hook: ref.Rewrite(ref.Success("getLease"), ref.Splice("}", ",}")),
	}, {
		Name: "duplicate-key", Rule: "spec/clean-json", Summary: "doctor names its version twice",
		Hook: ref.Rewrite(ref.Success("doctor"), ref.Splice("{", `{"version":1,`)),
	}, {
		Name: "latin-1-title", Rule: "spec/clean-json", Summary: "a title holds a byte that is not UTF-8",
		Hook: ref.Rewrite(ref.Success("getTask"), ref.Splice(`"title":"`, "\"title\":\"\xe9")),
	}}
}

func envelopeFaults() []serverFault {
	return []serverFault{{
		Name: "envelope-extra-field", Rule: "envelope/shape", Summary: "BAD_REQUEST has a field that the envelope forbids",
		Hook: ref.Rewrite(has(badRequest), ref.Set("error.hint", "see the manual")),
	}, {
		Name: "router-answers-in-text", Rule: "envelope/shape", Summary: "an unknown route gets the router's plain-text 404",
		Hook: ref.Rewrite(ref.NoSuchPath, ref.Body("404 page not found\n"), ref.SetHeader("Content-Type", "text/plain")),
	}, {
		Name: "blank-message", Rule: "envelope/message", Summary: "NOT_FOUND has a message of one space",
		Hook: ref.Rewrite(has(notFound), ref.Set("error.message", " ")),
	}, {
		Name: "blank-request-id", Rule: "envelope/request-id", Summary: "UNAUTHORIZED is sent before a request id is assigned",
		Hook: ref.Rewrite(has(unauthorized), ref.Set("error.request_id", "")),
	}, {
		Name: "constant-request-id", Rule: "envelope/request-id-varies", Summary: "every error has the same request id",
		Hook: ref.Rewrite(ref.AnyFailure, ref.Set("error.request_id", "req-0")),
	}, {
		Name: "not-found-is-retryable", Rule: "retry/flag", Summary: "NOT_FOUND claims to be retryable",
		Hook: ref.Rewrite(has(notFound), ref.Set("error.retryable", true)),
	}, {
		Name: "overload-not-retryable", Rule: "retry/flag", Summary: "UNAVAILABLE claims not to be retryable", Scripted: true,
		Hook: ref.Rewrite(has(unavailable), ref.Set("error.retryable", false)),
	}, {
		Name: "trace-in-details", Rule: "leak/stack-trace", Summary: "NOT_FOUND carries a Go stack trace",
		Hook: ref.Rewrite(has(notFound), ref.Set("error.details", details{"cause": stackTrace})),
	}, {
		Name: "token-in-message", Rule: "leak/credential", Summary: "FORBIDDEN quotes the token that it turns down",
		Hook: ref.Rewrite(has(forbidden), func(c *ref.Call, a *ref.Answer) {
			a.Set("error.message", "The token "+bearer(c)+" may only read.")
		}),
	}}
}

func codeFaults() []serverFault {
	var incidents atomic.Int64
	paused := ref.Holding("needs_you", true)
	return []serverFault{{
		Name: "invented-code", Rule: "code/known", Summary: "getTask answers NO_SUCH_TASK, which is not in the table",
		Hook: ref.Rewrite(ref.Failure("getTask", string(notFound)), ref.Set("error.code", "NO_SUCH_TASK")),
	}, {
		Name: "pause-as-ask-pending", Rule: "code/reserved", Summary: "an ask pause is sent as the reserved ASK_PENDING",
		Hook: ref.Rewrite(paused, become(askPending)),
	}, {
		Name: "mismatch-as-422", Rule: "code/status", Summary: "IDEMPOTENCY_MISMATCH comes with 422",
		Hook: ref.Rewrite(has(idempotencyMismatch), ref.Status(http.StatusUnprocessableEntity)),
	}, {
		Name: "quarantine-as-503", Rule: "code/status", Summary: "RESOURCE_QUARANTINED comes with 503", Scripted: true,
		Hook: ref.Rewrite(has(resourceQuarantined), ref.Status(http.StatusServiceUnavailable)),
	}, {
		Name: "owned-without-holder", Rule: "code/schema", Summary: "TASK_OWNED does not name the holder", Scripted: true,
		Hook: ref.Rewrite(has(taskOwned), ref.Drop("error.details.holder")),
	}, {
		Name: "not-found-as-200", Rule: "code/disguised", Summary: "getTask sends its NOT_FOUND with 200",
		Hook: ref.Rewrite(ref.Failure("getTask", string(notFound)), ref.Status(http.StatusOK)),
	}, {
		Name: "internal-quotes-request", Rule: "code/generic", Summary: "INTERNAL names the resource that was asked for", Scripted: true,
		Hook: ref.Rewrite(has(internal), func(c *ref.Call, a *ref.Answer) {
			a.Set("error.message", "No row for "+c.Text("resource")+" in the lease table.")
		}),
	}, {
		Name: "internal-counts-incidents", Rule: "code/fixed-message", Summary: "INTERNAL has a new message each time", Scripted: true,
		Hook: ref.Rewrite(has(internal), func(_ *ref.Call, a *ref.Answer) {
			a.Set("error.message", fmt.Sprintf("The daemon failed (incident %d).", incidents.Add(1)))
		}),
	}, {
		Name: "pause-as-403", Rule: "refusal/status", Summary: "an ask pause comes with 403",
		Hook: ref.Rewrite(paused, ref.Status(http.StatusForbidden)),
	}, {
		Name: "pause-without-needs-you", Rule: "refusal/schema", Summary: "an ask pause says needs_you: false",
		Hook: ref.Rewrite(paused, ref.Set("needs_you", false)),
	}}
}

func wireFaults() []serverFault {
	return []serverFault{{
		Name: "hang-up-on-lease-read", Rule: "http/answered", Summary: "getLease closes the connection without an answer",
		Hook: ref.Rewrite(ref.Success("getLease"), ref.HangUp),
	}, {
		Name: "body-cut-off", Rule: "http/readable", Summary: "getLease sends less than its Content-Length",
		Hook: ref.Rewrite(ref.Success("getLease"), ref.Force(64)),
	}, {
		Name: "false-gzip", Rule: "http/readable", Summary: "getTask calls its plain body gzip",
		Hook: ref.Rewrite(ref.Success("getTask"), ref.SetHeader("Content-Encoding", "gzip")),
	}, {
		Name: "no-challenge", Rule: "http/authenticate-on-401", Summary: "UNAUTHORIZED has no WWW-Authenticate",
		Hook: ref.Rewrite(has(unauthorized), ref.DropHeader("WWW-Authenticate")),
	}, {
		Name: "body-with-204", Rule: "http/no-content", Summary: "releaseLease sends content with its 204",
		Hook: ref.Rewrite(ref.Success("releaseLease"), ref.Body("{}"), ref.Force(0)),
	}, {
		Name: "body-after-head", Rule: "http/no-content", Summary: "the answer to HEAD has a body",
		Hook: ref.Rewrite(ref.Success("checkTask"), ref.Force(0)),
	}}
}
