package reference

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"
)

// A Problem is a reason to reject a request before its handler runs. Each API
// has its own code for it.
type Problem int

// The problems that a Server detects.
const (
	UnknownRoute Problem = iota
	WrongMethod
	TooLarge
	Unreadable
	Invalid
	KeyMissing
	KeyMismatch
)

// A Rejecter words a problem in an API's envelope.
type Rejecter func(p Problem, message string, violations ...Violation) *Answer

func (reject Rejecter) invalid(violations []Violation) *Answer {
	first := violations[0]
	return reject(Invalid, fmt.Sprintf("%s %s.", first.Path, first.Message), violations...)
}

// An API is what sets one reference server apart from the other.
type API struct {
	Operations   []*Operation
	MaxBodyBytes int
	// Authenticate sets the call's Caller and returns nil, or else rejects it.
	Authenticate Handler
	Reject       Rejecter
}

// A Stage is one step in serving a call. A fault wraps one of them.
type Stage int

// The stages, in the order in which a call meets them.
const (
	Route Stage = iota
	Authenticate
	Decode
	Validate
	Deduplicate
	Handle
)

// A Server serves an API over HTTP.
type Server struct {
	api    API
	stages [Handle + 1]Handler // each runs the later ones too
}

// NewServer serves an API. The zero Hook breaks nothing.
func NewServer(api API, hook Hook) *Server {
	s := &Server{api: api}
	steps := [...]func(*Call, Handler) *Answer{
		Route:        unless(s.route),
		Authenticate: unless(s.authenticate),
		Decode:       unless(s.decode),
		Validate:     unless(s.validate),
		Deduplicate:  newLedger(api.Reject).deduplicate,
		Handle:       func(c *Call, _ Handler) *Answer { return c.Op.Handle(c) },
	}
	var rest Handler
	for stage := Handle; stage >= Route; stage-- {
		next := rest
		rest = hook.apply(stage, func(c *Call) *Answer { return steps[stage](c, next) })
		s.stages[stage] = rest
	}
	return s
}

// unless makes a step of a check that returns nil to let the call pass.
func unless(check Handler) func(*Call, Handler) *Answer {
	return func(c *Call, next Handler) *Answer {
		if rejection := check(c); rejection != nil {
			return rejection
		}
		return next(c)
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.serve(Route, r).send(w)
}

// Invoke answers, within the process, a request made by Operation.NewRequest.
// It skips the Route stage, where the faults of the HTTP wire sit.
func (s *Server) Invoke(r *http.Request) *Answer { return s.serve(Authenticate, r) }

func (s *Server) serve(from Stage, r *http.Request) *Answer {
	raw, err := io.ReadAll(io.LimitReader(r.Body, int64(s.api.MaxBodyBytes)+1))
	if err != nil {
		return s.api.Reject(Unreadable, "The body ended early. Send the request again.")
	}
	c := &Call{Request: r, Raw: raw, Key: r.Header.Get(KeyHeader)}
	for _, op := range s.api.Operations {
		if inPath, ok := op.match(r.URL.EscapedPath()); ok && op.Method == r.Method {
			c.Op, c.Params = op, op.readParams(r, inPath)
			break
		}
	}
	return s.stages[from](c)
}

func (s *Server) route(c *Call) *Answer {
	if c.Op != nil {
		return nil
	}
	var methods []string
	for _, op := range s.api.Operations {
		if _, ok := op.match(c.Request.URL.EscapedPath()); ok {
			methods = append(methods, op.Method)
		}
	}
	if methods == nil {
		return s.api.Reject(UnknownRoute, "No endpoint has this path. Check it against the API description.")
	}
	allow := strings.Join(methods, ", ")
	return s.api.Reject(WrongMethod, "This path takes only "+allow+".").With("Allow", allow)
}

func (s *Server) authenticate(c *Call) *Answer {
	if c.Op.Public {
		return nil
	}
	return s.api.Authenticate(c)
}

func (s *Server) decode(c *Call) *Answer {
	if len(c.Raw) > s.api.MaxBodyBytes {
		return s.api.Reject(TooLarge, fmt.Sprintf("The body is over %d bytes. Send less.", s.api.MaxBodyBytes))
	}
	if c.Op.Body == nil || len(c.Raw) == 0 {
		return nil // a body that is needed but absent is for validate to name
	}
	if media, _, err := mime.ParseMediaType(c.Request.Header.Get("Content-Type")); err != nil || media != jsonType {
		return s.api.Reject(Unreadable, "Send the body as "+jsonType+".")
	}
	if !utf8.Valid(c.Raw) || json.Unmarshal(c.Raw, &c.Body) != nil {
		return s.api.Reject(Unreadable, "The body is not well-formed JSON.")
	}
	return nil
}

func (s *Server) validate(c *Call) *Answer {
	violations := c.Op.paramSchema().check("", c.Params)
	if c.Op.Body != nil {
		violations = append(violations, c.Op.Body.check("", c.Body)...)
	}
	if len(violations) > 0 {
		return s.api.Reject.invalid(violations)
	}
	if c.Op.Key == KeyRequired && c.Key == "" {
		return s.api.Reject(KeyMissing, "This operation needs an "+KeyHeader+" header.")
	}
	// encoding/json sorts keys, so their order and the spacing do not count.
	c.Scope, c.Fingerprint = c.Caller, string(encode([]any{c.Op.ID, c.Params, c.Body}))
	return nil
}
