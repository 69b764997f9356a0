// Wake simulates the flow past a cylinder by the lattice Boltzmann method, and draws
// its vorticity. Above a Reynolds number of about 50, the cylinder sheds a street of vortices.
//
//	go run ./examples/wake [-device F] [-n N] [-re N] [-steps N] [-o FILE.png]
//
// A NumPy program would roll each direction's particles, and then mend those inside
// the cylinder through a mask. Here one Take does both, from a table that is made once,
// and nothing in a step waits for the device, so the steps can be captured and replayed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

// speed is the stream's, in cells a step. It must stay well below that of sound, 0.58.
const speed = 0.1

// The grid's size and the cylinder's distance from the inlet, in diameters.
const height, width, upstream = 6, 20, 4

// maxDiameter keeps the index of every particle within an int32.
const maxDiameter = 1000

// pastCylinder starts a stream around a cylinder that is n cells across.
func pastCylinder(q *device.Queue, n int, reynolds float32) (*fluid, *array.Array[bool], error) {
	d := float32(n)
	x := array.Arange(q, 0, width*d, 1).SubScalar(upstream * d)
	y := array.Arange(q, 0, height*d, 1).SubScalar(height * d / 2).Slice(":, None")
	solid, err := array.Hypot(x, y).LessScalar(d / 2).Eval()
	if err != nil {
		return nil, nil, err
	}
	// A symmetric wake would take long to break up, so it starts with a push to one side.
	push := array.Exp(array.Square(x.DivScalar(d).SubScalar(1.5)).Neg()).MulScalar(speed / 2)
	f, err := newFluid(solid, array.Scalar[float32](speed), push, speed*d/reynolds)
	return f, solid, err
}

// draw saves a picture of the wake after some steps.
func draw(q *device.Queue, n int, reynolds float32, steps int, path string) error {
	f, solid, err := pastCylinder(q, n, reynolds)
	if err != nil {
		return err
	}
	if err := f.advance(steps); err != nil {
		return err
	}
	switch stable, err := f.density.GreaterScalar(0).All().Item(); {
	case err != nil:
		return err
	case !stable:
		return errors.New("the flow has blown up; raise -n or lower -re")
	}
	fullColour := 2 * speed / float32(n)
	return savePNG(path, paint(f.vorticity().DivScalar(fullColour), solid.Slice("1:-1, 1:-1")))
}

var (
	filter   = flag.String("device", "", "a `filter` such as cuda, host or sim64 (default $ANYWARP_DEVICE, or the best device)")
	n        = flag.Int("n", 20, "the `number` of cells across the cylinder")
	reynolds = flag.Float64("re", 120, "the Reynolds `number`")
	steps    = flag.Int("steps", 5000, "the `number` of time steps")
	output   = flag.String("o", "wake.png", "the PNG `file` to write")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("wake: ")
	if flag.Parse(); flag.NArg() > 0 || *n < 1 || *n > maxDiameter || *reynolds <= 0 || *steps < 1 {
		log.Fatalf("give only flags, with -n from 1 to %d, -re above 0 and -steps at least 1", maxDiameter)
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
	if err := draw(q, *n, float32(*reynolds), *steps, *output); err != nil {
		return err
	}
	fmt.Println("device", q.Device())
	fmt.Println("time", time.Since(start).Round(time.Millisecond))
	fmt.Println("wrote", *output)
	return nil
}
