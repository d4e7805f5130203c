// Package onboard_test follows a new user: init, logins, proxies and the tutorial.
package onboard_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestOnboard(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Onboarding")
}

func reply(w http.ResponseWriter, status int, body string) {
	if w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

// A diary notes the requests that reach a handler.
type diary struct {
	mu       sync.Mutex
	requests []string
}

func (d *diary) around(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.mu.Lock()
		d.requests = append(d.requests, r.Method+" "+r.URL.Path)
		d.mu.Unlock()
		handler.ServeHTTP(w, r)
	})
}

// all returns the requests that start with a prefix.
func (d *diary) all(prefix string) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(d.requests), func(request string) bool { return !strings.HasPrefix(request, prefix) })
}

// exits checks how a command ended, and returns its result.
func exits(code int, r *rig.Result) *rig.Result {
	GinkgoHelper()
	Expect(r.Exit).To(Equal(code), "%v", r)
	return r
}
