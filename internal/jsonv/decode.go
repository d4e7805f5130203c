// Package jsonv handles JSON values exactly. A value is nil, a bool, a string,
// a json.Number, a []any or a map[string]any; no number passes through a float.
package jsonv

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conform/conform/internal/core"
)

// MaxDepth is how deep any input may nest.
const MaxDepth = 1000

// ErrTooDeep reports nesting past MaxDepth.
var ErrTooDeep = fmt.Errorf("nested over %d levels", MaxDepth)

// A decoder is reused, since its buffers cost more than a small answer does.
type decoder struct {
	tokens  jsontext.Decoder
	input   bytes.Buffer
	unclean string
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Decode reads text as exactly one JSON value.
func Decode(text []byte) core.Content {
	content, rest := DecodeFirst(text)
	if content.IsJSON && len(bytes.TrimLeft(rest, " \t\r\n")) > 0 {
		return core.Content{Invalid: fmt.Errorf("more text after the JSON value, at byte %d", len(text)-len(rest))}
	}
	return content
}

// DecodeFirst reads the JSON value that text starts with, and returns the text
// after it or, if there is none, after the last token that made sense.
func DecodeFirst(text []byte) (content core.Content, rest []byte) {
	d, _ := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.unclean = ""
	if bare, marked := bytes.CutPrefix(text, []byte("\uFEFF")); marked {
		text, d.unclean = bare, "a byte order mark"
	}
	d.input = *bytes.NewBuffer(text)
	d.tokens.Reset(&d.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	value, err := d.value()
	end := d.tokens.InputOffset()
	if err != nil {
		return core.Content{Invalid: Explain(err)}, text[end:]
	}
	if !utf8.Valid(text[:end]) {
		d.unclean = "bytes that are not UTF-8"
	}
	return core.Content{Value: value, IsJSON: true, Unclean: d.unclean}, text[end:]
}

// Explain words an error of the JSON tokenizer for a user.
func Explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the text ends before a JSON value does")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntax.Err
	}
	return err
}

func (d *decoder) value() (any, error) {
	token, err := d.tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	if d.tokens.StackDepth() > MaxDepth {
		return nil, ErrTooDeep
	}
	switch token.Kind() {
	case '{':
		return d.object()
	case '[':
		return d.array()
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

func (d *decoder) object() (any, error) {
	object := map[string]any{}
	for {
		token, err := d.tokens.ReadToken()
		if err != nil || token.Kind() == '}' {
			return object, err
		}
		name, before := token.String(), len(object)
		if object[name], err = d.value(); err != nil {
			return nil, err
		}
		if len(object) == before {
			d.unclean = "the duplicate key " + Encode(name)
		}
	}
}

func (d *decoder) array() (any, error) {
	array := []any{}
	for d.tokens.PeekKind() != ']' {
		item, err := d.value()
		if err != nil {
			return nil, err
		}
		array = append(array, item)
	}
	_, err := d.tokens.ReadToken()
	return array, err
}
