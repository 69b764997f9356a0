package threads

import (
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

func wrongArgumentsAreRefused(t check.T, q *device.Queue) {
	k, a := compile(t, saxpy), float32(2)
	x, freed := check.Upload(t, q, []float32{1, 2, 3, 4}), zeros[float32](t, q, 4)
	freed.Free()
	for _, c := range []struct {
		args  []any
		words []string
	}{
		{[]any{a, x}, []string{"saxpy", "takes 3 arguments", "given 2"}},
		{[]any{a, x, x, x}, []string{"given 4"}},
		{[]any{2.0, x, x}, []string{"argument 1", "float64", "as in float32(x)"}},
		{[]any{x, x, x}, []string{"argument 1", "float32"}},
		{[]any{nil, x, x}, []string{"argument 1", "nil"}},
		{[]any{a, (*array.Array[float32])(nil), x}, []string{"argument 2", "nil"}},
		{[]any{a, new(array.Array[float32]), x}, []string{"argument 2"}},
		{[]any{a, []float32{1}, x}, []string{"argument 2", "array.From"}},
		{[]any{a, x, zeros[int32](t, q, 4)}, []string{"argument 3", "[]float32", "int32"}},
		{[]any{a, x.Add(x), x}, []string{"argument 2", "Eval"}},
		{[]any{a, x, x.Slice("::2")}, []string{"argument 3", "not contiguous"}},
		{[]any{a, x, x.Slice("::-1")}, []string{"argument 3", "not contiguous"}},
		{[]any{a, x, x.Slice(":1").Broadcast(4)}, []string{"argument 3", "not contiguous"}},
		{[]any{a, freed, x}, []string{"after Free"}},
	} {
		check.Fails(t, k.Launch(q, kernel.Over(4), c.args...), c.words...)
	}
	check.Fails(t, compile(t, visit).Launch(q, kernel.Over(1), simt.Dim{}, zeros[int32](t, q, 4, 3)), "last axis", "length 4")
	check.Fails(t, k.Launch(nil, kernel.Over(4), a, x, x), "queue")
	expect(t, "x after the refusals", x, []float32{1, 2, 3, 4})
}

func hoard(t simt.Thread, x []int32) {
	tile := simt.Shared[int32](t, 1<<20)
	tile[x[0]] = 1
	x[0] = tile[x[1]]
}

func fill(_ simt.Thread, x []int32) { x[0] = 1 }

func wrongGeometriesAreRefused(t check.T, q *device.Queue) {
	x, one := zeros[int32](t, q, 256), simt.Dim{X: 1, Y: 1, Z: 1}
	for _, c := range []struct {
		kernel   any
		geometry kernel.Geometry
		words    []string
	}{
		{fill, kernel.Geometry{}, []string{"at least 1"}},
		{fill, kernel.Grid(1, 0), []string{"at least 1"}},
		{fill, kernel.Grid(-1, 1), []string{"at least 1"}},
		{fill, kernel.Grid3(simt.Dim{X: 2}, one), []string{"at least 1"}},
		{fill, kernel.Grid(1, q.Device().MaxBlockThreads+1), []string{"too large"}},
		{fill, kernel.Grid3(one, simt.Dim{X: 1, Y: 1, Z: 65}), []string{"too large"}},
		{fill, kernel.Grid3(one, simt.Dim{X: 1 << 32, Y: 1 << 32, Z: 1}), []string{"too large"}},
		{fill, kernel.Grid(math.MaxInt, 1), []string{"along x"}},
		{fill, kernel.Over(-1), []string{"-1"}},
		{fill, kernel.Over(1), []string{"never calls Each", "Grid"}},
		{overrun, kernel.Over(1), []string{"position", "faults.go:", "Grid"}},
		{reverse, kernel.Over(256), []string{"shared memory", "blocks.go:", "Grid"}},
		{hoard, kernel.Grid(1, 1), []string{"4194304 bytes of shared memory"}},
	} {
		check.Fails(t, compile(t, c.kernel).Launch(q, c.geometry, x), c.words...)
	}
	launch(t, q, fill, kernel.Grid(0, 1), x)
	expect(t, "x after the refusals and an empty grid", x, make([]int32, 256))
}
