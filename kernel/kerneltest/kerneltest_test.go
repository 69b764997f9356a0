package kerneltest_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/kernel/kerneltest"
	"github.com/anywarp/anywarp/kernel/kerneltest/internal/sample"
	"github.com/anywarp/anywarp/simt"
)

type recorder struct {
	testing.TB
	err error
}

func (*recorder) Helper()             {}
func (r *recorder) Fatal(args ...any) { r.err = errors.New(fmt.Sprint(args...)) }

type runner func(testing.TB, any, kernel.Geometry, ...any)

func (run runner) failure(fn any, g kernel.Geometry, args ...any) error {
	var r recorder
	run(&r, fn, g, args...)
	return r.err
}

var usual runner = kerneltest.Run

// differ has sim64 give wide, where native Go gives narrow.
func differ[E any](run runner, fn func(simt.Thread, []E, []E, []E), narrow, wide []E) error {
	return run.failure(fn, kernel.Over(len(narrow)), narrow, wide, make([]E, len(narrow)))
}

func TestScanThatAssumes32Lanes(t *testing.T) {
	x := slices.Repeat([]int32{1}, 64)
	err := usual.failure(sample.Scan32, kernel.Grid(1, 64), x)
	check.Fails(t, err, "argument 1 at [32] is 64 on sim64 with seed", "and 33 in native Go; 31 of its 64 numbers differ", "may assume 32 lanes")
	if x[63] != 1 {
		t.Errorf("a failed run left %v", x)
	}
}

func TestFaultsNameTheDeviceAndTheLine(t *testing.T) {
	x := []int32{1, 2, 3}
	check.Fails(t, usual.failure(sample.Shift, kernel.Over(2), x, x), "on sim32", "sample.go:58", "race in global memory")
	check.Fails(t, usual.failure(sample.Shift, kernel.Over(2), x, []int32(nil)), "on sim32", "sample.go:58", "index out of range [0] with length 0")
}

func TestResultsAreLeftInPlace(t *testing.T) {
	all := []int32{1, 2, 3, 0, 0, 9}
	kerneltest.Run(t, sample.Shift, kernel.Over(2), all[:3], all[3:5])
	if want := []int32{1, 2, 3, 2, 3, 9}; !slices.Equal(all, want) {
		t.Errorf("got %v, want %v", all, want)
	}
}

func TestOrderShowsUnlessScratch(t *testing.T) {
	err := usual.failure(sample.Select, kernel.Over(3), sample.IsOdd, []int{1, 3, 5}, []int{0}, make([]int, 3))
	check.Fails(t, err, "argument 4 at")
}

func TestRoundingIsNoDifference(t *testing.T) {
	x := make([]float32, 5000)
	for i := range x {
		x[i] = 1 / float32(i+1)
	}
	kerneltest.Run(t, sample.Sum, kernel.Grid(3, 128), x, []float32{0})
	kerneltest.Run(t, sample.Residual, kernel.Over(3), []float32{0.1, 0.3, 0.7}, []float32{0.01, 1, 1})
}

func TestFloats(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	exact, loose := kerneltest.Tolerance{}.Run, kerneltest.Tolerance{Relative: 0.1, Absolute: 1}.Run
	for _, c := range []struct {
		run          runner
		narrow, wide []float32
		agree        bool
	}{
		{usual, []float32{1, nan, inf, 0}, []float32{1.000001, -nan, inf, float32(math.Copysign(0, -1))}, true},
		{usual, []float32{1}, []float32{1.0001}, false},
		{usual, []float32{1e-20}, []float32{2e-20}, false},
		{usual, []float32{1, 1, 0}, []float32{1, 1, 1e-6}, true},
		{usual, []float32{1e30, 1}, []float32{1e30, 2}, false},
		{usual, []float32{1}, []float32{nan}, false},
		{usual, []float32{nan}, []float32{1}, false},
		{usual, []float32{inf}, []float32{math.MaxFloat32}, false},
		{loose, []float32{inf}, []float32{-inf}, false},
		{loose, []float32{100, 0}, []float32{110.5, 1}, true},
		{loose, []float32{100}, []float32{111.5}, false},
		{exact, []float32{1}, []float32{1.0000001}, false},
		{exact, []float32{nan}, []float32{-nan}, true},
	} {
		if err := differ(c.run, sample.Choose[float32], c.narrow, c.wide); (err == nil) != c.agree {
			t.Errorf("%v and %v: got %v; want them to agree: %t", c.narrow, c.wide, err, c.agree)
		}
	}
}

func TestDifferencesNameTheNumber(t *testing.T) {
	half := func(x float32) []simt.Float16 { return []simt.Float16{simt.ToFloat16(x)} }
	check.OK(t, differ(usual, sample.Choose[simt.Float16], half(1), half(1.001)))
	for want, err := range map[string]error{
		"argument 3 at [0] is 1.5 on sim64":        differ(usual, sample.Choose[simt.Float16], half(1), half(1.5)),
		"[1] is true on sim64":                     differ(usual, sample.Choose[bool], []bool{true, false}, []bool{true, true}),
		"[0] is 1152921504606846977 on":            differ(usual, sample.Choose[int], []int{1 << 60}, []int{1<<60 + 1}),
		"[0] (imaginary part) is 2.000000001 on":   differ(usual, sample.Choose[complex128], []complex128{1 + 2i}, []complex128{1 + 2.000000001i}),
		"[1].Position[2] is 7 on sim64 with seed ": differ(usual, sample.Choose[sample.Body], []sample.Body{{Mass: 1e30}, {Mass: 1e30}}, []sample.Body{{Mass: 1e30}, {Mass: 1e30, Position: [3]float32{2: 7}}}),
	} {
		check.Fails(t, err, want)
	}
}

func TestMistakenCalls(t *testing.T) {
	x, one := make([]int32, 4), kernel.Over(1)
	for want, err := range map[string]error{
		"needs a function": usual.failure(nil, one),
		"takes 2 arguments after its simt.Thread, and was given 1":     usual.failure(sample.Shift, one, x),
		"argument 2: the parameter is a []int32, and the argument is":  usual.failure(sample.Shift, one, x, []*int{nil}),
		"argument 1: the parameter is a []int32, and the argument is":  usual.failure(sample.Shift, one, nil, x),
		"argument 1: the parameter is a func(int) bool, and the argum": usual.failure(sample.Select, one, kerneltest.Scratch(x), nil, nil, nil),
		"arguments 1 and 2 overlap in part":                            usual.failure(sample.Shift, one, x, x[1:]),
		"made of one type of number":                                   differ(usual, sample.Choose[sample.Mixed], nil, nil),
		"launch it with Grid":                                          usual.failure(sample.Scan32, one, x),
		"negative or NaN":                                              runner(kerneltest.Tolerance{Relative: math.NaN()}.Run).failure(sample.Shift, one, x, x),
	} {
		check.Fails(t, err, want)
	}
}
