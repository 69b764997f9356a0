package primitive

import (
	"math"
	"slices"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/record"
	"github.com/anywarp/anywarp/internal/strip"
)

const (
	// stepBytes is how much of the lead operand a thread has in flight at once.
	stepBytes = 64
	// smallMatrix is as many elements as one block reads in such a step.
	smallMatrix = blockThreads * stepBytes / 4
	// teamsAcross interleaved teams read whole cache lines.
	teamsAcross = 32
)

// Reduce folds a formula of the first operands along some axes, into the last
// operand. That is not empty, has stride 0 along those axes, and overlaps no input.
func Reduce(q *engine.Queue, f formula.Formula, r formula.Reduction, along layout.Axes, operands []Operand) error {
	out := &operands[len(operands)-1]
	lead := heaviest(operands[:max(len(operands)-1, 1)])
	kept := axesOf(out.Shape, ^along)
	reduced := appendAxes(kept[len(kept):], out.Shape, along)
	kept = merge(inMemoryOrder(slices.Clip(kept), lead), operands)
	if !r.FindsIndex() { // whose result counts in the order that the user gave
		reduced = inMemoryOrder(reduced, lead)
	}
	reduced = merge(reduced, operands)

	if record.On() {
		plan := planReduction(f, r, kept, reduced, lead, operands)
		if err := plan.record(); err != nil {
			return err
		}
	}
	if q.Device().Info().Native {
		f, outType := slices.Clone(f), out.Type
		return runOnHost(q, operands, slices.Concat(kept, reduced), func(inputs []strip.Operand, out strip.Operand) error {
			out.Strides = out.Strides[:len(kept)]
			return strip.Reduce(f, r, sizesOf(kept), sizesOf(reduced), inputs, out, outType)
		})
	}
	plan := planReduction(f, r, kept, reduced, lead, operands)
	return plan.run(q)
}

// chooseTeam shares out the matrix so that neighbouring threads read
// neighbouring memory of the lead operand, and sets the matrix's packs.
func chooseTeam(m *matrix, lead *Operand, affordable int) dense.Team {
	kept, reduced := m[0].axes, m[1].axes
	rows, columns := sizeOf(kept), sizeOf(reduced)
	size := lead.Type.Size()
	team := dense.Team{Interleaved: runsDownColumns(lead, kept, reduced)}

	if team.Interleaved {
		m.pack(0, min(packBytes/size, dense.MaxRowPack, affordable), lead)
	} else {
		m.pack(1, min(packBytes/size, affordable), lead)
	}
	team.RowPack, team.Width = max(m[0].width, 1), max(m[1].width, 1)
	pack := team.RowPack * team.Width
	team.Packs = max(min(stepBytes/max(size, 4), 8*pack, affordable)/pack, 1)
	// Short rows cannot fill several packs. Nor does a small matrix need them: it
	// is done sooner by more threads, and the simpler kernel compiles faster.
	if columns < team.Packs*team.Width || rows*columns <= smallMatrix {
		team.Packs = 1
	}

	// Team sizes go up in fours, so that few sizes of input need a new kernel.
	steps := columns / (team.Packs * team.Width)
	team.Members = 1
	switch {
	case !team.Interleaved:
		for team.Members*4 <= min(steps, blockThreads) {
			team.Members *= 4
		}
	case steps >= 16:
		// Threads that there are no rows for become members.
		for team.Members = blockThreads / teamsAcross; blockThreads/team.Members >= 2*ceilDiv(rows, team.RowPack); {
			team.Members *= 2
		}
	}
	return team
}

func runsDownColumns(o *Operand, kept, reduced []axis) bool {
	down, across := o.nearest(kept), o.nearest(reduced)
	return down >= 0 && (across < 0 || o.distance(kept[down]) < o.distance(reduced[across]))
}

// A reduction is all that is chosen about one without knowing the device. That
// leaves only how many blocks share each row.
type reduction struct {
	matrix
	formula  formula.Formula
	kind     formula.Reduction
	operands []Operand
	team     dense.Team

	rows, columns, rowBlocks, partialBytes int
}

func planReduction(f formula.Formula, kind formula.Reduction, kept, reduced []axis, lead *Operand, operands []Operand) (r reduction) {
	r.matrix[0].axes, r.matrix[1].axes, r.formula, r.kind, r.operands = kept, reduced, f, kind, operands
	r.team = chooseTeam(&r.matrix, lead, affordable(r.formula))
	r.rows, r.columns = sizeOf(r.matrix[0].axes), sizeOf(r.matrix[1].axes)
	r.rowBlocks = ceilDiv(r.rows, blockThreads/r.team.Members*r.team.RowPack)
	r.partialBytes = r.formula.Type().Size()
	if r.kind.FindsIndex() {
		r.partialBytes = 16 // a dense.Found
	}
	return r
}

// splits returns how many blocks should share each row, on a device that has room for so many.
func (r *reduction) splits(resident int) int {
	// Each split has two steps of work at least, and its partial result takes
	// under one percent of what it reads.
	least := max(2*r.team.Members*r.team.Packs*r.team.Width, 128*r.partialBytes/r.operands[0].Type.Size())
	return max(min(min(resident, engine.CounterCount)/r.rowBlocks, r.columns/least), 1)
}

func (r *reduction) run(q *engine.Queue) error {
	// Half the device's threads saturate its memory, and that many stay resident
	// even with many registers each, so there is no second, thin wave of blocks.
	info := q.Device().Info()
	splits := r.splits(info.Units * info.UnitThreads / blockThreads / 2)

	var partials, arrivals *engine.Buffer
	if splits > 1 {
		var err error
		if partials, err = q.Alloc(splits * r.rows * r.partialBytes); err != nil {
			return err
		}
		defer partials.Free()
		if arrivals, err = arrivalCounts(q, r.formula, r.rowBlocks); err != nil {
			return err
		}
		defer arrivals.Free()
	}
	return r.launch(splits, partials, arrivals).run(q)
}

// record notes the kernels of the smallest device and the largest. Any other uses one of the two.
func (r *reduction) record() error {
	if err := r.launch(r.splits(1), nil, nil).record(); err != nil {
		return err
	}
	return r.launch(r.splits(math.MaxInt), nil, nil).record()
}

func (r *reduction) launch(splits int, partials, arrivals *engine.Buffer) *launch {
	kernel, team := r.kind, &r.team
	if kernel == formula.Mean {
		kernel = formula.Sum
	}
	l := newLaunch("dense", kernel.String(), team.Width, team.Packs, team.Members, team.RowPack, oneIf(team.Interleaved), oneIf(splits > 1))
	l.grid = [3]int{r.rowBlocks, splits, 1}
	l.pass(r.rows, r.columns, splits)
	l.passSlices(slice{buffer: partials, length: splits * r.rows}, slice{buffer: arrivals, length: r.rowBlocks})
	finish := finishing(r.kind, r.formula.Type(), r.operands[len(r.operands)-1].Type, r.columns)
	return l.connect(&r.matrix, &matrix{r.matrix[0]}, r.formula, finish, r.operands)
}

// arrivalCounts returns zeroed counters for the caller to free. Normally they
// are the queue's own, which cost nothing and outlive that. A user's function
// can fault, though, and would leave those dirty.
func arrivalCounts(q *engine.Queue, f formula.Formula, n int) (*engine.Buffer, error) {
	if !slices.ContainsFunc(f, func(step formula.Step) bool { return step.Op == formula.Call }) {
		return q.Counters()
	}
	counts, err := q.Alloc(4 * n)
	if err != nil {
		return nil, err
	}
	return counts, q.Zero(counts, 0, counts.Size())
}

// finishing returns the formula that takes a row's total to what is stored.
func finishing(r formula.Reduction, total, out dtype.Type, count int) formula.Formula {
	if r.FindsIndex() {
		return unchanged[out]
	}
	f := slices.Clip(unchanged[total])
	if r == formula.Mean {
		bits := math.Float64bits(float64(count))
		if total == dtype.Float32 {
			bits = uint64(math.Float32bits(float32(count)))
		}
		f = append(f, formula.Step{Op: formula.Scalar, Type: total, Bits: bits}, formula.Step{Op: formula.Div, Type: total, Args: [3]int{0, 1}})
	}
	if out != total {
		f = append(f, formula.Step{Op: formula.Cast, Type: out, Args: [3]int{len(f) - 1}})
	}
	return f
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
