package moe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/kernels/experts"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// onCPU queues the CPU's share: its protected experts, or the others.
func (b *batch) onCPU(y floats, deferred int, unprotected bool) {
	try.Must(engine.RefuseInCapture("run experts on the CPU", "place all of the layer's on a GPU, or apply it between replays"))
	l, slotOf, k, n := b.layer, b.placed.slotOf, b.k, b.tokens*b.k
	inputs := []engine.Range{rangeOf(b.parcel)}
	if b.native {
		inputs = append(inputs, rangeOf(b.weights), rangeOf(b.x))
	}
	l.model.share()
	err := l.courier.Submit((*engine.Queue)(b.Queue), engine.Exchange{Inputs: inputs, Output: rangeOf(y), Work: func(in [][]byte, out []byte) error {
		defer l.model.release()
		if len(in) == 1 {
			in = [][]byte{in[0][:4*n], in[0][4*n : 8*n], in[0][8*n:]}
		}
		ids, weights := slices.Clone(dtype.Elements[int32](in[0])), dtype.Elements[float32](in[1])
		protected := protect(len(slotOf), ids, weights, k, deferred)
		for i, id := range ids {
			if id >= 0 && (slotOf[id] != experts.Skip || protected(id) == unprotected) {
				ids[i] = -1
			}
		}
		if err := l.cpu.Run(dtype.Elements[float32](out), dtype.Elements[float32](in[2]), ids, weights); err != nil {
			return fmt.Errorf("moe: layer %d on the CPU: %w", l.index, err)
		}
		return nil
	}})
	if err != nil && !errors.Is(err, engine.ErrDeviceLost) { // after which the work may or may not run
		l.model.release()
	}
	try.Must(err)
}

// protect tells which experts some token needs now: all but its lightest so many. Of equal weights, the earlier is the heavier.
func protect(count int, ids []int32, weights []float32, k, deferred int) func(id int32) bool {
	if deferred == 0 {
		return func(int32) bool { return true }
	}
	protected, order := make([]bool, count), make([]int, k)
	for first := 0; first < len(ids); first += k {
		for i := range order {
			order[i] = first + i
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
		for _, i := range order[:max(k-deferred, 0)] {
			if id := ids[i]; id >= 0 {
				protected[id] = true
			}
		}
	}
	return func(id int32) bool { return protected[id] }
}

func rangeOf[T int32 | float32](a *array.Array[T]) engine.Range {
	n := typed.Node(a)
	return engine.Range{Buffer: n.Stored(), Offset: n.ByteOffset(), Size: 4 * a.Size()}
}
