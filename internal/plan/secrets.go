package plan

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/secret"
)

// Secrets returns every secret that is known before the run.
func (p *Plan) Secrets() []string {
	values := append(Secrets(p.Settings), p.secrets...)
	for _, caller := range p.callers {
		values = append(values, secretsOf(caller.Identity)...)
	}
	return values
}

// Secrets returns those that the settings show before any identity is read.
func Secrets(s *config.Settings) []string {
	var values []string
	for _, header := range s.Headers { // also one that another has replaced
		name, value, _ := strings.Cut(header, ":")
		values = append(values, secretsOf(&core.Identity{Headers: map[string]string{strings.TrimSpace(name): value}})...)
		if value == "" && secret.NamesCredential(name) { // it was not quoted, so its words were taken for suites
			values = append(values, slices.DeleteFunc(slices.Clone(s.Suites), namesFile)...)
		}
	}
	for _, value := range s.Env.Read {
		values = append(values, strings.TrimSpace(value))
	}
	for name, value := range s.Vars {
		if secret.NamesCredential(name) {
			values = slices.AppendSeq(values, jsonv.Strings(value))
		}
	}
	words := slices.Concat([]string{s.URL, s.Spec}, s.CLI, s.MCP)
	for i, word := range words {
		name, value, joined := strings.Cut(word, "=")
		field, content, isHeader := strings.Cut(word, ":")
		switch {
		case strings.Contains(word, "://"):
			values = append(values, secret.InURL(word)...)
		case joined && secret.NamesCredential(name) && !strings.Contains(name, ":"):
			values = append(values, value)
		case isHeader && secret.NamesCredential(field): // as a bridge to a remote server is given one
			values = append(values, secret.HeaderValues(field, strings.TrimSpace(content))...)
		case strings.HasPrefix(word, "--") && secret.NamesCredential(word) && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-"):
			values = append(values, words[i+1])
		}
	}
	return values
}

func namesFile(word string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(word))
}

// secretsOf returns an identity's values, apart from those that say nothing about
// the caller: masking "application/json" would blot out half of a report.
func secretsOf(id *core.Identity) []string {
	var values []string
	for name, value := range id.Headers {
		name = http.CanonicalHeaderKey(name)
		if !strings.HasPrefix(name, "Accept") && name != "Content-Type" && name != "User-Agent" && name != "Host" {
			values = append(values, secret.HeaderValues(name, strings.TrimSpace(value))...)
		}
	}
	for _, m := range []map[string]string{id.Query, id.Env} {
		for _, value := range m {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return id.LogsIn && strings.Contains(value, "${") }) // a login fills those
}
