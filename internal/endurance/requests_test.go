//go:build thorough

package endurance_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/endurance"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/linalg"
	"github.com/anywarp/anywarp/ragged"
)

func open(t *testing.T, filter string) *device.Queue {
	t.Helper()
	q, err := device.Open(filter)
	if errors.Is(err, device.ErrNoDevice) {
		t.Skip(err)
	}
	check.OK(t, err)
	return q
}

// A request does some work on x, which counts from 0 to n-1, and checks the answer.
type request func(q *device.Queue, x *array.Array[int32], n int32) error

var requests = []request{reduce, sortAndScan, multiply, sumRows, replay, download, shareWithChild, fault, giveUp}

// serve runs one request on a queue of its own. The number picks the request, its
// size, and now and then a queue that is left to the garbage collector.
func serve(parent *device.Queue, number int) (err error) {
	var q *device.Queue
	if number%101 == 0 {
		q, err = device.Open(parent.Device().Filter)
	} else if q, err = parent.Child(); err == nil {
		defer func() { err = cmp.Or(err, q.Close()) }()
	}
	if err != nil {
		return err
	}
	n := int32(64) << (number % 10)
	x, err := array.Arange(q, 0, n, 1).Eval()
	if err != nil {
		return err
	}
	return requests[number%len(requests)](q, x, n)
}

func expect[T array.Element](x array.Operand[T], want ...T) error {
	got, err := x.ToSlice()
	if err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return err
}

func reduce(_ *device.Queue, x *array.Array[int32], n int32) error {
	return expect(x.MulScalar(2).AddScalar(1).Sum(), n*n)
}

func sortAndScan(_ *device.Queue, x *array.Array[int32], _ int32) error {
	return expect(array.CumSum(array.Sort(x.Flip(), 0), 0).Slice("3:5"), 6, 10)
}

func multiply(_ *device.Queue, x *array.Array[int32], n int32) error {
	m := array.Cast[float32](x.ModScalar(2)).Reshape(-1, 32)
	return expect(linalg.MatMul(m.Transpose(), m).Slice("1, :2"), 0, float32(n/32))
}

func sumRows(q *device.Queue, x *array.Array[int32], n int32) error {
	splits, err := array.From(q, []int32{0, 3, 3, n})
	if err != nil {
		return err
	}
	shape, err := ragged.NewShape(splits)
	return cmp.Or(err, expect(ragged.New(shape, x).Sum(), 3, 0, n*(n-1)/2-3))
}

func replay(q *device.Queue, x *array.Array[int32], n int32) error {
	loop, err := q.Capture(func() error { return x.AddScalar(1).Into(x) })
	if err != nil {
		return err
	}
	defer loop.Free()
	return cmp.Or(loop.Replay(4), expect(x.Max(), n+4))
}

func download(q *device.Queue, x *array.Array[int32], n int32) error {
	pinned, err := device.NewPinned[int32](q, 1)
	if err != nil {
		return err
	}
	defer pinned.Free()
	if err := cmp.Or(x.Max().Download(pinned), q.Wait()); err != nil || pinned.Elements()[0] == n-1 {
		return err
	}
	return fmt.Errorf("downloaded %d, want %d", pinned.Elements()[0], n-1)
}

func shareWithChild(q *device.Queue, x *array.Array[int32], n int32) error {
	other, err := q.Child()
	if err != nil {
		return err
	}
	if err := x.On(other).Neg().Into(x); err != nil {
		return err
	}
	done, err := other.Record()
	if err != nil {
		return err
	}
	return cmp.Or(q.After(done), expect(x.Min(), 1-n))
}

func fault(q *device.Queue, x *array.Array[int32], n int32) error {
	mark, err := kernel.New(endurance.Mark)
	if err != nil {
		return err
	}
	if err := cmp.Or(mark.Launch(q, kernel.Over(1), x, int(n)), q.Wait()); !errors.Is(err, device.ErrFault) {
		return fmt.Errorf("an index out of range gave no fault, but: %w", err)
	}
	return nil
}

func giveUp(q *device.Queue, x *array.Array[int32], n int32) error {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if err := expect(x.On(q.WithContext(ctx)).Max(), n-1); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
