// Package server is the HTTP side of the benchmark. It counts every request.
package server

import (
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/conform/conform/bench/tasks"
)

// The base paths under which the tasks API behaves in each way.
const (
	Plain   = "/plain"
	Slow    = "/slow"    // takes Delay for each answer
	Planted = "/planted" // spoils one body: the read of tasks.Planted
	Broken  = "/broken"  // spoils every task
)

// The base paths of the other APIs.
const (
	Resources = "/resources" // any number of collections, for probes
	GitHub    = "/github"    // the operation licenses/get
)

// Delay is how long Slow takes to answer.
const Delay = 20 * time.Millisecond

// A Server serves every API of the benchmark.
type Server struct {
	Requests atomic.Int64
	routes   http.ServeMux
}

// New returns a server that has counted nothing.
func New() *Server {
	s := &Server{}
	for _, base := range []string{Plain, Slow, Planted, Broken} {
		api := taskAPI(base)
		s.routes.HandleFunc("POST "+base+"/tasks", api.create)
		s.routes.HandleFunc("GET "+base+"/tasks", list)
		s.routes.HandleFunc("GET "+base+"/tasks/{id}", api.read)
	}
	s.routes.HandleFunc("GET "+GitHub+"/licenses/{license}", license)
	new(store).route(&s.routes)
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Requests.Add(1)
	s.routes.ServeHTTP(w, r)
}

func answer(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // a client that left fails its own run
}

// A taskAPI is the tasks API under one base path.
type taskAPI string

func (api taskAPI) answer(w http.ResponseWriter, status int, body string) {
	switch api {
	case Slow:
		time.Sleep(Delay)
	case Broken:
		body = tasks.Spoil(body)
	}
	answer(w, status, body)
}

func (api taskAPI) create(w http.ResponseWriter, r *http.Request) {
	var draft struct{ Title string }
	if err := json.NewDecoder(r.Body).Decode(&draft); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	api.answer(w, http.StatusCreated, tasks.Task(draft.Title))
}

func (api taskAPI) read(w http.ResponseWriter, r *http.Request) {
	id, status := r.PathValue("id"), http.StatusOK
	body, found := tasks.Find(id)
	if !found {
		status = http.StatusNotFound
	}
	if api == Planted && id == tasks.ID(tasks.Planted) {
		body = tasks.Spoil(body)
	}
	api.answer(w, status, body)
}

// list sends an array of tasks that is just longer than the parameter "bytes".
func list(w http.ResponseWriter, r *http.Request) {
	left, _ := strconv.Atoi(r.FormValue("bytes")) // without it, one task
	answer(w, http.StatusOK, "["+tasks.Task(tasks.Title(1)))
	for n := 2; left > 0; n++ {
		sent, err := io.WriteString(w, ","+tasks.Task(tasks.Title(n)))
		if err != nil {
			return
		}
		left -= sent
	}
	_, _ = io.WriteString(w, "]") // as in answer
}

func license(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, `{"key":"mit","name":"MIT License","spdx_id":"MIT","node_id":"L_13","featured":true,`+
		`"url":"https://example.com/licenses/mit","html_url":"https://example.com/mit","description":"Short and permissive.",`+
		`"implementation":"Add a LICENSE file.","permissions":["distribution"],"conditions":["include-copyright"],`+
		`"limitations":["warranty"],"body":"The text."}`)
}
