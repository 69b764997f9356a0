package services

import (
	"errors"
	"slices"
	"sync"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

func loopChecks() []check.Check {
	return []check.Check{
		{Name: "loops/counts", Run: checkCounts},
		{Name: "loops/every kind of step", Run: checkSteps},
		{Name: "loops/memory", Run: checkLoopMemory, Alone: true},
		{Name: "loops/other queues", Run: checkLoopOrdering},
		{Name: "loops/faults", Run: checkLoopFaults},
		{Name: "loops/refusals", Run: checkRefusals},
	}
}

func capture(t check.T, q *device.Queue, body func() error) *device.Loop {
	t.Helper()
	loop, err := q.Capture(body)
	check.OK(t, err)
	return loop
}

func increment(x *array.Array[int32]) func() error {
	return func() error { return x.AddScalar(1).Into(x) }
}

func checkCounts(t check.T, q *device.Queue) {
	x := ints(t, q, 0, 10)
	loop, total := capture(t, q, increment(x)), int32(1)
	for _, n := range []int{0, 1, 31, 32, 512, 1100} {
		check.OK(t, loop.Replay(n))
		total += int32(n)
		expect(t, "a count", x, total, total+10)
	}
	check.Fails(t, loop.Replay(-1), "-1 times")
	check.OK(t, loop.Replay(600))
	loop.Free()
	loop.Free()
	expect(t, "replays that outlast their loop", x, total+600, total+610)
	is(t, loop.Replay(1), device.ErrFreed)
	check.OK(t, capture(t, q, func() error { return nil }).Replay(1<<30))
}

// checkSteps has a body that clears, copies from the host and on the device, sorts,
// scans and reduces, through temporaries that share memory with its result.
func checkSteps(t check.T, q *device.Queue) {
	want := []int32{5, -3, 8, 1, 0, 7}
	x := ints(t, q, want...)
	var total *array.Array[int32]
	loop := capture(t, q, func() error {
		data := []int32{3, 1, 4, 1, 5, 9}
		offsets, _ := array.From(q, data)
		clear(data)
		sum, _ := array.Zeros[int32](q, len(data))
		err := errors.Join(sum.Add(offsets).Into(sum), sum.Add(array.CumSum(array.Sort(x, 0), 0)).Into(sum))
		copied, _ := sum.CopyTo(q)
		err = errors.Join(err, copied.Into(x))
		offsets.Free()
		sum.Free()
		copied.Free()
		total, _ = x.Sum().Eval()
		return errors.Join(err, total.Err())
	})
	defer loop.Free()
	advance := func(n int) (sum int32) {
		for range n {
			slices.Sort(want)
			running := int32(0)
			for i, offset := range []int32{3, 1, 4, 1, 5, 9} {
				running += want[i]
				want[i] = running + offset
			}
		}
		for _, v := range want {
			sum += v
		}
		return sum
	}
	expect(t, "the captured run", total, advance(1))
	for _, n := range []int{1, 70} {
		bystander := ints(t, q, 1, 2, 3, 4, 5, 6)
		check.OK(t, loop.Replay(n))
		expect(t, "an array that the body made", total, advance(n))
		expect(t, "the state", x, want...)
		expect(t, "an array made since the capture", bystander, 1, 2, 3, 4, 5, 6)
	}
	total.Free()
	is(t, loop.Replay(1), device.ErrFreed)
}

func checkLoopMemory(t check.T, q *device.Queue) {
	const bytes = 4096
	x := ints(t, q, make([]int32, bytes/4)...)
	before := q.Memory().InUse
	loop := capture(t, q, func() (err error) {
		for range 10 {
			next, _ := x.AddScalar(1).Eval()
			err = errors.Join(err, next.Into(x))
			next.Free()
		}
		return err
	})
	// Arrays that earlier checks forgot may be collected at any time.
	held := q.Memory().InUse
	loop.Free()
	if after := q.Memory().InUse; held-before > bytes || held-after < bytes {
		t.Errorf("the bytes in use went from %d to %d to %d, for one temporary of %d", before, held, after, bytes)
	}
}

func checkLoopOrdering(t check.T, q *device.Queue) {
	other := child(t, q)
	x, step := ints(t, q, 0, 0), ints(t, other, 0, 0)
	loop := capture(t, q, func() error { return x.Add(step).Into(x) })
	defer loop.Free()
	var seen []*array.Array[int32]
	for range 4 {
		check.OK(t, increment(step)())
		check.OK(t, loop.Replay(100))
		snapshot, _ := x.On(other).Eval()
		seen = append(seen, snapshot)
	}
	for i, want := range []int32{100, 300, 600, 1000} {
		expect(t, "what another queue saw", seen[i], want, want)
	}
	check.OK(t, other.Close())
	is(t, loop.Replay(1), device.ErrFreed)
}

func checkLoopFaults(t check.T, q *device.Queue) {
	table, at, picked := ints(t, q, 10, 11, 12, 13, 14), ints(t, q, 0, 0), ints(t, q, 0, 0)
	loop := capture(t, q, func() error { return errors.Join(array.Take(table, at, 0).Into(picked), increment(at)()) })
	defer loop.Free()
	check.OK(t, loop.Replay(4))
	expect(t, "before the fault", picked, 14, 14)

	check.OK(t, loop.Replay(40))
	_, err := picked.ToSlice()
	check.Fails(t, err, "index", "5")
	is(t, err, device.ErrFault)
	is(t, q.Wait(), device.ErrFault)
	expect(t, "an input", table, 10, 11, 12, 13, 14)

	check.OK(t, at.Write([]int32{1, 2}))
	check.OK(t, loop.Replay(2))
	expect(t, "after the fault", picked, 12, 13)
}

func checkRefusals(t check.T, q *device.Queue) {
	other := child(t, q)
	x, y := ints(t, q, 0, 0), ints(t, other, 0, 0)
	inner := capture(t, q, func() error { return nil })
	pinned, err := device.NewPinned[int32](q, 2)
	check.OK(t, err)
	defer pinned.Free()
	doomed := ints(t, q, 0, 0)
	for words, misstep := range map[string]func(){
		"cannot wait":       func() { _ = q.Wait() },
		"cannot read":       func() { _, _ = x.ToSlice() },
		"cannot use events": func() { _, _ = q.Record() },
		"pinned memory":     func() { _ = x.Upload(pinned) },
		"replay another":    func() { _ = inner.Replay(1) },
		"capture another":   func() { _, _ = other.Capture(increment(y)) },
		"another queue":     func() { _ = increment(y)() },
		"with On":           func() { _ = y.Write([]int32{9, 9}) },
		"did not make":      func() { _ = increment(doomed)(); doomed.Free() },
		"another goroutine": func() { elsewhere(func() { _ = increment(x)() }) },
	} {
		_, err := q.Capture(func() error { misstep(); return nil })
		check.Fails(t, err, words)
	}
	expect(t, "the other goroutine's work", x, 1, 1)

	loop := capture(t, q, func() (err error) {
		elsewhere(func() { _, err = x.ToSlice(); err = errors.Join(err, q.Wait(), increment(y)()) })
		return errors.Join(err, increment(x)())
	})
	check.OK(t, loop.Replay(3))
	expect(t, "a loop that was captured beside other goroutines", x, 5, 5)
	expect(t, "their work", y, 1, 1)

	own := errors.New("the body's own")
	_, err = q.Capture(func() error { return own })
	is(t, err, own)
	_, err = q.Capture(nil)
	check.Fails(t, err, "nil")
	check.Fails(t, (*device.Loop)(nil).Replay(1), "nil")
}

// elsewhere calls f on another goroutine.
func elsewhere(f func()) {
	var group sync.WaitGroup
	group.Go(f)
	group.Wait()
}
