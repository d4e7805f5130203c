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
		pace(struct{}{})
	}
}

// pace sets the collector's next goal, and has itself called after that collection.
func pace(struct{}) {
	const smallest = 4 << 20 // Go scales its least goal by the percentage, from this
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	debug.SetGCPercent(int(max(100, 100*heapSlack/max(smallest, live))))
	// A limit that leaves no room would have the collector run without pause.
	if live > heapLimit {
		debug.SetMemoryLimit(2 * live)
	} else {
		debug.SetMemoryLimit(max(heapLimit, live+live/5))
	}
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}
