//go:build thorough

package differential

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

// shapeRows make arrays, and move their elements about.
func shapeRows[T array.Element, I array.Integer]() []row {
	return []row{
		{array.From[T], "From(q, v := values(shape), *shape)", "v.reshape(shape or 1)"},
		{array.Zeros[T], "Zeros(q, *(size := shape + (-1,) * errs()))", "np.zeros(size, s.dtype)"},
		{array.Ones[T], "Ones(q, *(size := shape + (-1,) * errs()))", "np.ones(size, s.dtype)"},
		{func(q *device.Queue, shape ...int) ([]int, error) {
			a, err := array.Empty[T](q, shape...)
			return a.Shape(), err
		},
			"Empty(q, *(size := shape + (-1,) * errs()))", "np.array(np.empty(size).shape, int)"},
		{array.Eye[T], "Eye(q, n := count(), m := count(), k)", "np.eye(n, m, k, s.dtype)"},
		{array.Full[T], "Full(q, s, *(size := shape + (-1,) * errs()))", "np.full(size, s)"},
		{nil, "Shape(x)", "np.array(x.shape, int)"},
		{nil, "Size(x)", "x.size"},
		{nil, "IsContiguous(dst)", "dst.flags.c_contiguous"},
		{nil, "Eval(x)", "x.copy()"},
		{nil, "CopyTo(x, q)", "x.copy()"},
		{nil, "ToSlice(x)", "x.ravel()"},
		{nil, "Item(x := one_of(shaped(1, 1), small))", "x.dtype.type(x.item())"},
		{nil, "Into(v := like(dst), dst)", "dst[...] = v"},
		{nil, "Fill(dst, s)", "dst.fill(s)"},
		{nil, "Write(dst, v := values((dst.size + errs(),)))", "dst[...] = v.reshape(dst.shape)"},

		{nil, "Slice(x, index_text(index))", "x[index]"},
		{nil, "Transpose(x, *order)", "x.transpose(*order)"},
		{nil, "Reshape(x, *reshaped)", "x.reshape(reshaped)"},
		{nil, "Broadcast(x, *widened)", "np.broadcast_to(x, widened)"},
		{nil, "ExpandDims(x, *(new := axes_of(x.ndim + 2, 2)))", "np.expand_dims(x, new)"},
		{nil, "Squeeze(x, *(ones := tuple(j for j in axes if x.shape[j:][:1] == (1,) or errs())))", "x.squeeze(ones or None)"},
		{nil, "Flip(x, *axes)", "np.flip(x, over)"},
		{nil, "MoveAxis(x, axis, to := axis_of(x.ndim))", "np.moveaxis(x, axis, to)"},
		{nil, "MatrixTranspose(x)", "x.mT"},
		{nil, "Diagonal(x, k, *(pair := (axes_of(x.ndim, 2) + (0, 1))[:2]))", "x.diagonal(k, *pair)"},
		{nil, "Unstack(x := small, axis)", "list(np.moveaxis(x, axis, 0))"},
		{array.Tril[T], "Tril(x, k)", "np.tril(matrices(x), k)"},
		{array.Triu[T], "Triu(x, k)", "np.triu(matrices(x), k)"},
		{array.Diag[T], "Diag(x := shaped(*small_shape[:between(1, 2) + errs()]), k)", "np.diag(x, k)"},
		{array.Meshgrid[T], "Meshgrid(flag, *(v := [shaped(n) for n in small_shape]))", "np.meshgrid(*v, indexing='ij' if flag else 'xy')"},

		{array.Concat[T], "Concat(axis, *(v := [x, *(shaped(*resized(count())) for _ in range(between(0, 2)))]))", "np.concatenate(v, axis)"},
		{array.Stack[T], "Stack(new := axis_of(x.ndim + 1), *(v := [x, shaped(*x.shape, *[1] * errs())]))", "np.stack(v, new)"},
		{array.Roll[T], "Roll(x, n := between(-40, 40), *axes)", "np.roll(x, n, over)"},
		{array.Repeat[T], "Repeat(x, n := count(3), axis)", "np.repeat(x, n, checked(x, axis))"},
		{array.RepeatEach[T, I], "RepeatEach(x := small, n := counted(I, (length + errs(),), 3), axis)", "np.repeat(x, flat(n), checked(x, axis))"},
		{array.Tile[T], "Tile(x := small, *(n := [count(3) for _ in range(between(0, 4))]))", "np.tile(x, n)"},
		{array.Pad[T], "Pad(x := small, n := one_of('edge', 'reflect', 'symmetric', 'wrap'), *widths)", "pad(x, widths, n)"},
		{array.PadConstant[T], "PadConstant(x := small, s, *widths)", "pad(x, widths, constant_values=s)"},
	}
}
