// Package undefined holds kernels whose results hardware leaves open.
package undefined

import (
	"embed"

	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

//go:embed undefined.go
var sources embed.FS

func init() { kernel.Register(sources) }

func TwoBarriers(t simt.Thread, x []float32) {
	if t.Index() < 64 {
		t.Sync()
		x[0] = 1
	} else {
		t.Sync()
	}
}

func ShuffleInBranch(t simt.Thread, x []float32) {
	if t.Lane() < 5 {
		x[t.Index()] = simt.Shuffle(t, x[0], 0)
	}
	t.Sync()
}

func Overrun(t simt.Thread, x []float32) { x[t.Index()+1] = 1 }

func UnwrittenShared(t simt.Thread, x []float32) {
	tile := simt.Shared[float32](t, t.BlockSize())
	x[t.Index()] = tile[t.Index()]
	tile[t.Index()] = 1
}

func ShuffleFromReturned(t simt.Thread, x []float32) {
	if t.Lane() > 0 {
		x[t.Index()-1] = simt.Shuffle(t, float32(1), 0)
	}
}

// AssumesLockstep lacks a SyncWarp.
func AssumesLockstep(t simt.Thread, x []float32) {
	tile := simt.Shared[float32](t, t.BlockSize())
	tile[t.Index()] = 1
	x[t.Index()] = tile[t.Index()^1]
}
