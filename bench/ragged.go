package main

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/ragged"
)

type tensor = ragged.Tensor[float32]

func (l layout) sum(w *workload) job {
	a, splits := w.coarse(), l.splits(w.elements())
	return overRows(w, a, splits, func(x *tensor) floats { return x.Sum() }, production[float32]{
		verify: rowSums(a.values, splits),
		bytes:  a.bytes() + 8*len(splits),
	})
}

func (l layout) scan(w *workload) job {
	a, splits := w.coarse(), l.splits(w.elements())
	return overRows(w, a, splits, func(x *tensor) floats { return x.CumSum().Values() }, production[float32]{
		verify: runningSums(a.values, splits),
		bytes:  2*a.bytes() + 4*len(splits),
	})
}

func (l layout) sort(w *workload) job {
	a, splits := w.vector("a"), l.splits(w.elements())
	return overRows(w, a, splits, func(x *tensor) floats { return x.Sort().Values() }, production[float32]{
		verify: sortedRows(a.values, splits, w.elements()),
		bytes:  2*a.bytes() + 4*len(splits),
		kept:   a.bytes(),
	})
}

// overRows completes a production with a formula over an input cut into rows.
// The shape is made before the clock starts, as the peers' offsets and keys are.
func overRows(w *workload, a input, splits []int32, formula func(*tensor) floats, p production[float32]) job {
	uploaded, _ := array.From(w.queue, splits) // it carries the error
	shape, err := ragged.NewShape(uploaded)
	uploaded.Free()
	if err != nil {
		return job{check: func() error { return err }}
	}
	x := ragged.New(shape, a.array)
	p.make = func() (*array.Array[float32], error) { return formula(x).Eval() }
	j := p.job(w)
	j.free = shape.Free
	return j
}
