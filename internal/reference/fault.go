// Package reference holds what the reference implementations share. They use
// none of conform's other packages, so that a mistake cannot agree with itself.
package reference

// A Fault makes a reference implementation break one promise.
type Fault struct {
	Name    string
	Surface string // where it shows: http, cli or mcp
	Rule    string // the rule that must report it
	Summary string
	// Scripted marks a fault that only a suite can find, since seeing it takes
	// business knowledge. Probes alone must find every other.
	Scripted bool
}

// A Defect is a row of a fault table: a Fault and the hook that causes it.
type Defect[H any] struct {
	Name     string
	Rule     string
	Summary  string
	Scripted bool
	Hook     H
}

// Describe lists the faults of a table whose rows all show on one surface.
func Describe[H any](surface string, table []Defect[H]) []Fault {
	faults := make([]Fault, len(table))
	for i, d := range table {
		faults[i] = Fault{Name: d.Name, Surface: surface, Rule: d.Rule, Summary: d.Summary, Scripted: d.Scripted}
	}
	return faults
}

// Pick returns the hook of the named fault. A name that the table lacks gives
// the zero hook, since every part of a run is told the same name.
func Pick[H any](table []Defect[H], name string) H {
	for _, d := range table {
		if d.Name == name {
			return d.Hook
		}
	}
	var none H
	return none
}
