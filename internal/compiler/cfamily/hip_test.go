package cfamily_test

import (
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend/hip/rtc"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/target"
	"github.com/anywarp/anywarp/internal/toolchain"
)

// compileHIP compiles a kernel with the real compiler, and returns its complaint.
func compileHIP(t *testing.T, arch string, kernel func(warpSize int) *ir.Kernel) error {
	t.Helper()
	t.Setenv(cache.DirVariable, "off")
	id, err := target.Parse(arch)
	if err != nil {
		t.Fatal(err)
	}
	compiler, err := rtc.Open()
	toolchain.Missing(t, err)
	toolchain.Missing(t, compiler.Supports(id))
	source, err := cfamily.HIP(kernel(id.WarpSize()))
	if err != nil {
		t.Fatal(err)
	}
	_, err = compiler.Compile(source.Text, id)
	return err
}

func TestHIPCompilesEveryOperation(t *testing.T) {
	for _, arch := range []string{"gfx900", "gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"} {
		t.Run(arch, func(t *testing.T) {
			if err := compileHIP(t, arch, func(warpSize int) *ir.Kernel { return everyOperation(t, warpSize) }); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestHIPRefusesOtherWaves(t *testing.T) {
	for _, arch := range []string{"gfx90a", "gfx1030"} {
		err := compileHIP(t, arch, func(warpSize int) *ir.Kernel {
			return build(t, "empty", 32+64-warpSize, func(*ir.Builder, *ir.Value) {})
		})
		if err == nil || !strings.Contains(err.Error(), "this kernel is for waves of") {
			t.Errorf("%s: got error %v, want one about the wave size", arch, err)
		}
	}
}
