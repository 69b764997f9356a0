package builder

import (
	"errors"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/portable"
	"github.com/anywarp/anywarp/internal/primitive"
	"github.com/anywarp/anywarp/internal/record"
	"github.com/anywarp/anywarp/linalg"
	"github.com/anywarp/anywarp/ragged"
	"github.com/anywarp/anywarp/random"
	"github.com/anywarp/anywarp/simt"
)

// Sample returns a representative set of our own kernels: each kernel function
// at least once, and between them each of its ways of sharing out work.
func Sample() ([]portable.Kernel, error) {
	q, err := device.Open("host")
	if err != nil {
		return nil, err
	}
	defer q.Close()
	// An array that could not be made carries the error to its first use.
	var (
		square, _ = array.Zeros[float32](q, 256, 256)
		wide, _   = array.Zeros[float64](q, 64, 48)
		halves, _ = array.Zeros[simt.Float16](q, 64, 48)
		counts, _ = array.Zeros[int32](q, 2048, 3)
		rows, _   = ragged.From(q, [][]float32{{1, 2}, {}, {3}})
		bytes, _  = array.Zeros[uint8](q, 64, 48)
	)
	// One matrix has a long row among empty ones, and the other only short rows.
	line := array.Arange[int32](q, 0, 256, 1)
	uneven, _ := linalg.FromTriplets(line.MulScalar(0), line, square.Slice("0").AddScalar(1), 256, 256)
	diagonal, _ := linalg.FromTriplets(line, line, square.Slice("0").AddScalar(1), 256, 256)
	// CI compiles each of these for every target, so add a line only for new device code.
	return record.Capture(func() error {
		return errors.Join(
			use(array.Tanh(square.Mul(square.Slice("0")))),
			use(array.Exp(wide).Add(array.Cast[float64](halves))),
			use(square.Transpose()),
			use(square.Slice(":, 1:")),
			use(square.Sum()),
			use(wide.Mean(0)),
			use(counts.Min(1)),
			use(bytes.Max(1)),
			use(square.Sub(square.Max(1).KeepDims())),
			use(wide.ArgMin(0)),
			use(square.ArgMax(1)),
			use(array.CumSum(square, 1)),
			use(array.CumProd(wide.Reshape(48, 64), 0)),
			use(array.Sort(square.Reshape(-1), 0)),
			use(array.ArgSort(square.Reshape(2, -1), 1)),
			use(array.Sort(bytes, 1)),
			use(rows.Sum()),
			use(array.Take(square, counts.Slice("0"), 0)),
			use(array.SearchSorted(square, square)),
			use(array.Log(array.Cast[complex64](square)).DivScalar(1i)),
			array.Put(square, counts.Slice("0"), square.Slice(":3").Neg(), 0),
			array.ScatterAdd(square, counts.Slice("0"), array.Scalar[float32](1), 0),
			use(random.Normal[float32](random.New(q, 0), 256)),
			use(array.Histogram(square, []float32{0, 1})),
			errorOf(array.Mask(square, square.EqualScalar(0))),
			errorOf(array.NonZero(counts.Slice(":, 0").AddScalar(1))),
			errorOfPair(array.TopK(square, 16, 1)),
			use(diagonal.MatMul(square.Slice("0"))),
			use(uneven.MatMul(square.Slice("0"))),
			use(uneven.MatMul(square)),
			multiply(q, dtype.Float32, "tiles-128x128"),
			multiply(q, dtype.BFloat16, "warps-128x128"),
			multiply(q, dtype.Float16, "async-128x256"),
			recordNamed(),
		)
	})
}

// multiply records a product by a plan that the host itself cannot take.
func multiply(q *device.Queue, t dtype.Type, plan string) error {
	square := primitive.Operand{Type: t, Layout: layout.Contiguous(layout.Shape{256, 256})}
	sums := primitive.Operand{Type: gemm.SumType(t), Layout: square.Layout}
	return primitive.Rehearse((*engine.Queue)(q), primitive.Product{
		A: square, B: square, Using: plan,
		Formula: formula.Formula{{Op: formula.Input, Type: sums.Type}}, Operands: []primitive.Operand{sums, sums},
	})
}

func use[T array.Element](x array.Operand[T]) error { return errorOf(x.Eval()) }

func errorOf[T any](_ T, err error) error { return err }

func errorOfPair[T, U any](_ T, _ U, err error) error { return err }
