package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
)

// A verifier checks a result. These all take linear time, since sorting again
// in plain Go would take longer than the rest of the run.
type verifier = func(*array.Array[float32]) error

func rowOf(values []float32, splits []int32, row int) []float32 {
	return values[splits[row]:splits[row+1]]
}

// rowSums is exact, so the values must be coarse.
func rowSums(values []float32, splits []int32) verifier {
	return func(result *array.Array[float32]) error {
		return verify(result, reference{shape: []int{len(splits) - 1}, at: func(row int) (sum float64) {
			for _, v := range rowOf(values, splits, row) {
				sum += float64(v)
			}
			return sum
		}})
	}
}

// runningSums is exact too.
func runningSums(values []float32, splits []int32) verifier {
	return func(result *array.Array[float32]) error {
		sums := slices.Clone(values)
		for row := range len(splits) - 1 {
			running := rowOf(sums, splits, row)
			for i := 1; i < len(running); i++ {
				running[i] += running[i-1]
			}
		}
		return verify(result, exactly(sums))
	}
}

func sortedRows(values []float32, splits []int32, shape ...int) verifier {
	return func(result *array.Array[float32]) error {
		got, err := download(result, shape...)
		if err != nil {
			return err
		}
		return checkSortedRows(got, values, splits)
	}
}

func checkSortedRows(got, values []float32, splits []int32) error {
	return checkEach(len(splits)-1, func(row int) error {
		switch sorted := rowOf(got, splits, row); {
		case !slices.IsSorted(sorted):
			return fmt.Errorf("row %d is out of order", row)
		case fingerprint(sorted) != fingerprint(rowOf(values, splits, row)):
			return fmt.Errorf("row %d is not a permutation of its input", row)
		}
		return nil
	})
}

// fingerprint sums a hash of each value, so it tells collections apart whatever
// their order. The hash is SplitMix64's.
func fingerprint(values []float32) (sum uint64) {
	for _, v := range values {
		z := (uint64(math.Float32bits(v)) + 1) * 0x9e3779b97f4a7c15
		z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		sum += z ^ z>>31
	}
	return sum
}

// checkStableOrder wants (key, index) to rise strictly. Then no index repeats,
// so they are a permutation too.
func checkStableOrder(order []int64, keys []float32) error {
	inRange := func(i int64) bool { return 0 <= i && i < int64(len(keys)) }
	return checkEach(len(order)-1, func(at int) error {
		i, j := order[at], order[at+1]
		if !inRange(i) || !inRange(j) || cmp.Or(cmp.Compare(keys[i], keys[j]), cmp.Compare(i, j)) >= 0 {
			return fmt.Errorf("at %d, index %d cannot come before %d", at, i, j)
		}
		return nil
	})
}

// greatest returns the columns of the k greatest values in each row of a matrix,
// from the greatest down, and from the left among equals.
func greatest(matrix []float32, columns, k int) (all []int) {
	for row := range slices.Chunk(matrix, columns) {
		var best []int
		for column, v := range row {
			place := len(best)
			for place > 0 && row[best[place-1]] < v {
				place--
			}
			if place < k {
				best = slices.Insert(best[:min(len(best), k-1)], place, column)
			}
		}
		all = append(all, best...)
	}
	return all
}
