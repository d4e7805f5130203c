package source

import (
	"bytes"
	"errors"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// nodeCost is what a node counts toward MaxBytes beside its text: about the
// indentation and punctuation that it would have if it were written out.
const nodeCost = 16

var (
	// A leading zero is left out on purpose: 010 and 007 are ids, not numbers.
	yamlNumber = regexp.MustCompile(`^([-+]?)(0|[1-9][0-9]*)?(?:\.([0-9]*))?([eE][-+]?[0-9]+)?$`)
	yamlRadix  = regexp.MustCompile(`^0(x[0-9a-fA-F]+|o[0-7]+)$`)
	// An unquoted reference or JSONPath index, which a flow collection breaks on.
	unquoted = regexp.MustCompile(`[{\[,:]\s*[^"'\s]*(\$\{[^}]*\}|\$[.\w]*\[[^\]]*\])`)
)

// A subtree is a node and what it weighs once its aliases are expanded.
type subtree struct {
	node         *Node
	bytes, depth int
}

type yamlParser struct {
	builder
	anchors map[*yaml.Node]subtree
}

func parseYAML(file *core.File) (*Node, error) {
	p := &yamlParser{builder: builder{file: file}, anchors: map[*yaml.Node]subtree{}}
	documents := yaml.NewDecoder(bytes.NewReader(withoutVersion(file.Text)))
	root := &Node{file: file, at: mark{1, 1}, kind: Null}
	for {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, p.explain(err)
		}
		for _, content := range document.Content {
			tree, err := p.convert(content)
			switch {
			case err != nil:
				return nil, err
			case tree.node.Given() && root.Given():
				return nil, core.Mistakef(tree.node.Pos(), "a second YAML document").Hintf("give each a file of its own")
			case tree.node.Given():
				root = tree.node
			}
		}
	}
}

// withoutVersion turns the directive for YAML 1.2, which the library refuses, into a comment.
func withoutVersion(text []byte) []byte {
	directives, _, _ := bytes.Cut(text[:min(len(text), 4<<10)], []byte("\n---"))
	at := bytes.Index(directives, []byte("%YAML 1.2"))
	if at < 0 || at > 0 && text[at-1] != '\n' {
		return text
	}
	return slices.Concat(text[:at], []byte("#"), text[at+1:])
}

func (p *yamlParser) explain(err error) error {
	failure, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return core.Mistakef(core.Pos{File: p.file}, "bad YAML: %v", err)
	}
	where := core.Pos{File: p.file, Line: int32(failure.Mark.Line), Column: int32(failure.Mark.Column)}
	if where.Line == 0 { // the reader, which refuses bytes, knows only their offset
		where = posAt(p.file, failure.Mark.Index)
	}
	mistake := core.Mistakef(where, "bad YAML: %s", failure.Message)
	if match := unquoted.FindStringSubmatch(where.Excerpt()); match != nil {
		return mistake.Hintf("%s breaks inside {...} and [...]; quote it", match[1])
	}
	switch line := lineAt(p.file, where.Line); {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return mistake.Hintf("YAML is indented with spaces, not tabs")
	case strings.HasPrefix(line, "```"):
		return mistake.Hintf("remove the Markdown fence")
	case strings.Contains(lineAt(p.file, where.Line-1)+line, "\u00a0"):
		return mistake.Hintf("this line or the one above has a no-break space (U+00A0); type a plain one")
	}
	return mistake
}

func lineAt(file *core.File, wanted int32) string {
	number := int32(0)
	for line := range bytes.Lines(file.Text) {
		if number++; number == wanted {
			return string(line)
		}
	}
	return ""
}

func (p *yamlParser) convert(y *yaml.Node) (subtree, error) {
	n := p.node(mark{int32(y.Line), int32(y.Column)})
	tree := subtree{node: n, bytes: nodeCost + len(y.Value)}
	var err error
	switch y.Kind {
	case yaml.AliasNode:
		target, done := p.anchors[y.Alias]
		if !done {
			return tree, core.Mistakef(n.Pos(), "the alias *%s stands inside its own anchor", y.Value)
		}
		n.kind, n.text, n.kids = target.node.kind, target.node.text, target.node.kids
		tree.bytes, tree.depth = target.bytes, target.depth
	case yaml.SequenceNode:
		n.kind = List
		err = p.items(&tree, y)
	case yaml.MappingNode:
		n.kind = Map
		err = p.members(&tree, y)
	default:
		n.kind, n.text = scalar(y)
	}
	if y.Anchor != "" {
		p.anchors[y] = tree
	}
	return tree, err
}

// child converts y and adds its weight to the parent's.
func (p *yamlParser) child(parent *subtree, y *yaml.Node) (*Node, error) {
	kid, err := p.convert(y)
	if err != nil {
		return nil, err
	}
	parent.bytes += kid.bytes
	parent.depth = max(parent.depth, kid.depth+1)
	switch {
	case parent.bytes > MaxBytes:
		return nil, tooLarge(kid.node.Pos()).Hintf("the limit holds once YAML aliases are expanded")
	case parent.depth > jsonv.MaxDepth:
		return nil, core.Mistakef(kid.node.Pos(), "%v", jsonv.ErrTooDeep)
	}
	return kid.node, nil
}

func (p *yamlParser) items(tree *subtree, y *yaml.Node) error {
	first := len(p.open)
	for _, item := range y.Content {
		kid, err := p.child(tree, item)
		if err != nil {
			return err
		}
		p.open = append(p.open, kid)
	}
	return p.adopt(tree.node, first)
}

func (p *yamlParser) members(tree *subtree, y *yaml.Node) error {
	var merged []*Node
	first := len(p.open)
	for i := 0; i+1 < len(y.Content); i += 2 {
		name := y.Content[i]
		key, err := p.key(tree, name)
		if err != nil {
			return err
		}
		kid, err := p.child(tree, y.Content[i+1])
		switch merges := key == "<<" && name.Style == 0; {
		case err != nil:
			return err
		case merges && kid.kind == List:
			merged = append(merged, kid.Kids()...)
		case merges && kid.kind == Map:
			merged = append(merged, kid)
		default:
			kid.key, kid.keyAt = key, mark{int32(name.Line), int32(name.Column)}
			p.open = append(p.open, kid)
		}
	}
	err := p.adopt(tree.node, first)
	for _, from := range merged {
		for _, kid := range from.Members() {
			tree.node.add(kid) // a key that is already there wins
		}
	}
	return err
}

func (p *yamlParser) key(parent *subtree, y *yaml.Node) (string, error) {
	if y.Kind == yaml.ScalarNode && y.Anchor == "" {
		parent.bytes += nodeCost + len(y.Value)
		return y.Value, nil
	}
	key, err := p.child(parent, y)
	switch {
	case err != nil:
		return "", err
	case key.kind >= List:
		return "", core.Mistakef(key.Pos(), "a key must be text, not %v", key.kind).Hintf("if it is meant as text, quote it")
	case y.Kind == yaml.AliasNode:
		return key.text, nil
	}
	return y.Value, nil
}

// scalar reads a scalar from its text by YAML 1.2's core schema. The library's
// own decoding would round long integers and turn dates into times.
func scalar(y *yaml.Node) (Kind, string) {
	text := y.Value
	if tagged := y.Style&yaml.TaggedStyle != 0; !tagged && y.Style != 0 || tagged && y.ShortTag() == "!!str" {
		return String, text
	}
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null, ""
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Bool, strings.ToLower(text)
	}
	if !strings.ContainsRune("0123456789+-.", rune(text[0])) {
		return String, text
	}
	if strings.Trim(text, "0123456789") == "" && (text[0] != '0' || text == "0") {
		return Number, text
	}
	if yamlRadix.MatchString(text) {
		n, _ := new(big.Int).SetString(text, 0)
		return Number, n.String()
	}
	parts := yamlNumber.FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" {
		return String, text
	}
	sign, whole, fraction, exponent := strings.TrimPrefix(parts[1], "+"), parts[2], parts[3], parts[4]
	if whole == "" {
		whole = "0"
	}
	if fraction != "" {
		fraction = "." + fraction
	}
	return Number, sign + whole + fraction + exponent
}
