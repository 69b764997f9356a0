package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
)

// rate is the diffusivity times the time step, over a cell's area.
const rate = 0.2

func stencil512(w *workload) job  { return stencil(w, w.side/16) }
func stencil4096(w *workload) job { return stencil(w, w.side/2) }

// diffuse takes one step of the heat equation. The edges stay as they are.
func diffuse(dst, u *array.Array[float32]) error {
	inner := u.Slice("1:-1, 1:-1")
	around := u.Slice(":-2, 1:-1").Add(u.Slice("2:, 1:-1")).Add(u.Slice("1:-1, :-2")).Add(u.Slice("1:-1, 2:"))
	return inner.Add(around.Sub(inner.MulScalar(4)).MulScalar(rate)).Into(dst.Slice("1:-1, 1:-1"))
}

// stencil times the replays of a loop, as the peers time those of their graphs.
func stencil(w *workload, n int) job {
	u, _ := array.Zeros[float32](w.queue, n, n) // the arrays carry the errors
	v, _ := array.Zeros[float32](w.queue, n, n)
	loop, err := w.queue.Capture(func() error { return errors.Join(diffuse(v, u), diffuse(u, v)) })
	run := func(start []float32, steps int) error {
		return errors.Join(u.Write(start), v.Write(start), loop.Replay(steps/2))
	}
	return job{
		bytes: w.steps * 2 * 4 * n * n,
		check: func() error {
			if err != nil {
				return err
			}
			return checkStencil(u, n, w.steps, run)
		},
		time: w.timer(1, func() error { return loop.Replay(w.steps / 2) }),
		free: func() { loop.Free(); u.Free(); v.Free() },
	}
}

// checkStencil cannot afford all the steps in plain Go. It follows a few from noise,
// and then all of them from a product of sines, which each step only scales.
func checkStencil(u *array.Array[float32], n, steps int, run func(start []float32, steps int) error) error {
	const few = 4
	noise := normals("plate", n*n)
	if err := run(noise, few); err != nil {
		return err
	}
	for range few {
		noise = plainDiffuse(noise, n)
	}
	if err := verify(u, reference{shape: []int{n, n}, terms: 1, at: func(i int) float64 { return float64(noise[i]) }}); err != nil {
		return err
	}

	// The wave is one that falls to about 1/e, which two steps more or less would miss.
	halves := max(math.Round(float64(n-1)/math.Pi/math.Sqrt(2*rate*float64(steps))), 1)
	angle := math.Pi * halves / float64(n-1)
	wave := make([]float32, n*n)
	for i := range wave {
		wave[i] = float32(math.Sin(angle*float64(i/n)) * math.Sin(angle*float64(i%n)))
	}
	if err := run(wave, steps); err != nil {
		return err
	}
	scale := math.Pow(1-4*rate*(1-math.Cos(angle)), float64(steps))
	if err := verify(u, reference{shape: []int{n, n}, terms: 1, at: func(i int) float64 { return scale * float64(wave[i]) }}); err != nil {
		return fmt.Errorf("after %d steps: %w", steps, err)
	}
	return nil
}

func plainDiffuse(u []float32, n int) []float32 {
	next := slices.Clone(u)
	for row := 1; row < n-1; row++ {
		for i := row*n + 1; i < row*n+n-1; i++ {
			next[i] += rate * (u[i-n] + u[i+n] + u[i-1] + u[i+1] - 4*u[i])
		}
	}
	return next
}
