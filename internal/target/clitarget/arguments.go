package clitarget

import (
	"errors"
	"slices"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/template"
	"github.com/conform/conform/internal/wire"
)

// longestWord is Linux's limit on one argument, with its NUL.
const longestWord = 128 << 10

const endOfFlags = "--"

// arguments returns the words of a call, or a skip if they cannot say all of it.
func arguments(keys *contract.Idempotency, call *target.Call) (words []string, err error) {
	keyed := call.Key != ""
	switch {
	case call.Abandon:
		return nil, core.Skipf("a CLI has no connection of ours to close")
	case len(call.Headers) > 0:
		return nil, core.Skipf("a CLI cannot be given the header %s", jsonv.Keys(call.Headers)[0])
	case call.Exec != nil && keyed && keys.Flag == "", call.Op != nil && keyed && !keys.Travels(core.CLI, call.Op):
		return nil, core.Skipf("the CLI cannot be given a key: the contract has no idempotency.flag")
	case call.Exec != nil:
		words = slices.Clone(call.Exec.Args)
	case !call.Op.On(core.CLI):
		return nil, core.Skipf("the contract does not bind %s on the CLI", call.Op.Name)
	default:
		b := binding{call: call, params: call.PlainParams(), body: call.Body}
		if keyed = keyed && !call.Op.Binds("key"); keyed && keys.Flag == "" {
			b.body, keyed = target.WithKey(call.Body, keys.Field, call), false
		}
		if words, err = b.words(); err != nil {
			return nil, err
		}
	}
	flags := call.Flags
	if keyed && strings.HasPrefix(call.Key, "-") {
		flags = append([]string{keys.Flag + "=" + call.Key}, flags...)
	} else if keyed {
		flags = append([]string{keys.Flag, call.Key}, flags...)
	}
	at := slices.Index(words, endOfFlags)
	if at < 0 {
		at = len(words)
	}
	words = slices.Insert(words, at, flags...)
	if slices.ContainsFunc(words, func(word string) bool { return len(word) >= longestWord || strings.Contains(word, "\x00") }) {
		return nil, core.Skipf("a command line cannot hold a NUL, or a word of 128 KiB")
	}
	return words, nil
}

// A binding fills an operation's command line with the inputs of one call.
type binding struct {
	call   *target.Call
	params map[string]any
	body   *core.Body
}

var errAbsent = errors.New("the call does not give this input")

func (b *binding) words() ([]string, error) {
	if err := b.fits(); err != nil {
		return nil, err
	}
	op := b.call.Op
	var words []string
	flagsEnded, gap := false, ""
	for i, word := range op.Command {
		text, err := word.Text(b.resolve)
		if word.Refs() == nil {
			words, flagsEnded = append(words, text), flagsEnded || text == endOfFlags
			continue
		}
		written, _ := word.Text(template.Verbatim)
		isFlag := !flagsEnded && strings.HasPrefix(written, "-")
		ofFlag := !flagsEnded && !isFlag && i > 0 && op.Command[i-1].Refs() == nil && takesValue(words[len(words)-1])
		switch absent := errors.Is(err, errAbsent); {
		case absent && ofFlag:
			words = words[:len(words)-1]
		case absent && !isFlag:
			gap = written
		case absent:
		case err != nil:
			return nil, err
		case gap != "" && !isFlag && !ofFlag:
			return nil, core.Skipf("without %s, %s would take its place in the command of %s", gap, written, op.Name)
		case flagsEnded || isFlag || !strings.HasPrefix(text, "-"):
			words = append(words, text)
		case ofFlag && strings.HasPrefix(words[len(words)-1], "--"):
			words[len(words)-1] += "=" + text
		default:
			return nil, core.Skipf(`the value of %s begins with a dash, and would be read as a flag; put "--" before it in the binding of %s`, written, op.Name)
		}
	}
	return words, nil
}

func takesValue(word string) bool {
	return len(word) > 1 && word[0] == '-' && word != endOfFlags && !strings.Contains(word, "=")
}

func (b *binding) resolve(ref *template.Ref) (value any, err error) {
	found := false
	switch {
	case ref.Head == "key":
		value, found = b.call.Key, b.call.Key != ""
	case ref.Head == "params":
		name := strings.Join(ref.Tail, ".")
		if value, found = b.params[name]; !found {
			value, found = ref.Into(b.params)
		}
		if slices.Contains(b.call.Op.Template.Names(), name) {
			return value, wire.CheckPathValue(name, value)
		}
	case b.body == nil:
	case len(ref.Tail) > 0:
		if value, found = ref.Into(b.body.Value); found && value == nil {
			return nil, core.Skipf("a command line cannot say that %s is null", ref.Name)
		}
	case b.body.Raw != nil:
		return string(b.body.Raw), nil
	default:
		return jsonv.Encode(b.body.Value), nil
	}
	if !found {
		return nil, errAbsent
	}
	return value, nil
}

// fits returns a skip if the call has an input that the command line would drop.
func (b *binding) fits() error {
	op := b.call.Op
	for _, name := range jsonv.Keys(b.params) {
		if !op.Takes("params", name) {
			return core.Skipf("the CLI binding of %s has no place for the parameter %q", op.Name, name)
		}
	}
	switch {
	case b.body == nil:
	case b.body.MediaType != "" && !spec.IsJSON(spec.BareType(b.body.MediaType)):
		return core.Skipf("a CLI cannot be given a media type")
	case b.body.Raw != nil && !op.Binds("body"):
		return core.Skipf("the CLI binding of %s has no ${body} for raw text", op.Name)
	default:
		if name := b.unbound("body", b.body.Value); name != "" {
			return core.Skipf("the CLI binding of %s has no place for %s", op.Name, name)
		}
	}
	return nil
}

// unbound names a part of a value that no reference reaches, if there is one.
func (b *binding) unbound(name string, value any) string {
	if b.call.Op.Binds(name) {
		return ""
	}
	switch value := value.(type) {
	case map[string]any:
		for _, field := range jsonv.Keys(value) {
			if part := b.unbound(name+"."+field, value[field]); part != "" {
				return part
			}
		}
		if len(value) > 0 || name == "body" {
			return ""
		}
	case []any:
		for i, item := range value {
			if b.unbound(name+"."+jsonv.Int(i).String(), item) != "" {
				return name
			}
		}
		if len(value) > 0 {
			return ""
		}
	}
	return name
}
