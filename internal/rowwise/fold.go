package rowwise

import (
	"math"
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/simd"
	"github.com/anywarp/anywarp/internal/strip"
)

// A tile takes between these many lanes, if there are enough. With the least, the
// one fold that a section leaves for the next is under 1% of its elements.
const minLanes, maxLanes = 512, 4096

// An Operator is associative, and need not commute.
type Operator struct {
	Op       formula.Op    // Add, Mul, Minimum, Maximum, And, Or, Xor or Call
	Func     *formula.Func // what a Call calls
	Identity uint64
	Initial  uint64 // goes before each row in a reduction, and in an exclusive scan
}

// Scan sets each element of out, which has the sequence's shape, to the fold of
// its row as far as that element, or if exclusive, the one before.
func Scan(s Sequence, op Operator, isExclusive bool, out Output) error {
	return scan(s, op, isExclusive, out, false)
}

// ScanLanes is Scan of many sequences side by side, one for each index of the
// shape's last axis. Rows describes any one of them.
func ScanLanes(s Sequence, op Operator, isExclusive bool, out Output) error {
	return scan(s, op, isExclusive, out, true)
}

func scan(s Sequence, op Operator, isExclusive bool, out Output, hasLanes bool) error {
	m := exclusive
	if !isExclusive {
		m, op.Initial = inclusive, op.Identity
	}
	f, err := newFolder(s, op, m, hasLanes)
	if err != nil {
		return err
	}
	f.out = sink(out, s.Shape, f.in.formula.Type(), s.Formula.Type(), hasLanes)
	if f.out.plain != nil {
		if f.in, err = f.in.settle(f.out.plain); err != nil {
			return err
		}
	}
	return f.fold()
}

// Reduce sets each element of out, which has one axis, to the fold of a row.
func Reduce(s Sequence, op Operator, out Output) error {
	f, err := newFolder(s, op, totalOnly, false)
	if err != nil {
		return err
	}
	f.out = sink(out, []int{s.Rows.Count}, f.foldType, s.Formula.Type(), false)
	return f.fold()
}

// A folder cuts the lanes into bands, each band's steps into sections, and those
// into tiles. It folds the row that each section leaves unfinished, joins those
// folds into what each section starts from, and then does the sections for good.
type folder struct {
	team
	rows    *rows.Rows
	op      formula.Op
	mode    mode
	in, out *view

	foldType          dtype.Type
	loop, join        loop // over elements, and over folds
	identity, initial unsafe.Pointer

	lanes, bandLanes, bands int
	tileSteps, sections     int
	carries                 unsafe.Pointer // for each section of a band but its first
}

func newFolder(s Sequence, op Operator, m mode, hasLanes bool) (*folder, error) {
	t := s.Formula.Type()
	f := &folder{team: team{function: op.Func}, rows: &s.Rows, op: op.Op, mode: m, foldType: t, lanes: 1}
	if t == dtype.Float32 && op.Op == formula.Add {
		// However long a row is, its sums are then rounded about once.
		widen := func(bits uint64) uint64 { return math.Float64bits(float64(math.Float32frombits(uint32(bits)))) }
		f.foldType, op.Identity, op.Initial = dtype.Float64, widen(op.Identity), widen(op.Initial)
	}
	f.loop, f.join = loopOf(op.Op, t), loopOf(op.Op, f.foldType)
	if hasLanes {
		loops, err := simd.Active()
		if err != nil {
			return nil, err
		}
		t, f.lanes = f.foldType, s.Shape[len(s.Shape)-1]
		f.loop = laneLoop(loops.Kernel(op.Op, t), t.Size())
		f.join = f.loop
	}
	f.in = source(s, t, hasLanes)

	steps := stepsOf(f.rows)
	f.bandLanes = min(max(tileLen/steps, minLanes), maxLanes, f.lanes)
	f.bands, f.tileSteps = arith.CeilDiv(f.lanes, f.bandLanes), tileLen/f.bandLanes
	f.sections = arith.CeilDiv(steps, sectionTiles*f.tileSteps)
	f.identity, f.initial = f.repeated(op.Identity), f.repeated(op.Initial)
	f.carries = f.newFolds(f.lanes * (f.sections - 1))
	return f, nil
}

func (f *folder) newFolds(n int) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(make([]uint64, arith.CeilDiv(n*f.foldType.Size(), 8))))
}

func (f *folder) repeated(bits uint64) unsafe.Pointer {
	folds := f.newFolds(f.bandLanes)
	strip.Fill(folds, bits, f.foldType.Size(), f.bandLanes)
	return folds
}

// carry returns where the fold that a section starts from is kept.
func (f *folder) carry(band, section int) unsafe.Pointer {
	if section == 0 {
		return f.initial
	}
	return unsafe.Add(f.carries, ((section-1)*f.lanes+band*f.bandLanes)*f.foldType.Size())
}

func (f *folder) cut(section, tile int) cut {
	return cutAt(f.rows, (section*sectionTiles+tile)*f.tileSteps)
}

func (f *folder) newRun(band int, m mode, from, end unsafe.Pointer) *run {
	return &run{op: f.op, mode: m, lanes: min(f.bandLanes, f.lanes-band*f.bandLanes), from: from, end: end}
}

func (f *folder) fold() error {
	if f.sections > 1 {
		f.each(f.bands*(f.sections-1), func(w *worker, task int) { f.foldTail(w, task%f.bands, task/f.bands) })
		f.each(f.bands, f.joinTails)
	}
	f.each(f.bands*f.sections, func(w *worker, task int) { f.foldSection(w, task%f.bands, task/f.bands) })
	return f.err()
}

// foldTail leaves the next section the fold of this one's part of the row that they share.
func (f *folder) foldTail(w *worker, band, section int) {
	from, to := f.cut(section, 0), f.cut(section+1, 0)
	r := f.newRun(band, totalOnly, f.identity, unsafe.Pointer(&w.running))
	for first := max(from.position, f.rows.Start(to.row)); first < to.position; first += r.n {
		r.n = min(f.tileSteps, to.position-first)
		r.in = w.load(f.in, tile{first, first + r.n, band * f.bandLanes, r.lanes})
		f.loop(w, r)
		r.from = r.end
	}
	simd.Move(f.carry(band, section+1), r.from, r.lanes*f.foldType.Size())
}

func (f *folder) joinTails(w *worker, band int) {
	r := f.newRun(band, totalOnly, nil, nil)
	for section := range f.sections - 1 {
		r.n, r.from, r.in = 1, f.carry(band, section), f.carry(band, section+1)
		if f.cut(section, 0).row != f.cut(section+1, 0).row {
			r.from = f.initial
		}
		r.end = r.in
		f.join(w, r)
	}
}

func (f *folder) foldSection(w *worker, band, section int) {
	r := f.newRun(band, f.mode, f.carry(band, section), nil)
	from, last := f.cut(section, 0), f.cut(section+1, 0)
	// A reduction has no more use for the tail.
	for i := 1; from != last && (f.mode != totalOnly || from.row < last.row); i++ {
		to := f.cut(section, i)
		f.foldTile(w, r, band, from, to)
		from = to
	}
}

// foldTile goes on from r.from, and leaves it ready for the next tile.
func (f *folder) foldTile(w *worker, r *run, band int, from, to cut) {
	elements := tile{from.position, to.position, band * f.bandLanes, r.lanes}
	results := elements
	if f.mode == totalOnly {
		results = span(from.row, to.row)
	}
	in, out, bytes := w.load(f.in, elements), f.out.place(results, &w.out), r.lanes*f.in.size
	for row, position := from.row, from.position; row <= to.row; row++ {
		end, finishes := to.position, row < to.row
		r.end = unsafe.Pointer(&w.running)
		if finishes {
			end = f.rows.Start(row + 1)
		}
		if r.n = end - position; r.n > 0 { // or these might point beyond their arrays
			r.in = unsafe.Add(in, (position-from.position)*bytes)
			if f.mode != totalOnly {
				r.out = unsafe.Add(out, (position-from.position)*bytes)
			}
		}
		if finishes && f.mode == totalOnly {
			r.end = unsafe.Add(out, (row-from.row)*f.out.size)
		}
		f.loop(w, r)
		r.from, position = f.initial, end
	}
	r.from = r.end
	w.store(f.out, results)
}
