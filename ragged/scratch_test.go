//go:build thorough

package ragged_test

import (
	"cmp"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/ragged"
)

// Scratch is whatever a call holds at its peak beyond what it returns.
func TestScratchMemory(t *testing.T) {
	const n = 1 << 16
	for _, filter := range []string{"host", "sim32"} {
		q, err := device.Open(filter)
		check.OK(t, err)
		values := make([]int32, n)
		for i := range values {
			values[i] = rand.Int32()
		}
		narrow := check.Upload(t, q, values)
		wide, err := array.Cast[int64](narrow).Eval()
		check.OK(t, err)
		rows, err := ragged.From(q, [][]int32{values[:5], values[5 : n/3], values[n/3:]})
		check.OK(t, err)
		costly := array.Cast[float32](narrow)
		for range 32 {
			costly = array.Sin(costly)
		}

		for _, c := range []struct {
			name string
			most float64 // bytes for each element
			run  func() (any, error)
		}{
			{"Sort", 1.1 * 4, func() (any, error) { return array.Sort(narrow, 0).Eval() }},
			{"Sort of columns", 1.1 * 4, func() (any, error) { return array.Sort(narrow.Reshape(-1, 4), 0).Eval() }},
			{"ArgSort", 1.1 * 12, func() (any, error) { return array.ArgSort(narrow, 0).Eval() }},
			{"ArgSort of wide keys", 1.1 * 16, func() (any, error) { return array.ArgSort(wide, 0).Eval() }},
			{"ArgSort of long rows", 1.1 * 16, func() (any, error) { return array.ArgSort(wide.Reshape(4, -1), 1).Eval() }},
			{"SortWithIndexes", 1.1 * 8, func() (any, error) { return both(rows.SortWithIndexes()) }},
			{"TransposeOrder", 1.1 * 8, func() (any, error) { return both(ragged.TransposeOrder(rows)) }},
			{"CumSum", 0.01 * 4, func() (any, error) { return array.CumSum(narrow, 0).Eval() }},
			{"CumSum of costly rows", 0.01 * 4, func() (any, error) { return array.CumSum(costly.Reshape(4, -1), 1).Eval() }},
		} {
			q.ResetPeak()
			result, err := c.run()
			check.OK(t, cmp.Or(err, q.Wait()))
			m := q.Memory()
			if each := float64(m.Peak-m.InUse) / n; each > c.most {
				t.Errorf("%s on %s took %.3f bytes an element, and may take %.3f", c.name, filter, each, c.most)
			}
			defer runtime.KeepAlive([]any{result, c}) // collecting either would lower what is in use
		}
		check.OK(t, q.Close())
	}
}

func both(x, y any, err error) (any, error) { return []any{x, y}, err }
