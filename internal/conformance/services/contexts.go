package services

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

func contextChecks() []check.Check {
	// A driver may run all host work on one thread, and wait for it to load a kernel.
	return []check.Check{{Name: "contexts/waits", Run: checkWaits, Alone: true}}
}

func checkWaits(t check.T, q *device.Queue) {
	values := slices.Repeat([]int32{1, 0}, 1<<13)
	x, busy := ints(t, q, values...), child(t, q)
	waits := map[string]func(*device.Queue) error{
		"ToSlice": func(q *device.Queue) error { _, err := x.On(q).ToSlice(); return err },
		"Item":    func(q *device.Queue) error { _, err := x.On(q).Sum().Item(); return err },
		"Mask":    func(q *device.Queue) error { _, err := array.Mask(x.On(q), x.GreaterScalar(0)); return err },
		"Write": func(q *device.Queue) error {
			copied, _ := x.CopyTo(q)
			return copied.Write(values)
		},
		"Wait": func(q *device.Queue) error { _, _ = x.CopyTo(q); return q.Wait() },
		"an event": func(q *device.Queue) error {
			_, _ = x.CopyTo(q)
			e, _ := q.Record()
			return e.Wait()
		},
		"a child's Close": func(q *device.Queue) error {
			c := child(t, q)
			_, _ = x.CopyTo(c)
			return c.Close()
		},
	}

	// While the context lasts they all succeed, which also loads their kernels.
	lasting, cancel := context.WithCancel(context.Background())
	defer cancel()
	for _, wait := range waits {
		check.OK(t, wait(q.WithContext(lasting)))
	}
	queues := map[string]*device.Queue{}
	for name := range waits {
		queues[name] = child(t, q)
	}

	release := check.Hold(t, busy, x)
	defer release()
	for name, wait := range waits {
		ctx, cancel := context.WithTimeout(lasting, 5*time.Millisecond)
		if err := wait(queues[name].WithContext(ctx)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s returned %v, past its deadline", name, err)
		}
		cancel()
	}

	ctx, cancel := context.WithTimeout(lasting, 5*time.Millisecond)
	defer cancel()
	copied, err := x.CopyTo(q.WithContext(ctx))
	check.OK(t, err)
	_, err = copied.ToSlice()
	is(t, err, context.DeadlineExceeded)
	release()
	expect(t, "work whose wait was cut short", copied.Slice(":3").On(q), 1, 0, 1)
}
