package rig

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/conform/conform/reports"
)

// patience ends a command that hangs. It is no measure of speed.
const patience = 5 * time.Minute

// Files are texts by their names.
type Files map[string]string

// A Folder is a user's working folder, for the length of one spec.
type Folder struct {
	Path string
	Env  []string // the whole environment of its commands
}

// NewFolder returns a new folder that holds some files.
func NewFolder(files Files) *Folder {
	ginkgo.GinkgoHelper()
	f := In(ginkgo.GinkgoT().TempDir())
	f.Write(files)
	return f
}

// In returns a folder that exists.
func In(path string) *Folder {
	return &Folder{Path: path, Env: []string{"PATH=" + filepath.Dir(Binary()) + string(os.PathListSeparator) + os.Getenv("PATH")}}
}

// Write adds or replaces files. One that starts with #! can be run.
func (f *Folder) Write(files Files) {
	ginkgo.GinkgoHelper()
	for name, text := range files {
		path, mode := filepath.Join(f.Path, name), os.FileMode(0o600)
		if bytes.HasPrefix([]byte(text), []byte("#!")) {
			mode = 0o700
		}
		gomega.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(gomega.Succeed())
		gomega.Expect(os.WriteFile(path, []byte(text), mode)).To(gomega.Succeed())
	}
}

// Read returns a file's text.
func (f *Folder) Read(name string) string {
	ginkgo.GinkgoHelper()
	text, err := os.ReadFile(filepath.Join(f.Path, name))
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return string(text)
}

// A Result is how a command ended.
type Result struct {
	Exit           int
	Stdout, Stderr string
	Report         *reports.Report // nil unless the command was judging, and wrote one
	State          *os.ProcessState
}

// String returns all that was printed, for the message of a failed assertion.
func (r *Result) String() string { return r.Stdout + r.Stderr }

// Rules returns the rules of the report's findings, sorted, each once.
func (r *Result) Rules() []string {
	var ids []string
	for _, cause := range r.Report.Causes() {
		ids = append(ids, cause.Rule)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Case returns the first case of the report with this name.
func (r *Result) Case(name string) *reports.Case {
	ginkgo.GinkgoHelper()
	i := slices.IndexFunc(r.Report.Cases, func(c reports.Case) bool { return c.Name == name })
	gomega.Expect(i).NotTo(gomega.Equal(-1), "there is no case %q", name)
	return &r.Report.Cases[i]
}

// Start starts conform, and returns its process and a wait for its end.
func (f *Folder) Start(args ...string) (*os.Process, func() *Result) {
	ginkgo.GinkgoHelper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	ginkgo.DeferCleanup(cancel)
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, Binary(), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = f.Path, f.Env, &stdout, &stderr
	gomega.Expect(cmd.Start()).To(gomega.Succeed())
	return cmd.Process, func() *Result {
		_ = cmd.Wait() // the exit code is the test's to judge
		return &Result{Exit: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String(), State: cmd.ProcessState}
	}
}

// Conform runs conform.
func (f *Folder) Conform(args ...string) *Result {
	ginkgo.GinkgoHelper()
	_, wait := f.Start(args...)
	return wait()
}

// Judge runs a command that takes --report, and reads the JSON report back.
func (f *Folder) Judge(args ...string) *Result {
	ginkgo.GinkgoHelper()
	path := filepath.Join(ginkgo.GinkgoT().TempDir(), "report.json")
	r := f.Conform(append(slices.Clip(args), "--report", "json:"+path)...)
	if r.Exit != reports.ExitUsage {
		var err error
		r.Report, err = reports.Read(path)
		gomega.Expect(err).NotTo(gomega.HaveOccurred(), "%v", r)
	}
	return r
}

// Serve serves a handler on loopback until the spec ends, and returns its URL.
func Serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	ginkgo.DeferCleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// Shared returns the path of a file under CONFORM_SHARED, or skips the spec.
func Shared(name string) string {
	ginkgo.GinkgoHelper()
	if os.Getenv("CONFORM_SHARED") == "" {
		ginkgo.Skip("CONFORM_SHARED does not name the folder with " + name)
	}
	return filepath.Join(os.Getenv("CONFORM_SHARED"), name)
}
