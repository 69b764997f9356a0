// Heat follows a square plate as it warms from one edge, with a stencil written
// as slices, and captured once for all its steps.
//
//	go run ./examples/heat [-device F] [-n N] [-steps N] [-o FILE.npy]
//
// In NumPy, it is:
//
//	u = np.zeros((n, n), np.float32)
//	u[0] = 100
//	for _ in range(steps):
//	    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
//	    u[1:-1, 1:-1] += rate * (around - 4*u[1:-1, 1:-1])
package main

import (
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/npy"
)

// rate is the diffusivity times the time step, over a cell's area. The method is
// stable up to 0.25.
const rate = 0.2

// heat returns the temperatures of an n by n plate after some steps.
func heat(q *device.Queue, n, steps int) (*array.Array[float32], error) {
	u, err := array.Zeros[float32](q, n, n)
	if err != nil {
		return nil, err
	}
	if err := u.Slice("0").Fill(100); err != nil {
		return nil, err
	}

	inner := u.Slice("1:-1, 1:-1")
	around := u.Slice(":-2, 1:-1").Add(u.Slice("2:, 1:-1")).Add(u.Slice("1:-1, :-2")).Add(u.Slice("1:-1, 2:"))
	next := inner.Add(around.Sub(inner.MulScalar(4)).MulScalar(rate))
	if steps == 0 {
		return u, nil
	}

	// Capturing takes the first step. The others then cost the host almost nothing.
	loop, err := q.Capture(func() error { return next.Into(inner) })
	if err != nil {
		return nil, err
	}
	defer loop.Free()
	return u, loop.Replay(steps - 1)
}

var (
	filter = flag.String("device", "", "a `filter` such as cuda, host or sim64 (default $ANYWARP_DEVICE, or the best device)")
	n      = flag.Int("n", 256, "the `number` of cells along each side")
	steps  = flag.Int("steps", 1000, "the `number` of time steps")
	output = flag.String("o", "", "save the temperatures to this .npy `file`")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("heat: ")
	if flag.Parse(); flag.NArg() > 0 || *n < 1 || *steps < 0 {
		log.Fatal("give only flags, with -n at least 1 and -steps at least 0")
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	q, err := device.Open(*filter)
	if err != nil {
		return err
	}
	defer q.Close()

	start := time.Now()
	u, err := heat(q, *n, *steps)
	if err != nil {
		return err
	}
	mean, err := u.Mean().Item()
	if err != nil {
		return err
	}
	fmt.Println("device", q.Device())
	fmt.Println("time", time.Since(start).Round(time.Millisecond))
	fmt.Println("mean temperature", mean)
	if *output == "" {
		return nil
	}
	return npy.Save(*output, u)
}
