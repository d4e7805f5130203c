// Package jobs_test checks the flags and commands of the three jobs, one promise at a time.
package jobs_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestJobs(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "jobs")
}

// The statuses by which a stage makes a case of suiteOf pass, fail or go unjudged.
const (
	passes = http.StatusOK
	fails  = http.StatusNotFound
	busy   = http.StatusServiceUnavailable
)

// A stage is a server that answers each path with the statuses that it was given, in turn.
type stage struct {
	url string

	mu       sync.Mutex
	statuses map[string][]int
	requests int
}

func newStage() *stage {
	s := &stage{statuses: map[string][]int{}}
	s.url = rig.Serve(s)
	return s
}

func (s *stage) answer(name string, statuses ...int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.statuses["/"+name] = statuses
}

func (s *stage) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

func (s *stage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	status := passes
	if turns := s.statuses[r.URL.Path]; turns != nil {
		status, s.statuses[r.URL.Path] = turns[0], append(turns[1:], turns[0])
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, "{}")
}

// suiteOf returns a suite in which each case gets the path of its own name.
func suiteOf(names ...string) string {
	var suite strings.Builder
	suite.WriteString("cases:\n")
	for _, name := range names {
		fmt.Fprintf(&suite, "  - {name: %s, steps: [{http: {method: GET, path: /%[1]s}}]}\n", name)
	}
	return suite.String()
}

func exitWith(code int) OmegaMatcher {
	// With the output, a failure explains itself.
	whole := func(r *rig.Result) string { return fmt.Sprintf("exit %d\n%v", r.Exit, r) }
	return WithTransform(whole, HavePrefix("exit %d\n", code))
}

func say(text string) OmegaMatcher {
	return WithTransform((*rig.Result).String, ContainSubstring(text))
}
