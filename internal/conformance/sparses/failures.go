package sparses

import (
	"errors"
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/linalg"
)

var failureChecks = []check.Check{
	{Name: "solve/breakdowns", Run: breakdowns},
	{Name: "solve/not-converged", Run: notConverged},
	{Name: "solve/drift", Run: drift},
	{Name: "solve/bad-arguments", Run: badArguments},
}

// refusal returns the error of a solver that has no x to give.
func refusal(t check.T) func(*array.Array[float64], linalg.Report, error) error {
	return func(x *array.Array[float64], report linalg.Report, err error) error {
		t.Helper()
		if x.Free(); x.Err() == nil || !math.IsNaN(report.Residual) {
			t.Errorf("after %v, x has no error or the report is %+v", err, report)
		}
		return err
	}
}

func breakdowns(t check.T, q *device.Queue) {
	errOf, b := refusal(t), check.Upload(t, q, rightSide())
	spoiled := func(v float64) *linalg.CSR[float64] {
		return compressed[float64](t, q, chain(func(i int) float64 {
			if i == 7 {
				return v
			}
			return 3
		}))
	}
	for _, c := range []struct {
		value float64
		kind  error
	}{{-3, linalg.ErrIndefinite}, {0, linalg.ErrIndefinite}, {math.NaN(), linalg.ErrNotFinite}, {math.Inf(1), linalg.ErrNotFinite}} {
		a := spoiled(c.value)
		failsAs(t, errOf(linalg.CG(a, b, options{})), c.kind, "linalg: CG at failures.go", "iteration")
		failsAs(t, errOf(linalg.CG(a, b, options{Jacobi: a.Diagonal()})), c.kind, "element 7 of the diagonal")
	}
	failsAs(t, errOf(linalg.Chebyshev(spoiled(math.NaN()), b, 1, 5, options{})), linalg.ErrNotFinite)
	failsAs(t, errOf(linalg.Chebyshev(spoiled(-3), b, 1, 5, options{})), linalg.ErrBounds, "below 0")

	a, nan := spoiled(3), spoiled(math.NaN()).Diagonal()
	failsAs(t, errOf(linalg.Chebyshev(a, b, 1, 3, options{})), linalg.ErrBounds, "above 3")
	failsAs(t, errOf(linalg.CG(a, nan, options{})), linalg.ErrNotFinite, "norm of b is NaN")
	failsAs(t, errOf(linalg.CG(a, b, options{Start: nan})), linalg.ErrNotFinite, "Start")
}

func notConverged(t check.T, q *device.Queue) {
	m, b := easy(), rightSide()
	a := compressed[float64](t, q, m)
	for _, limit := range []int{1, 13} {
		x, report, err := linalg.CG(a, check.Upload(t, q, b), options{Tolerance: 1e-12, MaxIterations: limit})
		failsAs(t, err, linalg.ErrNotConverged, "allow more")
		if want := m.residual(check.Download(t, x), b); report.Iterations != limit || !(math.Abs(report.Residual-want) < 1e-6*want) {
			t.Errorf("the report is %+v, want %d iterations and a residual of %g", report, limit, want)
		}
	}
	_, report, err := linalg.CG(a, check.Upload(t, q, b), options{Tolerance: 1e-300})
	if failsAs(t, err, linalg.ErrNotConverged, "stopped falling", "float64"); !(report.Residual < 1e-15) {
		t.Errorf("it gave up at %+v", report)
	}
}

// drift has an operator that rounds its products to float32, and so leads the
// iteration's residual far below any that x has.
func drift(t check.T, q *device.Queue) {
	m, b := easy(), rightSide()
	for i := range b {
		b[i] /= 3
	}
	a := compressed[float64](t, q, m)
	rough := linalg.OperatorFunc[float64](func(dst, x *array.Array[float64]) error {
		return array.Cast[float64](array.Cast[float32](a.MatMul(x))).Into(dst)
	})
	_, report, err := linalg.CG(rough, check.Upload(t, q, b), options{Tolerance: 1e-10})
	if failsAs(t, err, linalg.ErrNotConverged); !(report.Residual > 1e-9) {
		t.Errorf("the report is %+v, but no float32 comes so near a third", report)
	}

	// From so far off, the first cycle leaves an error of 1e-7 of its own size, which the next must remove.
	s, far := system[float64]{t, m, b, 1e-5}, check.Upload(t, q, slices.Repeat([]float64{1e6 / 3.0}, size))
	s.solvedBy(linalg.CG(rough, check.Upload(t, q, b), options{Tolerance: s.tolerance, Start: far}))
}

func badArguments(t check.T, q *device.Queue) {
	errOf, a, b := refusal(t), compressed[float64](t, q, easy()), check.Upload(t, q, rightSide())
	short := b.Slice("1:")
	failsAs(t, errOf(linalg.CG(a, short, options{})), array.ErrShape, "(300, 300)", "(299)")
	failsAs(t, errOf(linalg.CG(compressed[float64](t, q, matrix{height: 2, width: size}), b, options{})), array.ErrShape, "square")
	failsAs(t, errOf(linalg.CG(linalg.DenseOperator(b.Reshape(1, size)), b, options{})), array.ErrShape, "destination")
	failsAs(t, errOf(linalg.CG(a, b, options{Jacobi: short})), array.ErrShape, "Jacobi")
	failsAs(t, errOf(linalg.CG(a, b, options{Start: short})), array.ErrShape, "Start")
	check.Fails(t, errOf(linalg.CG(a, b, options{Tolerance: math.NaN()})), "tolerance is NaN")
	check.Fails(t, errOf(linalg.CG(a, b, options{MaxIterations: -1})), "MaxIterations is -1")
	check.Fails(t, errOf(linalg.CG(nil, b, options{})), "operator is nil")
	check.Fails(t, errOf(linalg.CG(a, nil, options{})), "nil")
	for _, bounds := range [][2]float64{{0, 1}, {-1, 1}, {2, 1}, {1, math.Inf(1)}, {math.NaN(), 1}} {
		failsAs(t, errOf(linalg.Chebyshev(a, b, bounds[0], bounds[1], options{})), linalg.ErrBounds, "linalg: Chebyshev")
	}
	own := errors.New("the user's own")
	failsAs(t, errOf(linalg.CG(linalg.OperatorFunc[float64](func(_, _ *array.Array[float64]) error { return own }), b, options{})), own)
	a.Free()
	failsAs(t, errOf(linalg.CG(a, b, options{})), device.ErrFreed)
}
