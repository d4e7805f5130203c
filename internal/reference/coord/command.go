package coord

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/conform/conform/internal/reference"
)

const (
	hookCommand   = "hook pre-write"
	maxInputBytes = 1 << 20
)

// A command is a parsed command line.
type command struct {
	op    *reference.Operation
	input reference.Input
	hook  bool // it speaks to an editor's harness, not to a person
}

func help() string {
	var text strings.Builder
	text.WriteString("usage: coord COMMAND [ID] [--FIELD VALUE]... [--body JSON | --file PATH] [--idempotency-key KEY]\n\n")
	for _, op := range operations(nil) {
		if op.Command != "" {
			fmt.Fprintf(&text, "  %-15s %s\n", op.Command, op.Summary)
		}
	}
	fmt.Fprintf(&text, "  %-15s %s\n", hookCommand, `Admit a write to the "path" in the JSON on stdin, or exit 2.`)
	text.WriteString("\nCOORD_URL names the daemon, and COORD_TOKEN the agent.\n")
	return text.String()
}

// parse judges the form of a command line. The values are for the daemon to judge.
func parse(args []string, stdin io.Reader) (command, error) {
	if slices.Equal(args, strings.Fields(hookCommand)) {
		return parseHook(stdin)
	}
	if len(args) == 0 {
		return command{}, errors.New("no command")
	}
	for _, op := range operations(nil) {
		words := strings.Fields(op.Command)
		if len(words) > 0 && len(args) >= len(words) && slices.Equal(args[:len(words)], words) {
			in, err := parseInput(op, args[len(words):], stdin)
			return command{op: op, input: keyed(op, in)}, err
		}
	}
	if args[0] == "--help" || args[0] == "help" {
		return command{}, pflag.ErrHelp
	}
	return command{}, fmt.Errorf("unknown command %q", strings.Join(args[:min(2, len(args))], " "))
}

func parseHook(stdin io.Reader) (command, error) {
	var event struct {
		Path string `json:"path"`
	}
	if err := json.NewDecoder(io.LimitReader(stdin, maxInputBytes)).Decode(&event); err != nil {
		return command{}, fmt.Errorf("reading the hook's event: %w", err)
	}
	cmd, err := parse([]string{"admit", "--action", actionWrite, "--resource", event.Path}, nil)
	cmd.hook = true
	return cmd, err
}

func flagName(input string) string { return strings.ToLower(strings.ReplaceAll(input, "_", "-")) }

// flagsOf makes a flag of each input but the id, which is the one plain argument.
func flagsOf(op *reference.Operation) *pflag.FlagSet {
	flags := pflag.NewFlagSet(op.Command, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, p := range op.Params {
		if p.In != reference.InPath {
			flags.String(flagName(p.Name), "", "")
		}
	}
	if op.Body != nil {
		for name := range op.Body.Properties {
			flags.String(flagName(name), "", "")
		}
		flags.String("body", "", "")
		flags.String("file", "", "")
	}
	if op.Key != reference.KeyIgnored {
		flags.String("idempotency-key", "", "")
	}
	return flags
}

func parseInput(op *reference.Operation, args []string, stdin io.Reader) (reference.Input, error) {
	flags := flagsOf(op)
	if err := flags.Parse(args); err != nil {
		return reference.Input{}, err
	}
	given := map[string]string{}
	flags.Visit(func(f *pflag.Flag) { given[f.Name] = f.Value.String() })

	in := reference.Input{Params: map[string]string{}, Key: given["idempotency-key"]}
	plain := flags.Args()
	for _, p := range op.Params {
		value, ok := given[flagName(p.Name)]
		switch {
		case p.In == reference.InPath && len(plain) == 0:
			return in, fmt.Errorf("%s needs an %s", op.Command, p.Name)
		case p.In == reference.InPath:
			in.Params[p.Name], plain = plain[0], plain[1:]
		case ok:
			in.Params[p.Name] = value
		}
	}
	if len(plain) > 0 {
		return in, fmt.Errorf("unexpected argument %q", plain[0])
	}
	if op.Body == nil {
		return in, nil
	}
	var err error
	in.Body, err = readBody(op.Body, given, stdin)
	return in, err
}

func readBody(schema *reference.Schema, given map[string]string, stdin io.Reader) ([]byte, error) {
	fields := reference.Object{}
	for name, field := range schema.Properties {
		text, ok := given[flagName(name)]
		switch {
		case ok && field.Type != "string" && json.Valid([]byte(text)):
			fields[name] = json.RawMessage(text)
		case ok:
			fields[name] = text
		}
	}
	body, hasBody := given["body"]
	file, hasFile := given["file"]
	switch {
	case hasBody && hasFile, len(fields) > 0 && (hasBody || hasFile):
		return nil, errors.New("give the body in one way: as fields, --body or --file")
	case hasBody:
		return []byte(body), nil
	case file == "-":
		return io.ReadAll(io.LimitReader(stdin, maxInputBytes))
	case hasFile:
		return os.ReadFile(file)
	}
	return json.Marshal(fields)
}
