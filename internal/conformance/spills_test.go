//go:build thorough

package conformance_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/sdk"
	"github.com/anywarp/anywarp/internal/toolchain"
	"github.com/anywarp/anywarp/linalg"
	"github.com/anywarp/anywarp/simt"
)

// TestProductsStayInRegisters guards the speed of the large tiles where there is no GPU to time
// them. The assembler only warns if it spills, or if it must wait after each wgmma (C7510 to C7514).
func TestProductsStayInRegisters(t *testing.T) {
	ptxas, err := sdk.Program(sdk.PTXAssembler)
	toolchain.Missing(t, err)
	dir, assembled := t.TempDir(), 0
	q := openInspector(t, func(k *ir.Kernel) error {
		if k.Resident == 0 {
			return nil
		}
		assembled++
		report, err := assembleFor(k, 90, ptxas, dir)
		if err == nil && (strings.Contains(report, "(C75") || !strings.Contains(report, " 0 bytes stack frame, 0 bytes spill stores")) {
			return fmt.Errorf("ptxas says:\n%s", report)
		}
		return err
	})
	for _, c := range []struct {
		plan, layouts string
		multiply      func(q *device.Queue, layout, plan string) error
	}{
		{"async-128x256", "nn nt tn tt", plainProduct[simt.BFloat16]},
		{"async-128x256", "nn nt", geluProduct[simt.BFloat16]},
		{"async-128x128", "nt", geluProduct[simt.Float16]},
		{"async-128x64", "nt", plainProduct[simt.Float16]},
		{"warps-128x128", "nn nt tn tt", plainProduct[simt.BFloat16]},
		{"tiles-128x256", "nn nt", plainProduct[float32]},
		{"tiles-128x128", "nn", plainProduct[float32]},
		{"tiles-128x128", "nn", plainProduct[float64]},
	} {
		for layout := range strings.FieldsSeq(c.layouts) {
			before := assembled
			if err := c.multiply(q, layout, c.plan); err != nil || assembled != before+1 {
				t.Errorf("%s, %s: assembled %d kernels: %v", c.plan, layout, assembled-before, err)
			}
		}
	}
}

// factors returns two small matrices. A t in the layout transposes one.
func factors[T array.Float](q *device.Queue, layout string) (a, b *array.Array[T], err error) {
	x, err := array.Zeros[T](q, 16, 16)
	views := map[byte]*array.Array[T]{'n': x, 't': x.Transpose()}
	return views[layout[0]], views[layout[1]], err
}

func plainProduct[T array.Float](q *device.Queue, layout, plan string) error {
	a, b, err := factors[T](q, layout)
	if err == nil {
		_, err = linalg.MatMul(a, b, linalg.Using(plan)).ToSlice()
	}
	return err
}

func geluProduct[T array.Float](q *device.Queue, layout, plan string) error {
	a, b, err := factors[T](q, layout)
	if err == nil {
		_, err = linalg.Gemm(1, a, b, 0, nil, linalg.Using(plan)).Bias(a.Slice("0")).GELU().ToSlice()
	}
	return err
}
