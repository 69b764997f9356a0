package sparses

import (
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/linalg"
)

var solverChecks = []check.Check{
	{Name: "cg/float64", Run: func(t check.T, q *device.Queue) { conjugateGradients[float64](t, q, 1e-10) }},
	{Name: "cg/float32", Run: func(t check.T, q *device.Queue) { conjugateGradients[float32](t, q, 1e-4) }},
	{Name: "cg/exact-count", Run: exactCount},
	{Name: "cg/jacobi", Run: jacobi},
	{Name: "cg/operators", Run: operators},
	{Name: "cg/starts-and-scales", Run: startsAndScales},
	{Name: "chebyshev", Run: chebyshev},
}

type options = linalg.SolveOptions[float64]

// size is that of most systems here, so that they share their kernels.
const size = 300

// chain returns the tridiagonal matrix with -1 beside its diagonal.
func chain(diagonal func(i int) float64) matrix {
	m := matrix{height: size, width: size}
	for i := range size {
		for j := max(i-1, 0); j < min(i+2, size); j++ {
			m.entries = append(m.entries, entry{i, j, -1})
			if i == j {
				m.entries[len(m.entries)-1].value = diagonal(i)
			}
		}
	}
	return m
}

// easy has its eigenvalues between 1 and 5.
func easy() matrix { return chain(func(int) float64 { return 3 }) }

// arrow is a diagonal with a full first row and column.
func arrow() matrix {
	m := matrix{size, size, []entry{{0, 0, size}}}
	for i := 1; i < size; i++ {
		m.entries = append(m.entries, entry{0, i, 1})
	}
	for i := 1; i < size; i++ {
		m.entries = append(m.entries, entry{i, 0, 1}, entry{i, i, float64(2 + i%3)})
	}
	return m
}

func rightSide() []float64 { return whole(seeded(5), size) }

func (m matrix) residual(x, b []float64) float64 {
	var left, all float64
	for i, v := range m.times(x, len(b)/m.height) {
		left, all = math.Hypot(left, b[i]-v), math.Hypot(all, b[i])
	}
	return left / all
}

// A system judges solutions by their residuals in plain Go.
type system[T linalg.Real] struct {
	check.T
	matrix
	b         []float64
	tolerance float64
}

func (s system[T]) solvedBy(x *array.Array[T], report linalg.Report, err error) linalg.Report {
	s.Helper()
	check.OK(s, err)
	residual := s.residual(converted[float64](check.Download(s, x)), s.b)
	if !(residual <= s.tolerance && math.Abs(report.Residual-residual) <= s.tolerance/100) {
		s.Errorf("the residual is %g and the report %+v, for a tolerance of %g", residual, report, s.tolerance)
	}
	return report
}

func conjugateGradients[T linalg.Real](t check.T, q *device.Queue, tolerance float64) {
	for _, m := range []matrix{easy(), arrow()} {
		s := system[T]{t, m, rightSide(), tolerance}
		report := s.solvedBy(linalg.CG(compressed[T](t, q, m), upload[T](t, q, s.b), linalg.SolveOptions[T]{Tolerance: tolerance}))
		if report.Iterations > 26 { // which a condition number of 5 guarantees, as do few distinct eigenvalues
			t.Errorf("it took %d iterations", report.Iterations)
		}
	}
}

// exactCount converges in the middle of a batch, after which each further iteration would divide 0 by 0.
func exactCount(t check.T, q *device.Queue) {
	for _, distinct := range []int{1, 3} {
		m := matrix{height: size, width: size}
		for i := range size {
			m.entries = append(m.entries, entry{i, i, float64(1 + i%distinct)})
		}
		s := system[float64]{t, m, rightSide(), 1e-12}
		if report := s.solvedBy(linalg.CG(compressed[float64](t, q, m), check.Upload(t, q, s.b), options{Tolerance: s.tolerance})); report.Iterations != distinct {
			t.Errorf("%d distinct eigenvalues took %d iterations", distinct, report.Iterations)
		}
	}
}

// badlyScaled has a condition number of a million. Divided by its diagonal, its eigenvalues lie between 1/3 and 5/3.
func badlyScaled() matrix {
	m, scale := easy(), func(i int) float64 { return math.Pow(1000, float64(i)/size) }
	for i, e := range m.entries {
		m.entries[i].value *= scale(e.row) * scale(e.column)
	}
	return m
}

func jacobi(t check.T, q *device.Queue) {
	s := system[float64]{t, badlyScaled(), rightSide(), 1e-8}
	a := compressed[float64](t, q, s.matrix)
	s.solvedBy(linalg.CG(a, check.Upload(t, q, s.b), options{Tolerance: s.tolerance, MaxIterations: 30, Jacobi: a.Diagonal()}))
}

func operators(t check.T, q *device.Queue) {
	s, o := system[float64]{t, easy(), rightSide(), 1e-4}, options{Tolerance: 1e-4}
	a, b := compressed[float64](t, q, s.matrix), check.Upload(t, q, s.b)
	want := s.solvedBy(linalg.CG(a, b, o)).Iterations

	stencil := func(dst, x *array.Array[float64]) error {
		padded := array.PadConstant(x, 0, 1)
		return x.MulScalar(3).Sub(padded.Slice(":-2")).Sub(padded.Slice("2:")).Into(dst)
	}
	onHost := func(dst, x *array.Array[float64]) error { // which cannot be captured
		values, err := x.ToSlice()
		if err != nil {
			return err
		}
		return dst.Write(s.times(values, 1))
	}
	for name, operator := range map[string]linalg.Operator[float64]{
		"dense":       linalg.DenseOperator(check.Upload(t, q, s.dense(), size, size)),
		"stencil":     linalg.OperatorFunc[float64](stencil),
		"on the host": linalg.OperatorFunc[float64](onHost),
	} {
		if got := s.solvedBy(linalg.CG(operator, b, o)).Iterations; got != want {
			t.Errorf("%s: %d iterations, and %d for the sparse matrix", name, got, want)
		}
	}

	s.b = slices.Concat(s.b, s.b)
	s.solvedBy(linalg.CG(a, check.Upload(t, q, s.b, size, 2), o))
}

func startsAndScales(t check.T, q *device.Queue) {
	m, o := easy(), options{Tolerance: 1e-4}
	a, answer := compressed[float64](t, q, m), rightSide()
	for _, scale := range []float64{1e-250, 1e250} {
		s := system[float64]{t, m, rightSide(), o.Tolerance}
		for i := range s.b {
			s.b[i] *= scale
		}
		s.solvedBy(linalg.CG(a, check.Upload(t, q, s.b), o))
	}

	s := system[float64]{t, m, m.times(answer, 1), o.Tolerance}
	b := check.Upload(t, q, s.b)
	o.Start = b
	s.solvedBy(linalg.CG(a, b, o))
	same(t, "the start", b, s.b, size)

	o.Start = check.Upload(t, q, answer)
	if report := s.solvedBy(linalg.CG(a, b, o)); report != (linalg.Report{}) {
		t.Errorf("from the answer, the report is %+v", report)
	}
	zeros := make([]float64, size)
	x, report, err := linalg.CG(a, check.Upload(t, q, zeros), o)
	check.OK(t, err)
	if same(t, "for b = 0", x, zeros, size); report != (linalg.Report{}) {
		t.Errorf("for b = 0, the report is %+v", report)
	}
	x, _, err = linalg.CG(compressed[float64](t, q, matrix{}), check.Upload(t, q, []float64{}), options{})
	check.OK(t, err)
	same(t, "with no unknowns", x, nil, 0)
}

func chebyshev(t check.T, q *device.Queue) {
	s := system[float64]{t, easy(), rightSide(), 1e-6}
	a, b, o := compressed[float64](t, q, s.matrix), check.Upload(t, q, s.b), options{Tolerance: s.tolerance}
	// The residual falls by a Chebyshev polynomial at 3/2: at least as far, and for this b not twice as far.
	if got, most := s.solvedBy(linalg.Chebyshev(a, b, 1, 5, o)).Iterations, int(math.Acosh(1/s.tolerance)/math.Acosh(1.5))+1; got > most || got < most-1 {
		t.Errorf("it took %d iterations, and theory says %d", got, most)
	}
	s.solvedBy(linalg.Chebyshev(a, b, 1.5, 5, o)) // a low bound that is too high only slows it

	s.matrix = badlyScaled()
	a = compressed[float64](t, q, s.matrix)
	o.Jacobi = a.Diagonal()
	s.solvedBy(linalg.Chebyshev(a, b, 1.0/3, 5.0/3, o))
}
