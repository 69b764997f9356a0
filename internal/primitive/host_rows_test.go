package primitive

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend/host"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/layout"
)

// A hostRig moves slices to and from a queue on the host.
type hostRig struct {
	*testing.T
	q *engine.Queue
}

func newHostRig(t *testing.T) hostRig {
	h := hostRig{T: t}
	devices, err := host.Devices()
	h.ok(err)
	h.q, err = engine.NewDevice(devices[0], "host").NewQueue()
	h.ok(err)
	t.Cleanup(func() { h.ok(h.q.Close()) })
	return h
}

func (h hostRig) ok(err error) {
	if h.Helper(); err != nil {
		h.Fatal(err)
	}
}

func rawBytes[E any](s []E) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

// onHost returns an operand that starts one element into its buffer.
func onHost[E any](h hostRig, data ...E) Operand {
	o := Operand{Type: dtype.For[E](), Layout: layout.Contiguous(layout.Shape{len(data)})}
	buffer, err := h.q.Alloc((1 + len(data)) * o.Type.Size())
	h.ok(err)
	h.ok(h.q.Write(buffer, o.Type.Size(), rawBytes(data)))
	o.Buffer, o.Offset = buffer, 1
	return o
}

func holds[E comparable](h hostRig, o Operand, want ...E) {
	h.Helper()
	got := make([]E, len(want))
	if h.ok(h.q.Read(rawBytes(got), o.Buffer, o.Type.Size())); !slices.Equal(got, want) {
		h.Errorf("got %v, want %v", got, want)
	}
}

var int32Sum = Operator{Initial: 100, Formula: formula.Formula{
	{Op: formula.Input, Type: dtype.Int32}, {Op: formula.Input, Type: dtype.Int32, Args: [3]int{1}}, {Op: formula.Add, Type: dtype.Int32, Args: [3]int{0, 1}},
}}

func TestRaggedRowsOnHost(t *testing.T) {
	h := newHostRig(t)
	s, r := sequenceOf(onHost[int32](h, 3, 1, 9, -4, 9)), Rows{Count: 4, Splits: onHost[int32](h, 0, 2, 2, 5, 5)}
	keys, indexes, totals := onHost(h, make([]int32, 5)...), onHost(h, make([]int32, 5)...), onHost(h, make([]float64, 4)...)

	h.ok(Scan(h.q, s, r, int32Sum, true, keys))
	holds[int32](h, keys, 100, 103, 100, 109, 105)
	h.ok(ReduceRows(h.q, s, r, int32Sum, totals))
	holds[float64](h, totals, 104, 100, 114, 100)
	h.ok(Sort(h.q, s, r, Order{Descending: true}, keys, indexes))
	holds[int32](h, keys, 3, 1, 9, 9, -4)
	holds[int32](h, indexes, 0, 1, 2, 4, 3)

	h.ok(ReduceRows(h.q, sequenceOf(onHost[int32](h)), Rows{Count: 4, Splits: onHost(h, make([]int32, 5)...)}, int32Sum, totals))
	holds[float64](h, totals, 100, 100, 100, 100)
}

func TestScanOfColumnsOfOneOnHost(t *testing.T) {
	h := newHostRig(t)
	in, out := onHost(h, make([]int32, fewLanes)...), onHost(h, make([]int32, fewLanes)...)
	in.Shape, in.Strides = layout.Shape{fewLanes, 1}, []int{1, fewLanes}
	out.Layout = in.Layout
	h.ok(Scan(h.q, sequenceOf(in), Rows{Count: fewLanes, Length: 1}, int32Sum, true, out))
	holds(h, out, slices.Repeat([]int32{100}, fewLanes)...)
}

func TestScratchOfSortsOnHost(t *testing.T) {
	const n = 1 << 14
	h := newHostRig(t)
	in, keys := onHost(h, make([]float32, n)...), onHost(h, make([]float32, n)...)
	narrow, wide := onHost(h, make([]int32, n)...), onHost(h, make([]int64, n)...)
	for _, out := range [][2]Operand{{keys, {}}, {keys, narrow}, {keys, wide}, {{}, wide}} {
		h.q.Device().ResetPeak()
		h.ok(Sort(h.q, sequenceOf(in), Rows{Count: 1, Length: n}, Order{}, out[0], out[1]))
		stats, data := h.q.Device().Stats(), int64(n*(in.Type.Size()+out[1].Type.Size()))
		if scratch := stats.Peak - stats.InUse; scratch == 0 || scratch > data*11/10 {
			t.Errorf("%v keys and %v indexes took %d bytes of scratch for %d of data", out[0].Type, out[1].Type, scratch, data)
		}
	}
}
