package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
)

// Coverage is how much of the contract a run has seen.
type Coverage struct {
	Operations Covered `json:"operations"` // seen once it has not been an error
	Codes      Covered `json:"codes"`
	Refusals   Covered `json:"refusals"`
}

// Covered is the coverage of one kind of thing.
type Covered struct {
	Seen    []string `json:"seen"`
	Missing []string `json:"missing"`
	// Surfaces has what each surface has seen, reserved codes included.
	Surfaces map[core.Surface][]string `json:"surfaces,omitempty"`
	// Broken has those of them whose answers had a finding.
	Broken map[core.Surface][]string `json:"broken,omitempty"`
}

// A Part is one kind of coverage, under its name in --min-coverage.
type Part struct {
	Name string
	*Covered
}

// Parts returns the kinds of coverage.
func (c *Coverage) Parts() []Part {
	return []Part{{"operations", &c.Operations}, {"codes", &c.Codes}, {"refusals", &c.Refusals}}
}

// Total returns how many there are to see.
func (c *Covered) Total() int { return len(c.Seen) + len(c.Missing) }

// Percent returns the share that was seen. Of nothing, nothing is missing.
func (c *Covered) Percent() float64 {
	if len(c.Missing) == 0 {
		return 100
	}
	return 100 * float64(len(c.Seen)) / float64(c.Total())
}

// Ratio returns "seen/total".
func (c *Covered) Ratio() string { return fmt.Sprintf("%d/%d", len(c.Seen), c.Total()) }

// On returns how many of those that count were seen on one surface.
func (c *Covered) On(surface core.Surface) int { return len(sift(c.Surfaces[surface], c.Seen, true)) }

func (c *Covered) bySurface(surfaces []core.Surface) string {
	counts := make([]string, len(surfaces))
	for i, surface := range surfaces {
		counts[i] = fmt.Sprintf("%s %d", surface, c.On(surface))
	}
	return strings.Join(counts, ", ")
}

// Add joins another coverage to this one, with a prefix on each of its names.
func (c *Covered) Add(other *Covered, prefix string) {
	c.Seen = union(c.Seen, other.Seen, prefix)
	c.Missing = slices.DeleteFunc(union(c.Missing, other.Missing, prefix), func(name string) bool {
		_, seen := slices.BinarySearch(c.Seen, name)
		return seen
	})
	join := func(into *map[core.Surface][]string, from map[core.Surface][]string) {
		for surface, names := range from {
			if *into == nil {
				*into = map[core.Surface][]string{}
			}
			(*into)[surface] = union((*into)[surface], names, prefix)
		}
	}
	join(&c.Surfaces, other.Surfaces)
	join(&c.Broken, other.Broken)
}

func union(names, more []string, prefix string) []string {
	names = slices.Clone(names)
	for _, name := range more {
		names = append(names, prefix+name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
