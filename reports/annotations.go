package reports

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// mostAnnotations is how many of each level GitHub shows for one step.
const mostAnnotations = 10

// WriteAnnotations writes what went wrong as workflow commands of GitHub Actions,
// which shows each at the line of the broken promise. Workspace is the folder of
// the repository.
func WriteAnnotations(w io.Writer, r *Report, workspace string) error {
	a := annotator{
		workspace: workspace, count: map[string]int{},
		position: regexp.MustCompile(`(?s)^(.*?)(?::(\d+):(\d+))?$`),
		message:  strings.NewReplacer("%", "%25", "\n", "%0A"),
		property: strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C"),
	}
	prefix := "conform: "
	if r.Name != "" {
		prefix = r.Name + ": "
	}
	if len(r.Reasons) > 0 {
		a.add("error", prefix+r.Verdict.Headline(), shortened(r.Reasons, mostLines))
	}
	for _, cause := range spread(r.Causes()) {
		level := map[Weight]string{Fails: "error", Warns: "warning"}[cause.Weight]
		if level == "" || a.count[level] == mostAnnotations {
			continue
		}
		places := []string{cause.Where}
		if cause.Cases != nil { // the promise may be in a preset, or behind a URL
			places = append(places, cause.Cases[0].More().Where)
		}
		a.add(level, prefix+cause.Rule+" in "+cause.Title(), cause.lines(r), places...)
	}
	for _, group := range r.Ended(Error) {
		a.add("error", prefix+"could not judge "+group.Title(), group.lines())
	}
	_, err := io.WriteString(w, a.String())
	return err
}

type annotator struct {
	strings.Builder
	workspace         string
	count             map[string]int
	position          *regexp.Regexp
	message, property *strings.Replacer
}

// add writes one annotation, at the first of the places that is in the repository.
func (a *annotator) add(level, title string, lines []string, places ...string) {
	if a.count[level] == mostAnnotations {
		return
	}
	a.count[level]++
	at := ""
	for _, place := range places {
		at = cmp.Or(at, a.locate(place))
	}
	lines = slices.Clone(lines)
	for i, line := range lines {
		lines[i] = clipped(Line(strings.TrimSpace(line)))
	}
	fmt.Fprintf(a, "::%s %stitle=%s::%s\n", level, at, a.property.Replace(clipped(Line(title))), a.message.Replace(strings.Join(lines, "\n")))
}

func (a *annotator) locate(where string) string {
	parts := a.position.FindStringSubmatch(where)
	if info, err := os.Stat(parts[1]); err != nil || info.IsDir() {
		return ""
	}
	// An error leaves a path empty, which is not local.
	file, _ := filepath.Abs(parts[1])
	root, _ := filepath.Abs(a.workspace)
	if file, _ = filepath.Rel(root, file); !filepath.IsLocal(file) {
		return ""
	}
	at := "file=" + a.property.Replace(Line(filepath.ToSlash(file))) + ","
	if parts[2] != "" {
		at += "line=" + parts[2] + ",col=" + parts[3] + ","
	}
	return at
}
