package arrays

import (
	"fmt"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

func overlapChecks() []check.Check {
	return []check.Check{
		{Name: "overlap/transpose", Run: checkOwnTranspose},
		{Name: "overlap/shifted", Run: checkShifted},
		{Name: "overlap/broadcast input", Run: checkOwnRow},
		{Name: "overlap/reduction", Run: checkReductionIntoInput},
		{Name: "overlap/random", Run: checkRandomOverlap},
		{Name: "overlap/broadcast destination", Run: checkBroadcastDestination},
	}
}

func checkOwnTranspose(t check.T, q *device.Queue) {
	x := counting[int32](100, 100)
	m := x.upload(t, q)
	check.OK(t, m.Add(m.Transpose()).Into(m))
	expect(t, "the total", m.Sum(), single[int32](99_990_000))
	expect(t, "m += m.T", m, zipped(x, x.transpose(1, 0), func(x, y int32) int32 { return x + y }))
}

func checkShifted(t check.T, q *device.Queue) {
	const n = 20_000
	for _, c := range []struct {
		to, from string
		source   func(i int) int
	}{
		{"1:", ":-1", func(i int) int { return max(i-1, 0) }},
		{":-1", "1:", func(i int) int { return min(i+1, n-1) }},
		{":", "::-1", func(i int) int { return n - 1 - i }},
		{":", ":", func(i int) int { return i }},
		{"::2", ":10000", func(i int) int { return i >> (1 - i%2) }},
		{"9999:-1", ":10000", func(i int) int { return i - 9999*min(i/9999, 1)*min(n-1-i, 1) }}, // one element in common
	} {
		x := counting[int32](n).upload(t, q)
		check.OK(t, x.Slice(c.from).Into(x.Slice(c.to)))
		expect(t, fmt.Sprintf("x[%s] = x[%s]", c.to, c.from), x, generate(func(i int) int32 { return int32(c.source(i)) }, n))
	}
}

func checkOwnRow(t check.T, q *device.Queue) {
	const rows, columns = 100, 64
	m := counting[int32](rows, columns).upload(t, q)
	check.OK(t, m.Sub(m.Slice("0")).Into(m))
	expect(t, "m -= m[0]", m, generate(func(i int) int32 { return int32(i - i%columns) }, rows, columns))
	check.OK(t, m.Sub(m.Slice("1, 0")).Into(m))
	expect(t, "m -= m[1, 0]", m, generate(func(i int) int32 { return int32(i - i%columns - columns) }, rows, columns))
}

func checkReductionIntoInput(t check.T, q *device.Queue) {
	const n = 96
	x := counting[int32](n, n)
	sums := fold(x, []int{1}, total[int32])

	m := x.upload(t, q)
	check.OK(t, m.Sum(1).Into(m.Slice("-1")))
	expect(t, "m[-1] = m.sum(1)", m.Slice("-1"), sums)
	m = x.upload(t, q)
	check.OK(t, m.Sum(1).Into(m.Slice("::-1, 0")))
	expect(t, "m[::-1, 0] = m.sum(1)", m.Slice("::-1, 0"), sums)
	m = x.upload(t, q)
	check.OK(t, m.Sum(1).Into(m))
	expect(t, "m[:] = m.sum(1)", m, sums.broadcast(n, n))
	m = x.upload(t, q)
	check.OK(t, m.Sub(m.Sum(1).KeepDims()).Into(m))
	expect(t, "m -= m.sum(1, keepdims)", m, zipped(x, sums.reshape(n, 1), subtract[int32]))
}

func checkRandomOverlap(t check.T, q *device.Queue) {
	for trial := range trials(q, 8) {
		d := newDice(trial)
		shape := d.shape(6000)
		to, from := d.placement(shape), d.placement(d.narrowed(shape))
		all := counting[int32](max(to.length(), from.length()))
		memory := all.upload(t, q)

		check.OK(t, viewOf(memory, from).Sub(viewOf(memory, to)).Into(viewOf(memory, to)))
		sources := from.places().broadcast(shape...)
		for i, at := range to.places().data {
			all.data[at] = int32(sources.data[i] - at)
		}
		expect(t, fmt.Sprintf("x%[1]v = x%[2]v - x%[1]v", to, from), memory, all)
	}
}

func checkBroadcastDestination(t check.T, q *device.Queue) {
	x := counting[int32](3).upload(t, q)
	repeated := x.Broadcast(2, 3)
	failsHere(t, repeated.Fill(1), "Fill", "broadcast view")
	failsHere(t, repeated.AddScalar(1).Into(repeated), "Into", "broadcast view")
	failsHere(t, repeated.Transpose().Write(make([]int32, 6)), "Write", "broadcast view")
	expect(t, "the source", x, counting[int32](3))
}
