//go:build thorough

package ragged

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/try"
)

type tensor = *Tensor[int32]

func sample(t *testing.T) (*device.Queue, tensor) {
	q, err := device.Open("host")
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, q.Close()) })
	x, err := Parse[int32](q, "[ [ [ 3 1 2 ] [ ] [ 3 1 2 ] ] [ [ 5 ] [ 2 1 3 ] [ 6 ] ] ]")
	check.OK(t, err)
	return q, x
}

// operations are given a tensor and the indexes 1, 1, 1, 1.
var operations = map[string]func(x tensor, i ints) (tensor, error){
	"Eval":        func(x tensor, _ ints) (tensor, error) { return x.Sort().CumSum().Eval() },
	"AddPerRow":   func(x tensor, _ ints) (tensor, error) { return x.AddPerRow(x.ArgMax(), 1).Eval() },
	"Take0":       func(x tensor, i ints) (tensor, error) { return x.Take(i, 0) },
	"Take2":       func(x tensor, i ints) (tensor, error) { return x.Take(i, 2) },
	"TakeRagged":  func(x tensor, _ ints) (tensor, error) { return x.TakeRagged(New(x.Shape(), array.Scalar[int32](1))) },
	"Take":        func(x tensor, _ ints) (tensor, error) { return Take(x.Values(), x, 0) },
	"Range":       func(x tensor, _ ints) (tensor, error) { return x.Range(1, 5, 1) },
	"RemoveEqual": func(x tensor, _ ints) (tensor, error) { return x.RemoveEqual(5) },
	"RemoveEmpty": func(x tensor, _ ints) (tensor, error) { return x.RemoveEmpty(1) },
	"RemoveAxis":  func(x tensor, _ ints) (tensor, error) { return x.RemoveAxis(1) },
	"Unsqueeze":   func(x tensor, _ ints) (tensor, error) { return x.Unsqueeze(0) },
	"Transpose":   func(x tensor, _ ints) (tensor, error) { return x.Transpose() },
	"PadLists":    func(x tensor, _ ints) (tensor, error) { return x.PadLists() },
	"AddSuffix":   func(x tensor, _ ints) (tensor, error) { return x.AddSuffix(x.Sum()) },
	"Concat":      func(x tensor, _ ints) (tensor, error) { return Concat(1, x, x) },
	"Stack":       func(x tensor, _ ints) (tensor, error) { return Stack(0, x, x) },
	"Merge":       func(x tensor, i ints) (tensor, error) { return Merge(i, x, x) },
	"CatUnknown": func(x tensor, i ints) (tensor, error) {
		long, _ := x.Take(i, 2)
		defer long.Free()
		return Concat(0, x, long)
	},
	"SortWithIndexes": func(x tensor, _ ints) (tensor, error) {
		keys, indexes, err := x.SortWithIndexes()
		indexes.Free()
		return keys, err
	},
	"UniqueRows": func(x tensor, _ ints) (tensor, error) {
		rows, indexes, counts, err := UniqueRows(x)
		counts.Free()
		indexes.Free()
		return rows, err
	},
	"Prune": func(x tensor, _ ints) (tensor, error) {
		keep, _ := Prune(New(x.Shape(), array.Cast[float32](x.Values())), 3, 1, 1)
		defer keep.Free()
		return x.Mask(keep, 1)
	},
	"Unstack": func(x tensor, _ ints) (tensor, error) {
		parts, err := x.Unstack(-1)
		if err != nil {
			return nil, err
		}
		for _, part := range parts[1:] {
			part.Free()
		}
		return parts[0], nil
	},
}

func TestResultsOutliveTheirInputsAndLeakNothing(t *testing.T) {
	for name, operation := range operations {
		t.Run(name, func(t *testing.T) {
			q, x := sample(t)
			indexes := check.Upload(t, q, []int32{1, 1, 1, 1})
			y, err := operation(x, indexes)
			check.OK(t, err)
			x.Free()
			x.Free()
			_, err = operation(x, indexes)
			check.Fails(t, err, "after Free")
			indexes.Free()

			_, err = y.Text()
			check.OK(t, err)
			// A sort trusts this bound.
			for i, l := range y.shape.layers {
				if longest := slices.Max(check.Download(t, l.sizes())); l.longest != 0 && l.longest < int(longest) {
					t.Errorf("layer %d has a row of %d, and claims at most %d", i, longest, l.longest)
				}
			}
			y.Free()
			check.OK(t, q.Wait())
			if left := q.Memory().InUse; left != 0 {
				t.Errorf("%d bytes are still in use", left)
			}
		})
	}
}

func TestMisuseIsAnError(t *testing.T) {
	q, x := sample(t)
	indexes := check.Upload(t, q, []int32{1, 1, 1, 1})
	for _, operation := range operations {
		for _, missing := range []tensor{nil, {}} {
			_, err := operation(missing, indexes)
			check.Fails(t, err, "ragged: ", "nil")
		}
	}
	second := func(_ any, err error) error { return err }
	flat, _ := x.RemoveAxis(0)
	for words, err := range map[string]error{
		"axis 0 cannot":     x.Shape().RowSplits(0).Err(),
		"axis 3 cannot":     second(x.Take(indexes, 3)),
		"axis -1 cannot":    second(x.RemoveAxis(-1)),
		"three or more":     second(flat.Transpose()),
		"two axes":          second(x.Pad(0)),
		"not a Padding":     second(flat.Pad(0, 4)),
		"array is nil":      second(x.Take(nil, 0)),
		"tensor is nil":     New[int32](nil, indexes).Sum().Err(),
		"must have one":     second(NewShape(indexes.Reshape(2, 2))),
		"at least one axis": second(NewShape()),
		"at least one":      second(Concat[int32](0)),
		"has 2 axes":        second(Concat(0, x, flat)),
		"must be 0 or 1":    second(Stack(2, x)),
		"4 values for rows": x.AddPerRow(indexes, 1).Err(),
		"Exclusive":         x.CumSum(array.WithTotal).Err(),
		"function":          x.SortFunc(nil).Err(),
		"argument is nil":   second(Transform[int32, int32](nil, x)),
		"[][]int64":         second(FromNested[int32](q, [][]int64{})),
		"<nil>":             second(FromNested[int32](q, nil)),
		"11 elements":       second(x.Shape().Compose(x.Shape())),
		"queue":             second(From(nil, [][]int32{})),
	} {
		check.Fails(t, err, words)
	}
}

func TestKernelsCannotSpoilAShape(t *testing.T) {
	q, x := sample(t)
	for _, handedOut := range []array.Expr[int32]{x.Shape().RowSplits(1), x.Shape().RowIDs(1)} {
		check.Fails(t, try.Launch(q, fillLattice, 1, counting(9, 1), handedOut), "Eval")
	}
}

func TestUniqueSurvivesCollisions(t *testing.T) {
	_, x := sample(t)
	flat, _ := x.RemoveAxis(0)
	masks := []uint64{0, 0, math.MaxUint64}
	rows, _, _, err := unique(flat, func() (mask uint64) {
		mask, masks = masks[0], masks[1:]
		return mask
	})
	check.OK(t, err)
	if got, want := rows.String(), "[ [ 3 1 2 ] [ ] [ 5 ] [ 2 1 3 ] [ 6 ] ]"; got != want || len(masks) > 0 {
		t.Errorf("got %s with %d attempts to spare, want %s with none", got, len(masks), want)
	}
}

func TestRowIDsAreMadeOnce(t *testing.T) {
	_, x := sample(t)
	var found [8]ints
	var users sync.WaitGroup
	for i := range found {
		users.Go(func() { found[i] = x.rows().rowIDs() })
	}
	users.Wait()
	if distinct := slices.Compact(found[:]); len(distinct) != 1 {
		t.Errorf("concurrent users got %d arrays", len(distinct))
	}
}
