package core

import (
	"strconv"
	"time"
)

// A Request is what a case asks of a target, before any surface has given it
// a form. It is a call of Operation unless Route, Exec or Tool is set.
type Request struct {
	Operation string
	Route     *Route
	Exec      *Exec
	Tool      *Tool

	Params  map[string]any    // JSON values, by "name" or by "in:name"
	Headers map[string]string // they replace any header that conform would send
	Body    *Body
	Key     Key
	As      string // an identity's name; empty means DefaultIdentity
	// Tamper returns the identity to present in place of the one that As names.
	Tamper func(Identity) Identity
	Via    Surface // empty means the case's surface

	// Flags are added to the command line of a call.
	Flags []string
	// Signal is sent to the CLI while it runs.
	Signal *Signal
	// Backend points the CLI at this URL, in place of the run's own.
	Backend string
	// Abandon closes the connection once the request is sent, so the exchange
	// has no answer.
	Abandon bool
	// Expects lists the answers that are not a surprise, so that a 503 or a 500
	// which was asked for is neither retried nor reported.
	Expects Answers
	// Lenient lowers every finding about the exchange to a warning.
	Lenient bool
	// Synthetic marks an answer that conform's own stand-in dictated. Only the
	// sender judges it, since the contract's rules are about real answers.
	Synthetic bool
	// Dictated returns the codes that the stand-in has answered with. It may be nil.
	Dictated func() []string
	Waive    Waivers

	Step  int    // from 1; 0 outside suites
	Note  string // what a probe is trying
	Where Pos
}

// AsDefault reports whether the request presents the default identity as it is.
func (r *Request) AsDefault() bool { return r.Tamper == nil && (r.As == "" || r.As == DefaultIdentity) }

// A Route is a raw HTTP request line. Path is escaped and may hold a query.
type Route struct {
	Method, Path string
	// Linked marks a Path that the target gave out, such as a Location. It may
	// be a whole URL, or start with the base URL's own path.
	Linked bool
}

// An Exec is a raw run of the CLI.
type Exec struct {
	Args  []string
	Stdin string
	Dir   string
	Files map[string]string // written below the scratch folder first
	Env   map[string]string
}

// A Signal is sent to the CLI after a delay or, if On is set, when it closes.
type Signal struct {
	Name  string
	After time.Duration
	On    <-chan struct{}
}

// Signals returns the names that a Signal can have.
func Signals() []string { return []string{"SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGKILL"} }

// A Tool is a raw MCP tool call.
type Tool struct {
	Name      string
	Arguments map[string]any
	// Lookup only asks whether the server lists the tool, and calls nothing.
	Lookup bool
}

// A Body is a JSON value to encode, or bytes to send as they are.
type Body struct {
	Value     any
	Raw       []byte // used when not nil
	MediaType string // empty means the operation's own
}

// A Key says which idempotency key a request carries. The zero Key asks for a
// fresh one on idempotent operations.
type Key struct {
	Value string
	None  bool
}

// A Waiver sets one rule aside, for an operation or a step.
type Waiver struct {
	Rule, Reason string
	Where        Pos
}

// Waivers are the waivers of one operation or step.
type Waivers []*Waiver

// For returns the waiver of a rule, or nil.
func (ws Waivers) For(rule string) *Waiver {
	for _, w := range ws {
		if w.Rule == rule {
			return w
		}
	}
	return nil
}

// The identities that always exist.
const (
	DefaultIdentity = "default"
	NoIdentity      = "none"
)

// An Identity is one caller's credentials, in the form each surface takes.
type Identity struct {
	Name    string
	Headers map[string]string
	Query   map[string]string
	Env     map[string]string
	LogsIn  bool // its values come from a login
}

// An Answer describes a kind of answer by exactly one of its fields.
type Answer struct {
	Code   string
	Status int
	Class  int // 4 stands for 4xx
}

func (a Answer) String() string {
	switch {
	case a.Code != "":
		return a.Code
	case a.Class != 0:
		return strconv.Itoa(a.Class) + "xx"
	}
	return strconv.Itoa(a.Status)
}

// HasStatus reports whether the answer names this HTTP status or its class.
func (a Answer) HasStatus(status int) bool {
	return status != 0 && (a.Status == status || a.Class == status/100)
}

// Answers allows any of its members.
type Answers []Answer

func (as Answers) String() string { return Either(as) }
