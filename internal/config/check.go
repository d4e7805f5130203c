package config

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/conform/conform/internal/template"
)

func (s *Settings) check() error {
	var mistakes []error
	demand := func(holds bool, flag, message string) {
		if !holds {
			mistakes = append(mistakes, s.Mistakef(flag, "%s", message))
		}
	}
	demand(s.Jobs >= 1, "jobs", "must be at least 1")
	demand(s.Repeat >= 1, "repeat", "must be at least 1")
	demand(s.Retries >= 0, "retries", "cannot be negative")
	demand(s.Timeout > 0, "timeout", "must be more than 0")
	demand(s.Wait >= 0, "wait", "cannot be negative")
	demand(!s.UpdateBaseline || s.Baseline != "", "update-baseline", "needs --baseline FILE")
	demand(s.URL == "" || isServer(s.URL), "url", "must be an http or https URL, as in http://localhost:8080/v1")
	demand(!s.MCP.IsURL() || isServer(s.MCP[0]), "mcp", "the URL is not well formed")
	// No message repeats a header or a var, which may hold a secret.
	demand(!slices.ContainsFunc(s.Headers, func(header string) bool {
		name, value, ok := strings.Cut(header, ":")
		return !ok || !httpguts.ValidHeaderFieldName(strings.TrimSpace(name)) || !httpguts.ValidHeaderFieldValue(strings.TrimSpace(value))
	}), "header", "give it on one line, as 'Name: value'")
	flagged := map[string]any{}
	for _, pair := range s.VarFlags {
		name, value, ok := strings.Cut(pair, "=")
		demand(ok, "var", "give it as name=value")
		if err := template.CheckName(name); ok && err != nil {
			demand(false, "var", err.Error())
		}
		flagged[name] = value
	}
	maps.Copy(s.Vars, flagged)
	return errors.Join(mistakes...)
}

func isServer(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}
