package rules

import (
	"net/http"
	"strconv"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/spec"
)

func httpRules() []*Rule {
	return []*Rule{httpAnswered, httpReadable, allowOn405, authenticateOn401, httpNoContent, problemStatus}
}

var httpAnswered = &Rule{
	ID: "http/answered", Level: core.Error,
	Demands: "A server that is up answers each request in full within the timeout.",
	Source:  "RFC 9110 §3.4",
	Remedy:  "Look for a crash or a wait in the handler. A slow operation needs a longer `--timeout`.",
	Exchange: func(s *Subject) []core.Finding {
		if s.HTTP == nil || s.Silence == "" {
			return nil
		}
		return found("an answer", s.Silence, core.Pos{})
	},
}

var httpReadable = &Rule{
	ID: "http/readable", Level: core.Error,
	Demands: "An answer is well-formed HTTP, is not cut off, unpacks, and stays within 64 MiB and 1,000 levels.",
	Source:  "RFC 9112 §6.3 and §8",
	Remedy:  "Check Content-Length and Content-Encoding against the bytes that are sent.",
	Exchange: func(s *Subject) []core.Finding {
		if s.HTTP == nil || s.Unreadable == "" {
			return nil
		}
		return found("an answer that can be read", s.Unreadable, core.Pos{})
	},
}

// headerOn demands a header with a status. An empty Allow is legal, so it looks
// for the field, not its value.
func headerOn(status int, name string) func(*Subject) []core.Finding {
	return func(s *Subject) []core.Finding {
		if s.Status() != status || s.HTTP.Header.Values(name) != nil {
			return nil
		}
		return found("the header "+name+" with "+strconv.Itoa(status), "none", core.Pos{})
	}
}

var allowOn405 = &Rule{
	ID: "http/allow-on-405", Level: core.Warning,
	Demands:  "A 405 carries `Allow`.",
	Source:   "RFC 9110 §15.5.6",
	Remedy:   "List the methods that the resource takes.",
	Exchange: headerOn(http.StatusMethodNotAllowed, "Allow"),
}

var authenticateOn401 = &Rule{
	ID: "http/authenticate-on-401", Level: core.Warning,
	Demands:  "A 401 carries `WWW-Authenticate`.",
	Source:   "RFC 9110 §15.5.2",
	Remedy:   "Name the scheme, as in `WWW-Authenticate: Bearer`.",
	Exchange: headerOn(http.StatusUnauthorized, "WWW-Authenticate"),
}

var httpNoContent = &Rule{
	ID: "http/no-content", Level: core.Warning,
	Demands: "A 204, a 304 and an answer to HEAD have no content, and a 204 has no `Content-Length`.",
	Source:  "RFC 9110 §6.4.1, §8.6 and §9.3.2",
	Remedy:  "Write no body there; a client takes it for the start of the next answer.",
	Exchange: func(s *Subject) []core.Finding {
		switch h := s.HTTP; {
		case h == nil:
		case h.Stray || !hasContent(h) && len(s.Text) > 0:
			return found("no content", "content after "+s.Outcome()+" to "+h.Method, core.Pos{})
		case h.Status == http.StatusNoContent && h.Header["Content-Length"] != nil:
			return found("no Content-Length with 204", "Content-Length: "+h.Header.Get("Content-Length"), core.Pos{})
		}
		return nil
	},
}

var problemStatus = &Rule{
	ID: "http/problem-status", Level: core.Warning,
	Demands: "The `status` member of a problem+json body equals the HTTP status.",
	Source:  "RFC 9457 §3.1.2",
	Remedy:  "Set both from one value.",
	Exchange: func(s *Subject) []core.Finding {
		problem, _ := s.Content.Value.(map[string]any)
		if s.HTTP == nil || s.HTTP.MediaType != spec.Problem || problem["status"] == nil || jsonv.Equal(problem["status"], jsonv.Int(s.HTTP.Status)) {
			return nil
		}
		f := core.Finding{Want: "$.status to be " + strconv.Itoa(s.HTTP.Status), Got: jsonv.Brief(problem["status"])}
		if e := s.Contract.Envelope; e != nil && e.MediaType.Value == spec.Problem {
			f.Level, f.Where = core.Error, e.MediaType.Where // the contract itself promises RFC 9457
		}
		return []core.Finding{f}
	},
}
