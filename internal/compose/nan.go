package compose

import (
	"math"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
)

// ReplaceNaN puts v in the place of each NaN.
func ReplaceNaN(x *node, v float64) *node { return where(isNaN(x), like(x, v), x) }

// NaNToNum puts 0 in the place of each NaN, and the nearest number in that of each infinity.
func NaNToNum(x *node) *node {
	return graph.EachPart(x, func(x *node) *node {
		highest := graph.Scalar(typeOf(x), typeOf(x).Infinity()-1)
		return Clip(ReplaceNaN(x, 0), graph.Apply(formula.Neg, highest), highest)
	})
}

// NaNMean is the mean of the elements along the axes that are not NaN.
func NaNMean(x *node, axes []int) *node {
	return reduce(x, axes, func(r reduction) *node {
		count := r.count(not(isNaN(x)))
		return narrowed(graph.EachPart(r.sum(ReplaceNaN(widened(x), 0)), func(sum *node) *node {
			return div(sum, graph.Cast(typeOf(sum), count))
		}), x)
	})
}

// extreme returns the Min or the Max of the elements in each row that are not NaN,
// and whether there are any.
func (r reduction) extreme(which formula.Reduction, x *node) (value, found *node) {
	loser := math.Inf(1)
	if which == formula.Max {
		loser = -loser
	}
	return graph.Reduce(which, ReplaceNaN(x, loser), r.axes), r.max(not(isNaN(x)))
}

// NaNExtreme is the Min or the Max of the elements along the axes that are not NaN, or else NaN.
func NaNExtreme(which formula.Reduction, x *node, axes []int) *node {
	return reduce(x, axes, func(r reduction) *node {
		value, found := r.extreme(which, x)
		return where(found, value, like(x, math.NaN()))
	})
}

// NaNArgExtreme is the index of the first NaNExtreme, or else one past the last, which no index reads.
func NaNArgExtreme(which formula.Reduction, x *node, axes []int) *node {
	return reduce(x, axes, func(r reduction) *node {
		// Searching the replaced elements could find a NaN that ties with an infinity.
		value, found := r.extreme(which, x)
		return graph.Where(dtype.Int64, found, graph.Reduce(formula.ArgMax, equal(x, r.spread(value)), axes), integer(r.length))
	})
}
