package reports

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
)

// WriteJSON writes the stored form of a report.
func WriteJSON(w io.Writer, r *Report) error {
	// A case with no detail is written with an empty one, so every case has the same members.
	type plain Case
	none := &Detail{}
	whole := json.MarshalToFunc(func(out *jsontext.Encoder, c *Case) error {
		filled := plain(*c)
		if filled.Detail == nil {
			filled.Detail = none
		}
		return json.MarshalEncode(out, &filled)
	})
	err := json.MarshalWrite(w, r, json.WithMarshalers(whole), json.Deterministic(true), jsontext.WithIndent(" "), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = io.WriteString(w, "\n")
	}
	return err
}

// Read reads a stored report.
func Read(name string) (*Report, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadFrom(source.Decoded(f), name)
}

// ReadFrom reads a stored report from a stream.
func ReadFrom(text io.Reader, name string) (*Report, error) {
	var r Report
	err := json.UnmarshalRead(text, &r)
	if _, syntax := errors.AsType[*jsontext.SyntacticError](err); syntax {
		err = jsonv.Explain(err)
	}
	switch {
	case r.Format > Format:
		return nil, core.Mistakef(core.Pos{}, "%s has report format %d", name, r.Format).Hintf("this conform reads up to format %d; upgrade it", Format)
	case err != nil:
		return nil, fmt.Errorf("%s is not a JSON report of conform: %w", name, err)
	case r.Format < 1 || r.Verdict != Pass && r.Verdict != Fail && r.Verdict != Error:
		return nil, core.Mistakef(core.Pos{}, "%s is not a JSON report of conform", name).Hintf("write one with --report json:FILE")
	}
	return &r, nil
}
