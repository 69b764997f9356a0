package moe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/kernels/experts"
	"github.com/anywarp/anywarp/internal/kernels/screening"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/record"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

type floats = *array.Array[float32]

// Apply returns, for each row of x, the sum of its experts' results times their weights.
// x has shape (tokens, hidden), and the ids and weights (tokens, k). Negative ids are skipped.
//
// It returns at once. The CPU and the device then work at the same time, and later work on x's
// queue sees the sum. An id past the end is a fault, which reading the result returns.
func (l *Layer) Apply(x array.Operand[float32], ids array.Operand[int32], weights array.Operand[float32]) (*array.Array[float32], error) {
	var y floats
	err := l.perform(array.Cast[float32](x).Queue(), func(w *task) {
		y = try.Blank[float32](w, l.rowsOf(x).Shape()...)
		l.batchOf(w, x, ids, weights).apply(y, 0)
	})
	return resultOf(y, err), err
}

// ApplyDeferring is [Layer.Apply] in two parts, which add up to its result. All but the lightest so many of each
// token's experts are protected, for every token that chose them. Those of the CPU that no token protects go into later.
//
// The queue does not wait for later until something uses it. Adding it to the next layer's output, as
// KTransformers does, keeps the CPU busy during attention. That changes the model's results: it is an approximation.
func (l *Layer) ApplyDeferring(x array.Operand[float32], ids array.Operand[int32], weights array.Operand[float32], deferred int) (now, later *array.Array[float32], err error) {
	err = l.perform(array.Cast[float32](x).Queue(), func(w *task) {
		shape := l.rowsOf(x).Shape()
		if deferred < 0 {
			try.Fail("%d experts cannot be deferred", deferred)
		}
		now = try.Blank[float32](w, shape...)
		later = try.Blank[float32](w, shape...)
		b := l.batchOf(w, x, ids, weights)
		if b.apply(now, deferred); b.usesCPU() && deferred > 0 {
			b.onCPU(later, deferred, true)
		} else {
			try.Must(later.Fill(0))
		}
	})
	return resultOf(now, err), resultOf(later, err), err
}

func resultOf(y floats, err error) floats {
	if err != nil {
		y.Free()
		return typed.FailedArray[float32](err)
	}
	return y
}

func (l *Layer) rowsOf(x array.Operand[float32]) array.Expr[float32] {
	rows := array.Cast[float32](x)
	try.Must(rows.Err())
	if shape := rows.Shape(); len(shape) != 2 || shape[1] != l.Hidden() {
		try.Fail("x has shape %v, and the layer takes (tokens, %d)", layout.Shape(shape), l.Hidden())
	}
	if q := rows.Queue(); q != nil && q.Device() != l.queue.Device() {
		try.Fail("x is on %v, and the layer is for %v; copy it there first, with Array.CopyTo(q)", q.Device(), l.queue.Device())
	}
	return rows
}

// A batch is one call's tokens, once their ids have been screened.
type batch struct {
	*task
	layer     *Layer
	placed    *placement
	tokens, k int
	native    bool

	x, weights    floats
	slots, parcel *array.Array[int32]
}

func (l *Layer) batchOf(w *task, x array.Operand[float32], ids array.Operand[int32], weights array.Operand[float32]) *batch {
	q, choices, shares := (*engine.Queue)(w.Queue), array.Cast[int32](ids), array.Cast[float32](weights)
	try.Must(cmp.Or(choices.Err(), shares.Err()))
	b := &batch{task: w, layer: l, placed: l.placed, tokens: x.Shape()[0], native: q.Device().Info().Native}
	shape := choices.Shape()
	if len(shape) != 2 || shape[0] != b.tokens || !slices.Equal(shape, shares.Shape()) {
		try.Fail("the ids have shape %v and the weights %v; for %d tokens, give both as (%[3]d, k)", layout.Shape(shape), layout.Shape(shares.Shape()), b.tokens)
	}
	b.k, b.x, b.weights = shape[1], try.Stored(w, x), try.Stored(w, weights)

	n := try.Countable(b.tokens * b.k)
	words := n
	if b.usesCPU() && !b.native {
		words += n + b.x.Size()
	}
	b.slots, b.parcel = try.Scratch[int32](w, n), try.Scratch[int32](w, words)
	explained := (*device.Queue)(q.Explaining(func(fault error) error {
		return fmt.Errorf("moe: an expert id is past the end of layer %d, which has %d: %w", l.index, len(l.experts), fault)
	}))
	if b.native { // where waking other cores would take longer than the work
		words = 1
	}
	try.Must(try.Launch(explained, screening.Screen, words, try.Stored(w, ids), b.weights, b.x, b.placed.slots, l.uses, b.slots, b.parcel))
	return b
}

func (b *batch) usesCPU() bool {
	return len(b.placed.chosen) < len(b.layer.experts) && b.tokens*b.k > 0
}
func (b *batch) usesDevice() bool { return len(b.placed.chosen) > 0 && b.tokens*b.k > 0 }

// apply starts the CPU first, and the device then has work of its own until it needs the CPU's.
func (b *batch) apply(y floats, deferred int) {
	if record.On() && b.tokens > 0 {
		b.rehearse()
	}
	if b.native && b.usesCPU() {
		b.onCPU(y, deferred, false)
		return
	}
	fromCPU := try.Scratch[float32](b, 0)
	results := fromCPU
	if b.usesCPU() {
		fromCPU = try.Scratch[float32](b, y.Size())
		b.onCPU(fromCPU, deferred, false)
	}
	if b.usesDevice() {
		results = b.onDevice()
	}
	try.Must(try.Launch(b.Queue, experts.Mix, y.Size(), b.layer.Hidden(), b.k, b.slots, b.weights, results, fromCPU, y))
}
