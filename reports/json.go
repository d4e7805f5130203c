package reports

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/conform/conform/internal/core"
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
	err := json.MarshalWrite(&defused{Writer: w}, r, json.WithMarshalers(whole), json.Deterministic(true), jsontext.WithIndent(" "), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = io.WriteString(w, "\n")
	}
	return err
}

// defused passes JSON on with an escape for each # that follows another. The value
// is the same, but a CI runner that sees the text finds no command in it; see Line.
type defused struct {
	io.Writer
	last byte
}

func (d *defused) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	safe := text
	if bytes.IndexByte(text, '#') >= 0 {
		safe = nil
		for _, b := range text {
			if b == '#' && d.last == '#' {
				safe = append(safe, `\u0023`...)
			} else {
				safe = append(safe, b)
			}
			d.last = b
		}
	}
	d.last = text[len(text)-1]
	if _, err := d.Writer.Write(safe); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Read reads a stored report.
func Read(name string) (*Report, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, unreadable(name, err)
	}
	defer f.Close()
	return ReadFrom(source.Decoded(f), name)
}

// ReadFrom reads a stored report from a stream.
func ReadFrom(text io.Reader, name string) (*Report, error) {
	type plain Case
	slim := json.UnmarshalFromFunc(func(in *jsontext.Decoder, c *Case) error {
		err := json.UnmarshalDecode(in, (*plain)(c))
		if d := c.More(); d.Reason+d.Where+d.Rerun == "" && d.Flaky == nil && len(d.Exchanges) == 0 {
			c.Detail = nil
		}
		return err
	})
	r := &Report{File: name}
	err := json.UnmarshalRead(bufio.NewReaderSize(text, 64<<10), r, json.WithUnmarshalers(slim))
	if r.Format > Format {
		return nil, core.Mistakef(core.Pos{}, "%s has report format %d", name, r.Format).Hintf("this conform reads up to format %d; upgrade it", Format)
	}
	if _, failed := errors.AsType[*fs.PathError](err); failed {
		return nil, unreadable(name, err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return nil, core.Mistakef(core.Pos{}, "%s is empty or cut short", name).Hintf("the job that wrote or copied it may not have finished")
	}
	if flaw := r.flaw(err); flaw != "" {
		return nil, core.Mistakef(core.Pos{}, "%s is not a JSON report of conform: %s", name, flaw).Hintf("write one with --report json:FILE")
	}
	return r, nil
}

func unreadable(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}

// mostShards bounds the list of the missing ones.
const mostShards = 1 << 20

// flaw says why what was decoded, with this error, is no report.
func (r *Report) flaw(err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("at byte %d, %v", syntax.ByteOffset, syntax.Err)
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		return cmp.Or(string(meaning.JSONPointer), "the whole") + " has the wrong type"
	}
	switch shard := r.Run.Shard; {
	case err != nil:
		return err.Error()
	case r.Format < 1 || r.Cases == nil || !slices.Contains([]Outcome{Pass, Fail, Error}, r.Verdict):
		return "it lacks a format, a verdict or cases"
	case shard != Shard{} && (shard.Index < 1 || shard.Index > shard.Count || shard.Count > mostShards):
		return fmt.Sprintf("there is no shard %d/%d", shard.Index, shard.Count)
	case r.Tally != nil && slices.Contains(slices.AppendSeq(slices.Collect(maps.Values(r.Tally.RequestIDs)), maps.Values(r.Tally.Messages)), nil):
		return "/tally holds a null"
	}
	for i := range r.Cases {
		if c := &r.Cases[i]; !slices.Contains(outcomes(), c.Outcome) || !slices.Contains(core.Surfaces(), c.Surface) {
			return fmt.Sprintf("/cases/%d has no known outcome or surface", i)
		}
	}
	return ""
}
