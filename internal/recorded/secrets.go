package recorded

import (
	"net/http"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/secret"
)

// Secrets returns what must not be shown of some exchanges. No identity says
// which of a recording's values are secret, so their names have to: a login's
// password and the token that it gets are in there too.
func Secrets(exchanges ...*core.Exchange) []string {
	var values []string
	for _, x := range exchanges {
		for _, credential := range x.Presented {
			values = append(values, credential.Value)
		}
		for _, header := range []http.Header{x.HTTP.RequestHeader, x.HTTP.Header} {
			for name, list := range header {
				for _, value := range list {
					if secret.NamesCredential(name) && name != "Www-Authenticate" {
						values = append(values, secret.HeaderValues(name, value)...)
					}
				}
			}
		}
		_, query, _ := strings.Cut(x.Request.Route.Path, "?")
		values = appendNamed(values, []any{fields(query), Sent(x), x.Content.Value})
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func appendNamed(values []string, node any) []string {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			values = appendNamed(values, item)
		}
	case map[string]any:
		for _, name := range jsonv.Keys(node) {
			if text, isText := node[name].(string); isText && secret.NamesCredential(name) && !strings.HasSuffix(strings.ToLower(name), "type") {
				values = append(values, text)
			}
			values = appendNamed(values, node[name])
		}
	}
	return values
}
