package contract

import (
	"strconv"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

// A Floor is the least coverage that will do, in percent, by what is covered.
type Floor map[string]float64

// Covered returns the things whose coverage is measured.
func Covered() []string { return []string{"operations", "codes", "refusals"} }

// ReadFloor reads a map such as {codes: 90}.
func ReadFloor(check *source.Checker, n *source.Node) Floor {
	floor := Floor{}
	check.Fields(n, Covered()...)
	for name, member := range n.Members() {
		percent, err := strconv.ParseFloat(strings.TrimSuffix(member.Text(), "%"), 64)
		if err != nil || !(percent >= 0 && percent <= 100) {
			check.Failf(member.Pos(), "the coverage of %s must be a percentage from 0 to 100", name)
		}
		floor[name] = percent
	}
	return floor
}

// ParseFloor reads a list such as "codes=100,operations=90".
func ParseFloor(text string) (Floor, error) {
	pairs := map[string]any{}
	for pair := range strings.SplitSeq(text, ",") {
		if name, percent, _ := strings.Cut(pair, "="); text != "" {
			pairs[strings.TrimSpace(name)] = strings.TrimSpace(percent)
		}
	}
	var check source.Checker
	floor := ReadFloor(&check, source.FromValue(pairs, core.Pos{}))
	return floor, check.Err()
}
