package hostmoe

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
	"github.com/anywarp/anywarp/internal/simd"
)

// threeNodes returns a layer that takes the machine to have nodes of 3, 1 and 4 workers.
func threeNodes(r *rand.Rand) *Layer {
	sets := simd.Supported()
	l := newLayer(quanttest.RandomExperts(r, 3, 1000, 70, quant.F32, quant.F16, quant.F32), sets[len(sets)-1])
	l.workersBefore = []int{0, 3, 4, 8}
	return l
}

func TestSharesFollowWorkers(t *testing.T) {
	l := threeNodes(rand.New(rand.NewPCG(5, 6)))
	for rows, want := range map[int][]int{768: {0, 288, 384, 768}, 70: {0, 32, 32, 70}, 1: {0, 0, 0, 1}} {
		for node := range 3 {
			if first, end := l.share(rows, node); first != want[node] || end != want[node+1] {
				t.Errorf("node %d has %d to %d of %d rows; want cuts at %v", node, first, end, rows, want)
			}
		}
	}
}

func TestOneWorkerTakesEveryRowStartingAtHome(t *testing.T) {
	l := threeNodes(rand.New(rand.NewPCG(5, 6)))
	calls := []call{{Expert: &l.experts[0]}, {Expert: &l.experts[2]}}
	var s schedule
	s.reset(l, calls)
	type row struct {
		*call
		part
		index int
	}
	taken, stage := map[row]bool{}, 0
	c := cursor{schedule: &s, home: 2}
	for tile := c.next(); tile.call != nil; tile = c.next() {
		now := 0
		if first, _ := l.share(tile.part.of(tile.call.Expert).Rows, c.home); tile.first < first {
			now++
		}
		if tile.part == downPart {
			now += 2
		}
		if now < stage {
			t.Fatalf("row %d of part %d comes too late", tile.first, tile.part)
		}
		stage = now
		for i := range tile.Rows {
			r := row{tile.call, tile.part, tile.first + i}
			if taken[r] {
				t.Fatalf("row %d of part %d comes twice", r.index, r.part)
			}
			taken[r] = true
		}
	}
	if want := len(calls) * (2*l.intermediate + l.hidden); len(taken) != want {
		t.Errorf("%d rows, want %d", len(taken), want)
	}
}

func TestNodesDoNotChangeTheResult(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	l := threeNodes(r)
	b := anyRouting(r, l, 2, 3)
	if !slices.Equal(decoded(t, l, b), decoded(t, newLayer(l.experts, l.set), b)) {
		t.Error("three nodes differ from this machine's")
	}
}
