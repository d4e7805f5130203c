package source

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

type jsonParser struct {
	builder
	text   string // strings are cut from it, unless they have escapes
	tokens *jsontext.Decoder
	offset int  // how far positions have been counted
	here   mark // the position of offset
}

func parseJSON(file *core.File) (*Node, error) {
	p := &jsonParser{
		builder: builder{file: file}, here: mark{1, 1},
		text: unsafe.String(unsafe.SliceData(file.Text), len(file.Text)), // nothing writes to a file's text
		// Half a surrogate pair is legal JSON, though the library counts it as bad UTF-8.
		tokens: jsontext.NewDecoder(bytes.NewBuffer(file.Text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
	}
	root, err := p.value()
	if err != nil {
		return nil, err
	}
	at := p.next()
	if _, err := p.tokens.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, core.Mistakef(p.pos(at), "more text after the JSON value")
	}
	return root, nil
}

func (p *jsonParser) pos(at mark) core.Pos {
	return core.Pos{File: p.file, Line: at.line, Column: at.column}
}

// next moves on to the token that is read next, and returns its position.
func (p *jsonParser) next() mark {
	for ; p.offset < len(p.text); p.offset++ {
		switch p.text[p.offset] {
		case '\n':
			p.here = mark{p.here.line + 1, 1}
		case ' ', '\t', '\r', ',', ':':
			p.here.column++
		default:
			return p.here
		}
	}
	return p.here
}

// token reads the next token, and returns its text as it is written.
func (p *jsonParser) token() (text string, at mark, err error) {
	at = p.next()
	if _, err = p.tokens.ReadToken(); err == nil && p.tokens.StackDepth() > jsonv.MaxDepth {
		err = jsonv.ErrTooDeep
	}
	if err != nil {
		return "", at, p.explain(err, at)
	}
	text = p.text[p.offset:p.tokens.InputOffset()]
	p.offset += len(text)
	p.here.column += int32(utf8.RuneCountInString(text))
	return text, at, nil
}

func (p *jsonParser) explain(err error, at mark) error {
	where, rest := p.pos(at), p.text[p.offset:]
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset := min(int(syntax.ByteOffset), len(p.text))
		where, rest = posAt(p.file, offset), p.text[offset:]
	}
	mistake := core.Mistakef(where, "bad JSON: %v", jsonv.Explain(err))
	if strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, "#") {
		return mistake.Hintf("JSON has no comments; YAML does")
	}
	if after, comma := strings.CutPrefix(rest, ","); comma && strings.IndexAny(strings.TrimSpace(after), "]}") == 0 {
		return mistake.Hintf("JSON allows no comma after the last item")
	}
	return mistake
}

func unquote(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted) // half a surrogate pair is replaced
	return string(text)
}

func (p *jsonParser) value() (*Node, error) {
	text, at, err := p.token()
	if err != nil {
		return nil, err
	}
	n := p.node(at)
	switch text[0] {
	case '{':
		n.kind = Map
		return n, p.members(n)
	case '[':
		n.kind = List
		return n, p.items(n)
	case '"':
		n.kind, n.text = String, unquote(text)
	case 't', 'f':
		n.kind, n.text = Bool, text
	case 'n':
		n.kind = Null
	default:
		n.kind, n.text = Number, text
	}
	return n, nil
}

func (p *jsonParser) members(n *Node) error {
	for first := len(p.open); ; {
		key, at, err := p.token()
		if err != nil {
			return err
		}
		if key == "}" {
			return p.adopt(n, first)
		}
		kid, err := p.value()
		if err != nil {
			return err
		}
		kid.key, kid.keyAt = unquote(key), at
		p.open = append(p.open, kid)
	}
}

func (p *jsonParser) items(n *Node) error {
	first := len(p.open)
	for p.tokens.PeekKind() != ']' {
		kid, err := p.value()
		if err != nil {
			return err
		}
		p.open = append(p.open, kid)
	}
	if _, _, err := p.token(); err != nil {
		return err
	}
	return p.adopt(n, first)
}
