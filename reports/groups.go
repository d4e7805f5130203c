package reports

import (
	"strings"
)

// A Group is the things that share one reason.
type Group struct {
	Reason string
	Names  []string
	Rerun  string // of the first, if it is a case that could not be judged
}

// Title returns the first few of the group's names.
func (g *Group) Title() string { return some(g.Names, mostNames) }

// lines returns what follows a group's title.
func (g *Group) lines() []string { return labelled([]string{"  " + g.Reason}, "rerun", g.Rerun) }

func members(groups []*Group) (n int) {
	for _, group := range groups {
		n += len(group.Names)
	}
	return n
}

// A grouper gathers names under their reasons. Reasons that differ only in their
// ids are one, and the first speaks for all.
type grouper struct {
	groups []*Group
	byKey  map[string]*Group
}

func (g *grouper) add(reason, name string) *Group {
	if g.byKey == nil {
		g.byKey = map[string]*Group{}
	}
	key := steady(reason)
	if g.byKey[key] == nil {
		g.byKey[key] = &Group{Reason: reason}
		g.groups = append(g.groups, g.byKey[key])
	}
	group := g.byKey[key]
	group.Names = append(group.Names, name)
	return group
}

// byReason groups cases: all of them, or those that chosen picks.
func byReason(cases []Case, chosen func(*Case) bool) []*Group {
	var g grouper
	operations := map[*Group]string{}
	for i := range cases {
		c := &cases[i]
		if chosen != nil && !chosen(c) {
			continue
		}
		// One trouble, such as a bad token, stops the probes of every operation alike.
		reason, operation := c.More().Reason, probed(c.Name)
		general := strings.TrimSpace(strings.Replace(" "+reason+" ", " "+operation+" ", " the operation ", 1))
		if operation == "" {
			general = reason
		}
		switch group := g.add(general, c.Title()); {
		case len(group.Names) == 1:
			group.Reason, group.Rerun, operations[group] = reason, c.More().Rerun, operation
		case operations[group] != operation:
			group.Reason = general
		}
	}
	return g.groups
}

// probed returns the operation in a probe's name.
func probed(name string) string {
	_, rest, _ := strings.Cut(name, "probe/")
	operation, _, _ := strings.Cut(rest, "/")
	return operation
}

// Ended groups the cases with an outcome by their reasons.
func (r *Report) Ended(outcome Outcome) []*Group {
	return byReason(r.Cases, func(c *Case) bool { return c.Outcome == outcome })
}

// Omitted groups what probes left out, by why and by how to include it.
func (r *Report) Omitted() []*Group {
	var g grouper
	for _, left := range r.LeftOut {
		g.add(left.Reason+"; "+left.Remedy, left.Operation)
	}
	return g.groups
}

// Flakes returns the cases that passed only some of their runs.
func (r *Report) Flakes() []*Case {
	var flakes []*Case
	for i := range r.Cases {
		if r.Cases[i].More().Flaky != nil {
			flakes = append(flakes, &r.Cases[i])
		}
	}
	return flakes
}
