package reference

import (
	"crypto/rand"
	"encoding/hex"
	"net/http"
)

// A Handler answers a call.
type Handler func(*Call) *Answer

// A Call is a request on its way through the stages of a Server.
type Call struct {
	Request *http.Request
	Op      *Operation // nil if no operation has this method and path
	Params  Object
	Raw     []byte // the body as it came, cut one byte past the limit
	Key     string

	Caller      string // set by Authenticate
	Body        any    // set by Decode
	Scope       string // set by Validate: whose key it is
	Fingerprint string // set by Validate: equal for requests that mean the same
}

// Value returns the parameter or body field of that name, or nil.
func (c *Call) Value(name string) any {
	if value, ok := c.Params[name]; ok {
		return value
	}
	return lookup(c.Body, name)
}

// Has reports whether an input was given. Nested names are joined by dots.
func (c *Call) Has(name string) bool { return c.Value(name) != nil }

// Text returns a string input, or "".
func (c *Call) Text(name string) string {
	text, _ := c.Value(name).(string)
	return text
}

// Float returns a numeric input, or 0.
func (c *Call) Float(name string) float64 {
	number, _ := c.Value(name).(float64)
	return number
}

// Int returns an integer input, or 0.
func (c *Call) Int(name string) int { return int(c.Float(name)) }

// Texts returns an input that is a list of strings. It is never nil.
func (c *Call) Texts(name string) []string {
	items, _ := c.Value(name).([]any)
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i], _ = item.(string)
	}
	return texts
}

// Set replaces an input, or removes it if the value is nil.
func (c *Call) Set(name string, value any) {
	if _, ok := c.Params[name]; ok {
		assign(c.Params, name, value)
		return
	}
	assign(c.Body, name, value)
}

// NewID returns the prefix followed by 16 random hexadecimal digits.
func NewID(prefix string) string {
	var random [8]byte
	_, _ = rand.Read(random[:]) // documented never to fail
	return prefix + hex.EncodeToString(random[:])
}
