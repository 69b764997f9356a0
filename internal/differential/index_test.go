//go:build thorough

package differential

import "github.com/anywarp/anywarp/array"

// indexRows pick elements, and assign to those picked.
func indexRows[T array.Element, I array.Integer]() []row {
	return []row{
		{array.Take[T, I], "Take(x, i, axis)", "x[at(x, axis, i)]"},
		{array.TakeAt[T, I], "TakeAt(x, *ij)", "x[ij]"},
		{array.TakeAlongAxis[T, I], "TakeAlongAxis(x, lines, axis)", "np.take_along_axis(x, lines.astype(int), axis)"},
		{array.Mask[T], "Mask(x, keep)", "x[keep]"},
		{array.NonZero[T], "NonZero(x)", "np.argwhere(x)"},

		// NumPy lets the last of repeated indexes win only if all lies in row-major order, as copies do.
		{array.Put[T, I], "Put(x := dst, i, v := filling(picked), axis)", "x[at(x, axis, i.copy())] = v.copy()"},
		{array.PutAt[T, I], "PutAt(x := dst, list(ij), v := filling(picked_at))", "x[tuple(map(np.ndarray.copy, ij))] = v.copy()"},
		{array.PutAlongAxis[T, I], "PutAlongAxis(x := dst, lines, v := like(lines), axis)", "np.put_along_axis(x, lines.astype(int, 'C'), v.copy(), axis)"},
		{array.PutMasked[T], "PutMasked(x := dst, keep, v := filling((keep.sum(), *x.shape[keep.ndim:])))", "x[keep] = v"},
		{array.Unique[T], "Unique(x)", "unique(x)[0]"},
		{array.UniqueCounts[T], "UniqueCounts(x)", "unique(x)[::3]"},
		{array.UniqueInverse[T], "UniqueInverse(x)", "unique(x)[::2]"},
		{array.UniqueAll[T], "UniqueAll(x)", "unique(x)"},
	}
}

// scatterRows add to the elements picked.
func scatterRows[T array.Number | array.Complex, I array.Integer]() []row {
	return []row{
		{array.ScatterAdd[T, I], "ScatterAdd(x := dst, i, v := filling(picked), axis)", "added(x, at(x, axis, i), v)"},
		{array.ScatterAddAt[T, I], "ScatterAddAt(x := dst, list(ij), v := filling(picked_at))", "added(x, ij, v)"},
		{array.WeightedBincount[T, I], "WeightedBincount(bins, w := filling(bins.shape), n := between(0, 9))", "added(np.bincount(flat(bins), None, n).astype(w.dtype) * 0, bins, np.broadcast_to(w, bins.shape))"},
	}
}

func bincountRows[T array.Integer]() []row {
	return []row{
		{array.Bincount[T], "Bincount(x := counted(T), n := between(0, 9))", "np.bincount(flat(x), minlength=n)"},
		{array.BincountN[T], "BincountN(x := counted(T), n := int(x.max(initial=0)) + 1 - errs())", "np.bincount(flat(x), minlength=n).reshape(n)"},
	}
}

func histogramRows[T array.Integer | float32 | float64]() []row {
	return []row{
		{array.Histogram[T], "Histogram(x, edges)", "np.histogram(x, edges)[0]"},
		{array.WeightedHistogram[T, T], "WeightedHistogram(x, w := filling(x.shape), edges)", "weighted_histogram(x, w, edges)"},
	}
}

func edgeRows[T float32 | float64]() []row {
	return []row{
		{array.BinEdges[T], "BinEdges(n := between(1, 99) * (1 - errs()), *(ends := sorted(values((2,), 'float64', 'plain').tolist())))", "np.histogram_bin_edges(small, n, ends)"},
	}
}
