// Package automata checks package fsa against paths that are enumerated one by
// one, and against searches over plain Go maps.
package automata

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

// Checks returns this part of the suite.
func Checks() []check.Check {
	return slices.Concat(structureChecks, productChecks, scoreChecks, latticeChecks, memoryChecks, ctcChecks, errorChecks)
}

var impossible = math.Inf(-1)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 9)) }

// isFast tells the devices on which a barrier is cheap.
func isFast(q *device.Queue) bool { return q.Device().Kind == "gpu" || q.Device().Backend == "host" }

// sized returns the size that a device has time for.
func sized(q *device.Queue, slow, fast int) int {
	if isFast(q) {
		return fast
	}
	return slow
}

func upload(t check.T, q *device.Queue, graphs ...fsa.Graph) *fsa.Batch {
	t.Helper()
	b, err := fsa.From(q, graphs...)
	check.OK(t, err)
	return b
}

// A derived graph is one that an operation made.
type derived struct {
	fsa.Graph
	origins [2][]int // each arc's entry in the arc maps
}

// add appends an arc and its origins.
func (d *derived) add(arc fsa.Arc, origins ...int) {
	d.Arcs = append(d.Arcs, arc)
	for input, origin := range origins {
		d.origins[input] = append(d.origins[input], origin)
	}
}

// download returns the graphs of a batch that should have so many arc maps and items.
func download(t check.T, b *fsa.Batch, inputs, items int) []derived {
	t.Helper()
	graphs, err := b.ToGraphs()
	check.OK(t, err)
	if len(graphs) != items || b.Len() != items {
		t.Fatalf("got %d graphs from a batch of length %d, want %d", len(graphs), b.Len(), items)
	}
	upload(t, b.Queue(), graphs...).Free() // which refuses graphs that break the conventions
	all, first := make([]derived, items), firstArcs(graphs)
	for i, g := range graphs {
		all[i].Graph = g
	}
	for input := range inputs {
		origins := check.Download(t, b.ArcMap(input))
		if len(origins) != first[items] {
			t.Fatalf("arc map %d has %d entries for %d arcs", input, len(origins), first[items])
		}
		for i := range all {
			for _, origin := range origins[first[i]:first[i+1]] {
				all[i].origins[input] = append(all[i].origins[input], int(origin))
			}
		}
	}
	return all
}

// firstArcs returns the number in the batch of each graph's first arc, and then the total.
func firstArcs(graphs []fsa.Graph) []int {
	first := make([]int, len(graphs)+1)
	for i, g := range graphs {
		first[i+1] = first[i] + len(g.Arcs)
	}
	return first
}

func sameGraph(t check.T, context string, got, want derived) {
	t.Helper()
	if got.States != want.States {
		t.Fatalf("%s: %d states and %d arcs, want %d and %d", context, got.States, len(got.Arcs), want.States, len(want.Arcs))
	}
	if want.States > 0 && got.Transducer != want.Transducer {
		t.Fatalf("%s: Transducer is %t", context, got.Transducer)
	}
	same(t, context+": arcs", got.Arcs, want.Arcs)
	same(t, context+": arc map 0", got.origins[0], want.origins[0])
	same(t, context+": arc map 1", got.origins[1], want.origins[1])
}

func same[E comparable](t check.T, context string, got, want []E) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s: element %d of %d is %+v, want %+v of %d", context, i, len(got), got[i], want[i], len(want))
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: %d elements, want %d", context, len(got), len(want))
	}
}

// near allows an error that is absolute up to 1, and relative beyond. Infinities must be exact.
func near[F float32 | float64](t check.T, context string, x array.Operand[F], want []float64, tolerance float64) {
	t.Helper()
	got := check.Download(t, x)
	if len(got) != len(want) {
		t.Fatalf("%s: %d elements, want %d", context, len(got), len(want))
	}
	for i, w := range want {
		g := float64(got[i])
		if agree := g == w || math.Abs(g-w)/max(1, math.Abs(w)) <= tolerance; !agree {
			t.Fatalf("%s: element %d of %d is %v, want %v", context, i, len(want), g, w)
		}
	}
}
