// Package har reads an HTTP Archive (HAR 1.2) one entry at a time.
package har

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
)

var errShape = errors.New("this is no HAR file: it has no list at log.entries")

// Entries yields the entries of a recording. An error ends them.
func Entries(r io.Reader) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		// Recorders copy bodies into strings, whatever their bytes.
		d := jsontext.NewDecoder(source.Decoded(r), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		err := enter(d, "log", "entries")
		for err == nil && d.PeekKind() != ']' {
			entry := new(Entry)
			if err = json.UnmarshalDecode(d, entry); err == nil && !yield(entry, nil) {
				return
			}
		}
		for err == nil && d.StackDepth() > 0 { // a file that is cut short may have lost entries
			_, err = d.ReadToken()
		}
		if err == nil {
			if _, err = d.ReadToken(); errors.Is(err, io.EOF) {
				return
			}
			err = errors.New("more text follows the recording")
		}
		yield(nil, explain(d, err))
	}
}

// enter reads up to the first item of the list under a path of members.
func enter(d *jsontext.Decoder, path ...string) error {
	token, err := d.ReadToken()
	switch {
	case err != nil || len(path) == 0 && token.Kind() == '[':
		return err
	case len(path) == 0 || token.Kind() != '{':
		return errShape
	}
	for {
		switch token, err = d.ReadToken(); {
		case err != nil:
			return err
		case token.Kind() == '}':
			return errShape
		case token.String() == path[0]:
			return enter(d, path[1:]...)
		}
		if err := d.SkipValue(); err != nil {
			return err
		}
	}
}

// explain words an error without the value at fault, which may be a secret.
func explain(d *jsontext.Decoder, err error) error {
	if errors.Is(err, errShape) {
		return err
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("the value at %s has the wrong type", wrong.JSONPointer)
	}
	return fmt.Errorf("near byte %d: %w", d.InputOffset(), jsonv.Explain(err))
}
