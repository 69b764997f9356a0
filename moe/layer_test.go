package moe_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
	"github.com/anywarp/anywarp/moe"
)

var both, simulator = []string{"host", "sim32"}, []string{"sim32"}

func (f *fixture) child() *device.Queue {
	q, err := f.q.Child()
	check.OK(f, err)
	return q
}

func TestPlaceInFullMemory(t *testing.T) {
	onDevices(t, simulator, func(f *fixture) {
		check.OK(f, f.layer.Place(1))
		check.OK(f, f.q.SetMemoryLimit(2<<20))
		var ballast []*array.Array[uint8]
		for size := 1 << 20; size > 0; size /= 8 {
			for a, err := array.Empty[uint8](f.q, size); err == nil; a, err = array.Empty[uint8](f.q, size) {
				ballast = append(ballast, a)
			}
		}
		check.OK(f, f.layer.Place(2))
		f.expectPlaced(2)
		if err := f.layer.Place(0, 1, 3); !errors.Is(err, device.ErrOutOfMemory) {
			f.Errorf("with no room, the error is %v", err)
		}
		f.expectPlaced()
		runtime.KeepAlive(ballast)
		check.OK(f, f.q.SetMemoryLimit(0))
		f.works()
	})
}

func TestCallsReturnWhilePlaceWaits(t *testing.T) {
	onDevices(t, simulator, func(f *fixture) {
		check.OK(f, f.layer.Place(1))
		r, placed := f.request(f.child(), 0), make(chan error)
		release := check.Hold(f, f.q, f.request(f.q, 0).x)
		go func() { placed <- f.layer.Place(2) }()
		for len(f.layer.Placed()) > 0 {
			runtime.Gosched()
		}
		y, err := f.layer.Apply(r.x, r.ids, r.weights)
		f.layer.Free()
		release()
		check.OK(f, err)
		f.expect(y, r.want)
		if err := <-placed; !errors.Is(err, device.ErrFreed) {
			f.Errorf("placing on a layer that was freed meanwhile gives %v", err)
		}
	})
}

func TestFileCutShortIsAnError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be cut short")
	}
	onDevices(t, both, func(f *fixture) {
		check.OK(f, os.Truncate(f.path, 0))
		r := f.request(f.q, 0)
		check.Fails(f, f.layer.Logits(r.x).Err(), "cut short")
		y, err := f.layer.Apply(r.x, r.ids, r.weights)
		check.OK(f, err)
		_, err = y.ToSlice()
		check.Fails(f, err, "layer 0 on the CPU", "cut short")
		if f.q.Device().Backend != "host" {
			check.Fails(f, f.layer.Place(1), "cut short")
		}
	})
}

// Half of the requests leave while the CPU still has their deferred experts.
func TestRequestsComeAndGo(t *testing.T) {
	onDevices(t, both, func(f *fixture) {
		var requests sync.WaitGroup
		for i := range 16 {
			requests.Go(func() {
				ctx, cancel := context.WithCancel(f.Context())
				defer cancel()
				q := f.child().WithContext(ctx)
				defer q.Close()
				r := f.request(q, uint64(i))
				now, later, err := f.layer.ApplyDeferring(r.x, r.ids, r.weights, 1)
				if check.OK(f, err); i%2 == 0 {
					f.expect(now.Add(later), r.want)
				} else {
					cancel()
				}
			})
			check.OK(f, f.layer.Place(i%expertCount))
		}
		requests.Wait()
		f.works()
	})
}

func TestCapturedLayerReplays(t *testing.T) {
	onDevices(t, simulator, func(f *fixture) {
		check.OK(f, f.layer.Place(0, 1, 2, 3))
		q := f.child()
		x := f.request(q, 0).x
		var ids *array.Array[int32]
		var weights, y floats
		body := func() (err error) {
			ids, weights, _ = moe.Route(f.layer.Logits(x), moe.Routing{K: chosen})
			y, err = f.layer.Apply(x, ids, weights)
			return err
		}
		_, err := q.Capture(body)
		check.Fails(f, err, "call Logits once before")
		_, err = f.q.Capture(func() error { return f.layer.Place(0) })
		check.Fails(f, err, "cannot place experts")
		check.OK(f, body())

		loop, err := q.Capture(body)
		check.OK(f, err)
		defer loop.Free()
		check.OK(f, f.request(q, 1).x.Into(x))
		check.OK(f, loop.Replay(1))
		f.expect(y, quanttest.Reference(f.Experts, randomRows(1), check.Download(f, ids), check.Download(f, weights)))

		check.OK(f, f.layer.Place(0))
		if err := loop.Replay(1); !errors.Is(err, device.ErrFreed) {
			f.Errorf("a replay with the old placement gives %v", err)
		}
		_, err = q.Capture(body)
		check.Fails(f, err, "cannot run experts on the CPU")
		f.works()
	})
}
