package array_test

import (
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/tier"
)

// A loop that never evaluates has to give what one that always does would, and in as little memory, near enough.
func TestLazyLoopsTakeBoundedMemory(t *testing.T) {
	tier.Slow(t)
	type expr = array.Expr[int32]
	const steps, size, mostCopies = 60, 2048, 10
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		x, err := array.Arange[int32](q, 0, size, 1).Eval()
		check.OK(t, err)
		for name, next := range map[string]func(expr) expr{
			"a padded stencil": func(u expr) expr { return array.PadConstant(u.Slice("2:").Sub(u.Slice(":-2")), 1, 1) },
			"a bare stencil":   func(u expr) expr { return u.Slice("2:").Add(u.Slice("1:-1")).Sub(u.Slice(":-2")).Add(u.Max()) },
			"Roll":             func(u expr) expr { return u.MulScalar(2).Add(array.Roll(u, 1, 0)) },
			"Take":             func(u expr) expr { return u.MulScalar(2).Add(array.Take(u, x.Flip(), 0)) },
			"terms put first":  func(u expr) expr { return array.CumSum(x, 0).Sub(u) },
		} {
			lazy, want := x.On(q), check.Download(t, x)
			for range steps {
				u := check.Upload(t, q, want)
				lazy, want = next(lazy), check.Download(t, next(u.On(q)))
				u.Free()
			}
			before := q.Memory().InUse
			q.ResetPeak()
			if !slices.Equal(check.Download(t, lazy), want) {
				t.Errorf("%s: the values are wrong", name)
			}
			if copies := (q.Memory().Peak - before) / (4 * size); copies > mostCopies {
				t.Errorf("%s: it held %d copies of the array", name, copies)
			}
		}
	})
}

func TestIteratedStencilsShareTheirSteps(t *testing.T) {
	const steps = 300
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		x, err := array.Zeros[int32](q, 4*steps)
		check.OK(t, err)
		u := x.On(q)
		for range steps {
			u = u.Slice("2:").Add(u.Slice("1:-1")).Sub(u.Slice(":-2"))
		}
		if n := launchesOf(t, u); n > steps/2 {
			t.Errorf("%d steps took %d launches", steps, n)
		}
	})
}
