package main

import (
	"cmp"
	"slices"

	"github.com/anywarp/anywarp/array"
)

func scan(w *workload) job {
	a := w.coarse()
	return production[float32]{
		make:   func() (*array.Array[float32], error) { return array.CumSum(a.array, 0).Eval() },
		verify: runningSums(a.values, evenSplits(1, w.elements())),
		bytes:  2 * a.bytes(),
		kept:   a.bytes(),
	}.job(w)
}

func sortAll(w *workload) job      { return sortLastAxis(w, w.elements()) }
func sortRowsOf64(w *workload) job { return sortLastAxis(w, w.elements()/64, 64) }

func sortLastAxis(w *workload, shape ...int) job {
	a, length := w.vector("a"), shape[len(shape)-1]
	rows := w.elements() / length
	x := a.array.Slice(":?", rows*length).Reshape(shape...)
	return production[float32]{
		make:   func() (*array.Array[float32], error) { return array.Sort(x, -1).Eval() },
		verify: sortedRows(a.values, evenSplits(rows, length), shape...),
		bytes:  2 * a.bytes(),
		kept:   a.bytes(),
	}.job(w)
}

func argsort(w *workload) job {
	a := w.vector("a")
	return production[int64]{
		make: func() (*array.Array[int64], error) { return array.ArgSort(a.array, 0).Eval() },
		verify: func(result *array.Array[int64]) error {
			order, err := download(result, w.elements())
			if err != nil {
				return err
			}
			return checkStableOrder(order, a.values)
		},
		bytes: 3 * a.bytes(),
		kept:  2 * a.bytes(),
	}.job(w)
}

func mask(w *workload) job {
	a := w.vector("a")
	positive := slices.DeleteFunc(slices.Clone(a.values), func(v float32) bool { return v <= 0 })
	return production[float32]{
		make:   func() (*array.Array[float32], error) { return array.Mask(a.array, a.array.GreaterScalar(0)) },
		verify: func(result *array.Array[float32]) error { return verify(result, exactly(positive)) },
		bytes:  a.bytes() + 4*len(positive),
	}.job(w)
}

func topK(w *workload) job {
	const k = 16
	a, n := w.vector("a"), w.side
	matrix := a.array.Reshape(n, n)
	return job{
		bytes: a.bytes(),
		check: func() error {
			values, indexes, err := array.TopK(matrix, k, -1)
			if err != nil {
				return err
			}
			defer values.Free()
			defer indexes.Free()
			want := greatest(a.values, n, k)
			return cmp.Or(
				verify(values, reference{shape: []int{n, k}, at: func(i int) float64 { return a.at(i/k*n + want[i]) }}),
				verify(indexes, reference{shape: []int{n, k}, at: func(i int) float64 { return float64(want[i]) }}),
			)
		},
		time: w.timer(1, func() error {
			values, indexes, err := array.TopK(matrix, k, -1)
			values.Free()
			indexes.Free()
			return err
		}),
	}
}
