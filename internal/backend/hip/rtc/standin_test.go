package rtc

import (
	_ "embed"
	"errors"
	"path/filepath"
	"testing"

	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/backend/hip/hiptest"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/sdk"
	"github.com/anywarp/anywarp/internal/target"
)

//go:embed testdata/hiprtc.c
var standInSource string

func addPart(t *testing.T, root, file string, flags ...string) {
	drivertest.BuildStandIn(t, filepath.Join(root, file), standInSource, append(flags, `-DKNOWN="gfx928"`)...)
}

func TestDTK(t *testing.T) {
	root := hiptest.Install(t, hiptest.DTK)
	i, store := hiptest.Load(t, root), cache.New(t.TempDir(), 1<<20)
	if _, err := load(i, store); !errors.Is(err, sdk.ErrNotFound) || Installed(i) == nil {
		t.Errorf("with no hiprtc, got %v", err)
	}
	addPart(t, root, "lib/libhiprtc.so")
	c, err := load(i, store)
	must(t, errors.Join(err, Installed(i)))
	wantCode := func(text, arch, want string) {
		t.Helper()
		code, err := c.Compile(text, parse(t, arch))
		if must(t, err); string(code) != want {
			t.Errorf("%s for %s gave %q, want %q", text, arch, code, want)
		}
	}

	// With no comgr, only the devices that are present are safe.
	wantCode("a", "gfx936", "a 2") // the first try was refused
	wantCode("b", "gfx936", "b 3")
	wantCode("a", "gfx936:xnack-", "a 4")
	wantCode("a", "gfx936", "a 2")
	for _, arch := range []string{"gfx928", "gfx936:xnack+"} {
		_, err = c.Compile("a", parse(t, arch))
		wantError(t, err, "hip: this DTK (25.04.4, found through ROCM_PATH) cannot compile for "+arch+", since it has no libamd_comgr")
	}

	addPart(t, root, "lib64/libamd_comgr.so.2", "-DCOMGR")
	c, err = load(i, store)
	must(t, err)
	wantCode("a", "gfx936", "a 6") // it is now another compiler
	wantCode("a", "gfx928", "a 7")
	wantError(t, c.Supports(target.ID{Processor: "gfx938"}), "a newer DTK")
	wantError(t, c.Supports(target.ID{Processor: "gfx942"}), "an AMD target; point ROCM_PATH at a ROCm install")

	t.Setenv("HIPRTC_COMPILE_OPTIONS_APPEND", "-O0")
	c, err = load(i, store)
	must(t, err)
	wantCode("a", "gfx936", "a 9")

	t.Setenv("ROCM_PATH", "")
	_, err = c.Compile("nonsense", parse(t, "gfx936"))
	wantError(t, err, "failed to compile for gfx936: refused", "source its env.sh")
}

func TestROCmNeedsItsOwnComgr(t *testing.T) {
	root := hiptest.Install(t, hiptest.ROCm6)
	hiptest.Write(t, filepath.Join(root, ".info/version"), "6.3.1-48\n")
	addPart(t, root, "lib/libhiprtc.so.6")
	i := hiptest.Load(t, root)
	_, err := load(i, nil)
	wantError(t, err, "the comgr of this ROCm (6.3.1, found through ROCM_PATH) was not found")

	hiptest.Write(t, filepath.Join(root, "lib/libamd_comgr.so.2"), "damaged")
	if _, err = load(i, nil); errors.Is(err, sdk.ErrNotFound) {
		t.Errorf("a damaged library passes for a missing one: %v", err)
	}
	wantError(t, err, "cannot be used", "libamd_comgr.so.2")
}
