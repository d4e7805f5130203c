package spec

import "strings"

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
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}
