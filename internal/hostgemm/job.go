package hostgemm

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/gemm"
)

// A job is a product, or one group of it, and the way through it. Its units are
// every batch's first part of the depth, then every batch's second, and so on.
type job struct {
	block               // along the innermost batch axis
	outer   []batchAxis // the others, from the inside out
	batches int         // along all of them
	parts   int
	gap     int // in bytes
	factor  dtype.Type
	method  method
	most    extent
}

// A batchAxis has each operand's stride in bytes.
type batchAxis struct{ size, a, b, c int }

func newJob(p *Product, b block) job {
	size, sumSize := p.Type.Size(), gemm.SumType(p.Type).Size()
	j := job{block: b, batches: b.count, parts: p.Parts, gap: p.Gap * sumSize, factor: p.Type}
	var mirror bool
	left, right := p.A, p.B
	if j.method, mirror = choose(b, size); mirror {
		j.block, left, right = b.mirrored(), right, left
	}
	for i := len(p.Shape) - 5; i >= 0; i-- {
		j.outer = append(j.outer, batchAxis{p.Shape[i], left.Strides[i] * size, right.Strides[i] * size, p.C.Strides[i] * sumSize})
		j.batches *= p.Shape[i]
	}
	j.most = j.method.limits(j.extent, j.wideType().Size())
	return j
}

// wideType returns the type in which tiles compute.
func (j *job) wideType() dtype.Type {
	if j.factor == dtype.Float64 {
		return dtype.Float64
	}
	return dtype.Float32
}

func (j *job) totalCost() float64 { return float64(j.batches) * j.cost() }

func (j *job) all(w *worker) {
	j.some(w, interval{0, j.batches * j.parts}, interval{0, j.rows}, interval{0, j.columns})
}

func (j *job) some(w *worker, units, rows, columns interval) {
	w.job = j
	for done := 0; done < units.length; {
		b := j.units(units.first+done, units.length-done)
		w.multiply(b.someRows(rows.first, rows.length).someColumns(columns.first, columns.length))
		done += b.count
	}
}

// units returns as many units from the first on as make one block, up to n.
func (j *job) units(first, n int) block {
	b, part := j.block, first/j.batches
	outer, inner := first%j.batches/j.count, first%j.count
	b.count = min(n, j.most.count, j.count-inner)
	b.a, b.b, b.c = from(b.a, inner, 0, 0), from(b.b, inner, 0, 0), from(b.c, inner, 0, 0)
	for _, axis := range j.outer {
		i := outer % axis.size
		b.a.Data, b.b.Data, b.c.Data = unsafe.Add(b.a.Data, i*axis.a), unsafe.Add(b.b.Data, i*axis.b), unsafe.Add(b.c.Data, i*axis.c)
		outer /= axis.size
	}
	b.c.Data = unsafe.Add(b.c.Data, part*j.gap)
	depth := share(part, j.parts, j.depth, depthStep)
	return b.someDepth(depth.first, depth.length)
}

type interval struct{ first, length int }

// share returns one of n nearly equal pieces of a length, which meet at multiples of step.
func share(i, n, length, step int) interval {
	steps := int64(arith.CeilDiv(length, step))
	start := func(i int) int { return min(int(int64(i)*steps/int64(n))*step, length) }
	return interval{start(i), start(i+1) - start(i)}
}
