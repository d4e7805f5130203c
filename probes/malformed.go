package probes

import (
	"bytes"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/template"
	"github.com/conform/conform/internal/wire"
)

// badBodies returns the families that spoil a body as bytes, which only HTTP can.
func (s subject) badBodies() []family {
	media := bodyOf(s.op)
	// With no spec, only an example shows that there is a body, and nothing which types it may have.
	guessed := !s.op.Documented && s.op.Example != nil && s.op.Example.Body != nil
	if s.surface != core.HTTP || media == nil && !guessed {
		return nil
	}
	var families []family
	if guessed || isJSON(media) {
		families = append(families, family{name: "malformed-body", trials: s.malformed})
	}
	if !guessed && encodes(media) && s.foreignType() != "" {
		families = append(families, family{name: "wrong-media-type", trials: s.wrongMediaType})
	}
	switch limit := s.Contract.MaxBodyBytes; {
	case limit > core.MaxAnswerBytes:
		s.leaveOut(s.op, "maxBodyBytes is over 64 MiB, so no larger body was sent", "a suite can send one")
	case limit > 0 && (guessed || isJSON(media) || media.Type == spec.Form):
		families = append(families, family{name: "too-large", trials: s.tooLarge})
	}
	return families
}

// encoded returns a request's body as it would be sent, with a key that goes there.
func (s subject) encoded(valid core.Request) []byte {
	body := valid.Body
	if field := s.Contract.Idempotency.Field; field != nil && s.op.Idempotent.Value {
		body = target.WithKey(body, field, &target.Call{Request: &valid, Key: template.UUID()})
	}
	var content spec.Content
	if s.model.Body != nil {
		content = s.model.Body.Content
	}
	text, _, _ := wire.Body(body, content) // it has been encoded before
	return text
}

func (s subject) raw(valid core.Request, note string, rule *rules.Rule, situation contract.Situation, text []byte) trial {
	t := s.trial(valid, note, rule, situation)
	if t.request.Body = (&core.Body{Raw: text}); s.model.Body != nil {
		t.where = s.model.Body.Where
	}
	return t
}

func (s subject) malformed(valid core.Request) []trial {
	text := s.encoded(valid)
	trials := []trial{s.raw(valid, "a body that is not JSON", rules.InputMalformedBody, contract.MalformedBody, []byte("{not json}"))}
	if bytes.ContainsAny(text[:1], `{["`) {
		trials = append(trials, s.raw(valid, "a body that is cut short", rules.InputMalformedBody, contract.MalformedBody, text[:len(text)-1]))
	}
	// A server may read no body as {}, which is only wrong if {} is.
	if body := s.model.Body; body != nil && body.Required && !bodyOf(s.op).Schema.Accepts(map[string]any{}) {
		t := s.raw(valid, "no body", rules.InputInvalid, contract.InvalidInput, []byte{})
		t.also = []contract.Promise{s.Contract.Promise(s.op, contract.MalformedBody)}
		trials = append(trials, t)
	}
	return trials
}

// foreignType returns a media type that the operation does not take, if there is one.
func (s subject) foreignType() string {
	for _, mediaType := range []string{"text/plain", "application/xml", "image/png"} {
		if s.model.Body.Content.Match(mediaType) == nil {
			return mediaType
		}
	}
	return ""
}

func (s subject) wrongMediaType(valid core.Request) []trial {
	t := s.raw(valid, "its body labelled as "+s.foreignType(), rules.InputMediaType, contract.WrongMediaType, s.encoded(valid))
	t.request.Body.MediaType = s.foreignType()
	for _, situation := range []contract.Situation{contract.MalformedBody, contract.InvalidInput} {
		if !t.promise.Stated() {
			t.also = append(t.also, s.Contract.Promise(s.op, situation))
		}
	}
	return []trial{t}
}

// tooLarge pads a valid body, so that its size is all that is wrong with it. The
// padding is inside the value, where no parser can stop short of it.
func (s subject) tooLarge(valid core.Request) []trial {
	text, filler := s.encoded(valid), " "
	at := boolInt(bytes.ContainsAny(text[:min(1, len(text))], "{["))
	if media := bodyOf(s.op); media != nil && media.Type == spec.Form {
		filler = "&"
	}
	padding := strings.Repeat(filler, max(0, s.Contract.MaxBodyBytes+1-len(text)))
	padded := slices.Concat(text[:at], []byte(padding), text[at:])
	return []trial{s.raw(valid, "a body one byte over maxBodyBytes", rules.InputTooLarge, contract.TooLarge, padded)}
}
