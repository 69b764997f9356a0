package fsa

import (
	"cmp"
	"unsafe"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/record"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
	"github.com/anywarp/anywarp/ragged"
)

type ints = *array.Array[int32]

// A task is one operation on automata.
type task struct{ try.Scope }

// makeArray returns an array that carries the error, if there is one.
func makeArray[T array.Element](q *device.Queue, body func(*task) array.Operand[T]) (a *array.Array[T], err error) {
	if err = try.Perform(q, func(w *task) { a = try.Get(body(w).Eval()) }); err != nil {
		a = typed.FailedArray[T](err)
	}
	return a, err
}

// These return temporaries.

func zeros[T array.Element](w *task, shape ...int) *array.Array[T] {
	return try.Temporary(w, try.Get(array.Zeros[T](w.Queue, shape...)))
}

func upload[T array.Element](w *task, values []T) *array.Array[T] {
	return try.Temporary(w, try.Get(array.From(w.Queue, values)))
}

// fields returns how many of a type make up a struct that has no others.
func fields[T array.Element, S any]() int {
	return int(unsafe.Sizeof(*new(S)) / unsafe.Sizeof(*new(T)))
}

// blankOf is try.Scratch for a kernel's slice of n structs of T.
func blankOf[T array.Element, S any](w *task, n int) *array.Array[T] {
	return try.Scratch[T](w, n, fields[T, S]())
}

// uploadAs is upload for structs of T.
func uploadAs[T array.Element, S any](w *task, structs []S) *array.Array[T] {
	flat := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(structs))), len(structs)*fields[T, S]())
	return try.Temporary(w, try.Get(array.From(w.Queue, flat, len(structs), fields[T, S]())))
}

// downloadAs undoes uploadAs.
func downloadAs[S any, T array.Element](a *array.Array[T]) []S {
	flat := try.Get(a.ToSlice())
	return unsafe.Slice((*S)(unsafe.Pointer(unsafe.SliceData(flat))), len(flat)/fields[T, S]())
}

func sizeOf[T array.Element](x array.Operand[T]) int { return array.Cast[T](x).Size() }

// counting returns 0 to n-1.
func (w *task) counting(n int) array.Expr[int32] {
	return array.Arange(w.Queue, 0, int32(try.Countable(n)), 1)
}

func (w *task) repeated(v int32, n int) array.Expr[int32] {
	return array.Scalar(v).Broadcast(n).On(w.Queue)
}

// where waits for the indexes at which a condition holds.
func (w *task) where(condition array.Operand[bool]) ints {
	return try.Temporary(w, try.Get(array.Mask(w.counting(sizeOf(condition)), condition)))
}

// layer returns the row splits and row ids of a shape of two axes, for a kernel.
func (w *task) layer(s *ragged.Shape) (splits, ids ints) {
	return try.Stored(w, s.RowSplits(1)), try.Stored(w, s.RowIDs(1))
}

// sortRows returns the order that sorts each innermost list of a shape, stably.
func sortRows[T array.Ordered](w *task, s *ragged.Shape, keys array.Operand[T]) (sorted *array.Array[T], order ints) {
	t, order, err := ragged.New(s, keys).SortWithIndexes()
	try.Must(err)
	return try.Stored(w, try.Temporary(w, t).Values()), try.Temporary(w, order)
}

// each launches a kernel that shares out so many items.
func (w *task) each(fn any, items int, args ...any) {
	try.Must(try.Launch(w.Queue, fn, items, args...))
}

// The threads of a block, on all devices but the host.
const (
	team      = 256
	largeTeam = 1024
)

// teamSize returns how many threads work together on one automaton. On the host, one core does.
func (w *task) teamSize(wanted int) int {
	info := (*engine.Queue)(w.Queue).Device().Info()
	if info.Native {
		return 1
	}
	for wanted > cmp.Or(info.SafeThreads, info.BlockThreads) {
		wanted /= 2
	}
	return wanted
}

// inTeams launches a kernel with so many blocks, of about so many threads.
func (w *task) inTeams(fn any, blocks, threads int, args ...any) {
	size := w.teamSize(threads)
	if size != threads && record.On() { // a recording must serve other devices too
		try.Must(try.LaunchGrid(w.Queue, fn, 0, threads, args...))
	}
	try.Must(try.LaunchGrid(w.Queue, fn, blocks, size, args...))
}
