package spec

import (
	"mime"
	"strings"
)

// The media types that conform can encode.
const (
	JSON      = "application/json"
	Problem   = "application/problem+json"
	Form      = "application/x-www-form-urlencoded"
	Multipart = "multipart/form-data"
)

// BareType returns a Content-Type in lower case, without its parameters.
func BareType(contentType string) string {
	bare, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(bare))
}

// IsJSON reports whether a bare media type is one JSON value.
func IsJSON(mediaType string) bool {
	return (strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")) && !IsSequence(mediaType)
}

// IsSequence reports whether a bare media type is any number of JSON values.
func IsSequence(mediaType string) bool {
	_, subtype, _ := strings.Cut(mediaType, "/")
	switch strings.TrimPrefix(subtype, "x-") {
	case "jsonl", "jsonlines", "json-lines", "ndjson", "stream+json":
		return true
	}
	return strings.HasSuffix(subtype, "json-seq")
}

// For returns the entry for a whole Content-Type. Where entries differ only in
// their parameters, as in "; version=2", it is the one that shares the most.
func (c Content) For(contentType string) *Media {
	best := c.Match(BareType(contentType))
	for _, media := range c {
		if best != nil && media != best && media.Type == best.Type && agreement(media.Declared, contentType) > agreement(best.Declared, contentType) {
			best = media
		}
	}
	return best
}

// agreement counts the declared parameters that were sent, less those that were not.
func agreement(declared, sent string) int {
	_, want, _ := mime.ParseMediaType(declared) // one that is malformed has no parameters
	_, got, _ := mime.ParseMediaType(sent)
	score := 0
	for name, value := range want {
		if strings.EqualFold(got[name], value) {
			score++
		} else {
			score--
		}
	}
	return score
}
