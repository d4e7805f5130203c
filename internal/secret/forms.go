package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// A form is one way in which a secret may be written, once escapes are undone.
type form struct {
	text []byte
	// lead is how much of its start gives it away, in lower case: all of it, or
	// so much that what a target has cut short is found too.
	lead []byte
}

const (
	// Shorter values, such as a version "2", would blot out half a report.
	shortest = 4
	// From this length, the part of a value's base64 that is the same in any
	// surroundings is itself Distinct.
	embeddable = 7
	// leadBytes of a secret are taken for the secret.
	leadBytes = 16
)

var quotedParameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:token|key|secret|signature|password|response)="?([^",;\s]+)`)
})

// parts returns a credential and the secrets inside it: the token after a scheme
// such as Bearer, the password in a Basic token or a URL, a parameter such as
// token="...", and what a percent-encoded cookie stands for.
func parts(value string) []string {
	all := []string{value}
	if strings.Contains(value, "%") {
		if plain, err := url.PathUnescape(value); err == nil {
			all = append(all, plain)
		}
	}
	all = append(all, InURL(value)...)
	scheme, token, _ := strings.Cut(value, " ")
	if token = strings.TrimSpace(token); token == "" || strings.ContainsAny(scheme, "=;,") {
		return all
	}
	if strings.Contains(strings.TrimRight(token, "="), "=") {
		for _, match := range quotedParameter().FindAllStringSubmatch(token, -1) {
			all = append(all, match[1])
		}
	}
	if strings.Contains(token, " ") {
		return all
	}
	all = append(all, token)
	if pair, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "basic") {
		user, password, _ := strings.Cut(string(pair), ":")
		all = append(all, string(pair), cmp.Or(password, user))
	}
	return all
}

// spellings returns a value and its base64 encodings, also those of the value
// as it would stand in a URL or in JSON. It may repeat itself.
func spellings(value string) []string {
	if len(value) < shortest {
		return nil
	}
	quoted, _ := json.Marshal(value) // a string always can be
	all := []string{value, strings.ReplaceAll(value, " ", "+")}
	all = appendBase64(all, value)
	for _, escaped := range []string{url.QueryEscape(value), string(quoted[1 : len(quoted)-1])} {
		if escaped != value {
			all = appendBase64(all, escaped)
		}
	}
	return all
}

// appendBase64 allows for a value inside a longer text. It then encodes in one of
// three ways, by its offset; of each, only the characters that do not depend on
// its neighbours can be looked for.
func appendBase64(all []string, value string) []string {
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		whole := encoding.EncodeToString([]byte(value))
		all = append(all, whole, strings.TrimRight(whole, "="))
		for offset := 0; offset < 3 && len(value) >= embeddable; offset++ {
			encoded := encoding.EncodeToString(append(make([]byte, offset), value...))
			all = append(all, encoded[(offset*8+5)/6:(offset+len(value))*8/6])
		}
	}
	return all
}

func newForm(spelling, value string) form {
	lead := spelling
	// The start of a URL, of a path or of "Bearer sk_live_" is common to much that is no secret.
	if len(lead) > leadBytes && !strings.Contains(value, " ") && !strings.Contains(value, "://") && value[0] != '/' {
		lead = lead[:leadBytes]
	}
	return form{text: []byte(spelling), lead: lower([]byte(lead))}
}

// lower returns a copy of text with ASCII in lower case, and every offset as it was.
func lower(text []byte) []byte {
	folded := make([]byte, len(text))
	for i, b := range text {
		folded[i] = lowerByte(b)
	}
	return folded
}

func lowerByte(b byte) byte {
	if b >= 'A' && b <= 'Z' {
		return b | 0x20
	}
	return b
}
