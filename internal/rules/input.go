package rules

import (
	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
)

func inputRules() []*Rule {
	return []*Rule{
		InputInvalid, InputMalformedBody, InputMediaType, InputTooLarge, InputNotFound, InputUnknownRoute, InputWrongMethod,
		AuthMissing, AuthBad, AuthIdentity,
	}
}

func answerRule(id string, situation contract.Situation, request, remedy string) *Rule {
	return &Rule{
		ID: id, Level: core.Error, Demands: request + " gets the answer that `answers." + string(situation) + "` promises.",
		Source: "x-conform.answers", Remedy: remedy,
	}
}

// The rules of probes that send one wrong thing, judged through Rejected.
var (
	InputInvalid = answerRule("input/invalid", contract.InvalidInput, "A request that breaks one constraint of the spec",
		"Validate the input against the spec, without coercion, or drop the constraint from the spec.")
	InputMalformedBody = answerRule("input/malformed-body", contract.MalformedBody, "A body that is not JSON",
		"Catch the parser's error, and answer it in the envelope.")
	InputMediaType = answerRule("input/media-type", contract.WrongMediaType, "A body of a media type that the operation does not take",
		"Check Content-Type before reading the body.")
	InputTooLarge = answerRule("input/too-large", contract.TooLarge, "A body one byte over `maxBodyBytes`",
		"Cap the body on every operation, and answer in the envelope.")
	InputNotFound = answerRule("input/not-found", contract.NotFound, "A request for a resource that never existed, or was deleted,",
		"Tell a missing resource from other failures.")
	InputUnknownRoute = answerRule("input/unknown-route", contract.UnknownRoute, "A path that the API does not have",
		"Give the router a handler for unknown paths that writes the envelope.")
	InputWrongMethod = answerRule("input/wrong-method", contract.WrongMethod, "A method that a path does not have",
		"Give the router a handler for wrong methods that writes the envelope.")
	AuthMissing = answerRule("auth/missing", contract.MissingAuth, "A request with no credential, to a secured operation,",
		"Check credentials on every secured operation, before anything else.")
	AuthBad = answerRule("auth/bad", contract.BadAuth, "A request with a wrong credential",
		"Verify the credential, and not only that one is present.")
	AuthIdentity = &Rule{
		ID: "auth/identity", Level: core.Error,
		Demands: "An identity with `gets` gets that answer.",
		Source:  "conform.yaml, identities.*.gets",
		Remedy:  "Check the state and the scope of a credential on every operation.",
	}
)

// Rejected judges the answer to a request that had one thing wrong with it.
// where is the constraint that it broke, if the spec has one.
func Rejected(c *contract.Contract, rule *Rule, promise contract.Promise, x *core.Exchange, where core.Pos) []core.Finding {
	if c.Keeps(x, promise) {
		return nil
	}
	if x.Class == core.Failure || where.File == nil { // the constraint held, and the promised answer did not
		where = promise.Where.Or(where)
	}
	want := promise.String()
	if promise.Answers == nil && x.Status()/100 != 4 { // which statuses do not count is beside the point
		want = "a rejection"
	}
	return rule.Broken(want+" for "+x.Request.Note, Outcome(c, x), where)
}
