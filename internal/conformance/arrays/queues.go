package arrays

import (
	"errors"
	"fmt"
	"sync"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

func queueChecks() []check.Check {
	return []check.Check{
		{Name: "queues/write", Run: checkWrite},
		{Name: "queues/pinned", Run: checkPinned},
		{Name: "queues/between devices", Run: checkCopyTo},
		{Name: "queues/choice", Run: checkQueueChoice},
		{Name: "queues/ordering", Run: checkOrdering},
		{Name: "queues/requests", Run: checkRequests},
	}
}

// child returns a queue that closes with q.
func child(t check.T, q *device.Queue) *device.Queue {
	t.Helper()
	c, err := q.Child()
	check.OK(t, err)
	return c
}

// onAnotherDevice calls use with a queue of a device that is always there.
func onAnotherDevice(t check.T, q *device.Queue, use func(other *device.Queue)) {
	t.Helper()
	filter := "host"
	if q.Device().Backend == filter {
		filter = "sim32"
	}
	other, err := device.Open(filter)
	check.OK(t, err)
	defer func() { check.OK(t, other.Close()) }()
	use(other)
}

func checkWrite(t check.T, q *device.Queue) {
	x, err := array.Zeros[int32](q, 3, 3)
	check.OK(t, err)
	data := []int32{1, 2, 3}
	check.OK(t, x.Slice("1").Write(data))
	check.OK(t, x.Slice("::-1, 2").Write(data))
	clear(data)
	expect(t, "a row and a column", x, vector[int32](0, 0, 3, 1, 2, 2, 0, 0, 1).reshape(3, 3))
}

func checkPinned(t check.T, q *device.Queue) {
	want := counting[int32](300, 100)
	pinned, err := device.NewPinned[int32](q, len(want.data))
	check.OK(t, err)
	defer pinned.Free()
	x, err := array.Zeros[int32](q, 2, 300, 100)
	check.OK(t, err)

	copy(pinned.Elements(), want.data)
	check.OK(t, x.Slice("1").Upload(pinned))
	check.OK(t, x.Slice("0").Transpose().Upload(pinned))
	expect(t, "an upload", x.Slice("1"), want)
	expect(t, "an upload to a view", x.Slice("0").Transpose(), want.reshape(100, 300))

	check.OK(t, x.Slice("1").Transpose().Download(pinned))
	check.OK(t, q.Wait())
	expect(t, "a download of a view", check.Upload(t, q, pinned.Elements(), 100, 300), want.transpose(1, 0))

	failsHere(t, x.Upload(pinned), "Upload", "60000", "30000")
	failsHere(t, x.Download(pinned), "Download", "60000", "30000")
	pinned.Free()
	failsWith(t, x.Slice("1").Download(pinned), device.ErrFreed)
}

func checkCopyTo(t check.T, q *device.Queue) {
	onAnotherDevice(t, q, func(other *device.Queue) {
		want := counting[int32](5, 7)
		x := want.upload(t, q)
		for name, c := range map[string]struct {
			from array.Expr[int32]
			want tensor[int32]
		}{
			"an array":      {x.On(q), want},
			"a row":         {x.Slice("2").On(q), want.slice(cut{first: 2, length: 1, drops: true}, cut{step: 1, length: 7})},
			"an expression": {x.Transpose().SubScalar(0), want.transpose(1, 0)},
			"nothing":       {x.Slice(":0").On(q), counting[int32](0, 7)},
			"a scalar":      {array.Scalar[int32](3), single[int32](3)},
		} {
			there, err := c.from.CopyTo(other)
			check.OK(t, err)
			back, err := there.CopyTo(q)
			check.OK(t, err)
			if there.Queue() != other || back.Queue() != q {
				t.Errorf("the copies of %s do not belong to the queues that were named", name)
			}
			expect(t, name+", there", there, c.want)
			expect(t, name+", back", back, c.want)
		}
	})
}

func checkQueueChoice(t check.T, q *device.Queue) {
	second, third := child(t, q), child(t, q)
	x, y := check.Upload(t, q, []int32{1}), check.Upload(t, second, []int32{2})
	for name, c := range map[string]struct{ got, want *device.Queue }{
		"x + y":              {eval(t, x.Add(y)).Queue(), q},
		"y + x":              {eval(t, y.Add(x)).Queue(), second},
		"y > x":              {y.Greater(x).Queue(), second},
		"1 - y":              {array.Scalar[int32](1).Sub(y).Queue(), second},
		"x + y.On(q)":        {eval(t, x.Add(y.On(third))).Queue(), third},
		"x + y.On(q).Sum()":  {x.Add(y.On(third).Sum()).Queue(), third},
		"x + y.On(q).Eval()": {x.Add(eval(t, y.On(third))).Queue(), q},
	} {
		if c.got != c.want {
			t.Errorf("%s is on the wrong queue", name)
		}
	}
}

// checkOrdering passes an array between queues, with no waits of its own.
func checkOrdering(t check.T, q *device.Queue) {
	const rounds = 12
	n := filling(q) / 8
	queues := []*device.Queue{q, child(t, q), child(t, q)}
	x, err := array.Zeros[int32](q, n)
	check.OK(t, err)
	var sums []*array.Array[int32]
	for round := range rounds {
		check.OK(t, x.On(queues[round%3]).AddScalar(1).Into(x))
		sums = append(sums, eval(t, x.On(queues[(round+2)%3]).Sum()))
	}
	x.Free()
	for round, sum := range sums {
		expect(t, fmt.Sprint("the sum after round ", round), sum, single(int32(n*(round+1))))
	}
}

// checkRequests does as a service would: each request has a child queue, and
// all read one array.
func checkRequests(t check.T, q *device.Queue) {
	const clients, requests, points = 16, 4, 512
	shared := counting[float32](points, 4).upload(t, q)
	nearest := func(point int) (err error) {
		request, err := q.Child()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, request.Close()) }()
		v := float32(4 * point)
		query, _ := array.From(request, []float32{v, v + 1, v + 2, v + 3})
		found, err := array.Square(query.Sub(shared)).Sum(1).ArgMin().Item()
		if err == nil && found != int64(point) {
			return fmt.Errorf("the nearest to point %d is %d", point, found)
		}
		return err
	}
	errs := make([]error, clients*requests)
	var running sync.WaitGroup
	for client := range clients {
		running.Go(func() {
			for i := client; i < len(errs); i += clients {
				errs[i] = nearest(7 * i % points)
			}
		})
	}
	running.Wait()
	check.OK(t, errors.Join(errs...))
}
