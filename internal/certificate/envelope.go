package certificate

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

const payloadType = "application/vnd.in-toto+json"

// ErrInvalid is wrapped by the error of a certificate that does not hold.
var ErrInvalid = errors.New("the certificate does not hold")

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Seal returns the signed statement. It is one line, so it is also an in-toto bundle.
func Seal(ctx context.Context, statement *Statement, key PrivateKey) ([]byte, error) {
	payload, err := json.Marshal(statement, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	signer, err := dsse.NewEnvelopeSigner(key)
	if err != nil {
		return nil, err
	}
	envelope, err := signer.SignPayload(ctx, payloadType, payload)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(envelope)
	return append(text, '\n'), err
}

// Read returns the statement in a file, if the key has signed it.
func Read(ctx context.Context, name string, key PublicKey) (*Statement, error) {
	text, err := read(name, source.MaxBytes)
	if err != nil {
		return nil, err
	}
	return Open(ctx, text, key)
}

// Open returns the statement in an envelope, if the key has signed it.
func Open(ctx context.Context, text []byte, key PublicKey) (*Statement, error) {
	// No signature covers the envelope itself. Reading it strictly leaves only the
	// space between its members free to change.
	var envelope dsse.Envelope
	if err := json.Unmarshal(text, &envelope, json.RejectUnknownMembers(true)); err != nil || len(envelope.Signatures) == 0 {
		return nil, invalidf("it is not a signed DSSE envelope")
	}
	verifier, err := dsse.NewEnvelopeVerifier(key)
	if err != nil {
		return nil, err
	}
	accepted, payload, err := verifier.VerifyAndDecode(ctx, &envelope)
	switch named := slices.ContainsFunc(envelope.Signatures, func(s dsse.Signature) bool { return s.KeyID == key.String() }); {
	case err != nil && !named:
		return nil, invalidf("it has no signature of the key %v", key)
	case err != nil || !canonical(envelope.Payload) || !canonical(accepted[0].Sig.Sig):
		return nil, invalidf("its signature does not fit: it was changed, or another key signed it")
	case envelope.PayloadType != payloadType:
		return nil, invalidf("what was signed is not an in-toto statement")
	}
	return decode(payload)
}

// canonical reports whether base64 has no spare bit set, which decoding would ignore.
func canonical(text string) bool {
	_, err := base64.StdEncoding.Strict().DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(text))
	return err == nil
}

// decode ignores members that it does not know, as in-toto demands.
func decode(payload []byte) (*Statement, error) {
	var s Statement
	err := json.Unmarshal(payload, &s)
	run := &s.Predicate.Run
	switch {
	case run.Format > Format:
		return nil, core.Mistakef(core.Pos{}, "the certificate has format %d", run.Format).Hintf("this conform reads up to format %d; upgrade it", Format)
	case err != nil || s.Type != statementType || s.PredicateType != predicateType || run.Format < 1 || run.Grade != Full && run.Grade != Partial:
		return nil, invalidf("what was signed is not a statement of conform")
	case s.Predicate.Result != passed && s.Predicate.Result != warned || len(s.Predicate.Failed) > 0:
		return nil, invalidf("the run did not pass")
	}
	return &s, nil
}
