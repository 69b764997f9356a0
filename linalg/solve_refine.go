package linalg

import (
	"cmp"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

// A solver is one call of CG or Chebyshev. Its arrays carry the errors in making them.
type solver[T Real] struct {
	method
	SolveOptions[T]
	Report
	q *device.Queue
	a Operator[T]
	b array.Expr[T]

	x               *array.Array[T]
	e, r, p, ap     *array.Array[T] // a correction to x, its residual, its direction, and the product of that
	inverse         *array.Array[T] // of the diagonal, or nil
	squares, weight *array.Array[T] // r·r and r·z, which are one array with no preconditioner
	curvature       *array.Array[T] // p·Ap
	scalars         *array.Array[T]
	progress        *array.Array[int64]
}

func newSolver[T Real](m method, a Operator[T], b array.Expr[T], o SolveOptions[T]) *solver[T] {
	s := &solver[T]{method: m, SolveOptions: o, q: b.Queue(), a: a, b: b}
	for _, vector := range []**array.Array[T]{&s.x, &s.e, &s.r, &s.p, &s.ap} {
		*vector, _ = array.Empty[T](s.q, b.Shape()...)
	}
	s.squares, _ = array.Zeros[T](s.q)
	s.curvature, _ = array.Zeros[T](s.q)
	s.scalars, _ = array.Zeros[T](s.q, scalarCount)
	s.progress, _ = array.Empty[int64](s.q, progressCount)
	if s.weight = s.squares; o.Jacobi != nil {
		s.inverse, _ = array.Empty[T](s.q, b.Shape()...)
		s.weight, _ = array.Zeros[T](s.q)
	}
	return s
}

// free frees all but x.
func (s *solver[T]) free() {
	for _, a := range []*array.Array[T]{s.e, s.r, s.p, s.ap, s.inverse, s.squares, s.weight, s.curvature, s.scalars} {
		a.Free()
	}
	s.progress.Free()
}

// refine corrects x until its true residual meets the tolerance. Once is usually
// enough, but the residual that the iteration keeps can drift from the true one.
//
// Each correction solves for a residual of norm 1, so no scale of b overflows its squares.
func (s *solver[T]) refine() error {
	if err := s.invertDiagonal(); err != nil {
		return err
	}
	size, err := finiteNorm(s.b, "b")
	if err != nil || size == 0 {
		return cmp.Or(err, s.x.Fill(0))
	}
	residual, norm, err := s.begin(size)
	for cycle, before := 0, 0.0; err == nil; cycle++ {
		switch s.Residual = float64(norm) / float64(size); {
		case s.Residual <= s.Tolerance:
			return nil
		case s.Iterations == s.MaxIterations:
			return errorOf(ErrNotConverged, "it did not converge: the relative residual is %.3g after %d iterations, and the tolerance %g; allow more, or see that the operator is symmetric and not singular",
				s.Residual, s.Iterations, s.Tolerance)
		case cycle > 1 && s.Residual >= before: // the first and longest cycle may drift further than it gains
			return errorOf(ErrNotConverged, "it did not converge: the relative residual has stopped falling at %.3g, after %d iterations; rounding in %T does not allow a tolerance of %g for this system",
				s.Residual, s.Iterations, norm, s.Tolerance)
		}
		goal := s.Tolerance / s.Residual
		if before = s.Residual; cycle > 0 {
			goal /= 2 // to leave room for more drift
		}
		if err := s.correct(residual.DivScalar(norm), goal); err != nil {
			return err
		}
		if err := s.x.Add(s.e.MulScalar(norm)).Into(s.x); err != nil {
			return err
		}
		residual, norm, err = s.measure()
	}
	return err
}

// begin sets x to the first guess, and returns its residual with the norm of that, given b's.
func (s *solver[T]) begin(size T) (residual array.Expr[T], norm T, err error) {
	if s.Start == nil {
		return s.b, size, s.x.Fill(0)
	}
	if err := array.Cast[T](s.Start).On(s.q).Into(s.x); err != nil {
		return residual, 0, err
	}
	if _, err := finiteNorm(array.Cast[T](s.x), "Start"); err != nil {
		return residual, 0, err
	}
	return s.measure()
}

// measure returns the true residual, which lasts until the next product, and its norm.
func (s *solver[T]) measure() (residual array.Expr[T], norm T, err error) {
	if err := s.a.Apply(s.ap, s.x); err != nil {
		return residual, 0, err
	}
	residual = s.b.Sub(s.ap)
	norm, err = finiteNorm(residual, "b - A x")
	return residual, norm, err
}

func finiteNorm[T Real](x array.Expr[T], name string) (T, error) {
	norm, err := Norm(x).Item()
	if err == nil && !isFinite(norm) {
		err = errorOf(ErrNotFinite, "the norm of %s is %v", name, norm)
	}
	return norm, err
}

func (s *solver[T]) invertDiagonal() error {
	if s.Jacobi == nil {
		return nil
	}
	if err := array.Cast[T](s.Jacobi).On(s.q).Into(s.inverse); err != nil {
		return err
	}
	inverse := array.Reciprocal(s.inverse)
	unfit := array.Not(array.And(inverse.GreaterScalar(0), array.IsFinite(inverse)))
	switch position, v, err := firstWhere(unfit.Reshape(-1), s.inverse.Reshape(-1)); {
	case err != nil:
		return err
	case position >= 0 && v <= 0:
		return errorOf(ErrIndefinite, "element %d of the diagonal is %v, so the operator is not positive definite", position, v)
	case position >= 0:
		return errorOf(ErrNotFinite, "element %d of the diagonal is %v, which cannot be divided by", position, v)
	}
	return inverse.Into(s.inverse)
}
