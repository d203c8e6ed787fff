package holder

import (
	"runtime/debug"
	"runtime/metrics"
)

// worthCollecting is the garbage that a quiet holder does not keep. A collection
// has a cost of its own in memory, so less than this is left alone.
const worthCollecting = 2 << 20

// tidier gives memory back when a session falls quiet.
type tidier struct {
	// allocated is how much had been, in all, at the last collection.
	allocated uint64
}

// tidy leaves a session with a terminal attached ready for its next key.
func (t *tidier) tidy(attached bool) {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	if allocated := sample[0].Value.Uint64(); allocated-t.allocated > worthCollecting {
		t.allocated = allocated
		debug.FreeOSMemory()
	}
	if !attached {
		unmapUnused()
	}
}
