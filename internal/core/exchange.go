package core

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MaxAnswerBytes caps an answer, or a CLI's output, after decompression.
const MaxAnswerBytes = 64 << 20

// KeptBytes is how much of a text is kept until its case's result is built. It
// is so far past what a report shows that no secret can straddle both cuts.
const KeptBytes = 128 << 10

// A Class is what an answer amounts to, on any surface.
type Class string

// The classes. An exchange with no usable answer has none.
const (
	Success Class = "success"
	Refusal Class = "refusal"
	Failure Class = "error"
)

// An Exchange is one request and its answer. Exactly one of HTTP, CLI and MCP
// is set; the other fields mean the same on every surface.
type Exchange struct {
	Surface   Surface
	Operation string // empty if the request matched none
	Request   *Request
	Key       string       // the idempotency key that was sent
	Presented []Credential // what the request proved its identity with
	Took      time.Duration

	HTTP *HTTPExchange
	CLI  *CLIExchange
	MCP  *MCPExchange

	Silence    string // why no answer came
	Unreadable string // why the answer could not be read
	Flagged    bool   // the surface says "error": status from 400, exit not 0, isError
	Text       []byte // the body, stdout, or a tool result's text
	Content    Content

	// The contract's reading of the answer.
	Class    Class
	Codes    []string
	Refusals []string
}

// A Credential is a secret that a request carried, and the place it was in.
type Credential struct{ Place, Value string }

// Content is the JSON value of an answer, decoded once for every rule.
type Content struct {
	Value   any
	IsJSON  bool
	Invalid error  // why the text is not JSON
	Unclean string // a flaw that parsers disagree on
}

// An HTTPExchange is what went over an HTTP connection.
type HTTPExchange struct {
	Method        string
	URL           string
	RequestHeader http.Header
	RequestBody   []byte

	Proto     string
	Status    int
	Header    http.Header
	MediaType string // lower case, without parameters
	Stray     bool   // content followed an answer that must have none
}

// A CLIExchange is one run of a binary.
type CLIExchange struct {
	Args        []string // the program comes first
	Env         map[string]string
	Dir         string
	Stdin       string
	Exit        int    // 128 plus the signal's number after death by a signal
	KilledBy    string // that signal
	Interrupted bool   // conform sent it a signal
	Stderr      []byte
	Complaint   Content // the last JSON value on the stream that carries errors
}

// An MCPExchange is one tool call.
type MCPExchange struct {
	Tool       string
	Arguments  []byte      // as JSON
	Revision   string      // of the protocol
	Message    []byte      // the JSON-RPC response as it came
	HTTPStatus int         // set if an HTTP error came in place of any response
	Structured bool        // the result had structuredContent
	RPCError   *RPCError   // it came in place of a result
	Listed     bool        // tools/list names the tool
	Output     Validator   // the tool's outputSchema, if it has one
	Header     http.Header // of the HTTP answer that carried the response, if one did
	Junk       []string    // lines on stdout that were no protocol messages
}

// IsResult reports whether the tool itself answered.
func (m *MCPExchange) IsResult() bool { return m.RPCError == nil && m.HTTPStatus == 0 }

// InvalidArguments reports whether the protocol layer turned the arguments down.
func (m *MCPExchange) InvalidArguments() bool {
	const invalidParams = -32602
	return m.RPCError != nil && m.RPCError.Code == invalidParams
}

// An RPCError is a JSON-RPC error object.
type RPCError struct {
	Code    int
	Message string
}

// A Validator judges a JSON value. Its error means that it could not.
type Validator interface {
	Validate(value any) ([]Violation, error)
}

// A Violation is one way in which a value breaks a schema.
type Violation struct {
	Path      string // JSONPath into the value
	Keyword   string
	Want, Got string
	Where     Pos
}

// Answered reports whether there is an answer to judge.
func (x *Exchange) Answered() bool { return x.Class != "" }

// Status returns the HTTP status, or 0 on other surfaces.
func (x *Exchange) Status() int {
	if x.HTTP == nil {
		return 0
	}
	return x.HTTP.Status
}

// Header returns the headers of the HTTP answer, on either surface that has one.
func (x *Exchange) Header() http.Header {
	switch {
	case x.HTTP != nil:
		return x.HTTP.Header
	case x.MCP != nil:
		return x.MCP.Header
	}
	return nil
}

// HasCode reports whether the answer is an error with this code.
func (x *Exchange) HasCode(code string) bool { return slices.Contains(x.Codes, code) }

// Line describes the request in a few words.
func (x *Exchange) Line() string {
	switch {
	case x.HTTP != nil:
		return x.HTTP.Method + " " + x.HTTP.URL
	case x.CLI != nil:
		return strings.Join(x.CLI.Args, " ")
	}
	return fmt.Sprint("tools/call ", x.MCP.Tool, " ", string(x.MCP.Arguments))
}

// Outcome describes the answer in a few words, such as "409 TASK_OWNED".
func (x *Exchange) Outcome() string {
	var words []string
	switch {
	case !x.Answered():
		return "no usable answer"
	case x.HTTP != nil:
		words = append(words, strconv.Itoa(x.HTTP.Status))
	case x.CLI != nil:
		words = append(words, "exit "+strconv.Itoa(x.CLI.Exit))
	case x.MCP.HTTPStatus != 0:
		words = append(words, "HTTP "+strconv.Itoa(x.MCP.HTTPStatus))
	case x.MCP.RPCError != nil:
		words = append(words, fmt.Sprintf("JSON-RPC error %d", x.MCP.RPCError.Code))
	case x.Flagged:
		words = append(words, "isError")
	default:
		words = append(words, "an ordinary result")
	}
	if len(x.Refusals) > 0 {
		words = append(words, "refusal", strings.Join(x.Refusals, ", "))
	}
	if len(x.Codes) > 0 {
		words = append(words, strings.Join(x.Codes, ", "))
	}
	return strings.Join(words, " ")
}
