package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"time"
)

// ballast is for a command whose live heap is a few megabytes, and so would be
// collected many times a second. It counts as heap, but is never touched and
// takes no memory. A higher GOGC would instead multiply a heap that grows large.
func ballast() []byte { return make([]byte, 24<<20) }

// returnIdleMemory gives the system back what start-up or a burst of work has
// left behind, once there is little going on. Go would keep it for the next burst.
func returnIdleMemory(ctx context.Context) {
	const look, little = 5 * time.Second, 2 << 20
	var (
		stats                 runtime.MemStats
		atLastLook, atRelease uint64 // bytes ever allocated
	)
	for tick := time.Tick(look); ctx.Err() == nil; <-tick {
		runtime.ReadMemStats(&stats)
		if stats.TotalAlloc-atLastLook < little && stats.TotalAlloc-atRelease > little {
			debug.FreeOSMemory()
			atRelease = stats.TotalAlloc
		}
		atLastLook = stats.TotalAlloc
	}
}
