package experts

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

// Those that hold a queue are alone, since a driver may run all host work on one thread.
var orderChecks = []check.Check{
	{Name: "order/returns-at-once", Run: returnsAtOnce, Alone: true},
	{Name: "order/torn-down-while-queued", Run: tornDown, Alone: true},
	{Name: "order/placed-while-queued", Run: placedWhileQueued},
	{Name: "order/chain", Run: chain},
	{Name: "order/queues", Run: severalQueues},
}

// whileHeld calls body while the queue is stuck in a write to x, and reports if it waits for that.
func (f *fixture) whileHeld(x floats, body func()) {
	f.t.Helper()
	release := check.Hold(f.t, f.q, x)
	defer release()
	watchdog := time.AfterFunc(time.Minute, release)
	if body(); !watchdog.Stop() {
		f.t.Errorf("with %v placed, a call waited for the queue", f.Placed())
	}
}

// returnsAtOnce also writes x just before the call and just after, and neither write has happened when it returns.
func returnsAtOnce(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	f.eachSplit(func() {
		b := f.batch(few, 4)
		source, _, _ := b.upload(t, q)
		queue := func(hold func(floats, func())) {
			x, ids, weights := b.upload(t, q)
			check.OK(t, x.Fill(0))
			var doubled floats
			hold(x, func() {
				check.OK(t, source.Into(x))
				y, err := f.Apply(x, ids, weights)
				check.OK(t, cmp.Or(err, x.Fill(9), ids.Fill(0), weights.Fill(9)))
				doubled, _ = y.Add(y).Eval() // the array carries the error
				y.Free()
			})
			f.expect("queued", doubled.DivScalar(2), b)
		}
		queue(func(_ floats, body func()) { body() }) // as loading a kernel may wait for the device
		queue(f.whileHeld)
	})
}

func tornDown(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	check.OK(t, f.Place(1, 2))
	b := f.batch(few, 6)
	x, ids, weights := b.upload(t, q)
	var y, now, later floats
	queue := func() {
		y, _ = f.Apply(x, ids, weights) // the arrays carry the errors
		now, later, _ = f.ApplyDeferring(x, ids, weights, 3)
	}
	queue() // as loading a kernel may wait for the device
	check.OK(t, q.Wait())
	f.whileHeld(x, func() {
		queue()
		f.Free()
		check.OK(t, f.model.Close())
	})
	f.expect("torn down", y, b)
	f.expect("torn down, deferring", now.Add(later), b)
}

func placedWhileQueued(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	other, err := q.Child()
	check.OK(t, err)
	defer other.Close()
	b := f.batch(few, 6)
	var results []floats
	for _, placed := range [][]int{{0, 1}, {2, 3}, nil, {0, 1, 2, 3, 4, 5}, {4}, nil} {
		y, _ := f.Apply(b.upload(t, other)) // the array carries the error
		results = append(results, y, f.apply(b))
		check.OK(t, f.Place(placed...))
	}
	for i, y := range results {
		f.expect(fmt.Sprint("result ", i), y, b)
	}
}

// chain feeds each result to the next call, with no wait between them.
func chain(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	f.eachSplit(func() {
		b := f.batch(few, 3)
		x, ids, weights := b.upload(t, q)
		steps := []floats{x}
		for i := range 3 {
			y, _ := f.Apply(steps[i], ids, weights) // the array carries the error
			steps = append(steps, y)
		}
		check.OK(t, q.Wait())
		for i, y := range steps[1:] {
			b.x = check.Download(t, steps[i])
			f.expect(fmt.Sprint("step ", i), y, b)
		}
	})
}

// severalQueues has two goroutines on each.
func severalQueues(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	check.OK(t, f.Place(0, 3, 4))
	var group sync.WaitGroup
	uses := make([]int, f.Experts())
	for range 3 {
		own, err := q.Child()
		check.OK(t, err)
		defer own.Close()
		defer group.Wait()
		for _, tokens := range []int{1, many} {
			const rounds = 3
			b := f.batch(tokens, 2)
			for _, id := range b.ids {
				uses[id] += rounds
			}
			x, ids, weights := b.upload(t, own)
			group.Go(func() {
				for range rounds {
					y, _ := f.Apply(x, ids, weights) // the array carries the error
					got, err := y.ToSlice()
					if err != nil || y.Queue() != own {
						t.Errorf("the result is not ready on x's queue: %v", err)
						return
					}
					f.compare("on one of several queues", got, b)
				}
			})
		}
	}
	group.Wait()
	f.expectUses(uses...)
}
