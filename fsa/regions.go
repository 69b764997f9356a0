package fsa

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/kernels/wfsa"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/ragged"
)

// regions is where each block of a kernel lists words, in the order that its threads happen to find them.
type regions struct {
	starts *array.Array[int]
	words  *array.Array[int64]
}

func (w *task) regions(rooms []int) regions {
	starts := make([]int, len(rooms)+1)
	for i, room := range rooms {
		starts[i+1] = starts[i] + room
	}
	return regions{upload(w, starts), try.Scratch[int64](w, starts[len(rooms)])}
}

// sorted frees the regions, and returns so many words of each in order, which is the same on every run.
func (w *task) sorted(r regions, counts array.Operand[int32]) *ragged.Tensor[int64] {
	shape := try.Temporary(w, try.Get(ragged.ShapeFromSizes(counts)))
	splits, ids := w.layer(shape)
	packed := try.Scratch[int64](w, ids.Size())
	defer packed.Free()
	w.each(wfsa.Pack, packed.Size(), r.words, r.starts, splits, ids, packed)
	r.words.Free()
	return try.Temporary(w, try.Get(ragged.New(shape, packed).Sort().Eval()))
}
