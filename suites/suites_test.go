package suites_test

import (
	"os"
	"testing"

	"github.com/conform/conform/conformtest"
	"github.com/conform/conform/internal/reference/coord"
	"github.com/conform/conform/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// TestCoord runs the suites of this folder, and every probe, against the
// reference daemon, CLI and MCP server. COORD_FAULT makes them break a promise,
// and COORD_REPORT names a JSON report to write.
func TestCoord(t *testing.T) {
	fault := os.Getenv("COORD_FAULT")
	conformtest.Run(t, conformtest.Options{
		Config:  "../conform.yaml",
		Handler: coord.NewServer(fault),
		CLI:     []string{rig.Binary(), "reference", "cli", "--fault=" + fault},
		MCP:     []string{rig.Binary(), "reference", "mcp", "--fault=" + fault},
		Strict:  true,
		Report:  os.Getenv("COORD_REPORT"),
	})
}
