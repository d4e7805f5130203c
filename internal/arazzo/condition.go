package arazzo

import (
	"encoding/json"
	"errors"
	"math/big"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// A truth is what a condition amounts to. It is open only while a frame
// supposes a status and knows nothing else. "And" is min, and "or" is max.
type truth int8

const (
	no truth = iota
	open
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// A term is a node of a simple condition: an operator with its operands, or a leaf.
type term struct {
	operator string
	operands []*term
	leaf     value
}

func (t *term) holds(f *frame) truth {
	switch t.operator {
	case "!":
		return yes - t.operands[0].holds(f)
	case "&&":
		return min(t.operands[0].holds(f), t.operands[1].holds(f))
	case "||":
		return max(t.operands[0].holds(f), t.operands[1].holds(f))
	case "":
		v, known := t.value(f)
		if !known {
			return open
		}
		return truthOf(v != nil && v != false && v != "" && !jsonv.Equal(v, jsonv.Int(0)))
	}
	a, knownA := t.operands[0].value(f)
	b, knownB := t.operands[1].value(f)
	switch {
	case !knownA || !knownB:
		return open
	case a == nil && b == nil:
		return truthOf(t.operator == "==")
	case a == nil || b == nil:
		// Arazzo makes a comparison with null false, so that a missing value cannot
		// pass as "not that". Only "!= null", written out, asks whether there is one.
		return truthOf(t.operator == "!=" && slices.ContainsFunc(t.operands, (*term).isNull))
	}
	return truthOf(compare(a, t.operator, b))
}

func (t *term) isNull() bool {
	l, ok := t.leaf.(literal)
	return ok && l.value == nil
}

func (t *term) value(f *frame) (v any, known bool) {
	if t.leaf != nil {
		return f.look(t.leaf)
	}
	holds := t.holds(f)
	return holds == yes, holds != open
}

// compare is loose, as Arazzo asks: case does not count, and text that holds a
// number is one beside a number or an operator of order.
func compare(a any, operator string, b any) bool {
	textA, isTextA := a.(string)
	textB, isTextB := b.(string)
	equality := operator == "==" || operator == "!="
	x, y := number(a), number(b)
	var order int
	switch {
	case x != nil && y != nil && (!equality || !isTextA || !isTextB):
		order = x.Cmp(y)
	case equality && (isTextA || isTextB):
		return strings.EqualFold(jsonv.Text(a), jsonv.Text(b)) == (operator == "==")
	case equality:
		return jsonv.Equal(a, b) == (operator == "==")
	case isTextA && isTextB:
		order = strings.Compare(strings.ToLower(textA), strings.ToLower(textB))
	default:
		return false
	}
	if order == 0 {
		return operator != "!=" && strings.HasSuffix(operator, "=")
	}
	return operator == "!=" || order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>'
}

func number(v any) *big.Rat {
	if text, isText := v.(string); isText && strings.Trim(text, "0123456789+-.eE") == "" {
		v = json.Number(text)
	}
	return jsonv.Rat(v)
}

// longestCondition bounds the depth of the tree, which is walked by recursion.
const longestCondition = 16 << 10

// A conditionParser reads a simple condition by recursive descent.
type conditionParser struct {
	scope
	rest  string
	where core.Pos
}

func (s scope) condition(written string, where core.Pos) *term {
	if len(written) > longestCondition {
		s.Failf(where, "the condition is longer than %d KiB", longestCondition>>10)
		return nil
	}
	p := &conditionParser{scope: s, rest: written, where: where}
	t, err := p.either()
	if err == nil && strings.TrimSpace(p.rest) != "" {
		err = errors.New("expected an operator")
	}
	if err != nil {
		at := "the end"
		if rest := strings.TrimSpace(p.rest); rest != "" {
			at = jsonv.Encode(rest)
		}
		s.Failf(where, "bad condition: %v at %s", err, at).
			Hintf("a simple condition looks like $statusCode == 200 && $response.body#/state != 'done'; any other needs a type and a context")
	}
	return t
}

// take consumes the first of the symbols that comes next, and returns it.
func (p *conditionParser) take(symbols ...string) string {
	p.rest = strings.TrimSpace(p.rest)
	for _, symbol := range symbols {
		if rest, found := strings.CutPrefix(p.rest, symbol); found {
			p.rest = rest
			return symbol
		}
	}
	return ""
}

func (p *conditionParser) chain(operator string, operand func() (*term, error)) (*term, error) {
	left, err := operand()
	for err == nil && p.take(operator) != "" {
		var right *term
		right, err = operand()
		left = &term{operator: operator, operands: []*term{left, right}}
	}
	return left, err
}

func (p *conditionParser) either() (*term, error) { return p.chain("||", p.both) }

func (p *conditionParser) both() (*term, error) { return p.chain("&&", p.comparison) }

func (p *conditionParser) comparison() (*term, error) {
	left, err := p.operand()
	if err != nil {
		return nil, err
	}
	operator := p.take("==", "!=", "<=", ">=", "<", ">")
	if operator == "" {
		return left, nil
	}
	right, err := p.operand()
	return &term{operator: operator, operands: []*term{left, right}}, err
}

func (p *conditionParser) operand() (*term, error) {
	switch symbol := p.take("!", "(", "'", `"`); symbol {
	case "!":
		operand, err := p.operand()
		return &term{operator: "!", operands: []*term{operand}}, err
	case "(":
		inner, err := p.either()
		if err == nil && p.take(")") == "" {
			err = errors.New(`expected ")"`)
		}
		return inner, err
	case "'", `"`:
		return p.quoted(symbol)
	}
	end := strings.IndexAny(p.rest+" ", " \t\r\n=!<>&|()")
	word, t := p.rest[:end], &term{}
	switch decoded := jsonv.Decode([]byte(word)); {
	case strings.HasPrefix(word, "$"):
		t.leaf = p.expression(word, p.where)
	case strings.HasPrefix(word, "{$") && strings.HasSuffix(word, "}"):
		t.leaf = p.expression(word[1:len(word)-1], p.where)
	case decoded.IsJSON:
		t.leaf = literal{decoded.Value}
	default:
		return nil, errors.New("expected an expression, a number, 'text', true, false or null")
	}
	p.rest = p.rest[end:]
	return t, nil
}

// quoted reads the rest of a string, in which a doubled quote stands for one.
func (p *conditionParser) quoted(quote string) (*term, error) {
	var parts []string
	for more := true; more; p.rest, more = strings.CutPrefix(p.rest, quote) {
		part, rest, closed := strings.Cut(p.rest, quote)
		if !closed {
			return nil, errors.New("a quote is not closed")
		}
		parts, p.rest = append(parts, part), rest
	}
	return &term{leaf: p.text(strings.Join(parts, quote), p.where)}, nil
}
