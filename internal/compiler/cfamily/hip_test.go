package cfamily_test

import (
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend/hip/rtc"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/target"
	"github.com/anywarp/anywarp/internal/tier"
	"github.com/anywarp/anywarp/internal/toolchain"
)

// hipCompiler returns the real compiler, if it knows the architecture.
func hipCompiler(t *testing.T, arch string) (*rtc.Compiler, target.ID) {
	t.Helper()
	t.Setenv(cache.DirVariable, "off")
	id, err := target.Parse(arch)
	if err != nil {
		t.Fatal(err)
	}
	compiler, err := rtc.Open()
	toolchain.Missing(t, err)
	toolchain.Missing(t, compiler.Supports(id))
	return compiler, id
}

// compileHIP returns a kernel's code object, or the compiler's complaint.
func compileHIP(t *testing.T, arch string, kernel func(warpSize int) *ir.Kernel) ([]byte, error) {
	t.Helper()
	compiler, id := hipCompiler(t, arch)
	source, err := cfamily.HIP(kernel(id.WarpSize()))
	if err != nil {
		t.Fatal(err)
	}
	return compiler.Compile(source.Text, id)
}

func TestHIPCompilesEveryOperation(t *testing.T) {
	tier.Slow(t)
	for _, arch := range []string{"gfx900", "gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"} {
		t.Run(arch, func(t *testing.T) {
			if _, err := compileHIP(t, arch, func(warpSize int) *ir.Kernel { return everyOperation(t, warpSize) }); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestHIPRefusesOtherWaves(t *testing.T) {
	for _, arch := range []string{"gfx90a", "gfx1030"} {
		_, err := compileHIP(t, arch, func(warpSize int) *ir.Kernel {
			return build(t, "empty", 32+64-warpSize, func(*ir.Builder, *ir.Value) {})
		})
		if err == nil || !strings.Contains(err.Error(), "this kernel is for waves of") {
			t.Errorf("%s: got error %v, want one about the wave size", arch, err)
		}
	}
}
