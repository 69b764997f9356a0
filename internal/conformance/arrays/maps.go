package arrays

import (
	"embed"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

//go:embed functions.go
var functions embed.FS

func init() { kernel.Register(functions) }

func mapChecks() []check.Check {
	return []check.Check{
		{Name: "where", Run: checkWhere},
		{Name: "map/functions", Run: checkMap},
		{Name: "map/refused", Run: checkMapRefusals},
		{Name: "map/fault", Run: checkMapFault},
		{Name: "map/fault in a reduction", Run: checkReductionFault},
	}
}

func checkWhere(t check.T, q *device.Queue) {
	x := check.Upload(t, q, []float32{float32(nan), -1, 2})
	expect(t, "NaN to 0", array.Where(array.IsNaN(x), array.Scalar[float32](0), x), vector[float32](0, -1, 2))
	rows := check.Upload(t, q, []bool{true, false}, 2, 1)
	expect(t, "three shapes", array.Where(rows, x, array.Scalar[float32](9)), vector[float32](float32(nan), -1, 2, 9, 9, 9).reshape(2, 3))
	expect(t, "a scalar condition", array.Where(array.Scalar(false), x, x.Neg()), vector[float32](float32(nan), 1, -2))
	expect(t, "bools", array.Where(rows, array.IsNaN(x), array.Scalar(true)), vector(true, false, false, true, true, true).reshape(2, 3))
}

func checkMap(t check.T, q *device.Queue) {
	x := vector(edges[float32]()...)
	expectNear(t, "softplus", array.Map(softplus, x.upload(t, q)), mapped(x, softplus), 4)
	starts := generate(func(i int) int64 { return int64(i) }, 10, 27)
	expect(t, "a loop", array.Map(collatzSteps, starts.upload(t, q)), mapped(starts, collatzSteps))
	halves := vector(edges[simt.Float16]()...)
	expect(t, "halves", array.Map(halve, halves.upload(t, q)), mapped(halves, halve))

	ints, floats := counting[int32](50), counting[float64](50)
	a, b := ints.upload(t, q), floats.upload(t, q)
	expect(t, "twice[int32]", array.Map(twice[int32], a), mapped(ints, twice[int32]))
	expect(t, "twice[float64]", array.Map(twice[float64], b), mapped(floats, twice[float64]))
	expect(t, "a literal", array.Map(literal(), a), mapped(ints, literal()))
	expect(t, "an ignored argument", array.Map(constant, a), mapped(ints, constant))
	expect(t, "Map2 of a scalar", array.Map2(quotient, a, array.Scalar[int32](7)), zipped(ints, single[int32](7), quotient))
	expect(t, "Map2 of two types and shapes",
		array.Map2(scaleIf, b.Slice("1:4"), array.Map(isEven, check.Upload(t, q, []int{3, 4}, 2, 1))),
		vector[float32](1, 2, 3, 2, 4, 6).reshape(2, 3))
	expect(t, "Map of a scalar", array.Map(prime, array.Scalar[int32](2)).Add(a.Slice(":2")), vector[int32](5, 6))
}

func checkMapRefusals(t check.T, q *device.Queue) {
	x := counting[int32](4).upload(t, q)
	failsHere(t, array.Map(capturing(1), x).Err(), "Map", "offset")
	failsHere(t, array.Map(func(v int32) int32 { return v }, x).Err(), "Map", "Register")
	failsHere(t, array.Map[int32, int32](nil, x).Err(), "Map", "nil")
}

func checkMapFault(t check.T, q *device.Queue) {
	x := counting[int32](1000).upload(t, q)
	spoiled := eval(t, array.Map(prime, x))
	derived := eval(t, spoiled.AddScalar(1).Sum())
	_, err := spoiled.ToSlice()
	check.Fails(t, err, "out of range", "functions.go")
	_, err = derived.Item()
	check.Fails(t, err, "out of range", "functions.go")
	expect(t, "the input", x, counting[int32](1000))
	expect(t, "a slice that leaves the fault out", array.Map(prime, x).Slice(":4"), vector(primes[:]...))

	check.OK(t, spoiled.Fill(1))
	expect(t, "the array, filled again", spoiled, single[int32](1).broadcast(1000))

	check.OK(t, array.Map2(quotient, x, x).Into(spoiled))
	check.Fails(t, q.Wait(), "divide by zero", "functions.go")
	check.OK(t, q.Wait())
}

// The blocks of a large reduction count each other in, and a fault must not
// leave a count behind for the next.
func checkReductionFault(t check.T, q *device.Queue) {
	n := filling(q)
	x, err := array.Zeros[int32](q, n)
	check.OK(t, err)
	for _, at := range []int{0, n / 3, n - 1} {
		check.OK(t, x.Slice("?", at).Fill(4))
		_, err = array.Map(prime, x).Sum().Item()
		check.Fails(t, err, "out of range", "functions.go")
		expect(t, "the next sum", x.Sum(), single[int32](4))
		check.OK(t, x.Slice("?", at).Fill(0))
	}
	expect(t, "the same sum, with no fault", array.Map(prime, x).Sum(), single(int32(2*n)))
}
