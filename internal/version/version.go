// Package version says which conform this is.
package version

// release is set by the release build, with -ldflags -X.
var release = "0.1.0"

// String returns the version.
func String() string { return release }
