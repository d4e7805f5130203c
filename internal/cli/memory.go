package cli

import (
	"os"
	"runtime/debug"
)

// tuneCollector trades a little memory for speed, unless the user has chosen.
// Most runs keep a few megabytes alive, so at Go's defaults the collector would
// start again and again; the limit makes it work harder for a huge answer.
func tuneCollector() (ballast []byte) {
	const floor, limit = 12 << 20, 400 << 20
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	debug.SetMemoryLimit(limit)
	return make([]byte, floor) // counted as live, but never touched, so never resident
}
