package secret

import (
	"cmp"
	"net/http"
	"net/url"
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

// InURL returns the secrets in a text that holds a URL of any scheme: its password,
// or a user that stands alone, and the credentials in its query. It goes by the
// punctuation, since a password is often what keeps a URL from being parsed.
func InURL(text string) []string {
	_, rest, isURL := strings.Cut(text, "://")
	if !isURL {
		return nil
	}
	authority := rest
	if u, err := url.Parse("//" + rest); err == nil && u.User == nil {
		authority = "" // an @ is part of its path or its query
	} else if end := strings.IndexAny(rest, "/?"); err == nil && end >= 0 {
		authority = rest[:end]
	}
	var written []string
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		user, password, _ := strings.Cut(authority[:at], ":")
		written = append(written, authority[:at], cmp.Or(password, user))
	}
	_, query, _ := strings.Cut(rest, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); NamesCredential(name) || name == "sig" {
			written = append(written, value, strings.ReplaceAll(value, "+", " "))
		}
	}
	values := written
	for _, value := range written {
		if plain, err := url.PathUnescape(value); err == nil && plain != value {
			values = append(values, plain)
		}
	}
	return values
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
