package coord

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	ref "github.com/conform/conform/internal/reference"
)

// A cliHook breaks a promise of the CLI. The zero hook breaks none.
type cliHook struct {
	attempt func(ctx context.Context, op *ref.Operation, in ref.Input, send sender) *ref.Answer
	when    func(*outcome) bool
	edit    func(*outcome, client)
}

func (h cliHook) wrap(send sender) sender {
	if h.attempt == nil {
		return send
	}
	return func(ctx context.Context, op *ref.Operation, in ref.Input) *ref.Answer {
		return h.attempt(ctx, op, in, send)
	}
}

func (h cliHook) finish(o *outcome, daemon client) {
	if h.when != nil && h.when(o) {
		h.edit(o, daemon)
	}
}

func exitWith(exit int, when func(*outcome) bool) cliHook {
	return cliHook{when: when, edit: func(o *outcome, _ client) { o.exit = exit }}
}

func withKey(key func() string) cliHook {
	return cliHook{attempt: func(ctx context.Context, op *ref.Operation, in ref.Input, send sender) *ref.Answer {
		if in.Key != "" {
			in.Key = key()
		}
		return send(ctx, op, in)
	}}
}

func got(codes ...code) func(*outcome) bool {
	return func(o *outcome) bool { return o.answer != nil && slices.Contains(codes, code(o.answer.Code())) }
}

func denied(field string) func(*outcome) bool {
	return func(o *outcome) bool { return o.answer != nil && o.answer.Get(field) == any(false) }
}

func misused(o *outcome) bool { return o.answer == nil && o.exit == exitUsage }

func cliFaults() []ref.Defect[cliHook] {
	return slices.Concat(exitFaults(), outputFaults(), retryFaults())
}

func exitFaults() []ref.Defect[cliHook] {
	return []ref.Defect[cliHook]{{
		Name: "cli-not-found-exits-1", Rule: "exit/for-code", Summary: "NOT_FOUND exits 1",
		Hook: exitWith(exitInternal, got(notFound)),
	}, {
		Name: "cli-mismatch-exits-2", Rule: "exit/for-code", Summary: "IDEMPOTENCY_MISMATCH exits 2",
		Hook: exitWith(exitUsage, got(idempotencyMismatch)),
	}, {
		Name: "cli-usage-exits-64", Rule: "exit/usage", Summary: "bad usage exits 64, as in sysexits.h",
		Hook: exitWith(64, misused),
	}, {
		Name: "cli-usage-exits-0", Rule: "exit/usage", Summary: "bad usage prints a hint and exits 0",
		Hook: exitWith(exitOK, misused),
	}, {
		Name: "cli-interrupt-exits-1", Rule: "exit/interrupted", Summary: "an interruption exits 1",
		Hook: exitWith(exitInternal, func(o *outcome) bool { return o.exit == exitInterrupted }),
	}, {
		Name: "cli-dies-on-lease-show", Rule: "exit/finished", Summary: "lease show is killed by a signal of its own",
		Hook: cliHook{
			when: func(o *outcome) bool { return o.answer != nil && o.command.op.ID == "getLease" },
			edit: func(*outcome, client) { killSelf() },
		},
	}, {
		Name: "cli-reserved-unknown", Rule: "client/exit", Summary: "the reserved codes exit 1, like unknown ones",
		Hook: exitWith(exitInternal, got(askPending, rateLimited, enforcementGap)),
	}, {
		Name: "cli-exit-by-status", Rule: "client/exit", Summary: "VERIFICATION_FAILED exits 3, like most 409s",
		Hook: exitWith(exitConflict, got(verificationFailed)),
	}, {
		Name: "cli-no-match-exits-1", Rule: "client/refusal", Summary: "a wait that runs out exits 1",
		Hook: exitWith(exitInternal, denied("matched")),
	}, {
		Name: "cli-pause-exits-3", Rule: "refusal/status", Summary: "an ask pause exits 3",
		Hook: exitWith(exitConflict, denied("granted")),
	}, {
		Name: "cli-no-daemon-is-internal", Rule: "client/unreachable", Summary: "a missing daemon is reported as INTERNAL",
		Hook: cliHook{attempt: func(ctx context.Context, op *ref.Operation, in ref.Input, send sender) *ref.Answer {
			if a := send(ctx, op, in); code(a.Code()) != daemonUnreachable {
				return a
			}
			return failInternally()
		}},
	}, {
		Name: "cli-hook-exits-4", Rule: "expect/exit", Summary: "the pre-write hook denies with 4, which its harness ignores", Scripted: true,
		Hook: exitWith(exitDenied, func(o *outcome) bool { return o.command.hook && o.exit == exitHookDenied }),
	}}
}

func killSelf() {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Kill() == nil {
		time.Sleep(time.Second) // the signal may take a moment
	}
}

func outputFaults() []ref.Defect[cliHook] {
	return []ref.Defect[cliHook]{{
		Name: "cli-renames-code", Rule: "client/code", Summary: "RATE_LIMITED is printed as UNAVAILABLE",
		Hook: cliHook{when: got(rateLimited), edit: func(o *outcome, _ client) {
			o.stderr = strings.Replace(o.stderr, string(rateLimited), string(unavailable), 1)
		}},
	}, {
		Name: "cli-error-in-prose", Rule: "envelope/shape", Summary: "UNAUTHORIZED is a sentence, with no envelope",
		Hook: cliHook{when: got(unauthorized), edit: func(o *outcome, _ client) { o.stderr = "coord: please log in\n" }},
	}, {
		Name: "cli-logs-token", Rule: "leak/credential", Summary: "FORBIDDEN is preceded by a log line with the token",
		Hook: cliHook{when: got(forbidden), edit: func(o *outcome, daemon client) {
			o.stderr = "debug: sent the token " + daemon.token + "\n" + o.stderr
		}},
	}, {
		Name: "cli-prints-trace", Rule: "leak/stack-trace", Summary: "NOT_FOUND is preceded by a stack trace",
		Hook: cliHook{when: got(notFound), edit: func(o *outcome, _ client) { o.stderr = stackTrace + o.stderr }},
	}, {
		Name: "cli-usage-is-silent", Rule: "expect/stderr", Summary: "bad usage prints nothing", Scripted: true,
		Hook: cliHook{when: misused, edit: func(o *outcome, _ client) { o.stderr = "" }},
	}, {
		Name: "cli-help-omits-hook", Rule: "expect/text", Summary: "the help leaves out the pre-write hook", Scripted: true,
		Hook: cliHook{
			when: func(o *outcome) bool { return o.answer == nil },
			edit: func(o *outcome, _ client) { o.stdout, _, _ = strings.Cut(o.stdout, hookCommand) },
		},
	}}
}

func retryFaults() []ref.Defect[cliHook] {
	return []ref.Defect[cliHook]{{
		Name: "cli-new-key-per-attempt", Rule: "client/retry-key", Summary: "every attempt has a key of its own",
		Hook: withKey(func() string { return ref.NewID("key-") }),
	}, {
		Name: "cli-drops-key", Rule: "idempotency/replay", Summary: "--idempotency-key is accepted but not sent",
		Hook: withKey(func() string { return "" }),
	}, {
		Name: "cli-retries-conflict", Rule: "client/no-retry", Summary: "CONFLICT is tried a second time",
		Hook: cliHook{attempt: func(ctx context.Context, op *ref.Operation, in ref.Input, send sender) *ref.Answer {
			if a := send(ctx, op, in); code(a.Code()) != conflict {
				return a
			}
			return send(ctx, op, in)
		}},
	}}
}
