package rowwise

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/scalar"
	"github.com/anywarp/anywarp/internal/simd"
)

// A mode says which of a run's partial folds are kept.
type mode uint8

const (
	totalOnly mode = iota
	inclusive
	exclusive
)

// A run is n adjacent elements of one row, to be folded on from a value.
type run struct {
	op        formula.Op
	mode      mode
	n, lanes  int
	in, out   unsafe.Pointer // with one lane, they may be the same
	from, end unsafe.Pointer // the fold before the run, and after; they may be the same
}

type loop func(*worker, *run)

// loopOf returns the loop for elements of one lane.
func loopOf(op formula.Op, t dtype.Type) loop {
	switch size := t.Size(); {
	case op == formula.Call:
		return [...]loop{1: calls[uint8], 2: calls[uint16], 4: calls[uint32], 8: calls[uint64]}[size]
	case op == formula.And, op == formula.Or, op == formula.Xor:
		return [...]loop{1: logic[uint8], 2: logic[uint16], 4: logic[uint32], 8: logic[uint64]}[size]
	case t.IsFloat() && size == 4 && op == formula.Add:
		return arithmetic[float32, float64]
	case t.IsFloat():
		return [...]loop{4: arithmetic[float32, float32], 8: arithmetic[float64, float64]}[size]
	case t.IsSigned():
		return [...]loop{1: arithmetic[int8, int8], 2: arithmetic[int16, int16], 4: arithmetic[int32, int32], 8: arithmetic[int64, int64]}[size]
	default:
		return [...]loop{1: arithmetic[uint8, uint8], 2: arithmetic[uint16, uint16], 4: arithmetic[uint32, uint32], 8: arithmetic[uint64, uint64]}[size]
	}
}

// keep takes a fold one element further.
func keep[T, F scalar.Number](m mode, out unsafe.Pointer, i int, before, after F) F {
	switch m {
	case inclusive:
		*(*T)(unsafe.Add(out, i*int(unsafe.Sizeof(T(0))))) = T(after)
	case exclusive:
		*(*T)(unsafe.Add(out, i*int(unsafe.Sizeof(T(0))))) = T(before)
	}
	return after
}

func arithmetic[T, F scalar.Number](_ *worker, r *run) {
	in, out, m, fold := sliceAt[T](r.in, r.n), r.out, r.mode, *(*F)(r.from)
	switch r.op {
	case formula.Add:
		// Sums are the commonest, and so go in fours.
		for ; m == totalOnly && len(in) > 4; in = in[4:] {
			fold += (F(in[0]) + F(in[1])) + (F(in[2]) + F(in[3]))
		}
		for ; m == inclusive && len(in) > 4; in, out = in[4:], unsafe.Add(out, unsafe.Sizeof([4]T{})) {
			first := fold + F(in[0])
			second := first + F(in[1])
			third := second + F(in[2])
			fold = third + F(in[3])
			sums := (*[4]T)(out)
			sums[0], sums[1], sums[2], sums[3] = T(first), T(second), T(third), T(fold)
		}
		for i, v := range in {
			fold = keep[T](m, out, i, fold, fold+F(v))
		}
	case formula.Mul:
		for i, v := range in {
			fold = keep[T](m, out, i, fold, fold*F(v))
		}
	case formula.Minimum:
		for i, v := range in {
			fold = keep[T](m, out, i, fold, min(fold, F(v)))
		}
	case formula.Maximum:
		for i, v := range in {
			fold = keep[T](m, out, i, fold, max(fold, F(v)))
		}
	}
	*(*F)(r.end) = fold
}

func logic[W rows.Word](_ *worker, r *run) {
	// Each operation is x&y, x^y, or the two together.
	var and, xor W
	if r.op != formula.Xor {
		and = ^and
	}
	if r.op != formula.And {
		xor = ^xor
	}
	out, m, fold := r.out, r.mode, *(*W)(r.from)
	for i, v := range sliceAt[W](r.in, r.n) {
		fold = keep[W](m, out, i, fold, fold&(v&and^xor)^v&xor)
	}
	*(*W)(r.end) = fold
}

func calls[W rows.Word](w *worker, r *run) {
	fold := *(*W)(r.from)
	for i, v := range sliceAt[W](r.in, r.n) {
		fold = keep[W](r.mode, r.out, i, fold, W(w.call(uint64(fold), uint64(v))))
	}
	*(*W)(r.end) = fold
}

// laneLoop returns the loop for elements of many lanes. Without a kernel it calls the user's function.
func laneLoop(kernel simd.Kernel, size int) loop {
	return func(w *worker, r *run) {
		bytes, fold := r.lanes*size, r.from
		for i := range r.n {
			in, next := unsafe.Add(r.in, i*bytes), r.end
			switch r.mode {
			case inclusive:
				next = unsafe.Add(r.out, i*bytes)
			case exclusive:
				simd.Move(unsafe.Add(r.out, i*bytes), fold, bytes)
			}
			if kernel != nil {
				kernel(next, simd.Packed(fold), simd.Packed(in), simd.Source{}, r.lanes)
			} else {
				w.calling = true
				w.function.Apply(sliceAt[byte](next, bytes), sliceAt[byte](fold, bytes), sliceAt[byte](in, bytes))
				w.calling = false
			}
			fold = next
		}
		simd.Move(r.end, fold, bytes)
	}
}
