package device_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

func ExampleOpen() {
	q, err := device.Open("host") // or "" for the best device
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(q.Device().Filter, q.Close())

	_, err = device.Open("gpu:99")
	fmt.Println(errors.Is(err, device.ErrNoDevice))
	// Output:
	// host:cpu:0 <nil>
	// true
}

func ExampleList() {
	devices, err := device.List()
	if err != nil {
		log.Print(err) // a GPU is unusable; the other devices are listed
	}
	for _, d := range devices {
		if d.Backend == "host" {
			fmt.Println(d.Filter, d.WarpSize)
		}
	}
	// Output: host:cpu:0 32
}

// A service gives each request a child queue. Closing it frees the request's
// arrays, and its faults reach no other request.
func ExampleQueue_Child() {
	q, err := device.Open("host")
	if err != nil {
		log.Fatal(err)
	}
	serve := func(ctx context.Context) (err error) {
		request, err := q.Child()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, request.Close()) }()
		// Queue the request's work here.
		return request.WithContext(ctx).Wait()
	}
	fmt.Println(serve(context.Background()), q.Close())
	// Output: <nil> <nil>
}

func ExampleEvent_Since() {
	q, err := device.Open("host")
	if err != nil {
		log.Fatal(err)
	}
	start, err := q.Record()
	if err != nil {
		log.Fatal(err)
	}
	// Queue the work to time here.
	end, err := q.Record()
	if err != nil {
		log.Fatal(err)
	}
	elapsed, err := end.Since(start)
	fmt.Println(elapsed >= 0, err, q.Close())
	// Output: true <nil> <nil>
}

func ExampleNewPinned() {
	q, err := device.Open("host")
	if err != nil {
		log.Fatal(err)
	}
	staging, err := device.NewPinned[float32](q, 4)
	if err != nil {
		log.Fatal(err)
	}
	defer staging.Free()
	copy(staging.Elements(), []float32{1, 2, 3})
	fmt.Println(staging.Elements(), q.Close())
	// Output: [1 2 3 0] <nil>
}

func ExampleQueue_Capture() {
	q, err := device.Open("host")
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()
	x, _ := array.From(q, []int32{1, 3})

	loop, err := q.Capture(func() error { return x.MulScalar(2).Into(x) }) // doubles x once
	if err != nil {
		fmt.Println(err)
		return
	}
	defer loop.Free()
	fmt.Println(loop.Replay(9))
	fmt.Println(x.ToSlice())
	// Output:
	// <nil>
	// [1024 3072] <nil>
}
