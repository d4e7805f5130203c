// Package conform holds the files that ship inside the binary: the presets,
// and the two reference projects that the demo runs. The Go API is conformtest.
package conform

import (
	"embed"
	"io/fs"
)

//go:embed presets/*.yaml openapi.yaml conform.yaml suites/*.yaml examples/dispatch
var files embed.FS

// Files returns the embedded files, laid out as in the repository.
func Files() fs.FS { return files }
