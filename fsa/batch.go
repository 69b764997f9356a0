package fsa

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
	"github.com/anywarp/anywarp/ragged"
)

// A Batch is some acceptors, or some transducers, on a device. It never changes,
// and is safe for concurrent use.
type Batch struct {
	shape           *ragged.Shape
	targets, labels ints
	aux             ints // an acceptor's are its labels
	scores          *array.Array[float32]
	maps            []ints
	err             error
}

var (
	errNoBatch = errors.New("the batch is nil, or is the zero value of its type")
	errFreed   = fmt.Errorf("the batch is gone: %w", device.ErrFreed)
)

// Err returns the error in making the batch, or in using it after Free.
func (b *Batch) Err() error {
	switch {
	case b == nil, b.err == nil && b.shape == nil:
		return graph.Blame(errNoBatch)
	case b.err == nil && b.shape.Err() != nil:
		return graph.Blame(errFreed)
	}
	return b.err
}

// Free returns the batch's memory. Freeing again does nothing.
func (b *Batch) Free() {
	if b == nil {
		return
	}
	b.shape.Free()
	b.scores.Free()
	for _, a := range append([]ints{b.targets, b.labels, b.aux}, b.maps...) {
		a.Free()
	}
}

// Queue returns the queue that works on the batch, or nil if it carries an error.
func (b *Batch) Queue() *device.Queue { return b.Shape().Queue() }

// Len returns the number of automata, or 0 if the batch carries an error.
func (b *Batch) Len() int { return b.Shape().Len() }

// IsTransducer reports whether the arcs have aux labels of their own.
func (b *Batch) IsTransducer() bool { return b != nil && b.aux != b.labels }

// Shape returns the automata, their states, and the arcs that leave those. So its
// RowIDs(2) are the arcs' sources. It lasts until the batch is freed.
func (b *Batch) Shape() *ragged.Shape {
	if err := b.Err(); err != nil {
		failed, _ := ragged.NewShape(typed.FailedExpr[int32](err))
		return failed
	}
	return b.shape
}

// Targets returns the state that each arc enters, numbered through the batch.
func (b *Batch) Targets() array.Expr[int32] { return column(b, func() ints { return b.targets }) }

// Labels returns each arc's label.
func (b *Batch) Labels() array.Expr[int32] { return column(b, func() ints { return b.labels }) }

// AuxLabels returns each arc's output. An acceptor's are its labels.
func (b *Batch) AuxLabels() array.Expr[int32] { return column(b, func() ints { return b.aux }) }

// Scores returns each arc's score.
func (b *Batch) Scores() array.Expr[float32] {
	return column(b, func() *array.Array[float32] { return b.scores })
}

// ArcMap returns where each arc came from, in one input of the call that made the batch: 0
// for its receiver or first argument, and 1 for its second. It is -1 for an arc that took
// nothing from there. Use it to carry other values of the arcs along, or gradients back.
func (b *Batch) ArcMap(input int) array.Expr[int32] {
	return column(b, func() ints {
		if input < 0 || input >= len(b.maps) {
			try.Fail("there is no arc map %d; the call that made the batch had %d inputs with arcs", input, len(b.maps))
		}
		return b.maps[input]
	})
}

func column[T array.Element](b *Batch, pick func() *array.Array[T]) array.Expr[T] {
	return try.Lazily(func() array.Expr[T] {
		try.Must(b.Err())
		return typed.ReadOnly(pick())
	})
}

func (b *Batch) states() int { return b.shape.TotalSize(1) }
func (b *Batch) arcs() int   { return b.shape.TotalSize(2) }

// WithScores returns a copy with other scores, one for each arc, and the same arc maps.
// It waits to check that none is NaN or +Inf.
func (b *Batch) WithScores(scores array.Operand[float32]) (*Batch, error) {
	return b.derive(func(w *task) draft {
		d, given := w.draftOf(b), array.Cast[float32](scores)
		try.Must(given.Err())
		if !slices.Equal(given.Shape(), []int{b.arcs()}) {
			try.Fail("there are %d arcs, and the scores have shape %v", b.arcs(), given.Shape())
		}
		d.scores, d.maps = w.soundScores(given, "the score of arc %d is %v"), nil
		for _, m := range b.maps {
			d.maps = append(d.maps, m)
		}
		return d
	})
}

// soundScores waits to check that none is NaN or +Inf. The complaint is given the first such arc, and its score.
func (w *task) soundScores(scores array.Operand[float32], complaint string) *array.Array[float32] {
	stored := try.Stored(w, scores)
	if arc, found := firstTrue(array.Not(stored.LessEqualScalar(math.MaxFloat32))); found {
		try.Fail(complaint, arc, at(stored, arc))
	}
	return stored
}

// firstTrue waits for an index in row-major order.
func firstTrue(condition array.Expr[bool]) (index int, found bool) {
	if !try.Get(condition.Any().Item()) {
		return 0, false
	}
	return int(try.Get(condition.ArgMax().Item())), true
}

func at[T array.Element](x array.Operand[T], index int) T {
	return try.Get(array.Cast[T](x).Reshape(-1).Slice("?", index).Item())
}

// From copies graphs to a device. They are all acceptors or all transducers, empty ones aside.
func From(q *device.Queue, graphs ...Graph) (*Batch, error) {
	return makeBatch(q, func(w *task) draft {
		var (
			sizes, sources, targets, labels, aux []int32
			states                               int
			scores                               []float32
		)
		transducer := slices.ContainsFunc(graphs, func(g Graph) bool { return g.Transducer })
		for i, g := range graphs {
			if err := g.check(); err != nil {
				try.Fail("graph %d: %w", i, err)
			}
			if transducer && !g.Transducer && g.States > 0 {
				try.Fail("graph %d is an acceptor, and another is a transducer; a batch holds one kind", i)
			}
			first := int32(states)
			sizes, states = append(sizes, int32(g.States)), try.Countable(states+g.States)
			for _, arc := range g.Arcs {
				sources, targets = append(sources, first+arc.Source), append(targets, first+arc.Target)
				labels, aux, scores = append(labels, arc.Label), append(aux, arc.Aux), append(scores, arc.Score)
			}
		}
		return draft{
			count: len(graphs), owners: try.Temporary(w, try.Get(ragged.ShapeFromSizes(upload(w, sizes)))).RowIDs(1), transducer: transducer,
			sources: upload(w, sources), targets: upload(w, targets),
			labels: upload(w, labels), aux: upload(w, aux), scores: upload(w, scores),
		}
	})
}

// ToGraphs waits for the automata, and copies them to Go's memory.
func (b *Batch) ToGraphs() (graphs []Graph, err error) {
	err = try.Perform(nil, func(*task) {
		try.Must(b.Err())
		stateSplits, arcSplits := try.Get(b.shape.RowSplits(1).ToSlice()), try.Get(b.shape.RowSplits(2).ToSlice())
		targets, labels, scores := try.Get(b.targets.ToSlice()), try.Get(b.labels.ToSlice()), try.Get(b.scores.ToSlice())
		aux := make([]int32, len(labels))
		if b.IsTransducer() {
			aux = try.Get(b.aux.ToSlice())
		}
		graphs = make([]Graph, b.Len())
		for i := range graphs {
			first, end := stateSplits[i], stateSplits[i+1]
			arcs := slices.Grow([]Arc(nil), int(arcSplits[end]-arcSplits[first]))
			for state := first; state < end; state++ {
				for arc := arcSplits[state]; arc < arcSplits[state+1]; arc++ {
					arcs = append(arcs, Arc{state - first, targets[arc] - first, labels[arc], aux[arc], scores[arc]})
				}
			}
			graphs[i] = Graph{States: int(end - first), Arcs: arcs, Transducer: b.IsTransducer()}
		}
	})
	return graphs, err
}
