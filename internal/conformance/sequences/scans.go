package sequences

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/simt"
)

var scanChecks = []check.Check{
	{Name: "scan/lengths", Run: scansOfEveryLength},
	{Name: "scan/axes", Run: scansAlongEachAxis},
	{Name: "scan/modes", Run: scanModes},
	{Name: "scan/types", Run: scansOfOtherTypes},
	{Name: "scan/many-tiles", Run: scansOverManyTiles},
	{Name: "scan/repeatable", Run: floatScansRepeat},
	{Name: "scan/in-place", Run: scanOverItsInput},
	{Name: "scan/errors", Run: scanErrors},
	{Name: "scan/faults", Run: scanFaultsHangNobody},
	{Name: "scan/past-2^32", Run: scansPast32Bits, Alone: true},
}

// running returns identity, and then the fold as far as each element.
func running[E any](identity E, op func(E, E) E, line []E) []E {
	folds := []E{identity}
	for i, v := range line {
		folds = append(folds, op(folds[i], v))
	}
	return folds
}

func add[E int32 | uint8 | float32](x, y E) E { return x + y }

// anyMap is invertible, so that no element hides those before it.
func anyMap(r *rand.Rand) uint32 { return r.Uint32() | identityMap }

func composed(line []uint32) []uint32 { return running(identityMap, compose, line)[1:] }

func scansOfEveryLength(t check.T, q *device.Queue) {
	for _, n := range slices.Concat([]int{2, 3, 5, 40_002}, around(32, 1024, 8192, 2*8192)) {
		data := draw(n, anyMap)
		expect(t, array.Scan(check.Upload(t, q, data), identityMap, compose, 0), composed(data), n)
	}
	expect(t, array.CumSum(check.Upload(t, q, []int32{0, 0}), 0), []int32{0, 0})
	expect(t, array.CumSum(check.Upload(t, q, []int32{7}), 0), []int32{7})
}

func scansAlongEachAxis(t check.T, q *device.Queue) {
	// A tile of rows takes 8,160 steps: one for each element, and one for each row.
	for _, shape := range [][2]int{{3000, 3}, {3, 3000}, {2, 8159}, {2, 8160}, {2, 8161}, {2, 30_001}, {480, 16}, {17, 2047}, {33, 2049}} {
		rows, columns := shape[0], shape[1]
		data := draw(rows*columns, anyMap)
		x := check.Upload(t, q, data, rows, columns)
		for axis := range 2 {
			expect(t, array.Scan(x, identityMap, compose, axis), alongAxis(data, rows, columns, axis, composed), shape, axis)
		}
	}
	data := draw(6*5*7, anyMap)
	var want []uint32
	for plane := range slices.Chunk(data, 5*7) {
		want = append(want, alongAxis(plane, 5, 7, 0, composed)...)
	}
	expect(t, array.Scan(check.Upload(t, q, data, 6, 5, 7), identityMap, compose, -2), want)
}

func scanModes(t check.T, q *device.Queue) {
	for _, shape := range [][2]int{{1, 20_001}, {3, 9001}, {5, 0}} {
		rows, columns := shape[0], shape[1]
		data := draw(rows*columns, (*rand.Rand).Int32)
		x := check.Upload(t, q, data, rows, columns)
		for axis := range min(rows, 2) {
			axis = 1 - axis
			withTotal := func(line []int32) []int32 { return running(0, add, line) }
			exclusive := func(line []int32) []int32 { return withTotal(line)[:len(line)] }
			expect(t, array.CumSum(x, axis, array.Exclusive), alongAxis(data, rows, columns, axis, exclusive), shape, axis)
			expect(t, array.CumSum(x, axis, array.WithTotal), alongAxis(data, rows, columns, axis, withTotal), shape, axis)
		}
	}
}

func scansOfOtherTypes(t check.T, q *device.Queue) {
	wide := draw(13_001, func(r *rand.Rand) uint64 { return r.Uint64() | 1<<32 })
	expect(t, array.Scan(check.Upload(t, q, wide), 1<<32, composeWide, 0), running(1<<32, composeWide, wide)[1:])

	flags := draw(17_003, func(r *rand.Rand) bool { return r.IntN(2) == 0 })
	expect(t, array.Scan(check.Upload(t, q, flags), false, differ, 0), running(false, differ, flags)[1:])

	// A reversed view, fused with a product.
	bytes := draw(9001, func(r *rand.Rand) uint8 { return uint8(r.Uint32()) })
	x := check.Upload(t, q, bytes).Slice("::-1").MulScalar(3)
	slices.Reverse(bytes)
	expect(t, array.CumSum(x, 0), running(0, func(sum, v uint8) uint8 { return sum + 3*v }, bytes)[1:])

	// Summed in Float16, these would stop growing at 2,048.
	counts := make([]simt.Float16, 5001)
	for i := range counts {
		counts[i] = simt.ToFloat16(float32(i))
	}
	expect(t, array.CumSum(array.Scalar(counts[1]).Broadcast(5000).On(q), 0, array.WithTotal), counts)

	expect(t, array.CumProd(check.Upload(t, q, []float64{2, -0.5, 3, 0}), 0, array.Exclusive), []float64{1, 2, -1, -3})
	negativeZero := float32(math.Copysign(0, -1))
	expect(t, array.CumSum(check.Upload(t, q, []float32{negativeZero, negativeZero, 1}), 0), []float32{negativeZero, negativeZero, 1})
}

// A costly expression gets the smallest tiles, so that few elements fill several groups of 256.
func scansOverManyTiles(t check.T, q *device.Queue) {
	const calls = 32
	for _, shape := range [][2]int{{1, 256 * 256}, {1, 256*256 + 1}, {1, 140_000}, {3, 50_001}} {
		data := draw(shape[0]*shape[1], anyMap)
		x := array.Operand[uint32](check.Upload(t, q, data, shape[:]...))
		for range calls {
			x = array.Map(successor, x)
		}
		for i := range data {
			data[i] += 2 * calls
		}
		expect(t, array.Scan(x, identityMap, compose, 1), alongAxis(data, shape[0], shape[1], 1, composed), shape)
	}
}

func floatScansRepeat(t check.T, q *device.Queue) {
	data := draw(100_000, (*rand.Rand).Float32)
	x := check.Upload(t, q, data)
	first, sum := check.Download(t, array.CumSum(x, 0)), 0.0
	for i, v := range data {
		if sum += float64(v); math.Abs(float64(first[i])-sum) > 1e-5*sum {
			t.Fatalf("sum %d is %v, want %v", i, first[i], sum)
		}
	}
	for run := range 3 {
		expect(t, array.CumSum(x, 0), first, run)
	}
}

func scanOverItsInput(t check.T, q *device.Queue) {
	data := draw(20_000, (*rand.Rand).Int32)
	x := check.Upload(t, q, data)
	check.OK(t, array.CumSum(x, 0).Into(x))
	expect(t, x, running(0, add, data)[1:])
}

func scanErrors(t check.T, q *device.Queue) {
	x := check.Upload(t, q, []int32{1, 2})
	check.Fails(t, array.CumSum(x, 1).Err(), "CumSum", "axis 1", "(2)")
	check.Fails(t, array.CumSum(x.Sum(), 0).Err(), "axis 0")
	check.Fails(t, array.CumSum(x.EqualScalar(1), 0).Err(), "bool", "Cast")
	check.Fails(t, array.CumSum(x, 0, array.Exclusive, array.WithTotal).Err(), "modes")
	check.Fails(t, array.Scan(x, 0, nil, 0).Err(), "Scan", "nil")
	check.Fails(t, array.Scan(x, 0, func(a, b int32) int32 { return a + b }, 0).Err(), "Scan", "Register")
	check.Fails(t, array.CumSum[int32](nil, 0).Err(), "nil")
	sums := array.CumSum(x, 0)
	x.Free()
	_, err := sums.ToSlice()
	check.Fails(t, err, "Free")
}

// With a function that can fault, no tile waits for another.
func scanFaultsHangNobody(t check.T, q *device.Queue) {
	data := draw(30_000, func(r *rand.Rand) int32 { return r.Int32N(100) })
	expect(t, array.Scan(check.Upload(t, q, data), 0, addUnlessPoisoned, 0), running(0, add, data)[1:])
	data[4000] = -1
	_, err := array.Scan(check.Upload(t, q, data), 0, addUnlessPoisoned, 0).ToSlice()
	check.Fails(t, err, "fault")
	check.Fails(t, q.Wait(), "fault")
}

func scansPast32Bits(t check.T, q *device.Queue) {
	const n = 1<<32 + 1
	needRoom(t, q, 10*n)
	ones, err := array.Full[uint8](q, 1, n)
	check.OK(t, err)
	check.OK(t, array.Scalar[uint8](2).Into(ones.Slice("-1")))
	expect(t, ones.ArgMax(), []int64{n - 1})

	// 641 divides n.
	for _, rows := range []int{1, 641} {
		sums, err := array.CumSum(array.Cast[int64](ones).Reshape(rows, -1), 1).Eval()
		check.OK(t, err)
		length := int64(n / rows)
		expect(t, sums.Slice("-1, -2:"), []int64{length - 1, length + 1}, rows)
		expect(t, sums.Slice(":, 0").Sum(), []int64{int64(rows)}, rows)
		steps := sums.Slice(":, 1:").Sub(sums.Slice(":, :-1"))
		expect(t, array.Cast[int64](steps.NotEqualScalar(1)).Sum(), []int64{1}, rows)
		sums.Free()
	}
}
