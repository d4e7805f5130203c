package config

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/shell"
	"github.com/conform/conform/reports"
)

// Explain words the error of giving a flag a value.
func Explain(flag *pflag.Flag, value string, err error) error {
	expected := map[string]string{"bool": "true or false", "int": "a whole number", "uint64": "a whole number", "duration": "a duration such as 30s"}
	if kind, builtIn := expected[flag.Value.Type()]; builtIn {
		return fmt.Errorf("give %s, not %q", kind, value)
	}
	return err
}

// Words are a command, split as a shell would, with nothing expanded.
type Words []string

// Set implements pflag.Value.
func (w *Words) Set(text string) error {
	if refs.IsURL(text) {
		*w = Words{text}
		return nil
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(text)
	switch {
	case err != nil:
		return errors.New("a quote or a bracket is not closed")
	case parser.Position >= 0:
		return errors.New("no shell runs it, so it cannot hold ; & | < or > outside quotes")
	case len(words) == 0:
		return errors.New("the command is empty")
	}
	*w = words
	return nil
}

func (w *Words) String() string {
	if w.IsURL() {
		return (*w)[0]
	}
	return shell.Line(*w...)
}

// IsURL reports whether the words are a URL in place of a command.
func (w *Words) IsURL() bool { return len(*w) == 1 && refs.IsURL((*w)[0]) }

// Type implements pflag.Value.
func (*Words) Type() string { return "command" }

// A Rate is in requests a second.
type Rate float64

// Set implements pflag.Value.
func (r *Rate) Set(text string) error {
	number, unit, _ := strings.Cut(text, "/")
	seconds, known := map[string]float64{"": 1, "s": 1, "m": 60, "h": 3600}[unit]
	count, err := strconv.ParseFloat(number, 64)
	if err != nil || !known || !(count > 0) {
		return errors.New("give a positive number of requests, as in 10/s or 300/m")
	}
	*r = Rate(count / seconds)
	return nil
}

func (r *Rate) String() string {
	if *r == 0 {
		return ""
	}
	return fmt.Sprintf("%g/s", float64(*r))
}

// Type implements pflag.Value.
func (*Rate) Type() string { return "rate" }

// A Shard is the value of --shard.
type Shard reports.Shard

// Set implements pflag.Value.
func (s *Shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	s.Index, _ = strconv.Atoi(index) // what is no number is 0, and so out of range
	s.Count, _ = strconv.Atoi(count)
	if s.Index < 1 || s.Index > s.Count {
		return errors.New("give I/N with I from 1 to N, as in 2/4")
	}
	return nil
}

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type implements pflag.Value.
func (*Shard) Type() string { return "shard" }

// A Floor is the value of --min-coverage.
type Floor contract.Floor

// Set implements pflag.Value.
func (f *Floor) Set(text string) error {
	floor, err := contract.ParseFloor(text)
	if *f == nil {
		*f = Floor{}
	}
	maps.Copy(*f, floor)
	return err
}

func (f *Floor) String() string {
	var pairs []string
	for _, name := range contract.Covered() {
		if percent, set := (*f)[name]; set {
			pairs = append(pairs, fmt.Sprintf("%s=%g", name, percent))
		}
	}
	return strings.Join(pairs, ",")
}

// Type implements pflag.Value.
func (*Floor) Type() string { return "coverage" }

// SplitHeader returns the canonical name and the value of a --header.
func SplitHeader(header string) (name, value string) {
	name, value, _ = strings.Cut(header, ":")
	return http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
}
