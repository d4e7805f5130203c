package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
)

func clientRules() []*Rule {
	return []*Rule{clientExit, clientCode, clientRefusal, clientUnreachable, clientRetryKey, clientNoRetry}
}

var clientExit = &Rule{
	ID: "client/exit", Level: core.Error,
	Demands: "When its backend answers with a code, reserved or not, a CLI exits with that code's exit.",
	Source:  "x-conform.codes.*.exit",
	Remedy:  "Give the client the whole table, the reserved codes too.",
}

var clientCode = &Rule{
	ID: "client/code", Level: core.Error,
	Demands: "A CLI prints the code that its backend answered with.",
	Source:  "x-conform.cli.errors",
	Remedy:  "Print the backend's envelope on the declared stream.",
}

var clientRefusal = &Rule{
	ID: "client/refusal", Level: core.Error,
	Demands: "When its backend answers with a refusal, a CLI exits 0.",
	Source:  "x-conform.refusals",
	Remedy:  "Treat a refusal as the success that it is.",
}

var clientUnreachable = &Rule{
	ID: "client/unreachable", Level: core.Error,
	Demands: "With no backend at all, a CLI reports `cli.unreachable` and exits with that code's exit.",
	Source:  "x-conform.cli.unreachable",
	Remedy:  "Turn a refused connection into that error.",
}

var clientRetryKey = &Rule{
	ID: "client/retry-key", Level: core.Error,
	Demands: "When a CLI retries a write, every attempt carries the same idempotency key.",
	Source:  "x-conform.idempotency",
	Remedy:  "Make the key once, outside the retry loop.",
}

var clientNoRetry = &Rule{
	ID: "client/no-retry", Level: core.Error,
	Demands: "A CLI never retries after a code that is not retryable.",
	Source:  "x-conform.codes.*.retryable",
	Remedy:  "Retry by the code or its flag, not on every failure.",
}

// ClientError judges a CLI whose backend answered each of its attempts with a code.
func ClientError(c *contract.Contract, row *contract.Code, attempts int, x *core.Exchange) []core.Finding {
	findings := clientExit.claim(exitFor(c, row.Name, x.CLI.Exit))
	if c.CLI.Errors != contract.None && x.Flagged && !x.HasCode(row.Name) {
		findings = append(findings, clientCode.Broken(row.Name+" on "+c.CLI.Errors, Outcome(c, x), c.CLI.Where)...)
	}
	if c.Final(row) && attempts > 1 {
		findings = append(findings, clientNoRetry.Broken("one attempt, as "+row.Name+" is not retryable", core.Count(attempts, "attempt"), row.Retryable.Where.Or(row.Where))...)
	}
	return findings
}

// ClientRefusal judges a CLI whose backend answered with a refusal.
func ClientRefusal(refusal *contract.Refusal, x *core.Exchange) []core.Finding {
	if x.CLI.Exit == 0 {
		return nil
	}
	return clientRefusal.Broken("exit 0 for the refusal "+refusal.Name, x.Outcome(), refusal.Where)
}

// ClientUnreachable judges a CLI that had no backend.
func ClientUnreachable(c *contract.Contract, x *core.Exchange) []core.Finding {
	code := c.CLI.Unreachable
	if !x.Flagged || c.CLI.Errors != contract.None && c.ShowsCodes() && !x.HasCode(code.Value) {
		return clientUnreachable.Broken(code.Value+" with no backend", Outcome(c, x), code.Where)
	}
	return clientUnreachable.claim(exitFor(c, code.Value, x.CLI.Exit))
}

// ClientRetries judges the keys of a CLI's attempts at one write. given is the key
// on its command line, if it had one.
func ClientRetries(c *contract.Contract, given string, keys []string, where core.Pos) []core.Finding {
	if keys[0] != "" && len(slices.Compact(slices.Clone(keys))) == 1 {
		if strings.Contains(keys[0], given) {
			return nil
		}
		return clientRetryKey.Broken("the key that it was given", "a key of its own", c.Idempotency.Where.Or(where))
	}
	got := fmt.Sprintf("%d attempts with no key", len(keys))
	if strings.Join(keys, "") != "" {
		got = fmt.Sprintf("%d attempts with the keys %q", len(keys), keys)
	}
	return clientRetryKey.Broken("one key on every attempt", got, c.Idempotency.Where.Or(where))
}
