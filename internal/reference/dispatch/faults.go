package dispatch

import (
	"net/http"
	"slices"

	ref "github.com/conform/conform/internal/reference"
)

type serverFault = ref.Defect[ref.Hook]

// traceback is what a Python framework in debug mode would publish.
const traceback = "Traceback (most recent call last):\n" +
	"  File \"/srv/dispatch/api.py\", line 88, in read_body\n    return json.loads(raw)\n" +
	"json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)"

func serverFaults() []serverFault { return slices.Concat(answerFaults(), behaviourFaults()) }

func has(c code) ref.Match { return ref.Code(string(c)) }

func refused(reason string) ref.Match { return ref.Holding("reason", reason) }

// become swaps an answer for a well-formed error.
func become(c code) ref.Edit {
	return func(_ *ref.Call, a *ref.Answer) { *a = *fail(c, "The request was turned down.") }
}

func answerFaults() []serverFault {
	return []serverFault{{
		Name: "error-without-ok", Rule: "envelope/shape", Summary: "task_not_found leaves out ok: false",
		Hook: ref.Rewrite(has(taskNotFound), ref.Drop("ok")),
	}, {
		Name: "violation-without-errors", Rule: "code/schema", Summary: "schema_violation does not list what is wrong",
		Hook: ref.Rewrite(has(schemaViolation), ref.Drop("error.detail")),
	}, {
		Name: "revoked-as-403", Rule: "code/status", Summary: "key_revoked comes with 403",
		Hook: ref.Rewrite(has(keyRevoked), ref.Status(http.StatusForbidden)),
	}, {
		Name: "coverage-as-422", Rule: "refusal/status", Summary: "coverage_unavailable comes with 422",
		Hook: ref.Rewrite(refused(coverageUnavailable), ref.Status(http.StatusUnprocessableEntity)),
	}, {
		Name: "no-waitlist", Rule: "refusal/schema", Summary: "coverage_unavailable has no waitlist URL",
		Hook: ref.Rewrite(refused(coverageUnavailable), ref.Drop("waitlist_url")),
	}, {
		Name: "no-alternatives", Rule: "refusal/schema", Summary: "sla_unavailable offers no other deadline",
		Hook: ref.Rewrite(refused(slaUnavailable), ref.Set("alternatives", []offer{})),
	}, {
		Name: "retry-after-in-words", Rule: "retry/after", Summary: "rate_limited has a Retry-After with a unit",
		Hook: ref.Rewrite(has(rateLimited), ref.SetHeader("Retry-After", "1 second")),
	}, {
		Name: "traceback-in-message", Rule: "leak/stack-trace", Summary: "invalid_request has a Python traceback as its message",
		Hook: ref.Rewrite(has(invalidRequest), ref.Set("error.message", traceback)),
	}, {
		Name: "revoked-key-echoed", Rule: "leak/credential", Summary: "key_revoked repeats the key",
		Hook: ref.Rewrite(has(keyRevoked), func(c *ref.Call, a *ref.Answer) { a.Set("error.detail", ref.Object{"key": apiKey(c)}) }),
	}, {
		Name: "no-allow", Rule: "http/allow-on-405", Summary: "method_not_allowed has no Allow",
		Hook: ref.Rewrite(ref.NoSuchMethod, ref.DropHeader("Allow")),
	}, {
		Name: "problem-status-differs", Rule: "http/problem-status", Summary: "a 404 is problem+json that gives its status as 400",
		Hook: ref.Rewrite(has(taskNotFound),
			ref.SetHeader("Content-Type", "application/problem+json"), ref.Set("status", http.StatusBadRequest)),
	}, {
		Name: "dispute-answers-202", Rule: "expect/status", Summary: "disputeTask answers 202 in place of 200", Scripted: true,
		Hook: ref.Rewrite(ref.Success("disputeTask"), ref.Status(http.StatusAccepted)),
	}}
}

func behaviourFaults() []serverFault {
	return []serverFault{{
		Name: "photos-one-too-many", Rule: "input/invalid", Summary: "createTask takes one more than the maximum in a nested field",
		Hook: ref.Repair("createTask", "spec.photos", func(photos any) any {
			if photos == any(float64(maxPhotos+1)) {
				return float64(maxPhotos)
			}
			return photos
		}),
	}, {
		Name: "invalid-quote-as-400", Rule: "input/invalid", Summary: "createQuote calls a broken constraint invalid_request",
		Hook: ref.Rewrite(ref.Failure("createQuote", string(schemaViolation)), become(invalidRequest)),
	}, {
		Name: "broken-json-as-500", Rule: "input/malformed-body", Summary: "createQuote answers server_error to what it cannot read",
		Hook: ref.Rewrite(ref.Failure("createQuote", string(invalidRequest)), become(serverError)),
	}, {
		Name: "wrong-method-as-404", Rule: "input/wrong-method", Summary: "a wrong method gets task_not_found",
		Hook: ref.Rewrite(ref.NoSuchMethod, become(taskNotFound)),
	}, {
		Name: "revoked-as-unauthorized", Rule: "auth/identity", Summary: "a revoked key is treated as an unknown one",
		Hook: ref.Rewrite(has(keyRevoked), become(unauthorized)),
	}, {
		Name: "suspended-may-quote", Rule: "auth/identity", Summary: "createQuote serves a suspended agent",
		Hook: ref.Before(ref.Authenticate, "createQuote", func(c *ref.Call) {
			if apiKey(c) == suspendedKey {
				c.Request.Header.Set(apiKeyHeader, agentBKey)
			}
		}),
	}, {
		Name: "conflict-orders-again", Rule: "idempotency/mismatch", Summary: "a used key with another body orders a new task",
		Hook: ref.Around(ref.Deduplicate, "createTask", func(c *ref.Call, next ref.Handler) *ref.Answer {
			if a := next(c); !has(idempotencyConflict)(c, a) {
				return a
			}
			return ref.Unkeyed(c, next)
		}),
	}, {
		Name: "refused-task-is-ordered", Rule: "refusal/no-effect", Summary: "a task refused for its deadline is ordered with a later one",
		Hook: ref.Around(ref.Handle, "createTask", func(c *ref.Call, next ref.Handler) *ref.Answer {
			a := next(c)
			if refused(slaUnavailable)(c, a) {
				c.Set("deadline_minutes", nil)
				next(c)
			}
			return a
		}),
	}, {
		Name: "slow-task-never-completes", Rule: "expect/until", Summary: "a task that should complete later stays queued", Scripted: true,
		Hook: ref.Before(ref.Handle, "createTask", func(c *ref.Call) {
			if c.Int("complete_after_ms") > 0 {
				c.Set("complete_after_ms", nil)
			}
		}),
	}, {
		Name: "tasks-not-private", Rule: "expect/code", Summary: "one agent can read another's task", Scripted: true,
		Hook: ref.Before(ref.Handle, "getTask", func(c *ref.Call) { c.Caller = "agent-a" }),
	}}
}

func toolFaults() []ref.Defect[ref.ToolHook] {
	return []ref.Defect[ref.ToolHook]{{
		Name: "tool-auth-error-unflagged", Rule: "mcp/is-error", Summary: "key_revoked comes without isError",
		Hook: ref.RewriteResult("error.code", string(keyRevoked), ref.IsError(false)),
	}, {
		Name: "tool-violation-in-prose", Rule: "mcp/keeps-code", Summary: "schema_violation keeps only its message",
		Hook: ref.RewriteResult("error.code", string(schemaViolation), ref.MessageOnly),
	}, {
		Name: "tool-refusal-is-error", Rule: "refusal/status", Summary: "a task that is not created sets isError",
		Hook: ref.RewriteResult("created", false, ref.IsError(true)),
	}, {
		Name: "tool-quote-has-extra", Rule: "mcp/output-schema", Summary: "a quote has a field that its output schema forbids",
		Hook: ref.RewriteResult("feasible", true, ref.SetStructured("margin_cents", 120)),
	}, {
		Name: "tool-drops-key", Rule: "idempotency/replay", Summary: "create_task ignores its idempotency key",
		Hook: ref.WithoutArgument(ref.KeyArgument),
	}}
}
