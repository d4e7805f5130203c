package source

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

type jsonParser struct {
	file   *core.File
	tokens *jsontext.Decoder
	offset int  // how far positions have been counted
	here   mark // the position of offset
}

func parseJSON(file *core.File) (*Node, error) {
	p := &jsonParser{
		file:   file,
		tokens: jsontext.NewDecoder(bytes.NewBuffer(file.Text), jsontext.AllowDuplicateNames(true)),
		here:   mark{1, 1},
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

// next returns the position of the token that is read next.
func (p *jsonParser) next() mark {
	text, start := p.file.Text, int(p.tokens.InputOffset())
	for start < len(text) && (text[start] <= ' ' || text[start] == ',' || text[start] == ':') {
		start++
	}
	return p.advance(start)
}

func (p *jsonParser) advance(offset int) mark {
	passed := p.file.Text[p.offset:max(offset, p.offset)]
	p.offset += len(passed)
	if lines := bytes.Count(passed, []byte("\n")); lines > 0 {
		p.here = mark{p.here.line + int32(lines), 1}
		passed = passed[bytes.LastIndexByte(passed, '\n')+1:]
	}
	p.here.column += int32(utf8.RuneCount(passed))
	return p.here
}

func (p *jsonParser) token() (jsontext.Token, mark, error) {
	at := p.next()
	token, err := p.tokens.ReadToken()
	if err == nil && p.tokens.StackDepth() > jsonv.MaxDepth {
		err = jsonv.ErrTooDeep
	}
	if err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			at = p.advance(int(syntax.ByteOffset))
		}
		return token, at, core.Mistakef(p.pos(at), "bad JSON: %v", jsonv.Explain(err))
	}
	return token, at, nil
}

func (p *jsonParser) value() (*Node, error) {
	token, at, err := p.token()
	if err != nil {
		return nil, err
	}
	n := &Node{file: p.file, at: at, kind: Null}
	switch token.Kind() {
	case '{':
		n.kind = Map
		return n, p.members(n)
	case '[':
		n.kind = List
		return n, p.items(n)
	case '"':
		n.kind, n.text = String, token.String()
	case '0':
		n.kind, n.text = Number, token.String()
	case 't', 'f':
		n.kind, n.text = Bool, token.String()
	}
	return n, nil
}

func (p *jsonParser) members(n *Node) error {
	for {
		token, at, err := p.token()
		if err != nil || token.Kind() == '}' {
			return err
		}
		key := token.String()
		kid, err := p.value()
		if err != nil {
			return err
		}
		kid.key, kid.keyAt = key, at
		if twin := n.add(kid); twin != nil {
			return duplicate(kid, twin)
		}
	}
}

func (p *jsonParser) items(n *Node) error {
	for p.tokens.PeekKind() != ']' {
		kid, err := p.value()
		if err != nil {
			return err
		}
		n.add(kid)
	}
	_, _, err := p.token()
	return err
}
