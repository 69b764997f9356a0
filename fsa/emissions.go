package fsa

import (
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/try"
)

// emissions is a network's log-probabilities.
type emissions struct {
	values                 *array.Array[float32]
	items, frames, classes int
	lengths                []int
}

// highestLogProb leaves room to add up any number of them.
const highestLogProb = 1e28

// emissionsOf waits to check the values.
func (w *task) emissionsOf(logProbs array.Operand[float32], lengths []int) emissions {
	x := array.Cast[float32](logProbs)
	try.Must(x.Err())
	shape := x.Shape()
	if len(shape) != 3 || shape[2] == 0 {
		try.Fail("the log-probabilities have shape %v; give (items, frames, classes), with the blank as class 0", layout.Shape(shape))
	}
	e := emissions{items: shape[0], frames: shape[1], classes: shape[2], lengths: lengths}
	if lengths == nil {
		e.lengths = slices.Repeat([]int{e.frames}, e.items)
	}
	if len(e.lengths) != e.items {
		try.Fail("there are %d lengths, for log-probabilities of shape %v, whose axes are (items, frames, classes)", len(lengths), layout.Shape(shape))
	}
	for i, n := range e.lengths {
		if n < 0 || n > e.frames {
			try.Fail("item %d has length %d, and the log-probabilities have %d frames", i, n, e.frames)
		}
	}
	try.Countable(e.items * e.frames)
	e.values = try.Stored(w, x)
	w.checkValues(e)
	return e
}

// checkValues sees that every frame within its item's length can be used.
func (w *task) checkValues(e emissions) {
	counted := array.Arange(w.Queue, 0, e.frames, 1).Reshape(e.frames, 1).Less(upload(w, e.lengths).Reshape(e.items, 1, 1))
	if i, found := firstTrue(array.And(counted, array.Not(e.values.LessEqualScalar(highestLogProb)))); found {
		try.Fail("the log-probability of item %d, frame %d, class %d is %v", i/e.classes/e.frames, i/e.classes%e.frames, i%e.classes, at(e.values, i))
	}
}

func queueOf(x array.Operand[float32]) *device.Queue { return array.Cast[float32](x).Queue() }

func sameDevice(b *Batch, q *device.Queue, what string) {
	if b.Queue().Device() != q.Device() {
		try.Fail("%s are on different devices, %v and %v", what, b.Queue().Device(), q.Device())
	}
}
