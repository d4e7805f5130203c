// Package wire turns JSON values into the parts of an HTTP request, as
// OpenAPI's "style", "explode" and media types say, and back where that is
// needed to judge them.
package wire

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/spec"
)

// Param serialises one parameter for its place: a path's part, a query's or a
// cookie header's pairs, or a header's value. It is the only serialiser.
func Param(p *spec.Param, value any) string {
	if p.In == spec.InQueryString && p.MediaType == spec.Form {
		return form(nil, value)
	}
	if spec.IsJSON(p.MediaType) {
		value = jsonv.Encode(value)
	}
	s := serialiser{p}
	switch {
	case p.In == spec.InQueryString:
		return s.escape(scalar(value))
	case p.Style == openapi3.SerializationDeepObject:
		return strings.Join(s.deep(escape(p.Name, ""), value), "&")
	case p.Style == openapi3.SerializationLabel:
		return "." + s.unnamed(value, ".")
	case p.Style == openapi3.SerializationMatrix:
		return ";" + s.named(value, ";")
	case p.In == spec.InQuery:
		return s.named(value, "&")
	case p.In == spec.InCookie:
		return s.named(value, "; ")
	}
	return s.unnamed(value, ",")
}

type serialiser struct{ *spec.Param }

func (s serialiser) escape(text string) string {
	switch {
	case s.In == spec.InHeader, s.Style == "cookie":
		return text
	case s.AllowReserved && s.In == spec.InQuery:
		return escape(text, ":/?@!$'()*,;=[]%") // & # and + would change the query's meaning
	case s.AllowReserved && s.In == spec.InPath:
		return escape(text, ":/@!$&'()*+,;=%")
	}
	return escape(text, "")
}

// parts returns a value's escaped items; an object's are pairs joined by join.
func (s serialiser) parts(value any, join string) []string {
	var parts []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			parts = append(parts, s.escape(scalar(item)))
		}
	case map[string]any:
		for _, name := range jsonv.Keys(value) {
			parts = append(parts, s.escape(name)+join+s.escape(scalar(value[name])))
		}
	default:
		parts = append(parts, s.escape(scalar(value)))
	}
	return parts
}

func (s serialiser) joined(value any) string {
	delimiter := cmp.Or(s.escape(s.Delimiter), ",")
	return strings.Join(s.parts(value, delimiter), delimiter)
}

func (s serialiser) unnamed(value any, separator string) string {
	if s.Explode {
		return strings.Join(s.parts(value, "="), separator)
	}
	return s.joined(value)
}

func (s serialiser) named(value any, separator string) string {
	if _, isObject := value.(map[string]any); isObject && s.Explode {
		return s.unnamed(value, separator)
	}
	var parts []string
	if s.Explode {
		parts = s.parts(value, "")
	} else {
		parts = []string{s.joined(value)}
	}
	for i, part := range parts {
		if parts[i] = escape(s.Name, "$") + "=" + part; part == "" && s.Style == openapi3.SerializationMatrix {
			parts[i] = escape(s.Name, "")
		}
	}
	return strings.Join(parts, separator)
}

// deep goes on past OpenAPI, which defines one level, in the way of most servers.
func (s serialiser) deep(prefix string, value any) []string {
	var pairs []string
	switch value := value.(type) {
	case map[string]any:
		for _, name := range jsonv.Keys(value) {
			pairs = append(pairs, s.deep(prefix+"%5B"+escape(name, "")+"%5D", value[name])...)
		}
	case []any:
		for i, item := range value {
			pairs = append(pairs, s.deep(fmt.Sprintf("%s%%5B%d%%5D", prefix, i), item)...)
		}
	default:
		pairs = append(pairs, prefix+"="+s.escape(scalar(value)))
	}
	return pairs
}

func scalar(value any) string {
	if value == nil {
		return ""
	}
	return jsonv.Text(value)
}

// Escape percent-encodes all but RFC 3986's unreserved characters.
func Escape(text string) string { return escape(text, "") }

// EscapeTarget encodes only what cannot stand in a request line.
func EscapeTarget(text string) string { return escape(text, ":/?@!$&'()*+,;=[]%") }

// escape leaves the characters of keep too, and "%" only where it starts an
// escape. net/url has no such choice, and leaves sub-delimiters in a path.
func escape(text, keep string) string {
	const hex = "0123456789ABCDEFabcdef"
	var out []byte
	for i := range len(text) {
		c := text[i]
		plain := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' ||
			strings.IndexByte("-._~", c) >= 0 || strings.IndexByte(keep, c) >= 0
		if c == '%' && (i+2 >= len(text) || strings.Trim(text[i+1:i+3], hex) != "") {
			plain = false
		}
		switch {
		case plain && out != nil:
			out = append(out, c)
		case !plain:
			if out == nil {
				out = []byte(text[:i])
			}
			out = append(out, '%', hex[c>>4], hex[c&15])
		}
	}
	if out == nil {
		return text
	}
	return string(out)
}

// CheckPathValue refuses a value that would make a request name another
// resource, as an empty id turns DELETE /tasks/{id} into DELETE /tasks/.
func CheckPathValue(name string, value any) error {
	if list, _ := value.([]any); len(list) == 1 { // it is written as its item is
		return CheckPathValue(name, list[0])
	}
	switch text := scalar(value); text {
	case "", "[]", "{}", ".", "..":
		return fmt.Errorf("the path value %q %w (%q), so nothing was sent", name, ErrEmptyPath, text)
	}
	return nil
}

// ErrEmptyPath is wrapped by the error of CheckPathValue.
var ErrEmptyPath = errors.New("names nothing")
