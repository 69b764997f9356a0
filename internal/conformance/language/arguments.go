package language

import (
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/simt"
)

func showArguments(t simt.Thread, b int8, m mixed, on bool, c complex128, h simt.Float16, ps [2]point, u uint32, f celsius, out []int) {
	for range t.Each(1) {
		see := func(values ...int) { out = out[copy(out, values):] }
		m.show(see)
		ps[b&1].x++ // a parameter is the thread's own copy
		see(int(b), flags(on), bitsOf(real(c)), bitsOf(imag(c)), halfBits(h), int(ps[0].y), int(ps[1].x), int(u), bitsOf(f))
	}
}

func argumentsArriveWhole(t check.T, q *device.Queue) {
	const (
		b int8    = -127
		c         = 1e300 - 2i
		u uint32  = math.MaxUint32
		f celsius = math.SmallestNonzeroFloat32
	)
	m, h, ps := newMixed(7, 3), simt.ToFloat16(-1.5), [2]point{{1, -2}, {-3, 4}}
	want := make([]int, 24)
	showArguments(simt.Thread{}, b, m, true, c, h, ps, u, f, want)

	out, err := array.Zeros[int](q, len(want))
	check.OK(t, err)
	launch(t, q, showArguments, 1, b, m, true, c, h, ps, u, f, out)
	if got := check.Download(t, out); !slices.Equal(got, want) {
		t.Errorf("the kernel saw %x, want %x", got, want)
	}
}

func combineElements(t simt.Thread, wide []int, on []bool, points []point, waves []complex64, rows [][3]int8) {
	for i := range t.Each(len(wide)) {
		if on[i] {
			wide[i] += int(points[i].y) + int(imag(waves[i])) + int(rows[i][i%3])
		}
	}
}

func elementsHaveGoLayout(t check.T, q *device.Queue) {
	wide := check.Upload(t, q, []int{1 << 40, -1, -1 << 50})
	launch(t, q, combineElements, 3, wide,
		check.Upload(t, q, []bool{true, false, true}),
		check.Upload(t, q, []int32{1, 2, 3, 4, 5, 6}, 3, 2),
		check.Upload(t, q, []float32{10, 20, 30, 40, 50, 60}, 3, 2),
		check.Upload(t, q, []int8{-100, 0, 0, 0, 0, 0, 0, 0, 100}, 3, 3))
	if got, want := check.Download(t, wide), []int{1<<40 - 78, -1, -1<<50 + 166}; !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}
