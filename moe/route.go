package moe

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
	"github.com/anywarp/anywarp/linalg"
)

// A Routing says how a token's logits choose its experts.
type Routing struct {
	K           int  // experts for each token
	Sigmoid     bool // a weight is the sigmoid of its logit, and not its share of a softmax over all
	Renormalize bool // a token's K weights are divided by their sum
}

// Route takes logits of shape (tokens, experts), and returns each token's K experts
// and their weights, the heaviest first. A tie goes to the lower id.
func Route(logits array.Operand[float32], r Routing) (ids *array.Array[int32], weights *array.Array[float32], err error) {
	if ids, weights, err = r.route(array.Cast[float32](logits)); err != nil {
		return typed.FailedArray[int32](err), typed.FailedArray[float32](err), err
	}
	return ids, weights, nil
}

func (r Routing) route(given array.Expr[float32]) (ids *array.Array[int32], weights *array.Array[float32], err error) {
	w := &try.Scope{Queue: given.Queue()}
	defer w.End(&err)
	try.Must(given.Err())
	if shape := given.Shape(); len(shape) != 2 {
		try.Fail("the logits have shape %v; give (tokens, experts)", layout.Shape(shape))
	} else if r.K < 1 || r.K > shape[1] {
		try.Fail("K is %d, and there are %d experts; give from 1 to that many", r.K, shape[1])
	}
	// Weights rise with logits, but may round to one value where those differ. So the logits choose.
	logits := try.Stored(w, given)
	top, places, err := array.TopK(logits, r.K, -1)
	try.Must(err)
	w.Defer(top.Free)
	w.Defer(places.Free)
	try.Must(array.Assign(array.Cast[int32](places).ToNew(&ids), r.weigh(logits, top).ToNew(&weights)))
	return ids, weights, nil
}

// weigh works in logarithms, so that weights too small for a float32 still renormalise.
func (r Routing) weigh(logits, top *array.Array[float32]) array.Expr[float32] {
	logs := array.Cast[float32](top)
	if r.Sigmoid {
		logs = array.LogAddExp(top.Neg(), array.Scalar[float32](0)).Neg()
	}
	switch {
	case r.Renormalize:
		return array.Softmax(logs, -1)
	case r.Sigmoid:
		return array.Exp(logs)
	}
	best := top.Slice(":, :1")
	return array.Exp(top.Sub(best)).Div(array.Exp(logits.Sub(best)).Sum(-1).KeepDims())
}

// Logits returns x, of shape (tokens, hidden), times the router in the file. The first call copies
// that to the device, and may wait for the layer's queue.
func (l *Layer) Logits(x array.Operand[float32]) (logits array.Expr[float32]) {
	err := l.perform(nil, func(w *task) {
		rows := l.rowsOf(x)
		if l.router == nil {
			try.Must(engine.RefuseInCapture("load a layer's router", "call Logits once before the capture"))
			m := try.Get(l.model.file.Router(l.index))
			values := make([]float32, m.Rows*m.Columns)
			try.Must(guarded(func() { m.Format.Dequantise(values, m.Data) }))
			l.router = try.Get(array.From(w.Queue, values, m.Rows, m.Columns))
		}
		logits = linalg.MatMul(rows, l.router.Transpose())
	})
	if err != nil {
		return typed.FailedExpr[float32](err)
	}
	return logits
}
