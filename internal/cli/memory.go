package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// Most runs keep only a few megabytes alive, so at Go's own pace the collector
	// would start again and again. The heap may always grow by this much.
	heapSlack = 16 << 20
	// Near this, the collector works harder, so that a huge answer fits in 512 MiB.
	heapLimit = 400 << 20
)

// tuneCollector trades a little memory for speed, unless the user has chosen.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(heapLimit)
		pace(heapSlack)
	}
}

// pace sets the collector's next goal, and has itself called after that collection.
func pace(slack uint64) {
	const smallest = 4 << 20 // Go scales its least goal by the percentage, from this
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100, 100*slack/max(smallest, live[0].Value.Uint64()))))
	runtime.AddCleanup(new(*byte), pace, slack)
}
