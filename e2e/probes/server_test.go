package probes_test

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A fault breaks one promise on one operation.
type fault struct {
	operation, name string
	lapse           constraint // it is not checked
}

// A server serves a document in a style. It is correct but for its fault.
type server struct {
	style
	document
	fault     fault
	elsewhere string // where it redirects to
	mux       *http.ServeMux

	mu      sync.Mutex
	records map[string]object // by their paths
	serial  int
	keys    map[string]*keptAnswer
	seen    map[string]int
	log     []entry
}

// An entry is one request in a server's log.
type entry struct {
	method, path, operation, body string
	harmed                        []string // the records that it named, and that were there first
}

type answer struct {
	status              int
	mediaType, location string
	body                any
}

type call struct {
	*http.Request
	op     *operation
	caller string
	raw    []byte
	body   object
	fault  string // the server's, if it is on this operation
}

func newServer(st style, f fault) *server {
	s := &server{
		style: st, document: readDocument(st.name), fault: f, mux: http.NewServeMux(),
		records: map[string]object{}, keys: map[string]*keptAnswer{}, seen: map[string]int{},
	}
	byPath := map[string]map[string]*operation{"/": nil}
	for _, op := range s.operations() {
		if byPath[op.path] == nil {
			byPath[op.path] = map[string]*operation{}
			s.seed(op.path)
		}
		byPath[op.path][op.method] = op
	}
	s.serial = seeded
	for path, ops := range byPath {
		s.mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, ops) })
	}
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

func (s *server) fail(code string) answer {
	return s.problem(map[string]int{
		"anonymous": 401, "forged": 401, "revoked": 403, "malformed": 400, "invalid": 422, "media": 415, "large": 413, "missing": 404,
		"route": 404, "method": 405, "mismatch": 422, "running": 409, "keyless": 400, "conflict": 409, "crash": 500,
	}[code], code)
}

func (s *server) serve(w http.ResponseWriter, r *http.Request, ops map[string]*operation) {
	c := &call{Request: r, op: ops[r.Method]}
	c.raw, _ = io.ReadAll(r.Body) // a short body is malformed
	if c.op == nil {
		c.op = &operation{method: r.Method, path: r.Pattern}
	}
	if s.fault.operation == cmp.Or(c.op.name, r.Pattern) {
		c.fault = s.fault.name
	}
	s.record(c)
	var a answer
	switch code := s.objection(c, ops); {
	case code == "":
		a = s.once(c)
	case c.fault == "crashes on "+code:
		a = s.fail("crash")
	case c.fault == "acts on "+code:
		s.act(c)
		fallthrough
	default:
		a = s.fail(code)
	}
	header := w.Header()
	header.Set("Allow", strings.Join(keys(ops), ", "))
	header.Set("WWW-Authenticate", "Bearer")
	if a.location != "" {
		header.Set("Location", a.location)
	}
	if a.body == nil || a.status == http.StatusNoContent {
		w.WriteHeader(a.status)
		return
	}
	header.Set("Content-Type", cmp.Or(a.mediaType, "application/json"))
	w.WriteHeader(a.status)
	fmt.Fprint(w, encode(a.body))
}

// objection returns the code of the first thing that is wrong with a request.
func (s *server) objection(c *call, ops map[string]*operation) string {
	limit, _ := strconv.Atoi(fmt.Sprint(dig[any](s.root, "x-conform", "maxBodyBytes")))
	presented := s.authenticate(c)
	value, parsed := s.parse(c)
	if c.body = dig[object](value); c.body == nil {
		c.body = object{}
	}
	for _, check := range []struct {
		code  string
		fails bool
	}{
		{"route", ops == nil},
		{"method", c.op.name == ""},
		{"anonymous", !presented},
		{"forged", presented && c.caller == ""},
		{"revoked", c.caller == "revoked"},
		{"large", limit > 0 && len(c.raw) > limit},
		{"media", c.op.mediaType != "" && c.Header.Get("Content-Type") != c.op.mediaType},
		{"malformed", !parsed},
		{"keyless", s.setting(c, "idempotent") == "required" && s.key(c) == ""},
		{"invalid", parsed && !s.valid(c, value)},
	} {
		if check.fails && c.fault != "overlooks "+check.code && (!s.careless || check.code == "route") {
			return check.code
		}
	}
	return ""
}

func (s *server) setting(c *call, name string) any {
	return dig[any](s.root, "x-conform", "operations", c.op.name, name)
}

func callers() []string { return []string{"default", "other", "revoked"} }

func secretOf(caller string) string { return "secret-of-" + caller }

// authenticate finds the caller, and reports whether every credential is there.
func (s *server) authenticate(c *call) (presented bool) {
	presented = true
	for _, caller := range callers() {
		right := true
		for in, values := range s.credentials(secretOf(caller)) {
			for name, want := range dig[object](values) {
				got := c.Header.Get(name)
				if in == "query" {
					got = c.URL.Query().Get(name)
				} else if cookie, err := c.Cookie("sid"); name == "Cookie" && err == nil {
					got = cookie.String()
				}
				if c.fault != "overlooks "+name {
					presented, right = presented && got != "", right && got == want
				}
			}
		}
		if right {
			c.caller = caller
		}
	}
	return presented
}

func (s *server) parse(c *call) (any, bool) {
	switch {
	case c.op.mediaType == "":
		return nil, true
	case strings.HasSuffix(c.op.mediaType, "json"):
		return decode(c.raw)
	}
	form, err := url.ParseQuery(string(c.raw))
	fields := object{}
	for name, values := range form {
		outer, inner, nests := strings.Cut(strings.TrimSuffix(name, "]"), "[")
		if !nests {
			fields[name] = values
			continue
		}
		members := object{inner: values}
		maps.Copy(members, dig[object](fields, outer))
		fields[outer] = members
	}
	return s.coerce(c.op.inputs[len(c.op.inputs)-1].schema, fields), err == nil
}

func (s *server) valid(c *call, body any) bool {
	var broken []constraint
	for _, in := range c.op.inputs {
		texts := map[string][]string{"path": {c.PathValue(in.name)}, "query": c.URL.Query()[in.name], "header": c.Header.Values(in.name)}[in.in]
		if cookie, err := c.Cookie(in.name); in.in == "cookie" && err == nil {
			texts = []string{cookie.Value}
		}
		switch {
		case in.in == "body" && c.fault == "coerces":
			broken = append(broken, s.broken(in.schema, s.coerce(in.schema, body), "body")...)
		case in.in == "body":
			broken = append(broken, s.broken(in.schema, body, "body")...)
		case texts != nil:
			broken = append(broken, s.broken(in.schema, s.coerce(in.schema, texts), in.place())...)
		case in.required:
			broken = append(broken, constraint{in.place(), "required"})
		}
	}
	return !slices.ContainsFunc(broken, func(b constraint) bool { return b != s.fault.lapse || c.op.name != s.fault.operation })
}
