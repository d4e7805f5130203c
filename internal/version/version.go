// Package version says which conform this is.
package version

import (
	"runtime/debug"
	"strings"
)

// unstamped is the version of a build that knows of no release.
const unstamped = "0.1.0"

const module = "github.com/conform/conform"

// release is set by the release build, with -ldflags -X.
var release string

// String returns the version: the release build's, or else the one that Go
// recorded from a tag, as go install does.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) { // under conformtest, it is a dependency
			if tag, tagged := strings.CutPrefix(m.Version, "v"); m.Path == module && tagged && !strings.HasPrefix(tag, "0.0.0") {
				return tag
			}
		}
	}
	return unstamped
}
