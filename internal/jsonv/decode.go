// Package jsonv handles JSON values exactly. A value is nil, a bool, a string,
// a json.Number, a []any or a map[string]any; no number passes through a float.
// In an answer of many megabytes, an array may be a *Long.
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
	text    []byte
	unclean string
	weight  int // about how many bytes the value takes so far
	names   [256]string
}

var (
	decoders = sync.Pool{New: func() any { return new(decoder) }}
	lenient  = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

func open(text []byte) *decoder {
	d, _ := decoders.Get().(*decoder)
	d.reset(text)
	return d
}

func (d *decoder) reset(text []byte) {
	d.text, d.input, d.unclean, d.weight = text, *bytes.NewBuffer(text), "", 0
	d.tokens.Reset(&d.input, lenient...)
}

func (d *decoder) close() {
	d.reset(nil) // or the pool would keep a large text alive
	decoders.Put(d)
}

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
	text, marked := bytes.CutPrefix(text, []byte("\uFEFF"))
	d := open(text)
	defer d.close()
	if marked {
		d.unclean = "a byte order mark"
	}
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
	d.weight += valueWeight
	switch token.Kind() {
	case '{':
		return d.object()
	case '[':
		return d.array()
	case '"':
		text := token.String()
		d.weight += len(text)
		return text, nil
	case '0':
		return json.Number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

func (d *decoder) object() (any, error) {
	object := map[string]any{}
	for d.weight += objectWeight; d.tokens.PeekKind() == '"'; d.weight += valueWeight {
		name, err := d.name()
		if err != nil {
			return nil, err
		}
		before := len(object)
		if object[name], err = d.value(); err != nil {
			return nil, err
		}
		if len(object) == before {
			d.unclean = "the duplicate key " + Encode(name)
		}
	}
	_, err := d.tokens.ReadToken()
	return object, err
}

// name reads a member's name. Most have been seen before, and need no new string.
func (d *decoder) name() (string, error) {
	quoted, err := d.tokens.ReadValue()
	if err != nil {
		return "", err
	}
	bare := quoted[1 : len(quoted)-1]
	var hash byte
	for _, c := range bare {
		if hash = hash*31 + c; c == '\\' || c >= utf8.RuneSelf {
			bare, _ = jsontext.AppendUnquote(nil, quoted) // its only complaint is invalid UTF-8, which it replaces
			return string(bare), nil
		}
	}
	if d.names[hash] != string(bare) {
		d.names[hash] = string(bare)
	}
	return d.names[hash], nil
}

func (d *decoder) array() (any, error) {
	array := []any{}
	start, before := d.tokens.InputOffset()-1, d.weight
	var long *Long
	for d.tokens.PeekKind() != ']' {
		item, err := d.value()
		switch {
		case err != nil:
			return nil, err
		case long != nil:
			long.count, d.weight = long.count+1, before
		case d.weight > heavyValue && d.weight-before > heavyArray && len(array) > 0:
			long, array, d.weight = &Long{count: len(array) + 1}, nil, before
		default:
			array = append(array, item)
		}
	}
	if _, err := d.tokens.ReadToken(); err != nil || long == nil {
		return array, err
	}
	long.text = d.text[start:d.tokens.InputOffset()]
	return long, nil
}
