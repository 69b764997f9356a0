package linalg

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/typed"
)

// Why a solver can fail, for errors.Is.
var (
	// ErrNotConverged is a residual that is still above the tolerance: the iterations
	// ran out, or rounding stops it from falling. The solver returns its last x too.
	ErrNotConverged = errors.New("the solver did not converge")
	// ErrIndefinite is an operator that has shown itself not to be symmetric and positive definite.
	ErrIndefinite = errors.New("the operator is not positive definite")
	// ErrNotFinite is a NaN or an infinity, in the system or from an overflow.
	ErrNotFinite = errors.New("a value is NaN or infinite")
	// ErrBounds is bounds that make no sense, or that leave out eigenvalues so that [Chebyshev] diverges.
	ErrBounds = errors.New("the bounds on the eigenvalues are wrong")

	errNoOperator = errors.New("the operator is nil")
)

// SolveOptions says how to solve A x = b. The zero value is usable.
type SolveOptions[T Real] struct {
	// Tolerance is the greatest ‖b - A x‖ / ‖b‖ to accept. The default is 1e-5.
	Tolerance float64
	// MaxIterations is by default ten for each unknown or, if that is more, twice
	// what Chebyshev's bounds predict.
	MaxIterations int
	// Jacobi, if not nil, is the diagonal of A, with which to precondition.
	Jacobi array.Operand[T]
	// Start, if not nil, is the first guess at x, in place of zeros. It is not changed.
	Start array.Operand[T]
}

// A Report says how far a solver came.
type Report struct {
	Iterations int
	// Residual is ‖b - A x‖ / ‖b‖, computed afresh from the x that is returned. It is NaN if there is none.
	Residual float64
}

// CG solves A x = b by conjugate gradients, for a symmetric, positive definite A. It
// returns no error only if the true residual meets the tolerance.
//
// The new x has b's shape, which need not be a vector's, and is on b's queue. After
// any error but [ErrNotConverged], it only carries that error.
func CG[T Real](a Operator[T], b array.Operand[T], o SolveOptions[T]) (*array.Array[T], Report, error) {
	return solve(method{}, a, b, o)
}

// Chebyshev is [CG] by Chebyshev iteration, for when the eigenvalues of A are known to lie from
// low to high, above 0. With Jacobi, they are those of A with each row divided by its diagonal.
// The iterations grow as the square root of high / low, so loose bounds are slow.
func Chebyshev[T Real](a Operator[T], b array.Operand[T], low, high float64, o SolveOptions[T]) (*array.Array[T], Report, error) {
	if !(0 < T(low) && low <= high && isFinite(T(high))) {
		return unsolved[T](0, errorOf(ErrBounds, "the bounds on the eigenvalues are %g and %g; they must be finite, above 0 and in order", low, high))
	}
	if T(low) < T(high)*array.Epsilon[T]() { // the iteration would not damp anything, and would be allowed billions of steps
		return unsolved[T](0, errorOf(ErrBounds, "the low bound on the eigenvalues, %g, is lost in rounding beside the high one, %g; give a closer one, or use CG, which needs none", low, high))
	}
	return solve(method{chebyshev: true, centre: low/2 + high/2, radius: high/2 - low/2}, a, b, o)
}

func solve[T Real](m method, a Operator[T], b array.Operand[T], o SolveOptions[T]) (*array.Array[T], Report, error) {
	if err := o.check(a, b); err != nil {
		return unsolved[T](0, err)
	}
	o.Tolerance = cmp.Or(o.Tolerance, 1e-5)
	o.MaxIterations = cmp.Or(o.MaxIterations, max(10*typed.Node(b).Shape.Size(), 2*m.predict(o.Tolerance)))
	s := newSolver(m, a, array.Cast[T](b), o)
	defer s.free()
	err := graph.Blame(s.refine())
	if err != nil && !errors.Is(err, ErrNotConverged) {
		s.x.Free()
		return unsolved[T](s.Iterations, err)
	}
	return s.x, s.Report, err
}

// predict returns about how many iterations the method needs at most, or 0 if it cannot tell.
func (m method) predict(tolerance float64) int {
	if !m.chebyshev {
		return 0
	}
	return int(min(math.Acosh(max(1/tolerance, 1))/math.Acosh(m.centre/m.radius), math.MaxInt32)) + 1
}

func (o SolveOptions[T]) check(a Operator[T], b array.Operand[T]) error {
	switch {
	case typed.Node(b).Err() != nil:
		return typed.Node(b).Err()
	case a == nil:
		return errNoOperator
	case !(o.Tolerance >= 0 && isFinite(o.Tolerance)):
		return fmt.Errorf("the tolerance is %g; give one above 0, or 0 for the default", o.Tolerance)
	case o.MaxIterations < 0:
		return fmt.Errorf("MaxIterations is %d; give a number above 0, or 0 for the default", o.MaxIterations)
	}
	shape := typed.Node(b).Shape
	if m, ok := a.(*CSR[T]); ok && (m.Err() != nil || m.height() != m.width || len(shape) == 0 || shape[0] != m.width) {
		return cmp.Or(m.Err(), layout.Errorf("the matrix has shape %v and b has %v; it must be square, with as many rows as b", layout.Shape(m.Shape()), shape))
	}
	return cmp.Or(checkLike("Jacobi", o.Jacobi, shape), checkLike("Start", o.Start, shape))
}

func checkLike[T Real](option string, x array.Operand[T], shape layout.Shape) error {
	if x == nil {
		return nil
	}
	n := typed.Node(x)
	if n.Err() == nil && !slices.Equal(n.Shape, shape) {
		return layout.Errorf("%s has shape %v, and b has %v", option, n.Shape, shape)
	}
	return n.Err()
}

func unsolved[T Real](iterations int, err error) (*array.Array[T], Report, error) {
	x := typed.Array[T](graph.Failed(err))
	return x, Report{iterations, math.NaN()}, x.Err()
}

func errorOf(kind error, format string, args ...any) error {
	return layout.OfKind(kind, fmt.Errorf(format, args...))
}
