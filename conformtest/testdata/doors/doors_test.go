// Package doors_test is a user's suite, which the tests of conformtest run.
package doors_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/conform/conform/conformtest"
)

func serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch fault, door := os.Getenv("FAULT"), path.Base(r.URL.Path); {
	case door == "front" && fault == "body":
		fmt.Fprint(w, `{"open":"wide"}`)
	case door == "front":
		fmt.Fprint(w, `{"open":true}`)
	case door == "vault":
		fmt.Fprint(w, `{"open":false,"key":"ask"}`)
	case fault == "id":
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, `{"code":"NO_DOOR","id":"r1"}`)
	default:
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprintf(w, `{"code":"NO_DOOR","id":%q}`, rand.Text())
	}
}

func TestDoors(t *testing.T) {
	conformtest.Run(t, conformtest.Options{
		Spec: "../openapi.yaml", Suites: []string{"doors.yaml"}, Handler: http.HandlerFunc(serve), NoProbes: true,
		Flags: strings.Fields(os.Getenv("FLAGS")), Report: os.Getenv("REPORT"),
	})
}
