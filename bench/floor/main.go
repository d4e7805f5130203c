// Command floor runs scenarios with no tool at all: it decodes each answer, and checks
// its status and two fields, but no schema.
//
//	floor SCENARIOS URL | floor SCENARIOS PROGRAM
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/conform/conform/bench/tasks"
)

const workers = 8

// A surface creates and reads tasks. Each call must end with the status or the exit code given.
type surface interface {
	create(title string) map[string]any
	read(id string, status, exit int) map[string]any
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: floor SCENARIOS URL|PROGRAM")
	}
	scenarios, err := strconv.Atoi(os.Args[1])
	must(err)
	var s surface = program(os.Args[2])
	if strings.HasPrefix(os.Args[2], "http://") {
		s = api{os.Args[2], &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: workers}}}
	}
	var started atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for n := int(started.Add(1)); n <= scenarios; n = int(started.Add(1)) {
				scenario(s, tasks.Title(n))
			}
		})
	}
	group.Wait()
}

func scenario(s surface, title string) {
	task := s.create(title)
	expect(task["title"], title)
	expect(task["state"], "open")
	id, _ := task["id"].(string)
	task = s.read(id, http.StatusOK, 0)
	expect(task["id"], id)
	expect(task["title"], title)
	failure, _ := s.read("missing", http.StatusNotFound, 4)["error"].(map[string]any)
	expect(failure["code"], "NOT_FOUND")
	expect(failure["retryable"], false)
}

type api struct {
	base   string
	client *http.Client
}

func (a api) create(title string) map[string]any {
	return a.send(http.MethodPost, "/tasks", strings.NewReader(fmt.Sprintf(`{"title":%q}`, title)), http.StatusCreated)
}

func (a api) read(id string, status, _ int) map[string]any {
	return a.send(http.MethodGet, "/tasks/"+id, nil, status)
}

func (a api) send(method, path string, body io.Reader, status int) map[string]any {
	request, err := http.NewRequest(method, a.base+path, body)
	must(err)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	answer, err := a.client.Do(request)
	must(err)
	defer answer.Body.Close()
	expect(answer.StatusCode, status)
	text, err := io.ReadAll(answer.Body)
	must(err)
	return decode(text)
}

type program string

func (p program) create(title string) map[string]any { return p.run(0, "create", title) }

func (p program) read(id string, _, exit int) map[string]any { return p.run(exit, "show", id) }

func (p program) run(exit int, args ...string) map[string]any {
	cmd := exec.Command(string(p), args...)
	text, _ := cmd.CombinedOutput() // one that did not start has the exit code -1
	expect(cmd.ProcessState.ExitCode(), exit)
	return decode(text)
}

func decode(text []byte) (value map[string]any) {
	must(json.Unmarshal(text, &value))
	return value
}

func expect(got, want any) {
	if got != want {
		log.Fatalf("got %v, want %v", got, want)
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
