package primitive

import (
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/kernels/scattering"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/rowwise"
)

const (
	// scatteredPacks is how many loads a thread has in flight, when writes to global memory set the pace.
	scatteredPacks = 4
	// sharedSumsBytes is as much shared memory as every device has.
	sharedSumsBytes = 32 << 10
)

// A Scatter sends values to places in an output, which is contiguous and overlaps no
// input. The two sequences have one shape, which is not empty.
type Scatter struct {
	Places, Values Sequence
	Out            Operand
}

// Put stores the values, at int64 places that are in range. Of those with one
// place, the last in row-major order wins.
//
// Whether two elements share a place must depend only on where they lie along the
// given axes, and they must lie level along the others.
func (s Scatter) Put(q *engine.Queue, repeats layout.Axes) error {
	contested := axesOf(s.Places.Shape, repeats)
	if !s.Values.variesAlong(contested) {
		contested = nil // any winner is as good as the last
	}
	if n := sizeOf(contested); n > math.MaxUint32 {
		return fmt.Errorf("%d indexes are more than the limit of %d", n, math.MaxUint32)
	}
	onHost := func() error { return s.onHost(q, Operand{}, rowwise.Scatter.Put) }
	return perform(q, onHost, func(d *routine) {
		lost := Sequence{Formula: formula.Formula{{Op: formula.Scalar, Type: dtype.Bool}}, Shape: s.Places.Shape}
		if len(contested) > 0 {
			lost = sequenceOf(d.claim(s, contested))
		}
		n, m, packs := s.Places.Shape.Size(), s.Places.unpacked(), min(s.affordable(), scatteredPacks)
		l := newLaunch("scattering", "Scatter", 1, packs).of(s.Out.Type.Word())
		l.pass(n)
		l.passSlices(s.Out.slice())
		l.passFunc(s.Places.reader(m))
		l.passFunc(s.Values.loader(m))
		l.passFunc(lost.reader(m))
		d.runOver(l, arith.CeilDiv(n, packs))
	})
}

// claim returns a bool for each element, which says that a later one has its place.
func (d *routine) claim(s Scatter, contested []axis) Operand {
	shape, n, span := s.Places.Shape, sizeOf(contested), s.Out.Shape.Size()
	slots := span
	if span > 4*n { // clearing a slot for every place would cost more than hashing
		slots = 2 * n
	}
	owners, lost := d.zeroed(slots, 4), d.zeroed(n, 1)
	l := newLaunch("scattering", "Claim")
	l.pass(span)
	l.passSlices(owners, lost)
	l.passFunc(s.Places.reader(matrix{1: {axes: contested, width: 1}}))
	d.runOver(l, n)

	strides := make([]int, len(shape))
	for i, a := range contested {
		strides[a.source] = sizeOf(contested[i+1:])
	}
	return Operand{Buffer: lost.buffer, Type: dtype.Bool, Layout: layout.Layout{Shape: shape, Strides: strides}}
}

// Add adds the values, which are of the output's type and 4 or 8 bytes wide. If
// there is no formula for them, it counts the places, into int64s.
//
// Places are integers, and one out of range is a fault. With edges, which are
// contiguous, they are instead numbers of the edges' type, to be put in scattering.Bins.
func (s Scatter) Add(q *engine.Queue, edges Operand) error {
	counts := s.Values.Formula == nil
	onHost := func() error { return s.onHost(q, edges, rowwise.Scatter.Add) }
	return perform(q, onHost, func(d *routine) {
		s, sums := s, s.Out.slice()
		if counts {
			s.Values.Formula, sums.length = formula.Formula{{Op: formula.Scalar, Type: dtype.Uint32, Bits: 1}}, 2*sums.length
		}
		var (
			n, places, t = s.Places.Shape.Size(), s.Out.Shape.Size(), s.Values.Formula.Type()
			searches     = edges.Buffer != nil
			slots        = sharedSumsBytes / t.Size()
			m, held      = s.Places.packed(s.Values.Inputs...), min(s.affordable(), scatteredPacks)
		)
		switch {
		case places > slots:
			// Neighbouring lanes then add to neighbouring places, if they can.
			slots, m = 0, s.Places.unpacked()
		case !searches:
			held = min(s.affordable(), scatteredPacks*m[1].width, dense.MaxElements)
		}
		m[1].width = min(m[1].width, held)
		l := newLaunch("scattering", "Accumulate", m[1].width, held/m[1].width, slots, arith.OneIf(places*scattering.Banks <= slots), arith.OneIf(searches), arith.OneIf(counts))
		l.of(s.Places.Formula.Type(), t).pass(n)
		l.passSlices(edges.slice(), sums)
		l.passFunc(s.Places.reader(m))
		l.passFunc(s.Values.reader(m))
		// Each block has work enough to repay its copy of the sums, and too little to overflow
		// a count. Shared memory lets fewer run at once than usual, and those suffice.
		most := arith.CeilDiv(d.resident(), 2)
		d.run(l, max(min(arith.CeilDiv(n, max(blockThreads*held, slots)), most), arith.CeilDiv(n, math.MaxInt32)))
	})
}

func (s Scatter) affordable() int {
	return min(affordable(s.Places.Formula), affordable(s.Values.Formula))
}

func (s Scatter) onHost(q *engine.Queue, edges Operand, run func(rowwise.Scatter) error) error {
	axes := merge(axesOf(s.Places.Shape, ^layout.Axes(0)), slices.Concat(s.Places.Inputs, s.Values.Inputs))
	work := newRowWork(s.Places, Rows{}, axes)
	native := &rowwise.Scatter{Values: newRowWork(s.Values, Rows{}, axes).sequence, Length: s.Out.Shape.Size()}
	for i, o := range s.Values.Inputs {
		work.bind(&native.Values.Inputs[i], o, axes, false)
	}
	work.bind(&native.Edges, edges, nil, false)
	work.bind(&native.Out, s.Out, nil, true)
	return work.run(q, func(places rowwise.Sequence) error {
		native.Places = places
		return run(*native)
	})
}

// reader is loader for a kernel that computes with the elements.
func (s Sequence) reader(m matrix) access {
	a := s.loader(m)
	a.words = false
	return a
}

func (s Sequence) variesAlong(axes []axis) bool {
	return slices.ContainsFunc(s.Inputs, func(o Operand) bool {
		return slices.ContainsFunc(axes, func(a axis) bool { return o.distance(a) != 0 })
	})
}
