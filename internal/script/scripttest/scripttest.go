// Package scripttest lets the fuzz targets of the suite formats compile and run
// a file without a target. Only tests import it.
package scripttest

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"testing"
	"time"

	"github.com/onsi/gomega"

	"github.com/conform/conform"
	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/rules"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

// Coord returns the coord reference contract.
func Coord(t testing.TB) *contract.Contract {
	g := gomega.NewWithT(t)
	open := func(name string) (*source.Node, error) { return source.Read(conform.Files(), name) }
	root, err := open("openapi.yaml")
	g.Expect(err).NotTo(gomega.HaveOccurred())
	doc, err := spec.Load(root, open)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	c, err := contract.Load(doc, nil, conform.Files(), rules.IDs())
	g.Expect(err).NotTo(gomega.HaveOccurred())
	return c
}

// Fuzz compiles files like those of coord's suites that match a pattern. Each
// must give mistakes that have a position, or else cases that run without a panic.
func Fuzz(f *testing.F, pattern string, compile func(*source.Node) ([]*core.Case, error)) {
	names, _ := fs.Glob(conform.Files(), pattern) // a bad pattern matches nothing
	gomega.NewWithT(f).Expect(names).NotTo(gomega.BeEmpty())
	for _, name := range names {
		text, _ := fs.ReadFile(conform.Files(), name) // it has just been listed
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		root, err := source.Parse(&core.File{Name: "suites/fuzz.yaml", Text: text})
		if err != nil {
			return
		}
		g := gomega.NewWithT(t)
		cases, err := compile(root)
		if err != nil {
			for _, mistake := range core.Mistakes(err) {
				g.Expect(mistake.Message).To(gomega.MatchRegexp(`^[^:]+:\d+:\d+: `))
			}
			return
		}
		g.Expect(cases).NotTo(gomega.BeEmpty())
		for _, c := range cases {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			_ = c.Run(ctx, &Session{}) // any outcome will do
			cancel()
		}
	})
}

// A Session answers every request with one task, and lets no finding stand.
type Session struct{ core.Session }

// Do implements core.Session.
func (*Session) Do(ctx context.Context, r core.Request) (*core.Exchange, error) {
	text := []byte(`{"id": "t_1", "state": "open", "labels": ["a"], "revision": 1}`)
	return &core.Exchange{
		Request: &r, Class: core.Success, Text: text, Content: jsonv.Decode(text),
		HTTP: &core.HTTPExchange{Status: http.StatusOK, Header: http.Header{"Location": {"/v1/tasks/t_1"}}},
	}, ctx.Err()
}

// Race implements core.Session.
func (s *Session) Race(ctx context.Context, requests ...core.Request) ([]*core.Exchange, error) {
	x, err := s.Do(ctx, requests[0])
	return []*core.Exchange{x}, err
}

// Carries implements core.Session.
func (*Session) Carries(core.Request) error { return nil }

// Report implements core.Session.
func (*Session) Report(*core.Exchange, ...core.Finding) bool { return false }

// Cleanup implements core.Session.
func (*Session) Cleanup(func(context.Context) error) {}

// Scratch implements core.Session.
func (*Session) Scratch() (string, error) { return "", errors.New("there is no folder") }
