package cli

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/conform/conform/internal/atomicfile"
	"github.com/conform/conform/internal/certificate"
	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/reports"
)

// A writer renders one or more runs.
type writer func(io.Writer, ...*reports.Report) error

func formats() map[string]writer {
	return map[string]writer{
		"json":     func(w io.Writer, runs ...*reports.Report) error { return reports.WriteJSON(w, runs[0]) },
		"junit":    reports.WriteJUnit,
		"html":     reports.WriteHTML,
		"markdown": reports.WriteMarkdown,
	}
}

// An output is the value of one --report.
type output struct{ format, path string }

const standardOutput = "-"

// outputsOf reads --report, and refuses to write over an input or another report.
func outputsOf(s *config.Settings, inputs []string) ([]output, error) {
	var outputs []output
	taken := append(slices.Clone(inputs), s.Baseline)
	for _, value := range s.Reports {
		format, path, _ := strings.Cut(value, ":")
		switch {
		case path == "":
			return nil, s.Mistakef("report", "%q is not FORMAT:PATH", value).Hintf("as in json:report.json")
		case formats()[format] == nil:
			return nil, s.Mistakef("report", "unknown format %q", format).Suggest(format, jsonv.Keys(formats()))
		case certificate.HoldsKey(path):
			return nil, s.Mistakef("report", "%s holds a key, and a key is never overwritten", path)
		case slices.ContainsFunc(taken, func(other string) bool { return source.SameFile(path, other) }):
			return nil, s.Mistakef("report", "%s is already an input or an output of this command", path)
		}
		outputs, taken = append(outputs, output{format, path}), append(taken, path)
	}
	return outputs, nil
}

// publish prints a concluded run, writes its reports, and sets the exit code.
func (a *app) publish(outputs []output, report *reports.Report) {
	a.show(outputs, report)
	a.worsen(report.ExitCode())
}

// show prints concluded runs, and writes their reports.
func (a *app) show(outputs []output, runs ...*reports.Report) {
	console := a.write(outputs, func(w io.Writer, format string) error { return formats()[format](w, runs...) })
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		for _, run := range runs {
			a.failOutput("the annotations", reports.WriteAnnotations(console, run, os.Getenv("GITHUB_WORKSPACE")))
		}
	}
	if len(runs) == 1 {
		a.failOutput("the summary", reports.WriteConsole(console, runs[0], coloured(console)))
	} else {
		a.failOutput("the summary", reports.WriteComparison(console, runs, coloured(console)))
	}
}

// write fills each output, and returns the stream that is left for a person. Files
// come first: a reader that closes the console's pipe must not cost them.
func (a *app) write(outputs []output, render func(w io.Writer, format string) error) *os.File {
	console := a.stdout
	for _, o := range outputs {
		if o.path != standardOutput {
			a.failOutput("the "+o.format+" report", atomicfile.Write(o.path, func(w io.Writer) error { return render(w, o.format) }))
		}
	}
	if i := slices.IndexFunc(outputs, func(o output) bool { return o.path == standardOutput }); i >= 0 {
		out := bufio.NewWriter(a.stdout)
		a.failOutput("the "+outputs[i].format+" report", cmp.Or(render(out, outputs[i].format), out.Flush()))
		console = a.stderr
	}
	return console
}

// failOutput reports an output that could not be written, if err says so.
func (a *app) failOutput(what string, err error) {
	if err != nil {
		a.complain(core.Mistakef(core.Pos{}, "cannot write %s: %v", what, err))
		a.worsen(reports.ExitUnjudged)
	}
}

// worsen sets the exit code, unless one of higher precedence is set.
func (a *app) worsen(exit int) {
	order := []int{reports.ExitConforms, reports.ExitUnjudged, reports.ExitFailed, reports.ExitInterrupted}
	if slices.Index(order, exit) > slices.Index(order, a.exit) {
		a.exit = exit
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func coloured(f *os.File) bool { return isTerminal(f) && os.Getenv("NO_COLOR") == "" }
