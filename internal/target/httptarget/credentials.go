package httptarget

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/secret"
	"github.com/conform/conform/internal/spec"
)

// Presented returns the credentials in a request: what stands where the spec's
// security schemes put one, or under a name that says it is one.
func Presented(c *contract.Contract, header http.Header, rawQuery string) []core.Credential {
	var found []core.Credential
	for name, values := range header {
		switch {
		case name == "Accept", name == "User-Agent", name == "Content-Type", strings.EqualFold(name, c.Idempotency.Header):
		case name == "Cookie":
			for _, cookie := range (&http.Request{Header: header}).Cookies() {
				// In a cookie, the id of a session is what proves it.
				name := strings.ToLower(cookie.Name)
				if isCredential(c, spec.InCookie, cookie.Name) || strings.Contains(name, "sess") || strings.HasSuffix(name, "sid") {
					found = append(found, core.Credential{Place: "the cookie " + cookie.Name, Value: cookie.Value})
				}
			}
		case name == "Authorization" || isCredential(c, spec.InHeader, name):
			found = append(found, core.Credential{Place: name, Value: values[0]})
		}
	}
	if rawQuery != "" {
		query, _ := url.ParseQuery(rawQuery) // what does parse is still returned
		for name, values := range query {
			// A query has too many harmless keys and tokens to go by names.
			if isScheme(c, spec.InQuery, name) || name == "access_token" || name == "api_key" {
				found = append(found, core.Credential{Place: "the parameter " + name, Value: values[0]})
			}
		}
	}
	return found
}

func isCredential(c *contract.Contract, in, name string) bool {
	// A server is meant to hand out the token against forged requests again and again.
	return isScheme(c, in, name) || secret.NamesCredential(name) && !strings.Contains(strings.ToLower(name), "srf")
}

func isScheme(c *contract.Contract, in, name string) bool {
	for _, scheme := range c.Schemes {
		if scheme.In == in && strings.EqualFold(scheme.Name, name) {
			return true
		}
	}
	return false
}
