// Package scripts_test runs each file of testdata with testscript, against the built binary.
package scripts_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/conform/conform"
	"github.com/conform/conform/internal/demo"
	"github.com/conform/conform/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: os.Getenv("UPDATE") != "",
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "serve": serve, "project": project},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(rig.Binary())+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("ROOT", rig.Root())
			return nil
		},
	})
}

// exits runs a command that must end with one exact code: exits CODE COMMAND...
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = failure.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit %d, want %s", got, args[0])
	}
}

func find(name string) demo.Project {
	projects := demo.Projects()
	return projects[slices.IndexFunc(projects, func(p demo.Project) bool { return p.Name == name })]
}

// serve starts a reference server and puts its URL in a variable: serve VARIABLE PROJECT [FAULT]
func serve(ts *testscript.TestScript, _ bool, args []string) {
	fault := append(args, "")[2]
	if _, _, err := demo.Find(fault); fault != "" {
		ts.Check(err)
	}
	url, stop, err := find(args[1]).Serve(context.Background(), "0", fault)
	ts.Check(err)
	ts.Defer(stop)
	ts.Setenv(args[0], url)
}

// project copies files of a reference project to the current folder: project PROJECT NAME...
func project(ts *testscript.TestScript, _ bool, args []string) {
	files, err := fs.Sub(conform.Files(), find(args[0]).Folder)
	ts.Check(err)
	for _, name := range args[1:] {
		if text, err := fs.ReadFile(files, name); err == nil {
			ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(name)), 0o700))
			ts.Check(os.WriteFile(ts.MkAbs(name), text, 0o600))
			continue
		}
		folder, err := fs.Sub(files, name)
		ts.Check(err)
		ts.Check(os.CopyFS(ts.MkAbs(name), folder))
	}
}
