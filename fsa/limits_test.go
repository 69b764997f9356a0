//go:build thorough

package fsa_test

import (
	"math"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

// peakOnAChain decodes frames of zeros against a long chain, of which only one state is ever active.
func peakOnAChain(t *testing.T, q *device.Queue, states, items int, limit int64) int64 {
	t.Helper()
	const frames = 3
	chain, err := fsa.From(q, fsa.Linear(make([]int32, states)))
	check.OK(t, err)
	logProbs, err := array.Zeros[float32](q, items, frames, 1)
	check.OK(t, err)
	check.OK(t, q.Wait())
	q.ResetPeak()
	before := q.Memory().InUse
	lattices, narrowed, err := fsa.IntersectDense(chain, logProbs, nil, fsa.Pruning{AllowPartial: true, MemoryLimit: limit})
	check.OK(t, err)
	check.OK(t, q.Wait())
	if arcs := lattices.Labels().Size(); arcs != items*(frames+1) || narrowed != nil {
		t.Errorf("%d items have %d arcs, and were narrowed as %v", items, arcs, narrowed)
	}
	return q.Memory().Peak - before
}

func TestMemoryIgnoresTheSizeOfTheGraph(t *testing.T) {
	onEachBackend(t, func(t *testing.T, q *device.Queue) {
		const limit = 100_000
		if peak := peakOnAChain(t, q, limit/2, 1, limit); peak > limit {
			t.Errorf("used %d bytes, with a limit of %d", peak, limit)
		}
	})
}

func TestManyShortItemsTakeLittleMemory(t *testing.T) {
	onEachBackend(t, func(t *testing.T, q *device.Queue) {
		if !hasTimeForLarge(q) {
			t.Skip("too slow here")
		}
		if peak := peakOnAChain(t, q, 50_000, 10_000, 0); peak > 100<<20 {
			t.Errorf("used %d MiB for one state in each of 30,000 frames", peak>>20)
		}
	})
}

func TestProductsRefuseScoresThatOverflow(t *testing.T) {
	onEachBackend(t, func(t *testing.T, q *device.Queue) {
		g := fsa.Linear([]int32{1, 2})
		g.Arcs[1].Score = math.MaxFloat32
		b, err := fsa.From(q, g)
		check.OK(t, err)
		_, err = fsa.Intersect(b, b)
		check.Fails(t, err, "arc 1", "+Inf")
		_, err = fsa.Compose(b, b)
		check.Fails(t, err, "arc 1", "+Inf")
	})
}
