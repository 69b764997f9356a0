package arrays

import (
	"errors"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/engine"
)

func memoryChecks() []check.Check {
	return []check.Check{
		{Name: "memory/after Free", Run: checkUseAfterFree},
		{Name: "memory/freed while queued", Run: checkFreeWhileQueued},
		{Name: "memory/closed queue", Run: checkClosedQueue},
		{Name: "memory/exhausted", Run: checkExhaustion, Alone: true},
	}
}

func checkUseAfterFree(t check.T, q *device.Queue) {
	x, y := counting[int32](4, 4).upload(t, q), counting[int32](4, 4).upload(t, q)
	view, pending := x.Transpose(), y.Add(x.Sum(0))
	x.Slice("0").Free()
	x.Free()
	reuser := counting[int32](4, 4).upload(t, q)
	for _, err := range []error{
		errorOf(x.ToSlice()), errorOf(x.Eval()), errorOf(x.CopyTo(q)), errorOf(x.Slice("0, 0").Item()),
		errorOf(view.ToSlice()), view.Reshape(-1).Err(), errorOf(pending.Eval()), pending.Into(y),
		x.Fill(1), y.Into(view), x.Write(make([]int32, 16)), view.Write(make([]int32, 16)),
		errorOf(x.Slice(":0").ToSlice()), errorOf(x.Slice(":0").Neg().Eval()), errorOf(x.Slice(":0").Sum().Item()), x.Slice(":0").Fill(1),
	} {
		failsWith(t, err, device.ErrFreed)
	}
	expect(t, "a destination that was spared", y, counting[int32](4, 4))
	expect(t, "the next array", reuser, counting[int32](4, 4))
}

func checkFreeWhileQueued(t check.T, q *device.Queue) {
	n, reader := filling(q)/8, child(t, q)
	var sums []*array.Array[int32]
	for i := range int32(8) {
		x, err := array.Full(q, i, n)
		check.OK(t, err)
		sums = append(sums, eval(t, x.On(reader).Sum()))
		x.Free()
	}
	for i, sum := range sums {
		expect(t, "the sum of a freed array", sum, single(int32(i*n)))
	}
}

func checkClosedQueue(t check.T, q *device.Queue) {
	request := child(t, q)
	kept, owned := counting[int32](4).upload(t, q), counting[int32](4).upload(t, request)
	result, bound := eval(t, kept.Add(owned)), kept.On(request)
	check.OK(t, request.Close())

	expect(t, "a result on the parent", result, vector[int32](0, 2, 4, 6))
	failsWith(t, errorOf(owned.ToSlice()), device.ErrFreed)
	failsWith(t, errorOf(kept.Add(owned).Eval()), device.ErrFreed)
	failsWith(t, errorOf(owned.Neg().Eval()), device.ErrClosed)
	failsWith(t, errorOf(bound.Neg().Eval()), device.ErrClosed)
	failsWith(t, errorOf(array.Zeros[int32](request, 1)), device.ErrClosed)
	owned.Free()
}

func checkExhaustion(t check.T, q *device.Queue) {
	x := counting[int32](4).upload(t, q)
	memory := int(q.Device().Memory)
	// The engine's own allocations are never touched, so they cost a host no pages.
	// Some devices allow only a quarter of their memory in one.
	var hogs [3]*engine.Buffer
	for i := range hogs {
		var err error
		if hogs[i], err = (*engine.Queue)(q).Alloc(memory / 5); errors.Is(err, device.ErrOutOfMemory) {
			t.Skipf("something else holds the device's memory: %v", err)
		}
		check.OK(t, err)
	}

	tooMuch := x.Broadcast(memory/5*3/16, 4)
	c := costOf(t, q, func() {
		failsHere(t, errorOf(tooMuch.Neg().Eval()), "Eval", "out of memory")
		failsWith(t, errorOf(tooMuch.ToSlice()), device.ErrOutOfMemory)
		failsWith(t, errorOf(tooMuch.Add(x.Sum()).Slice("..., None").Max(-1).Sum().Eval()), device.ErrOutOfMemory)
	})
	if c.keptBytes > 0 {
		t.Errorf("failed evaluations kept %d bytes", c.keptBytes)
	}
	for _, hog := range hogs {
		hog.Free()
	}
	failsWith(t, errorOf(array.Zeros[uint8](q, memory)), device.ErrOutOfMemory) // which also empties the pool's cache
	failsWith(t, errorOf(x.Broadcast(1<<50, 4).ToSlice()), device.ErrOutOfMemory)
	expect(t, "the next expression", x.Add(x), vector[int32](0, 2, 4, 6))
}
