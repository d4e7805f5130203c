package rules

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

func idempotencyRules() []*Rule {
	return []*Rule{
		IdempotencyReplay, IdempotencyMismatch, IdempotencyFreshKey, IdempotencyRace, IdempotencyLostAnswer,
		IdempotencyOneEffect, IdempotencyScope, IdempotencyKeyMissing, IdempotencyKeyOrder, idempotencyLocation,
	}
}

func keyRule(name string, level core.Level, demands, remedy string) *Rule {
	return &Rule{
		ID: "idempotency/" + name, Level: level, Demands: demands, Remedy: remedy,
		Source: "x-conform.idempotency; the IETF draft on the Idempotency-Key header",
	}
}

// The rules of the idempotency probes.
var (
	IdempotencyReplay = keyRule("replay", core.Error,
		"The same request with the same key gets the first answer again, apart from `ignore`.",
		"Store the status and the body with the key, and send those.")
	IdempotencyMismatch = keyRule("mismatch", core.Error,
		"Another valid request with the same key gets the answer that `answers.key-mismatch` promises.",
		"Store a digest of the whole request with the key, and compare it.")
	IdempotencyFreshKey = keyRule("fresh-key", core.Error,
		"The same request with a fresh key has an effect of its own.",
		"Look up earlier answers by key, not by content.")
	IdempotencyRace = keyRule("race", core.Error,
		"Duplicates that arrive at the same instant have one effect; each gets the one answer, or `answers.key-in-flight`.",
		"Claim the key atomically before the work starts.")
	IdempotencyLostAnswer = keyRule("lost-answer", core.Error,
		"A request whose caller hangs up before the answer, and is then retried with its key, has one effect.",
		"Store the answer even if the caller is gone; do not tie that to the request's context.")
	IdempotencyOneEffect = keyRule("one-effect", core.Error,
		"Neither a replay nor a mismatch moves the operation's witness.",
		"Answer from the store without running the handler again.")
	IdempotencyScope = keyRule("scope", core.Error,
		"Another identity that sends the same key never gets the first caller's answer. Without `scope: identity`, this only warns.",
		"Store keys under the caller's identity.")
	IdempotencyKeyMissing = keyRule("key-missing", core.Error,
		"With `idempotent: required`, a request with no key gets the answer that `answers.key-missing` promises.",
		"Refuse the request before any work.")
	IdempotencyKeyOrder = keyRule("key-order", core.Warning,
		"A retry whose JSON members come in another order is a replay, not a mismatch.",
		"Take the digest of the parsed body, not of its bytes.")
	idempotencyLocation = keyRule("location", core.Warning,
		"A replay has the `Location` header of the first answer.",
		"Store the headers with the answer.")
)

// Difference says how a second answer differs from the first, or returns "".
func Difference(c *contract.Contract, first, second *core.Exchange) string {
	switch {
	case first.Outcome() != second.Outcome():
		return Outcome(c, second) + ", after " + first.Outcome()
	case !first.Content.IsJSON || !second.Content.IsJSON:
		if bytes.Equal(first.Text, second.Text) {
			return ""
		}
		return text(second) + ", after " + text(first)
	}
	a, b := withoutIgnored(c, first.Content.Value), withoutIgnored(c, second.Content.Value)
	place, differ := jsonv.Difference(a, b)
	if !differ {
		return ""
	}
	show := func(body any) string {
		if value, found := place.Get(body); found {
			return jsonv.Brief(value)
		}
		return "absent"
	}
	return place.String() + " is " + show(b) + ", after " + show(a)
}

func withoutIgnored(c *contract.Contract, body any) any {
	for _, path := range c.Idempotency.Ignore {
		for _, place := range slices.Backward(path.Locate(body)) {
			body = place.Delete(body)
		}
	}
	return body
}

// Replayed judges a replay under the given rule.
func Replayed(c *contract.Contract, rule *Rule, first, replay *core.Exchange, where core.Pos) []core.Finding {
	if difference := Difference(c, first, replay); difference != "" {
		return rule.Broken("the first answer again", difference, where)
	}
	if first.HTTP == nil {
		return nil
	}
	if was, is := first.HTTP.Header.Get("Location"), replay.HTTP.Header.Get("Location"); was != "" && was != is {
		return idempotencyLocation.Broken("the first answer's Location", strconv.Quote(is)+", after "+strconv.Quote(was), where)
	}
	return nil
}

// InFlight reports whether an answer says that its duplicate is still running.
func InFlight(c *contract.Contract, x *core.Exchange) bool {
	return c.Keeps(x, c.Promise(c.Operation(x.Operation), contract.KeyInFlight))
}

// Mismatched judges the answer to another body under the key of a first request.
func Mismatched(c *contract.Contract, promise contract.Promise, first, x *core.Exchange, where core.Pos) []core.Finding {
	findings := Rejected(c, IdempotencyMismatch, promise, x, where)
	switch {
	case findings == nil || x.Class != core.Success:
	case Difference(c, first, x) == "":
		findings[0].Got += ", the first answer again"
	default:
		findings[0].Got += ", a new answer"
	}
	return findings
}
