package ragged

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/try"
)

// Transform applies a Go function to each value, with the number of its row and
// its rank in that row. The function follows the rules of array.Map. Threads
// share out the elements, however uneven the rows are.
func Transform[T, R array.Ordered](f func(value T, row, rank int32) R, t *Tensor[T]) (*Tensor[R], error) {
	return makeTensor(t.Shape().Queue(), func(w *task) ([]*layer, *array.Array[R]) {
		layers, rows, values := t.Shape().all(), t.rows(), try.Stored(w, t.Values())
		return layers, filled(w, rows.elements, func(out *array.Array[R]) {
			try.Must(try.Launch(w.Queue, transformElements[T, R], rows.elements, f, rows.splits, rows.rowIDs(), values, out))
		})
	})
}
