package secret

import (
	"net/http"
	"slices"
	"strings"
)

// Parts of names, in lower case and without separators.
var (
	credentialParts = []string{"auth", "token", "secret", "passw", "passphrase", "key", "credential", "session", "signature", "jwt", "cookie", "bearer"}
	harmlessParts   = []string{
		"idempoten", "dedup", "authority", "keyboard", "keyword", "keyspace", "tokenizer", "maxtokens",
		"pagetoken", "nexttoken", "continuationtoken", "synctoken",
		"publickey", "partitionkey", "routingkey", "shardkey", "cachekey", "sortkey", "objectkey", "requestkey", "websocketkey",
	}
	// These say something about a credential, and are not one.
	harmlessEnds = []string{
		"keyid", "sessionid", "clientid", "url", "uri", "file", "path", "dir", "sock", "host", "mode", "method", "type",
		"scheme", "provider", "algorithm", "version", "enabled", "ttl", "timeout", "user", "name", "email",
	}
)

// NamesCredential reports whether a header or variable of this name is likely
// to prove who the caller is. An identity may also hold a tenant or a version,
// which a target is free to repeat.
func NamesCredential(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' })
	flat := strings.Join(words, "")
	if !strings.Contains(flat, "authori") {
		flat = strings.ReplaceAll(flat, "author", "")
	}
	within := func(part string) bool { return strings.Contains(flat, part) }
	abbreviated := len(words) > 1 && slices.Contains([]string{"pass", "pwd", "pat"}, words[len(words)-1])
	return abbreviated || slices.ContainsFunc(credentialParts, within) && !slices.ContainsFunc(harmlessParts, within) &&
		!slices.ContainsFunc(harmlessEnds, func(end string) bool { return strings.HasSuffix(flat, end) })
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
		values = append(values, strings.Trim(pair[strings.Index(pair, "=")+1:], `" `))
	}
	return values
}
