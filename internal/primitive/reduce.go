package primitive

import (
	"math"
	"slices"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/layout"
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
	kept := merge(inMemoryOrder(axesOf(out.Shape, ^along), lead), operands)
	reduced := axesOf(out.Shape, along)
	if !r.FindsIndex() { // whose result counts in the order that the user gave
		reduced = inMemoryOrder(reduced, lead)
	}
	reduced = merge(reduced, operands)

	if q.Device().Info().Native {
		f, outType := slices.Clone(f), out.Type
		return runOnHost(q, operands, slices.Concat(kept, reduced), func(inputs []strip.Operand, out strip.Operand) error {
			out.Strides = out.Strides[:len(kept)]
			return strip.Reduce(f, r, sizesOf(kept), sizesOf(reduced), inputs, out, outType)
		})
	}
	m := &matrix{{axes: kept}, {axes: reduced}}
	return launchReduction(q, f, r, m, chooseTeam(m, lead, affordable(f)), operands)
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

// chooseSplits returns how many blocks should share each row.
func chooseSplits(info *backend.Info, team dense.Team, rowBlocks, columns, partialBytes, elementBytes int) int {
	// Half the device's threads saturate its memory, and that many stay resident
	// even with many registers each, so there is no second, thin wave of blocks.
	resident := min(info.Units*info.UnitThreads/blockThreads/2, engine.CounterCount)
	// Each split has two steps of work at least, and its partial result takes
	// under one percent of what it reads.
	least := max(2*team.Members*team.Packs*team.Width, 128*partialBytes/elementBytes)
	return max(min(resident/rowBlocks, columns/least), 1)
}

func launchReduction(q *engine.Queue, f formula.Formula, r formula.Reduction, m *matrix, team dense.Team, operands []Operand) error {
	rows, columns := sizeOf(m[0].axes), sizeOf(m[1].axes)
	partialBytes := f.Type().Size()
	if r.FindsIndex() {
		partialBytes = 16 // a dense.Found
	}
	rowBlocks := ceilDiv(rows, blockThreads/team.Members*team.RowPack)
	splits := chooseSplits(q.Device().Info(), team, rowBlocks, columns, partialBytes, operands[0].Type.Size())

	var partials, arrivals *engine.Buffer
	if splits > 1 {
		var err error
		if partials, err = q.Alloc(splits * rows * partialBytes); err != nil {
			return err
		}
		defer partials.Free()
		if arrivals, err = arrivalCounts(q, f, rowBlocks); err != nil {
			return err
		}
		defer arrivals.Free()
	}
	kernel := r
	if r == formula.Mean {
		kernel = formula.Sum
	}
	l := newLaunch(kernel.String(), team.Width, team.Packs, team.Members, team.RowPack, oneIf(team.Interleaved), oneIf(splits > 1))
	l.pass(rows, columns, splits)
	l.passSlice(partials, splits*rows)
	l.passSlice(arrivals, rowBlocks)
	finish := finishing(r, f.Type(), operands[len(operands)-1].Type, columns)
	return l.run(q, [3]int{rowBlocks, splits, 1}, m, &matrix{m[0]}, f, finish, operands)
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
