package strip

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/scalar"
	"github.com/anywarp/anywarp/internal/simd"
)

// An example is a formula of two inputs, and the same thing in Go.
type example[T scalar.Number] struct {
	name  string
	write func(w *writer[T])
	want  func(x, y T) T
}

func examples[T scalar.Number]() []example[T] {
	difference := func(x, y T) T { return x - y }
	return []example[T]{
		{"copy", func(w *writer[T]) { w.input(1) }, func(_, y T) T { return y }},
		{"fill", func(w *writer[T]) { w.scalar(5) }, func(_, _ T) T { return 5 }},
		{"add", func(w *writer[T]) { w.op(formula.Add, w.input(0), w.input(1)) }, func(x, y T) T { return x + y }},
		{"shared steps", func(w *writer[T]) {
			d := w.op(formula.Sub, w.input(0), w.op(formula.Neg, w.input(1)))
			square := w.op(formula.Mul, d, d)
			e := w.op(formula.Add, square, w.op(formula.Mul, w.scalar(2), w.scalar(3)))
			w.op(formula.Sub, w.op(formula.Mul, e, e), w.op(formula.Maximum, square, w.input(0)))
		}, func(x, y T) T {
			square := (x + y) * (x + y)
			return (square+6)*(square+6) - max(square, x)
		}},
		{"mixed sizes", func(w *writer[T]) {
			x, y := w.op(formula.Neg, w.input(0)), w.input(1)
			wide := w.typed(formula.Cast, dtype.Int64, w.typed(formula.Cast, dtype.Int16, x))
			w.op(formula.Where, w.typed(formula.Less, dtype.Bool, x, y), w.op(formula.Cast, wide), w.scalar(9))
		}, func(x, y T) T {
			if -x < y {
				return T(int64(int16(-x)))
			}
			return 9
		}},
		{"calls", func(w *writer[T]) {
			w.call(difference, w.call(difference, w.input(0), w.scalar(1)), w.op(formula.Neg, w.input(1)))
		}, func(x, y T) T { return (x - 1) - -y }},
	}
}

func TestMap(t *testing.T) {
	eachSet(t, func(t *testing.T, loops *simd.Set, r *rand.Rand) {
		for _, shape := range shapes {
			checkMap[float32](t, loops, r, shape)
			if len(rowMajor[bool](shape...).data) < 50_000 { // beyond that, the type has no bearing
				checkMap[int8](t, loops, r, shape)
				checkMap[uint16](t, loops, r, shape)
				checkMap[float64](t, loops, r, shape)
			}
		}
	})
}

func checkMap[T scalar.Number](t *testing.T, loops *simd.Set, r *rand.Rand, shape []int) {
	for _, e := range examples[T]() {
		x, y := random[T](r, shape, anyLayout), random[T](r, shape, anyLayout)
		out := random[T](r, shape, gapped|reversed)
		if r.IntN(4) == 0 {
			x = out
		}
		want := out.clone()
		for index := range indexes(shape) {
			*want.at(index) = e.want(*x.at(index), *y.at(index))
		}
		must(t, mapWith(loops, written(e.write), shape, []Operand{x.operand(), y.operand()}, out.operand()))
		compare(t, out, want, e.name, shape, x, y)
	}
}

func TestStepsRoundSeparately(t *testing.T) {
	x, out := rowMajor[float32](100), rowMajor[float32](100)
	for i := range x.data {
		x.data[i] = 1 + 0x1p-13
	}
	// Fused, the square would keep its last term, 2^-26.
	f := written(func(w *writer[float32]) {
		w.op(formula.Add, w.op(formula.Mul, w.input(0), w.input(0)), w.scalar(-1-0x1p-12))
	})
	eachSet(t, func(t *testing.T, loops *simd.Set, _ *rand.Rand) {
		must(t, mapWith(loops, f, []int{100}, []Operand{x.operand()}, out.operand()))
		compare(t, out, rowMajor[float32](100))
	})
}

var _, _, beforeQuotient, _ = runtime.Caller(0)

func quotient(x, y int32) int32 { return x / y }

func TestPanicIsAFault(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	f := written(func(w *writer[int32]) { w.call(quotient, w.scalar(6), w.input(0)) })
	for _, n := range []int{1, 200_000} {
		x, out := rowMajor[int32](n), rowMajor[int32](n)
		for i := range n - 1 {
			x.data[i] = 3
		}
		shape, inputs, total := []int{n}, []Operand{x.operand()}, rowMajor[int32]()
		for _, err := range []error{
			Map(f, shape, inputs, out.operand()),
			Reduce(f, formula.Sum, nil, shape, inputs, total.operand(), dtype.Int32),
		} {
			fault, ok := errors.AsType[*ir.Fault](err)
			if !ok || fault.Kernel != "quotient" || fault.Message != "integer divide by zero" ||
				!strings.HasSuffix(fault.Pos.File, "map_test.go") || fault.Pos.Line != beforeQuotient+2 {
				t.Fatalf("%d elements: got %v", n, err)
			}
		}
		x.data[n-1] = 3
		must(t, Reduce(f, formula.Sum, nil, shape, inputs, total.operand(), dtype.Int32))
		if total.data[0] != int32(2*n) {
			t.Errorf("after a fault, the sum is %d, want %d", total.data[0], 2*n)
		}
	}
}

func TestMeaninglessStepIsAnError(t *testing.T) {
	x := rowMajor[int32]().operand()
	for want, err := range map[string]error{
		"Div is not defined for int32":  Map(binary[int32](formula.Div), nil, []Operand{x, x}, x),
		"Mean is not defined for int32": Reduce(identity[int32](), formula.Mean, nil, nil, []Operand{x}, x, dtype.Int32),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Go's collector may empty the pools, and the race detector does so at random,
// so this judges the best of several calls.
func TestSmallJobsAllocateNothing(t *testing.T) {
	x, out := rowMajor[float32](30, 30), rowMajor[float32](30, 30)
	f, shape, inputs := binary[float32](formula.Add), []int{30, 30}, []Operand{x.operand(), x.operand()}
	sums := rowMajor[float32](30).operand()
	least := 1.0
	for range 50 {
		least = min(least, testing.AllocsPerRun(1, func() {
			must(t, Map(f, shape, inputs, out.operand()))
			must(t, Reduce(f, formula.Sum, shape[:1], shape[1:], inputs, sums, dtype.Float32))
		}))
	}
	if least > 0 {
		t.Error("every call allocated")
	}
}
