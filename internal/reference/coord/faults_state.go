package coord

import (
	"net/http"

	ref "github.com/conform/conform/internal/reference"
)

// effectFaults let a call have more effects, or fewer, than its answer admits.
func effectFaults(d *daemon) []serverFault {
	return []serverFault{{
		Name: "key-ignored", Rule: "idempotency/replay", Summary: "createTask ignores its key",
		Hook: ref.Around(ref.Deduplicate, "createTask", ref.Unkeyed),
	}, {
		Name: "replay-differs", Rule: "idempotency/replay", Summary: "a replay has another revision than the first answer",
		Hook: ref.Rewrite(ref.Replay, func(_ *ref.Call, a *ref.Answer) {
			if revision, ok := a.Get("revision").(float64); ok {
				a.Set("revision", revision+1)
			}
		}),
	}, {
		Name: "mismatch-replays", Rule: "idempotency/mismatch", Summary: "createLease replays a key whatever the body",
		Hook: ref.Before(ref.Deduplicate, "createLease", func(c *ref.Call) { c.Fingerprint = "" }),
	}, {
		Name: "body-is-the-key", Rule: "idempotency/fresh-key", Summary: "createTask replays an equal body under a new key",
		Hook: ref.Before(ref.Deduplicate, "createTask", func(c *ref.Call) { c.Key = c.Fingerprint }),
	}, {
		Name: "key-race-window", Rule: "idempotency/race", Summary: "createTask records a key 25 ms after it arrives",
		Hook: ref.RaceWindow("createTask"),
	}, {
		Name: "key-lost-on-hang-up", Rule: "idempotency/lost-answer", Summary: "createTask forgets a key if the client leaves early",
		Hook: ref.ForgetOnHangUp("createTask"),
	}, {
		Name: "keys-shared", Rule: "idempotency/scope", Summary: "createTask replays one agent's answer to another",
		Hook: ref.Before(ref.Deduplicate, "createTask", func(c *ref.Call) { c.Scope = "" }),
	}, {
		Name: "key-not-required", Rule: "idempotency/key-missing", Summary: "createLease works without its required key",
		Hook: ref.Before(ref.Validate, "createLease", func(c *ref.Call) {
			if c.Key == "" {
				c.Key = ref.NewID("made-up-")
			}
		}),
	}, {
		Name: "replay-runs-handler", Rule: "idempotency/one-effect", Summary: "createTask makes a second task behind an identical replay",
		Hook: ref.RunAgainOn("createTask", ref.Replay),
	}, {
		Name: "fingerprint-of-bytes", Rule: "idempotency/key-order", Summary: "createLease takes reordered JSON keys for another request",
		Hook: ref.Before(ref.Deduplicate, "createLease", func(c *ref.Call) { c.Fingerprint = string(c.Raw) }),
	}, {
		Name: "replay-without-location", Rule: "idempotency/location", Summary: "a replay has no Location",
		Hook: ref.Rewrite(ref.Replay, ref.DropHeader("Location")),
	}, {
		Name: "mismatch-takes-effect", Rule: "code/no-effect", Summary: "createLease takes the lease that it rejects as a mismatch",
		Hook: ref.RunAgainOn("createLease", has(idempotencyMismatch)),
	}, {
		Name: "invalid-task-is-saved", Rule: "code/no-effect", Summary: "createTask keeps a draft of a task that it rejects",
		Hook: afterwards(ref.Validate, "createTask", has(badRequest), d.locked(func(*ref.Call) *ref.Answer {
			return d.createTask(&ref.Call{Body: ref.Object{"title": "draft"}})
		})),
	}, {
		Name: "pause-counts-as-admitted", Rule: "refusal/no-effect", Summary: "an ask pause admits the action all the same",
		Hook: afterwards(ref.Handle, "admit", ref.Holding("needs_you", true), d.locked(func(*ref.Call) *ref.Answer {
			return d.admit(&ref.Call{Body: ref.Object{"action": actionWrite}})
		})),
	}}
}

// businessFaults give well-formed answers that are wrong for the state.
func businessFaults(d *daemon) []serverFault {
	return []serverFault{{
		Name: "rename-drops-labels", Rule: "expect/criterion", Summary: "updateTask answers without the task's labels", Scripted: true,
		Hook: ref.Rewrite(ref.Success("updateTask"), ref.Set("labels", []string{})),
	}, {
		Name: "shared-leases-conflict", Rule: "expect/success", Summary: "a shared lease keeps other agents out", Scripted: true,
		Hook: ref.Before(ref.Handle, "createLease", func(c *ref.Call) { c.Set("mode", modeExclusive) }),
	}, {
		Name: "stale-as-conflict", Rule: "expect/code", Summary: "a stale revision gets the general CONFLICT", Scripted: true,
		Hook: ref.Rewrite(has(staleRevision), ref.Set("error.code", conflict)),
	}, {
		Name: "revision-ignored", Rule: "expect/code", Summary: "updateTask overwrites a newer revision", Scripted: true,
		Hook: ref.Before(ref.Handle, "updateTask", func(c *ref.Call) { c.Set("revision", nil) }),
	}, {
		Name: "wait-always-matches", Rule: "expect/refusal", Summary: "a wait that runs out says matched: true", Scripted: true,
		Hook: ref.Rewrite(ref.Success("waitForTask"), ref.Set("matched", true)),
	}, {
		Name: "dangling-dependency", Rule: "expect/error", Summary: "a task may depend on one that does not exist", Scripted: true,
		Hook: instead("updateTask", has(badRequest), d.onTask(showTask)),
	}, {
		Name: "etag-never-changes", Rule: "expect/header", Summary: "the ETag of a HEAD answer stays at revision 1", Scripted: true,
		Hook: ref.Rewrite(ref.Success("checkTask"), ref.SetHeader("ETag", `"1"`)),
	}, {
		Name: "lost-claim-takes-task", Rule: "expect/equal", Summary: "a claim that gets TASK_OWNED still changes the holder", Scripted: true,
		Hook: afterwards(ref.Handle, "claimTask", has(taskOwned), d.onTask(func(c *ref.Call, t *task) *ref.Answer {
			t.Holder = c.Caller
			return t.answer(http.StatusOK)
		})),
	}, {
		Name: "gaps-hidden", Rule: "expect/match", Summary: "doctor lists no enforcement gap", Scripted: true,
		Hook: ref.Rewrite(ref.Success("doctor"), ref.Set("enforcement_gaps", []string{})),
	}, {
		Name: "new-task-has-holder", Rule: "expect/absent", Summary: "a new task names a holder before any claim", Scripted: true,
		Hook: ref.Rewrite(ref.Success("createTask"), ref.Set("holder", "agent-a")),
	}, {
		Name: "every-claim-wins", Rule: "expect/tally", Summary: "simultaneous claims all succeed", Scripted: true,
		Hook: instead("claimTask", has(taskOwned), d.onTask(showTask)),
	}, {
		Name: "resync-without-cursor", Rule: "expect/save", Summary: "RESYNC_REQUIRED gives no cursor to go on from", Scripted: true,
		Hook: ref.Rewrite(has(resyncRequired), ref.Drop("error.details")),
	}}
}

// afterwards runs another handler behind the matching answers, and discards what it says.
func afterwards(stage ref.Stage, operation string, match ref.Match, other ref.Handler) ref.Hook {
	return ref.Around(stage, operation, func(c *ref.Call, next ref.Handler) *ref.Answer {
		a := next(c)
		if match(c, a) {
			other(c)
		}
		return a
	})
}

// instead lets another handler overrule the matching answers of an operation's own.
func instead(operation string, match ref.Match, other ref.Handler) ref.Hook {
	return ref.Around(ref.Handle, operation, func(c *ref.Call, next ref.Handler) *ref.Answer {
		if a := next(c); !match(c, a) {
			return a
		}
		return other(c)
	})
}
