package selection

import (
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/sorting"
	"github.com/anywarp/anywarp/simt"
)

// Take stores, for each of a table's n columns, the element in the row that its
// index names. Negative indexes count from the end.
//
// It is compiled with its checks, so that an index out of range is a fault that
// gives the number. The axis has no memory, only the length to check against.
func Take[W rows.Word](t simt.Thread, strip dense.Strip, n int, axis []uint8, table dense.Load[W], index dense.Load[uint64], store dense.Store[W]) {
	// One check at the end lets the loads overlap in time.
	stray := 0
	dense.Map(t, strip, n, func(_, column dense.Index) W {
		given := int(index(dense.Index{}, column))
		row := given + given>>63&len(axis)
		if uint(row) >= uint(len(axis)) {
			stray, row = given, 0
		}
		return table(dense.Index{Start: row}, column)
	}, store)
	_ = axis[stray]
}

// SearchSorted stores, for each of a table's n columns, how many of its elements
// sort before a value. If right, equal elements count too.
func SearchSorted[W rows.Word](t simt.Thread, o sorting.Order, n, length int, right bool, out []int, table, value dense.Load[W]) {
	for i := range t.Each(n) {
		column := dense.Index{Start: i}
		sought := sorting.Rank(o, value(dense.Index{}, column))
		out[i] = rows.Search(length, func(row int) bool {
			rank := sorting.Rank(o, table(dense.Index{Start: row}, column))
			return rank > sought || rank == sought && !right
		})
	}
}
