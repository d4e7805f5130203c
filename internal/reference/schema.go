package reference

import (
	"fmt"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// An Object is a decoded JSON object.
type Object = map[string]any

// A Schema is the part of JSON Schema that the reference APIs need for their
// inputs. It marshals to JSON Schema, which is how MCP tools publish it.
type Schema struct {
	Type       string         `json:"type"`
	Enum       []string       `json:"enum,omitempty"`
	Pattern    *regexp.Regexp `json:"pattern,omitempty"`
	Format     string         `json:"format,omitempty"`
	MinLength  int            `json:"minLength,omitempty"`
	MaxLength  int            `json:"maxLength,omitempty"`
	Minimum    *float64       `json:"minimum,omitempty"`
	Maximum    *float64       `json:"maximum,omitempty"`
	Items      *Schema        `json:"items,omitempty"`
	MaxItems   int            `json:"maxItems,omitempty"`
	Properties Fields         `json:"properties,omitempty"`
	Required   []string       `json:"required,omitempty"`
	Additional *bool          `json:"additionalProperties,omitempty"`
}

// Fields are the properties of an object.
type Fields map[string]*Schema

// Text is a string whose length, in code points, lies within the bounds.
func Text(minLength, maxLength int) *Schema {
	return &Schema{Type: "string", MinLength: minLength, MaxLength: maxLength}
}

// Matching is a string that matches the pattern.
func Matching(pattern string) *Schema {
	return &Schema{Type: "string", Pattern: regexp.MustCompile(pattern)}
}

// OneOf is one of the given strings.
func OneOf(values ...string) *Schema { return &Schema{Type: "string", Enum: values} }

// Formatted is a string in the format "date" or "uri".
func Formatted(format string) *Schema { return &Schema{Type: "string", Format: format} }

// Integer is a whole number within the bounds.
func Integer(minimum, maximum float64) *Schema {
	return &Schema{Type: "integer", Minimum: &minimum, Maximum: &maximum}
}

// Number is any number within the bounds.
func Number(minimum, maximum float64) *Schema {
	return &Schema{Type: "number", Minimum: &minimum, Maximum: &maximum}
}

// List is an array of at most maxItems items.
func List(items *Schema, maxItems int) *Schema {
	return &Schema{Type: "array", Items: items, MaxItems: maxItems}
}

// Record is an object with no properties but the given ones.
func Record(fields Fields, required ...string) *Schema {
	return &Schema{Type: "object", Properties: fields, Required: required, Additional: new(false)}
}

// A Violation is one way in which an input breaks its schema. It never quotes
// the value, which might be a secret sent to the wrong place.
type Violation struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

// check judges a value that encoding/json decoded. The root's path is empty.
func (s *Schema) check(path string, value any) []Violation {
	complaint := "must be of type " + s.Type
	switch v := value.(type) {
	case Object:
		if s.Type == "object" {
			return s.checkObject(path, v)
		}
	case []any:
		if s.Type == "array" {
			return s.checkArray(path, v)
		}
	case string:
		if s.Type == "string" {
			complaint = s.checkString(v)
		}
	case float64:
		if s.Type == "number" || s.Type == "integer" && v == math.Trunc(v) {
			complaint = s.checkNumber(v)
		}
	}
	if complaint == "" {
		return nil
	}
	if path == "" {
		path = "body"
	}
	return []Violation{{path, complaint}}
}

func (s *Schema) checkObject(path string, object Object) []Violation {
	var found []Violation
	for _, name := range s.Required {
		if _, ok := object[name]; !ok {
			found = append(found, Violation{child(path, name), "is required"})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if field, ok := s.Properties[name]; ok {
			found = append(found, field.check(child(path, name), object[name])...)
		} else {
			found = append(found, Violation{child(path, name), "is not a known field"})
		}
	}
	return found
}

func (s *Schema) checkArray(path string, items []any) []Violation {
	if len(items) > s.MaxItems {
		return []Violation{{path, fmt.Sprintf("must have at most %d items", s.MaxItems)}}
	}
	var found []Violation
	for i, item := range items {
		found = append(found, s.Items.check(child(path, strconv.Itoa(i)), item)...)
	}
	return found
}

func (s *Schema) checkString(v string) string {
	length := utf8.RuneCountInString(v)
	switch {
	case s.Enum != nil && !slices.Contains(s.Enum, v):
		return "must be one of " + strings.Join(s.Enum, ", ")
	case s.MaxLength > 0 && (length < s.MinLength || length > s.MaxLength):
		return fmt.Sprintf("must have %d to %d characters", s.MinLength, s.MaxLength)
	case s.Pattern != nil && !s.Pattern.MatchString(v):
		return "must match " + s.Pattern.String()
	case !hasFormat(v, s.Format):
		return "must be a " + s.Format
	}
	return ""
}

func (s *Schema) checkNumber(v float64) string {
	if v < *s.Minimum || v > *s.Maximum {
		return fmt.Sprintf("must be from %.0f to %.0f", *s.Minimum, *s.Maximum)
	}
	return ""
}

func hasFormat(v, format string) bool {
	switch format {
	case "date":
		_, err := time.Parse(time.DateOnly, v)
		return err == nil
	case "uri":
		u, err := url.Parse(v)
		return err == nil && u.IsAbs() && !strings.Contains(v, " ")
	}
	return true
}

func child(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
