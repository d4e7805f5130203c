//go:build unix

// Command bench times conform beside a bare client and its peers. See README.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/conform/conform/bench/server"
)

type options struct {
	workloads, peers    string
	runs                int
	binary, tools, keep string
	hold                bool
}

func main() {
	var o options
	flag.StringVar(&o.workloads, "workloads", "W0,W1,W2,W3,W4,W5", "`names` of workloads or of their groups, with commas: W1, W1/rows, wide, wide/har")
	flag.StringVar(&o.peers, "peers", strings.Join(peers(), ","), "`names` of what runs beside conform, with commas, or none")
	flag.IntVar(&o.runs, "runs", 5, "timed runs of each command")
	flag.StringVar(&o.binary, "conform", "", "a conform `binary` to time, in place of a new build")
	flag.StringVar(&o.tools, "tools", cmp.Or(os.Getenv("CONFORM_TOOLS"), ".cache/tools"), "the `folder` that peers and specs are installed in")
	flag.StringVar(&o.keep, "keep", "", "a `folder` that keeps the generated files and each command's output")
	flag.BoolVar(&o.hold, "hold", false, "print each command, and keep the server up at the end, to profile by hand")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := o.run(ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (o *options) run(ctx context.Context, out io.Writer) error {
	chosen, err := o.choose()
	if err != nil {
		return err
	}
	folder := o.keep
	if folder == "" {
		if folder, err = os.MkdirTemp("", "conform-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(folder)
	}
	tools, err := newToolbox(o.tools, filepath.Join(folder, "bin"), o.binary)
	if err != nil {
		return err
	}
	api := server.New()
	listening := httptest.NewServer(api)
	defer listening.Close()

	fmt.Fprintf(out, "%s/%s, %d cores, %s; medians of %d runs\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), o.runs)
	var failures []error
	var previous *standings
	for _, w := range chosen {
		t := &track{w, tools, api, listening.URL, filepath.Join(folder, strings.ReplaceAll(w.name, "/", "-"))}
		s, err := t.race(ctx, o.runs)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		failures = append(failures, err)
		s.print(out, previous)
		previous = s
		if o.hold {
			t.printCommands(out)
		}
	}
	if o.hold {
		fmt.Fprintln(out, "\nThe server is up until you interrupt.")
		<-ctx.Done()
	}
	return errors.Join(failures...)
}

// choose returns the workloads that the flags name, with only the peers that they name.
func (o *options) choose() ([]*workload, error) {
	if flag.NArg() > 0 || o.runs < 1 {
		return nil, errors.New("give only flags, and at least one run; see -help")
	}
	all, groups := slices.Concat(compared(), wide()), strings.Split(o.workloads, ",")
	for _, group := range groups {
		if !slices.ContainsFunc(all, func(w *workload) bool { return w.in(group) }) {
			return nil, fmt.Errorf("there is no workload %q; bench/README.md lists them", group)
		}
	}
	wanted := strings.Split(o.peers, ",")
	for _, name := range wanted {
		if name != "none" && !slices.Contains(peers(), name) {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(peers(), ", "))
		}
	}
	for _, w := range all {
		w.contenders = slices.DeleteFunc(w.contenders, func(c contender) bool {
			return c.program != conform && !slices.Contains(wanted, c.program)
		})
	}
	return slices.DeleteFunc(all, func(w *workload) bool { return !slices.ContainsFunc(groups, w.in) }), nil
}

func (w *workload) in(group string) bool { return strings.HasPrefix(w.name+"/", group+"/") }
