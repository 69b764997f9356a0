// Package hostgemm multiplies matrices on the host.
//
// The result is cut into tasks that share nothing, so no core waits for another.
// A task goes through its factors in blocks that fit the caches, brings each
// into the form that package simd's tiles need unless it has that already, and
// covers the block's part of the result with tiles.
//
// Which terms are added together, and in what order, depends only on shapes and
// strides. So a product has the same bits however many cores share it.
package hostgemm

import (
	"runtime"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/simd"
	"github.com/anywarp/anywarp/internal/strip"
)

// A Product sets C to A times B.
type Product struct {
	Type dtype.Type // of A and B; C's is its gemm.SumType
	// Shape is (batches..., rows, columns, depth), of which only depth may be 0.
	Shape []int
	// Each operand has a stride for every axis. C overlaps neither factor, and its
	// columns are adjacent, or its rows if it has only one column.
	A, B, C strip.Operand
	// Splits, if not nil, holds where each group of rows starts, and where the last
	// ends. The groups are then the one batch axis, along which only B moves.
	Splits []int32
	// Parts is how many pieces the depth is cut into, at most what the function
	// Parts returned. Each one's sums go to a copy of C, Gap elements after the last.
	Parts, Gap int
}

// Multiply computes a product on all cores.
func Multiply(p Product) error {
	loops, err := simd.Active()
	if err != nil {
		return err
	}
	return multiplyWith(loops, runtime.GOMAXPROCS(0), p)
}

func multiplyWith(loops *simd.Set, cores int, p Product) error {
	if p.Splits != nil {
		return multiplyGroups(loops, cores, &p)
	}
	j := newJob(&p, p.block())
	cores = worth(j.totalCost(), cores)
	run(loops, cores, j.cut(cores))
	return nil
}

// Parts returns how many pieces of the depth keep a large machine busy, when the
// result is too small to. It needs neither C nor addresses, and the same answer
// on every machine keeps the bits the same.
func Parts(p Product) int {
	const enoughTasks = 32
	p.C = strip.Operand{Strides: make([]int, len(p.Shape))}
	j := newJob(&p, p.block())
	least := j.method.leastTask()
	tasks := j.batches * arith.CeilDiv(j.rows, least.rows) * arith.CeilDiv(j.columns, least.columns)
	return worth(j.totalCost(), min(enoughTasks/tasks, j.depth/least.depth))
}

// block returns the matrices along the innermost batch axis, at the start of the others.
func (p *Product) block() block {
	rows := len(p.Shape) - 3
	columns, depth := rows+1, rows+2
	matrices := func(o strip.Operand, t dtype.Type, down, across int) simd.Matrix {
		m := simd.Matrix{Data: o.Data, Row: o.Strides[down] * t.Size(), Column: o.Strides[across] * t.Size()}
		if rows > 0 {
			m.Next = o.Strides[rows-1] * t.Size()
		}
		return m
	}
	b := block{
		a: matrices(p.A, p.Type, rows, depth), b: matrices(p.B, p.Type, depth, columns),
		c:      matrices(p.C, gemm.SumType(p.Type), rows, columns),
		extent: extent{1, p.Shape[rows], p.Shape[columns], p.Shape[depth]},
	}
	if rows > 0 {
		b.count = p.Shape[rows-1]
	}
	return b
}
