package rules

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// Count judges the answers of a parallel step against its tally. Each answer
// counts once, under the most exact name that the tally has for it.
func Count(c *contract.Contract, want contract.Stated[map[string]int], answers []*core.Exchange) []core.Finding {
	got := map[string]int{}
	for name := range want.Value {
		got[name] = 0
	}
	for _, x := range answers {
		names := append(append([]string{}, x.Codes...), x.Refusals...)
		for _, status := range c.Statuses(x) {
			names = append(names, strconv.Itoa(status), strconv.Itoa(status/100)+"xx")
		}
		counted := x.Outcome()
		for _, name := range append(names, string(x.Class)) {
			if _, wanted := want.Value[name]; wanted {
				counted = name
				break
			}
		}
		got[counted]++
	}
	if maps.Equal(got, want.Value) {
		return nil
	}
	return expectTally.Broken(counts(want.Value), counts(got), want.Where)
}

func counts(tally map[string]int) string {
	var words []string
	for _, name := range jsonv.Keys(tally) {
		words = append(words, fmt.Sprintf("%d × %s", tally[name], name))
	}
	return strings.Join(words, ", ")
}
