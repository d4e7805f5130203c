package secret

import (
	"net/http"
	"regexp"
	"strings"
)

var (
	credentialName = regexp.MustCompile(`(?i)auth|token|secret|passw|key|credential|session|signature|jwt|cookie`)
	harmlessName   = regexp.MustCompile(`(?i)idempoten|author($|[^i])|(key|session|client)[-_]?id$|(page|next|continuation|sync)[-_]?token|(url|file|path|dir)$`)
)

// NamesCredential reports whether a header or variable of this name is likely
// to prove who the caller is. An identity may also hold a tenant or a version,
// which a target is free to repeat.
func NamesCredential(name string) bool {
	return credentialName.MatchString(name) && !harmlessName.MatchString(name)
}

// HeaderValues returns the secrets in a header: each value of a cookie header,
// or else the whole of it.
func HeaderValues(name, value string) []string {
	switch http.CanonicalHeaderKey(name) {
	case "Set-Cookie":
		value, _, _ = strings.Cut(value, ";")
	case "Cookie":
	default:
		return []string{value}
	}
	var values []string
	for pair := range strings.SplitSeq(value, ";") {
		_, cookie, _ := strings.Cut(pair, "=")
		values = append(values, strings.Trim(cookie, `" `))
	}
	return values
}
