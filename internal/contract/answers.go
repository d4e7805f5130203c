package contract

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

// A Situation is something wrong with a request: a key of "answers".
type Situation string

// The situations.
const (
	MissingAuth    Situation = "missing-auth"
	BadAuth        Situation = "bad-auth"
	MalformedBody  Situation = "malformed-body"
	InvalidInput   Situation = "invalid-input"
	WrongMediaType Situation = "wrong-media-type"
	NotFound       Situation = "not-found"
	UnknownRoute   Situation = "unknown-route"
	WrongMethod    Situation = "wrong-method"
	TooLarge       Situation = "too-large"
	KeyMismatch    Situation = "key-mismatch"
	KeyInFlight    Situation = "key-in-flight"
	KeyMissing     Situation = "key-missing"
)

// Situations returns the keys of "answers".
func Situations() []string {
	var names []string
	for _, s := range []Situation{
		MissingAuth, BadAuth, MalformedBody, InvalidInput, WrongMediaType, NotFound,
		UnknownRoute, WrongMethod, TooLarge, KeyMismatch, KeyInFlight, KeyMissing,
	} {
		names = append(names, string(s))
	}
	return names
}

// A Promise is the answers that a situation must get. Where the contract is
// silent, Where is nowhere; with no Answers, any plain client error will do.
type Promise struct {
	Answers core.Answers
	Where   core.Pos
}

// Stated reports whether the contract makes the promise itself.
func (p Promise) Stated() bool { return p.Where.File != nil }

func (p Promise) String() string {
	if p.Answers == nil {
		return "a 4xx other than 401, 403, 408 and 429"
	}
	return p.Answers.String()
}

// Promise returns what a situation must get from an operation, which may be nil.
func (c *Contract) Promise(op *Operation, situation Situation) Promise {
	if op != nil && op.Answers[situation].Stated() {
		return op.Answers[situation]
	}
	switch stated := c.Answers[situation]; {
	case stated.Stated():
		return stated
	case situation == MissingAuth || situation == BadAuth:
		return Promise{Answers: core.Answers{{Status: http.StatusUnauthorized}, {Status: http.StatusForbidden}}}
	case situation == NotFound:
		return Promise{Answers: core.Answers{{Status: http.StatusNotFound}, {Status: http.StatusGone}}}
	}
	return Promise{}
}

// Keeps reports whether an answer keeps a promise.
func (c *Contract) Keeps(x *core.Exchange, p Promise) bool {
	if c.Among(x, p.Answers) {
		return true
	}
	if x.Class != core.Failure {
		return false
	}
	statuses := c.Statuses(x)
	if statuses == nil || x.HTTP != nil && !x.Flagged {
		// Nothing gives this error a status, so it keeps any promise of one. And a
		// surface that shows no codes cannot be asked for a code.
		return p.Answers == nil || x.Codes == nil && x.HTTP == nil && !c.Enveloped(x) && c.MCP.Prose == nil ||
			slices.ContainsFunc(p.Answers, func(a core.Answer) bool { return a.Code == "" && (x.HTTP == nil || !p.Stated()) })
	}
	return p.Answers == nil && slices.ContainsFunc(statuses, isPlainClientError)
}

// Gone reports whether an answer says that there is no such resource.
func (c *Contract) Gone(x *core.Exchange) bool {
	return c.Among(x, core.Answers{{Status: http.StatusNotFound}, {Status: http.StatusGone}}) ||
		c.Among(x, c.Promise(c.Operation(x.Operation), NotFound).Answers)
}

func isPlainClientError(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusRequestTimeout, http.StatusTooManyRequests:
		return false
	}
	return status/100 == 4
}

var statusText = regexp.MustCompile(`^[1-5](\d\d|[xX][xX])$`)

// ParseStatus reads a status such as 404, or a class such as 4xx.
func ParseStatus(text string) (core.Answer, bool) {
	if !statusText.MatchString(text) {
		return core.Answer{}, false
	}
	if status, err := strconv.Atoi(text); err == nil {
		return core.Answer{Status: status}, true
	}
	return core.Answer{Class: int(text[0] - '0')}, true
}

// ReadPromise reads a code, a status, a class, {code: 5}, or a list of these.
func (c *Contract) ReadPromise(check *source.Checker, n *source.Node) Promise {
	p := Promise{Where: n.KeyPos()}
	for _, item := range check.OneOrMore(n) {
		answer, isStatus := ParseStatus(item.Text())
		switch {
		case isStatus:
		case item.Kind() == source.Number:
			check.Failf(item.Pos(), "%s is not an HTTP status", item.Text()).Hintf("write a numeric code as {code: %s}", item.Text())
		case item.Kind() == source.Map:
			check.Fields(item, "code")
			answer.Code = c.ReadCode(check, check.Need(item, "code"))
		default:
			answer.Code = c.ReadCode(check, item)
		}
		p.Answers = append(p.Answers, answer)
	}
	return p
}

// ReadCode reads the name of a code, which the contract must be able to show.
func (c *Contract) ReadCode(check *source.Checker, n *source.Node) string {
	code := check.Text(n)
	switch {
	case code == "":
	case !c.Knows(code):
		check.Failf(n.Pos(), "unknown code %q", code).Suggest(code, c.CodeNames())
	case !c.ShowsCodes():
		check.Failf(n.Pos(), "the code %q cannot be checked: the contract does not say where codes are", code).
			Hintf("set envelope.code in the contract, as in $.error.code")
	}
	return code
}

// ShowsCodes reports whether the contract says where to find a code.
func (c *Contract) ShowsCodes() bool {
	return c.Envelope != nil && c.Envelope.Code.Set() || c.MCP.Prose != nil
}

func (l *loader) answers(n *source.Node) map[Situation]Promise {
	l.Fields(n, Situations()...)
	answers := map[Situation]Promise{}
	for name, member := range n.Members() {
		answers[Situation(name)] = l.contract.ReadPromise(&l.Checker, member)
	}
	return answers
}
