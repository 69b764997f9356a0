package ragged

import (
	"reflect"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/try"
)

// From returns a tensor of two axes with a copy of rows.
func From[T array.Ordered](q *device.Queue, rows [][]T) (*Tensor[T], error) {
	return FromNested[T](q, rows)
}

// FromNested is [From] at any depth: nested is a [][]T, a [][][]T and so on.
func FromNested[T array.Ordered](q *device.Queue, nested any) (*Tensor[T], error) {
	return makeTensor(q, func(w *task) ([]*layer, *array.Array[T]) {
		var splits [][]int32
		inner, row := reflect.TypeOf(nested), reflect.TypeFor[[]T]()
		for ; inner != nil && inner.Kind() == reflect.Slice && !inner.AssignableTo(row); inner = inner.Elem() {
			splits = append(splits, []int32{0})
		}
		if len(splits) == 0 || !inner.AssignableTo(row) {
			try.Fail("it needs a []%s, or deeper slices of that, and was given a %T", row, nested)
		}
		var rows [][]T
		var visit func(lists reflect.Value, depth int)
		visit = func(lists reflect.Value, depth int) {
			for i := range lists.Len() {
				list, ends := lists.Index(i), splits[depth]
				splits[depth] = append(ends, int32(try.Countable(int(ends[len(ends)-1])+list.Len())))
				if depth+1 < len(splits) {
					visit(list, depth+1)
				} else {
					rows = append(rows, list.Convert(row).Interface().([]T))
				}
			}
		}
		visit(reflect.ValueOf(nested), 0)
		return w.uploadAll(splits), try.Get(array.From(q, slices.Concat(rows...)))
	})
}

func (w *task) uploadAll(splits [][]int32) (layers []*layer) {
	for _, s := range splits {
		layers = append(layers, w.upload(s))
	}
	return layers
}

func (s *Shape) download() (splits [][]int32) {
	for _, l := range s.all() {
		splits = append(splits, try.Get(l.splits.ToSlice()))
	}
	return splits
}

// ToSlices waits for the tensor's rows. With more than two axes, it leaves out how they are grouped.
func (t *Tensor[T]) ToSlices() (rows [][]T, err error) {
	err = try.Perform(nil, func(*task) {
		splits, values := try.Get(t.rows().splits.ToSlice()), try.Get(t.values.ToSlice())
		rows = make([][]T, len(splits)-1)
		for i := range rows {
			rows[i] = values[splits[i]:splits[i+1]:splits[i+1]]
		}
	})
	return rows, err
}

// ToNested waits for the tensor, and returns a [][]T, a [][][]T and so on, by its number of axes.
func (t *Tensor[T]) ToNested() (nested any, err error) {
	err = try.Perform(nil, func(*task) {
		items := reflect.ValueOf(try.Get(t.Values().ToSlice()))
		for _, splits := range slices.Backward(t.shape.download()) {
			lists := reflect.MakeSlice(reflect.SliceOf(items.Type()), len(splits)-1, len(splits)-1)
			for i, end := range splits[1:] {
				lists.Index(i).Set(items.Slice3(int(splits[i]), int(end), int(end)))
			}
			items = lists
		}
		nested = items.Interface()
	})
	return nested, err
}
