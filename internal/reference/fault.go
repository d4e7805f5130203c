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
