package primitive

import (
	"errors"
	"fmt"
	"math"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/gemm"
)

// checkLibrary says why the vendor's library cannot do the problem. It needs no buffers.
func (m *multiplication) checkLibrary(q *engine.Queue) error {
	sums := *m.output()
	if !m.problem.Plain || !m.libraryWrites(&sums) {
		sums = m.contiguous(m.sumType())
	}
	p, err := m.forLibrary(&sums)
	if err != nil {
		return err
	}
	return q.CheckLibrary(p)
}

// byLibrary chooses again if the library fails, since only a call shows for certain that it has code for the GPU.
func (m *multiplication) byLibrary(q *engine.Queue) error {
	var refusal error
	err := m.sumThenFinish(q, 1, m.libraryWrites, func(sums Operand) error {
		var p backend.Product
		if p, refusal = m.forLibrary(&sums); refusal == nil {
			refusal = q.Multiply(p, m.B.place(), m.A.place(), sums.place())
		}
		return refusal
	})
	if refusal == nil {
		return err
	}
	plan, err := gemm.Choose(q.Device().Info(), m.problem, m.Using, func() error { return refusal })
	if err != nil {
		return err
	}
	return m.run(q, plan)
}

// forLibrary describes the product in BLAS's terms, whose columns are our rows: the
// transpose of A B is that of B, times that of A.
func (m *multiplication) forLibrary(sums *Operand) (backend.Product, error) {
	p := backend.Product{Batches: m.problem.Batches, M: m.problem.Columns, N: m.problem.Rows, K: m.problem.Depth, TF32: m.problem.TF32}
	depth := []axis{m.depth}
	var okA, okB, okC bool
	p.A, okA = m.matrix(&m.B, m.columns, depth)
	p.B, okB = m.matrix(&m.A, depth, m.rows)
	p.C, okC = m.matrix(sums, m.columns, m.rows)
	switch {
	case m.isGrouped():
		return p, errors.New("a vendor's library is not used for grouped products")
	case min(p.Batches, p.M, p.N, p.K) == 0 || max(p.Batches, p.M, p.N, p.K) > math.MaxInt32:
		return p, fmt.Errorf("a vendor's library takes sizes from 1 to %d, and not %d products of (%d, %d) by (%[4]d, %d)", math.MaxInt32, p.Batches, p.N, p.K, p.M)
	case !okA || !okB || !okC:
		return p, errors.New("a vendor's library needs matrices whose rows or columns are contiguous, " +
			"in batches that lie evenly apart, and nothing reversed; copy the factors first")
	}
	return p, nil
}

func (m *multiplication) libraryWrites(out *Operand) bool {
	matrix, ok := m.matrix(out, m.columns, m.rows)
	return ok && !matrix.Transposed
}

// matrix describes an operand whose columns, in BLAS's terms, run down some axes, if BLAS can.
func (m *multiplication) matrix(o *Operand, down, across []axis) (matrix backend.Matrix, ok bool) {
	const bufferAlignment = 256
	matrix.Type = o.Type
	if matrix.Lead, ok = o.lead(down, across); !ok {
		matrix.Transposed = true
		matrix.Lead, ok = o.lead(across, down)
	}
	stride, even := o.stride(m.batches)
	starts := (o.Offset|stride)*o.Type.Size() | bufferAlignment
	matrix.Stride, matrix.Alignment = stride, starts&-starts
	return matrix, ok && even && stride >= 0
}

// lead returns the step between runs along some axes, if they are contiguous and do not overlap.
func (o *Operand) lead(run, others []axis) (lead int, ok bool) {
	step, evenRun := o.stride(run)
	lead, evenOthers := o.stride(others)
	length := sizeOf(run)
	if sizeOf(others) == 1 {
		lead = length
	}
	return lead, evenRun && evenOthers && (step == 1 || length == 1) && length <= lead && lead <= math.MaxInt32
}

// place returns the bytes from the first element to the last.
func (o *Operand) place() engine.Place {
	first, last := o.Extent()
	return engine.Place{Buffer: o.Buffer, Offset: first * o.Type.Size(), Size: (last - first + 1) * o.Type.Size()}
}
