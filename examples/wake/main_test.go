package main

import (
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, filter string) *device.Queue {
	t.Helper()
	q, err := device.Open(filter)
	check(t, err)
	t.Cleanup(func() { check(t, q.Close()) })
	return q
}

func read(t *testing.T, x field) []float64 {
	t.Helper()
	values, err := array.Cast[float64](x).ToSlice()
	check(t, err)
	return values
}

// Between two walls the velocity is a parabola, and the pressure falls as Poiseuille's law says.
func TestChannel(t *testing.T) {
	const gap, length, viscosity = 11, 48, 0.1
	walls, err := array.Ones[bool](open(t, "host"), gap+2, length)
	check(t, err)
	check(t, walls.Slice("1:-1").Fill(false))
	f, err := newFluid(walls, array.Scalar[float32](0.02), array.Scalar[float32](0), viscosity)
	check(t, err)
	check(t, f.advance(1000))

	profile := read(t, f.ux.Slice("1:-1, ?", length/2))
	peak := profile[gap/2]
	for i, got := range profile {
		y := (float64(i) + 0.5) / gap // a wall is halfway between two cells
		if want := 4 * peak * y * (1 - y); !(math.Abs(got-want) < 0.01*peak) {
			t.Errorf("row %d moves at %v, want %v", i, got, want)
		}
	}
	pressure := read(t, f.density.Slice("1:-1").Mean(0).DivScalar(3))
	got, want := (pressure[length/2-5]-pressure[length/2+5])/10, 8*viscosity*peak/(gap*gap)
	if !(math.Abs(got/want-1) < 0.02) {
		t.Errorf("the pressure falls by %v a cell, want %v", got, want)
	}
}

// A slow wake settles. A fast one swings, with a Strouhal number near 0.17 in open
// water, and a little more in a stream as narrow as this.
func TestShedding(t *testing.T) {
	const n, samples, interval = 6, 100, 10
	sideways := func(reynolds float32) (speeds []float64) {
		f, _, err := pastCylinder(open(t, "host"), n, reynolds)
		check(t, err)
		check(t, f.advance(1500))
		for range samples {
			check(t, f.advance(interval))
			speeds = append(speeds, read(t, f.uy.Slice("?, ?", height*n/2, (upstream+3)*n))...)
		}
		return speeds
	}
	if slow := sideways(15); !(slices.Max(slow)-slices.Min(slow) < 0.02*speed) {
		t.Errorf("a slow wake swings from %v to %v", slices.Min(slow), slices.Max(slow))
	}
	fast := sideways(80)
	var turns []int
	for i := 1; i < samples; i++ {
		if fast[i-1]*fast[i] < 0 {
			turns = append(turns, i*interval)
		}
	}
	if len(turns) < 2 || slices.Max(fast) < 0.2*speed {
		t.Fatalf("a fast wake does not swing: %v", fast)
	}
	period := 2 * float64(turns[len(turns)-1]-turns[0]) / float64(len(turns)-1)
	if strouhal := n / (speed * period); strouhal < 0.15 || strouhal > 0.22 {
		t.Errorf("the Strouhal number is %v", strouhal)
	}
}

func TestSimulatorAgreesWithHost(t *testing.T) {
	vorticity := func(filter string) []float64 {
		f, _, err := pastCylinder(open(t, filter), 2, 10)
		check(t, err)
		check(t, f.advance(5))
		return read(t, f.vorticity())
	}
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }
	if got, want := vorticity("sim64"), vorticity("host"); !slices.EqualFunc(got, want, near) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPicture(t *testing.T) {
	const n = 6
	q, path := open(t, "host"), filepath.Join(t.TempDir(), "wake.png")
	check(t, draw(q, n, 20, 200, path))
	file, err := os.Open(path)
	check(t, err)
	picture, err := png.Decode(file)
	check(t, err)
	check(t, file.Close())

	// The fluid turns one way above the cylinder, and the other way below it.
	redness := func(below int) int {
		r, _, b, _ := picture.At(upstream*n-1, height*n/2-1+below).RGBA()
		return (int(r) - int(b)) >> 8
	}
	if above, inside, below := redness(-n/2), redness(0), redness(n/2); above < 100 || inside != 0 || below > -100 {
		t.Errorf("red exceeds blue by %d above the cylinder, %d inside it and %d below", above, inside, below)
	}
	if err := draw(q, 2, 1e6, 1000, path); err == nil || !strings.Contains(err.Error(), "blown up") {
		t.Errorf("with next to no viscosity, got %v", err)
	}
}
