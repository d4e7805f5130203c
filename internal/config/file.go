package config

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/secret"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

// Keys returns the keys of conform.yaml.
func (s *Settings) Keys() []string {
	keys := []string{"suites", "vars", "params", "identities", "rules"}
	s.flags.VisitAll(func(f *pflag.Flag) {
		if f.Name != "config" {
			keys = append(keys, f.Name)
		}
	})
	return keys
}

// Complete reads conform.yaml under the flags that were set, and checks the result.
func (s *Settings) Complete() error {
	s.given(func(f *pflag.Flag, value string) {
		switch {
		case f.Value.Type() != "bool":
			s.Typed = append(s.Typed, []string{"--" + f.Name, value})
		case value == "true":
			s.Typed = append(s.Typed, []string{"--" + f.Name})
		default:
			s.Typed = append(s.Typed, []string{"--" + f.Name + "=false"})
		}
	})
	s.TypedSuites, s.Vars = s.Suites, map[string]any{}
	if s.Config = cmp.Or(s.Config, s.Existing("conform.yaml", "conform.yml")); s.Config != "" {
		root, err := source.Read(s.Files, s.Config)
		if err != nil {
			return err
		}
		r := reader{Settings: s}
		if r.read(root); r.Err() != nil {
			return r.Err()
		}
	}
	return s.check()
}

// Existing returns the first of the names that exists, or "".
func (s *Settings) Existing(names ...string) string {
	for _, name := range names {
		if source.Exists(s.Files, name) {
			return name
		}
	}
	return ""
}

type reader struct {
	*Settings
	source.Checker
}

func (r *reader) read(root *source.Node) {
	r.Fields(root, r.Keys()...)
	r.Identities, r.Rules = root.Get("identities"), root.Get("rules")
	r.Vars = r.Env.Vars(&r.Checker, root.Get("vars"))
	if r.Map(root.Get("params")) != nil {
		r.Params, _ = r.Env.Value(&r.Checker, root.Get("params")).(map[string]any)
	}
	if r.Suites == nil && root.Get("suites").Given() {
		for _, item := range r.OneOrMore(root.Get("suites")) {
			r.Suites = append(r.Suites, r.beside(r.text(item, "suites")))
		}
	}
	for name, n := range root.Members() {
		flag := r.flags.Lookup(name)
		switch {
		case flag == nil || name == "config" || !n.Given():
		case name == "header" || name == "var": // these add up, and a flag wins by coming later
			list, _ := flag.Value.(pflag.SliceValue)
			r.Check(n.Pos(), list.Replace(append(r.values(n), list.GetSlice()...)))
		case !flag.Changed:
			r.origins[name] = n.Pos()
			r.set(flag, n)
		}
	}
}

// text reads a scalar, which may read the environment. A URL or a number from
// there is not remembered as a secret, since reports need to show it.
func (r *reader) text(n *source.Node, key string) string {
	text, err := template.ParseScalar(&r.Checker, n).Text(func(ref *template.Ref) (any, error) {
		if key == "header" || key == "var" || secret.NamesCredential(ref.Name) {
			return r.Env.Resolve(ref)
		}
		return (&template.Env{Lookup: r.Env.Lookup}).Resolve(ref)
	})
	r.Check(n.Pos(), err)
	return text
}

// values returns what a key would be as flags: a scalar, a list's items, or a
// map's pairs.
func (r *reader) values(n *source.Node) []string {
	if n.Kind() < source.List {
		return []string{r.text(n, n.Key())}
	}
	join, takesMap := map[string]string{"header": ": ", "var": "=", "min-coverage": "=", "report": ":"}[n.Key()]
	_, repeats := r.flags.Lookup(n.Key()).Value.(pflag.SliceValue)
	if n.Kind() == source.Map && !takesMap || n.Kind() == source.List && !repeats && n.Key() != "cli" && n.Key() != "mcp" {
		r.Failf(n.Pos(), "%q takes one value, not %v", n.Key(), n.Kind())
		return nil
	}
	var values []string
	for _, kid := range n.Kids() {
		value := r.text(kid, n.Key())
		if n.Kind() == source.Map {
			value = kid.Key() + join + value
		}
		values = append(values, value)
	}
	return values
}

func (r *reader) set(flag *pflag.Flag, n *source.Node) {
	values := r.values(n)
	words, isCommand := flag.Value.(*Words)
	if isCommand && n.Kind() == source.List {
		*words, values = values, nil
	}
	for _, value := range values {
		switch flag.Name {
		case "spec", "contract", "cacert", "cert", "key", "baseline":
			value = r.beside(value)
		case "report":
			if format, path, ok := strings.Cut(value, ":"); ok && path != "-" {
				value = format + ":" + r.beside(path)
			}
		}
		if err := flag.Value.Set(value); err != nil && (value != "" || r.Err() == nil) { // an unset variable is reported already
			r.Failf(n.Pos(), "%s: %v", flag.Name, Explain(flag, value, err))
		}
	}
	for i := 0; isCommand && i < len(*words); i++ {
		word := (*words)[i]
		if strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") || i == 0 && strings.Contains(word, "/") && !refs.IsURL(word) {
			(*words)[i], _ = filepath.Abs(r.beside(word)) // a step may run it in another folder
		}
	}
}

func (r *reader) beside(name string) string {
	if name == "" || refs.IsURL(name) {
		return name
	}
	return source.Beside(r.Config, name)
}
