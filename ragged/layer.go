package ragged

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/primitive"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// A layer links one axis to the next. It never changes, so shapes share it, and
// the last one to be freed frees it.
type layer struct {
	splits   ints
	elements int
	longest  int // no row is longer; 0 if that is not known
	holders  atomic.Int32

	mu  sync.Mutex
	ids ints // made at their first use
}

// layer takes over splits, and holds the result until the task ends.
func (w *task) layer(splits ints, elements, longest int) *layer {
	l := &layer{splits: splits, elements: elements, longest: longest}
	l.holders.Store(1)
	w.Defer(l.release)
	try.Countable(l.rows())
	return l
}

func (l *layer) release() {
	if l.holders.Add(-1) == 0 {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.splits.Free()
		l.ids.Free()
	}
}

func (l *layer) rows() int { return l.splits.Size() - 1 }

func (l *layer) sizes() array.Expr[int32] { return l.splits.Slice("1:").Sub(l.splits.Slice(":-1")) }

func (l *layer) cut() primitive.Rows {
	return primitive.Rows{Count: l.rows(), Length: l.longest, Splits: graph.NodeOf(l.splits).Operand()}
}

// rowIDs is a load-balanced search: each row marks its first element, and a scan
// carries the mark to the others.
func (l *layer) rowIDs() ints {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ids == nil {
		q := l.splits.Queue()
		marks := try.Get(array.Zeros[int32](q, l.elements))
		defer marks.Free()
		try.Must(try.Launch(q, markRows, l.rows(), l.splits, marks))
		l.ids = try.Get(typed.Expr[int32](graph.Scan(graph.NodeOf(marks), 0, graph.Fold{Op: formula.Maximum}, graph.Inclusive)).Eval())
	}
	return l.ids
}

// width waits for the length of the longest row.
func (w *task) width(l *layer) int { return w.survey(l.splits, 0, l.elements).rise }

func (w *task) regular(rows, length int) *layer {
	elements := try.Countable(try.Countable(rows) * try.Countable(length))
	return w.layer(try.Get(counting(0, length).first(w.Queue, rows+1).Eval()), elements, length)
}

// upload is given splits that are known to be sound.
func (w *task) upload(splits []int32) *layer {
	var longest int32
	for row, end := range splits[1:] {
		longest = max(longest, end-splits[row])
	}
	return w.layer(try.Get(array.From(w.Queue, splits)), int(splits[len(splits)-1]), int(longest))
}

// ofSizes waits for the total.
func (w *task) ofSizes(sizes ints) *layer {
	s := w.survey(sizes, 0, math.MaxInt32)
	if s.outside != none {
		try.Fail("row %d would have size %d", s.outside, at(sizes, s.outside))
	}
	return w.ofKnownSizes(sizes, try.Countable(s.sum), s.greatest)
}

func (w *task) ofKnownSizes(sizes ints, elements, longest int) *layer {
	return w.layer(try.Get(array.CumSum(sizes, 0, array.WithTotal).Eval()), elements, longest)
}

// ofIDs is given ids that are known to be sound.
func (w *task) ofIDs(ids ints, rows int) *layer {
	l := w.layer(try.Blank[int32](w, try.Countable(rows)+1), try.Countable(ids.Size()), 0)
	try.Must(try.Launch(w.Queue, findSplits, rows+1, ids, l.splits))
	return l
}

// join returns the layer that leads from the rows of the first to the elements of the last.
func (w *task) join(layers ...*layer) *layer {
	top := layers[0]
	for _, l := range layers[1:] {
		top = w.layer(try.Get(array.Take(l.splits, top.splits, 0).Eval()), l.elements, min(top.longest*l.longest, l.elements))
	}
	return top
}
