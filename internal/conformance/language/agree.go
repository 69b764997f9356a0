package language

import (
	"fmt"
	"path"
	"runtime"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

// A program shows whatever it computes from x and y to an observer. One program
// holds many cases, because each costs a compilation on a GPU.
type program func(x, y int, see observer)

type observer func(values ...int)

// record gives each input a tape, and writes there what the program shows.
func record(t simt.Thread, p program, inputs [][2]int, tapes []int) {
	for i := range t.Each(len(inputs)) {
		at := i * (len(tapes) / len(inputs))
		p(inputs[i][0], inputs[i][1], func(values ...int) {
			for _, v := range values {
				tapes[at] = v
				at++
			}
		})
	}
}

// agree returns the check that a program shows the same on a device as natively.
func agree(name string, p program, inputsOf func() [][2]int) check.Check {
	return check.Check{Name: name, Run: func(t check.T, q *device.Queue) {
		inputs := inputsOf()
		want, flat, width := make([][]int, len(inputs)), []int(nil), 0
		for i, in := range inputs {
			p(in[0], in[1], func(values ...int) { want[i] = append(want[i], values...) })
			flat, width = append(flat, in[:]...), max(width, len(want[i]))
		}
		tapes, err := array.Zeros[int](q, len(inputs), width)
		check.OK(t, err)
		launch(t, q, record, len(inputs), p, check.Upload(t, q, flat, len(inputs), 2), tapes)

		reported := map[string]bool{}
		for i, got := range slices.Collect(slices.Chunk(check.Download(t, tapes), width)) {
			for j, w := range append(want[i], make([]int, width-len(want[i]))...) {
				if got[j] == w {
					continue
				}
				if place := placeOf(p, inputs[i], j); !reported[place] {
					reported[place] = true
					t.Errorf("%s: with x, y = %#x: got %d (%#[3]x), want %d (%#[4]x)", place, inputs[i], got[j], w)
				}
				break // what follows on this tape may only be a consequence
			}
		}
	}}
}

// placeOf returns where a program shows its nth value.
func placeOf(p program, in [2]int, n int) string {
	place := "after the last value"
	p(in[0], in[1], func(values ...int) {
		if 0 <= n && n < len(values) {
			_, file, line, _ := runtime.Caller(1)
			place = fmt.Sprintf("%s:%d, value %d", path.Base(file), line, n+1)
		}
		n -= len(values)
	})
	return place
}

func launch(t check.T, q *device.Queue, fn any, items int, args ...any) {
	t.Helper()
	k, err := kernel.New(fn)
	check.OK(t, err)
	check.OK(t, k.Launch(q, kernel.Over(items), args...))
}
