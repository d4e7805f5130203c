package audit

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/recorded"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/spec"
)

const (
	// keyLife is the shortest time for which well-known APIs promise to keep a key.
	keyLife = 24 * time.Hour
	// heldBytes is how much of the latest first answers is kept, to say where a
	// replay differs. Of older ones, a digest still tells that it does.
	heldBytes = 8 << 20
)

type digest [16]byte

func digestOf(parts ...string) digest {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return digest(sum[:])
}

// A first is what is kept of the answer that a key is bound to.
type first struct {
	entry, status  int
	ended          time.Time
	request        digest
	body, location string // body is a digest
	refusals       []string
	text           []byte // nil once it is no longer held
}

// keys judges the requests of a recording that share an idempotency key.
type keys struct {
	contract *contract.Contract
	firsts   map[digest]*first // by key and caller, and by key alone
	held     []*first
	size     int
}

func newKeys(c *contract.Contract) keys { return keys{contract: c, firsts: map[digest]*first{}} }

func (k *keys) judge(op *contract.Operation, x *core.Exchange, started time.Time) []core.Finding {
	if x.Key == "" || !x.Answered() || !k.promised(op) {
		return nil
	}
	// A server may keep its keys by resource, so only one path is compared.
	path := withoutQuery(x.Request.Route.Path)
	anyone, own := digestOf(op.Name, path, x.Key), digestOf(op.Name, path, x.Key, caller(x))
	where := op.Idempotent.Where.Or(op.Where)
	if f := k.firsts[own]; f != nil && started.Sub(f.ended) < keyLife {
		return since(f, k.repeated(op, f, x, started.Sub(f.ended) < precision(started), where))
	}
	if x.Class == core.Failure { // servers rightly let a caller mend a rejected request
		return nil
	}
	theirs, mine := k.firsts[anyone], k.keep(x, started)
	k.firsts[own], k.firsts[anyone] = mine, mine
	if theirs == nil || theirs.body != mine.body || theirs.location != mine.location || !namesResource(x) || started.Sub(theirs.ended) >= keyLife {
		return nil
	}
	findings := rules.IdempotencyScope.Broken("an answer of its own for another caller", "the first caller's answer", k.contract.Idempotency.Private.Where.Or(where))
	if !k.contract.Idempotency.Private.Value {
		findings[0].Level = core.Warning
	}
	return since(theirs, findings)
}

// precision allows for the clocks of recorders, some of which give whole seconds.
func precision(moment time.Time) time.Duration {
	if moment.Nanosecond() == 0 {
		return time.Second
	}
	return 20 * time.Millisecond
}

// promised reports whether the contract or the spec says that an operation takes keys.
func (k *keys) promised(op *contract.Operation) bool {
	model, err := op.Model()
	return op.Idempotent.Value || !op.Idempotent.Set() && !op.Reads() && err == nil && slices.ContainsFunc(model.Params, func(p *spec.Param) bool {
		return p.In == spec.InHeader && strings.EqualFold(p.Name, k.contract.Idempotency.Header)
	})
}

// repeated judges a caller's later use of a key.
func (k *keys) repeated(op *contract.Operation, f *first, x *core.Exchange, overlaps bool, where core.Pos) []core.Finding {
	c := k.contract
	keeps := func(s contract.Situation) bool { return c.Keeps(x, c.Promise(op, s)) }
	switch {
	case c.Busy(x), x.Status() >= http.StatusInternalServerError, keeps(contract.BadAuth), overlaps && rules.InFlight(c, x):
		return nil // it never reached the stored answer
	case requestDigest(x) == f.request:
		was, is := k.comparable(f, x)
		return rules.Replayed(c, rules.IdempotencyReplay, was, is, where)
	case keeps(contract.KeyMismatch):
		return nil
	// A recorded request need not be valid, and validation may answer first. But only
	// one that names something can find it missing.
	case keeps(contract.NotFound):
		if len(op.Template.Names()) > 0 || bytes.Contains(bytes.ToLower(x.HTTP.RequestBody), []byte(`id"`)) {
			return nil
		}
	case slices.ContainsFunc([]contract.Situation{contract.InvalidInput, contract.MalformedBody, contract.TooLarge}, keeps):
		return nil
	}
	promise := c.Promise(op, contract.KeyMismatch)
	return rules.IdempotencyMismatch.Broken(promise.String()+" for another request with the same key", x.Outcome(), promise.Where.Or(where))
}

func (k *keys) keep(x *core.Exchange, started time.Time) *first {
	f := &first{
		entry: x.Request.Step, status: x.Status(), ended: started.Add(x.Took), request: requestDigest(x),
		body: rules.Digest(k.contract, x), location: x.HTTP.Header.Get("Location"), refusals: x.Refusals, text: x.Text,
	}
	for k.held, k.size = append(k.held, f), k.size+len(f.text); k.size > heldBytes; k.held = k.held[1:] {
		k.size -= len(k.held[0].text)
		k.held[0].text = nil
	}
	return f
}

// comparable returns the first answer and its replay, both whole or both as digests.
func (k *keys) comparable(f *first, replay *core.Exchange) (was, is *core.Exchange) {
	was = &core.Exchange{
		Class: core.Success, Refusals: f.refusals, Text: f.text, Content: jsonv.Decode(f.text),
		HTTP: &core.HTTPExchange{Status: f.status, Header: http.Header{"Location": {f.location}}},
	}
	if f.text != nil || replay.Class == core.Failure {
		return was, replay
	}
	is = new(*replay)
	was.Text, is.Text, is.Content = []byte(f.body), []byte(rules.Digest(k.contract, replay)), core.Content{}
	return was, is
}

func since(f *first, findings []core.Finding) []core.Finding {
	for i := range findings {
		findings[i].Got += fmt.Sprintf(" (entry %d first used the key)", f.entry)
	}
	return findings
}

// requestDigest is the same for requests that differ only in the order of members.
func requestDigest(x *core.Exchange) digest {
	body := string(x.HTTP.RequestBody)
	if value := recorded.Sent(x); value != nil {
		body = jsonv.Encode(value)
	} else if _, boundary, found := strings.Cut(x.HTTP.RequestHeader.Get("Content-Type"), "boundary="); found {
		body = strings.ReplaceAll(body, strings.Trim(boundary, `"`), "") // a retry draws a new one
	}
	return digestOf(x.Request.Route.Path, body)
}

// caller goes by cookies only where there is nothing else, since they get renewed.
func caller(x *core.Exchange) string {
	presented := slices.DeleteFunc(slices.Clone(x.Presented), func(c core.Credential) bool { return strings.HasPrefix(c.Place, "the cookie ") })
	if len(presented) == 0 {
		presented = x.Presented
	}
	return fmt.Sprint(slices.SortedFunc(slices.Values(presented), func(a, b core.Credential) int { return cmp.Compare(a.Place, b.Place) }))
}

// namesResource reports whether an answer is more than an "ok" that anyone would get.
func namesResource(x *core.Exchange) bool {
	object, _ := x.Content.Value.(map[string]any)
	return object["id"] != nil || x.HTTP.Header.Get("Location") != ""
}

func withoutQuery(target string) string {
	path, _, _ := strings.Cut(target, "?")
	return path
}
