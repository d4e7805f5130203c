package reports

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/conform/conform/internal/rules"
)

// Add joins the results of another run to this one. A prefix keeps the names of
// two contracts apart. The caller concludes the result.
func (r *Report) Add(other *Report, prefix string) {
	end := func(r *Report) time.Time { return r.Started.Add(time.Duration(r.Seconds * float64(time.Second))) }
	last := end(other)
	if !r.Started.IsZero() && end(r).After(last) {
		last = end(r)
	}
	if r.Started.IsZero() || other.Started.Before(r.Started) {
		r.Started = other.Started
	}
	r.Seconds = Seconds(last.Sub(r.Started))
	r.Run.Interrupted = r.Run.Interrupted || other.Run.Interrupted
	r.Run.Probed = r.Run.Probed || other.Run.Probed
	r.Run.Succeeded = r.Run.Succeeded || other.Run.Succeeded

	r.Cases = append(r.Cases, other.Cases...)
	r.Leftovers = append(r.Leftovers, other.Leftovers...)
	for _, f := range other.Findings { // each part of a run finds these anew, as when it logs in
		if !slices.ContainsFunc(r.Findings, func(known Finding) bool { return known.Rule == f.Rule && known.Want == f.Want }) {
			r.Findings = append(r.Findings, f)
		}
	}
	r.Notes = appendNew(r.Notes, other.Notes)
	r.Baseline = appendNew(r.Baseline, other.Baseline)
	left := slices.Clone(other.LeftOut)
	for i := range left {
		left[i].Operation = prefix + left[i].Operation
	}
	r.LeftOut = appendNew(r.LeftOut, left)
	for _, w := range other.Waivers {
		if i := slices.IndexFunc(r.Waivers, func(known Waiver) bool { return known.Where == w.Where }); i >= 0 {
			r.Waivers[i].Used += w.Used
		} else {
			r.Waivers = append(r.Waivers, w)
		}
	}
	for i, part := range other.Coverage.Parts() {
		r.Coverage.Parts()[i].Add(part.Covered, prefix)
	}
	if other.Tally != nil {
		r.Tally = cmp.Or(r.Tally, &rules.Tally{})
		r.Tally.Merge(other.Tally, strings.Clone)
	}
}

func appendNew[T comparable](list, more []T) []T {
	known := make(map[T]bool, len(list))
	for _, item := range list {
		known[item] = true
	}
	for _, item := range more {
		if !known[item] {
			list, known[item] = append(list, item), true
		}
	}
	return list
}

// Frame returns a report with this one's inputs and settings, and no results.
func (r *Report) Frame() *Report {
	return &Report{Format: Format, Name: r.Name, Version: r.Version, Seed: r.Seed, Inputs: r.Inputs, Run: r.Run}
}

// Seconds returns a duration as reports give it, to the microsecond.
func Seconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1e6 }
