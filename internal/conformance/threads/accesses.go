package threads

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

// pack is a multiple of 16 bytes for every element.
const pack = 16

// mirror reverses the first n elements of a pack. All its loads come before its
// stores, so that they can merge.
func mirror[T any](x []T, first, n int) {
	var held [pack]T
	for i := range n {
		held[i] = x[first+i]
	}
	for i := range n {
		x[first+i] = held[n-1-i]
	}
}

// mirrorPack moves a whole pack, and then a part that needs accesses of every width.
func mirrorPack[T any](x []T, i int) {
	mirror(x, i*pack, pack)
	mirror(x, i*pack+1, pack-2)
}

func mirrorPacks(t simt.Thread, a []int8, b []bool, c []int16, d []simt.Float16, e []float32, f []int64) {
	for i := range t.Each(len(a) / pack) {
		mirrorPack(a, i)
		mirrorPack(b, i)
		mirrorPack(c, i)
		mirrorPack(d, i)
		mirrorPack(e, i)
		mirrorPack(f, i)
	}
}

// toMirror returns an argument for mirrorPacks that starts skip elements into
// its memory, and the check to make of it afterwards.
func toMirror[E array.Element](t check.T, q *device.Queue, packs, skip int, element func(i int) E) (*array.Array[E], func()) {
	want := tabulate(skip+packs*pack+1, element)
	whole := check.Upload(t, q, want)
	for p := range slices.Chunk(want[skip:len(want)-1], pack) {
		p[0], p[pack-1] = p[pack-1], p[0]
	}
	return whole.Slice("?:-1", skip), func() { expect(t, fmt.Sprintf("%T from %d", want, skip), whole, want) }
}

func mergedAccessesKeepOrder(t check.T, q *device.Queue) {
	const packs = 37
	k := compile(t, mirrorPacks, kernel.Unchecked())
	for _, skip := range []int{0, 1, 2, pack} {
		a, checkA := toMirror(t, q, packs, skip, func(i int) int8 { return int8(i * 37) })
		b, checkB := toMirror(t, q, packs, skip, func(i int) bool { return i*i%7 < 2 })
		c, checkC := toMirror(t, q, packs, skip, func(i int) int16 { return int16(i * 9001) })
		d, checkD := toMirror(t, q, packs, skip, func(i int) simt.Float16 { return simt.Float16FromBits(uint16(i * 9001)) })
		e, checkE := toMirror(t, q, packs, skip, func(i int) float32 { return float32(i) - 99.5 })
		f, checkF := toMirror(t, q, packs, skip, func(i int) int64 { return int64(i)<<40 - 7 })
		check.OK(t, k.Launch(q, kernel.Over(packs), a, b, c, d, e, f))
		for _, verify := range []func(){checkA, checkB, checkC, checkD, checkE, checkF} {
			verify()
		}
	}
}

// interleave is launched with one array as both x and y, so none of its accesses may pass another.
func interleave(t simt.Thread, x, y []int32) {
	for i := range t.Each(len(x) / 4) {
		at := 4 * i
		first := x[at]
		y[at+1] = first + 10
		second := x[at+1]
		x[at+2] = second * 2
		y[at+2] += 5
		x[at+3] = y[at+2] + x[at]
		x[at] = 1
		y[at] = 2
		x[at+1]++
	}
}

func aliasedAccessesKeepOrder(t check.T, q *device.Queue) {
	want := tabulate(40, func(i int) int32 { return int32(i) })
	x := check.Upload(t, q, want)
	interleave(simt.Thread{}, want, want)
	check.OK(t, compile(t, interleave, kernel.Unchecked()).Launch(q, kernel.Over(10), x, x))
	expect(t, "x", x, want)
}
