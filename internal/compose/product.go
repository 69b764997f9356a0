package compose

import (
	"slices"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
)

// MatMul is graph.MatMul with a result of the factors' type, which may be complex.
func MatMul(x, y *node, settings graph.ProductSettings) *node {
	times := func(x, y *node) *node { return graph.MatMul(typeOf(x), x, y, settings) }
	if !typeOf(x).IsComplex() {
		return times(x, y)
	}
	a, b := graph.Parts(x)
	c, d := graph.Parts(y)
	return graph.Complex(sub(times(a, c), times(b, d)), add(times(a, d), times(b, c)))
}

// TensorDot sums the products over pairs of axes. The result has x's other axes, and then y's.
func TensorDot(x, y *node, xAxes, yAxes []int, settings graph.ProductSettings) *node {
	x, y = lastAxes(x, xAxes), lastAxes(y, yAxes)
	if err := firstError(x, y); err != nil {
		return graph.Failed(err)
	}
	cutX, cutY := len(x.Shape)-len(xAxes), len(y.Shape)-len(yAxes)
	rows, depth, columns := x.Shape[:cutX], x.Shape[cutX:], y.Shape[:cutY]
	if !slices.Equal(depth, y.Shape[cutY:]) {
		return badShape("the axes to sum over have lengths %v and %v, which differ", depth, y.Shape[cutY:])
	}
	left, right := x.Reshape([]int{rows.Size(), depth.Size()}), y.Reshape([]int{columns.Size(), depth.Size()})
	return MatMul(left, right.Transpose(nil), settings).Reshape(slices.Concat(rows, columns))
}

// lastAxes moves some of x's axes, in their given order, behind the others.
func lastAxes(x *node, axes []int) *node {
	if len(axes) == 0 {
		return x
	}
	r, err := reductionOf(x, axes)
	if err != nil {
		return graph.Failed(err)
	}
	return x.Transpose(append(axesIn(x.Shape, ^r.along), axes...))
}

// VecDot sums the products of x's conjugate and y along their last axis. The others broadcast.
func VecDot(x, y *node) *node {
	if err := firstError(x, y); err != nil {
		return graph.Failed(err)
	}
	if len(x.Shape) == 0 || len(y.Shape) == 0 || x.Shape[len(x.Shape)-1] != y.Shape[len(y.Shape)-1] {
		return badShape("shapes %v and %v do not end in vectors of one length", x.Shape, y.Shape)
	}
	terms := mul(graph.Conj(widened(x)), widened(y))
	return reduce(terms, []int{-1}, func(r reduction) *node { return narrowed(r.sum(terms), x) })
}

// Scaled returns factor*x, in float32 if x is narrower. As in BLAS, a factor of 0 gives 0 even for NaN.
func Scaled(factor float64, x *node) *node {
	switch x = widened(x); factor {
	case 0:
		return where(Constant(dtype.Bool, 0), x, like(x, 0)) // which keeps its shape, its queue and its error
	case 1:
		return x
	}
	return mul(x, like(x, factor))
}

// AddOnto adds to x, which is not of a 16-bit type, a term that stretches to its shape.
func AddOnto(x, term *node) *node {
	if err := firstError(x, term); err != nil {
		return graph.Failed(err)
	}
	if term.Shape.CheckBroadcast(x.Shape) != nil {
		return badShape("a term of shape %v cannot be added to a result of shape %v", term.Shape, x.Shape)
	}
	return add(x, widened(term))
}

// ReLU returns the greater of x and 0.
func ReLU(x *node) *node { return maximum(x, like(x, 0)) }

// GELU returns x/2 * (1 + tanh(u)), where u is sqrt(2/π) * (x + 0.044715 x³).
func GELU(x *node) *node { return graph.Apply(formula.GELU, x) }
