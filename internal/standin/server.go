// Package standin is a backend on loopback that answers a CLI as it is told to.
package standin

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// A Server is a stand-in backend. It answers one operation by a script, and any
// other, such as a version check, with a success.
type Server struct {
	URL string

	contract *contract.Contract
	server   *http.Server
	address  string
	held     net.Conn

	mu        sync.Mutex
	reached   bool
	operation string
	script    []Answer
	attempts  map[string][]Attempt // by method and path
}

// An Attempt is a request that the script answered.
type Attempt struct{ Key string }

// Start starts a stand-in for a contract.
func Start(c *contract.Contract) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), contract: c, address: listener.Addr().String()}
	s.server = &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
	go s.server.Serve(listener) //nolint:errcheck // it ends with ErrServerClosed
	return s, nil
}

// Close stops the stand-in.
func (s *Server) Close() {
	if s.held != nil {
		_ = s.held.Close()
	}
	_ = s.server.Close()
}

// DeadURL returns a URL that refuses connections until Close. It is our own end of
// a connection: a port that was only freed could be taken by another listener.
func (s *Server) DeadURL(ctx context.Context) (_ string, err error) {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	if s.held, err = dialer.DialContext(ctx, "tcp", s.address); err != nil {
		return "", err
	}
	return "http://" + s.held.LocalAddr().String(), nil
}

// Reached reports whether any request has come.
func (s *Server) Reached() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reached
}

// Play sets the answers to an operation's attempts; the last one repeats.
func (s *Server) Play(operation string, script ...Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.operation, s.script, s.attempts = operation, script, map[string][]Attempt{}
}

// Attempts returns the tries at the request that was sent most often since Play.
func (s *Server) Attempts() []Attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	var most []Attempt
	for _, line := range jsonv.Keys(s.attempts) {
		if len(s.attempts[line]) > len(most) {
			most = s.attempts[line]
		}
	}
	return most
}

// match finds the operation of a path, which may start with a base path.
func (s *Server) match(r *http.Request) *contract.Operation {
	for path := r.URL.EscapedPath(); strings.HasPrefix(path, "/"); {
		if op := s.contract.Match(r.Method, path); op != nil {
			return op
		}
		next := strings.IndexByte(path[1:], '/')
		if next < 0 {
			break
		}
		path = path[next+1:]
	}
	return nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(io.LimitReader(r.Body, core.KeptBytes)) // a short read only loses the key
	answer := s.choose(r, body)
	if answer.Arrived != nil {
		answer.arrive()
		<-r.Context().Done()
		return
	}
	for name, value := range answer.header {
		w.Header().Set(name, value)
	}
	if w.WriteHeader(answer.status); answer.body != nil {
		_, _ = w.Write(jsonv.Append(nil, answer.body)) // the CLI may be gone
	}
}

func (s *Server) choose(r *http.Request, body []byte) Answer {
	op := s.match(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reached = true; op == nil || op.Name != s.operation {
		return Success(op)
	}
	keys := s.contract.Idempotency
	attempt := Attempt{Key: r.Header.Get(keys.Header)}
	if key, found := keys.Field.Get(jsonv.Decode(body).Value); found && keys.Field != nil {
		attempt.Key = jsonv.Text(key)
	}
	line := r.Method + " " + r.URL.Path
	s.attempts[line] = append(s.attempts[line], attempt)
	return s.script[min(len(s.attempts[line]), len(s.script))-1]
}
