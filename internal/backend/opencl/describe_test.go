package opencl

import (
	"errors"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
)

// gpuClaims are those of a plain OpenCL 3.0 GPU, with some changes.
func gpuClaims(vendor uint32, extensions string, change func(*claims)) *claims {
	c := &claims{
		version: "OpenCL 3.0 X", language: "OpenCL C 1.2", profile: "FULL_PROFILE", extensions: strings.Fields(extensions),
		kind: typeGPU, vendor: vendor, addressBits: 64, littleEndian: 1, compiler: 1, groupItems: 256,
	}
	change(c)
	return c
}

func TestAbilities(t *testing.T) {
	const intels = "cl_intel_subgroups cl_intel_required_subgroup_size"
	for name, test := range map[string]struct {
		claims *claims
		warp   int
		byName bool
		want   cfamily.OpenCLDevice
	}{
		"an Intel GPU with no float64": {
			gpuClaims(intel, intels+" cl_khr_subgroup_shuffle cl_khr_subgroup_ballot", func(c *claims) { c.subGroupSizes = []int{8, 16, 32} }),
			32, false, cfamily.OpenCLDevice{Version: 3, SubGroups: cfamily.KhronosSubGroups, WarpsAlone: true},
		},
		"an older one": {
			gpuClaims(intel, intels+" cl_khr_fp64", func(c *claims) { c.version, c.subGroupSizes = "OpenCL 1.2", []int{8, 16} }),
			16, false, cfamily.OpenCLDevice{Version: 1, SubGroups: cfamily.IntelSubGroups, WarpsAlone: true, Float64: true},
		},
		"one that lists no sizes": {
			gpuClaims(intel, intels, func(*claims) {}),
			1, false, cfamily.OpenCLDevice{Version: 3, WarpsAlone: true},
		},
		"sub-groups of a size that cannot be required": {
			gpuClaims(amd, "cl_khr_subgroups cl_khr_subgroup_shuffle cl_khr_subgroup_ballot cl_khr_int64_base_atomics",
				func(c *claims) { c.version, c.language = "OpenCL 2.0", "OpenCL C 2.0" }),
			1, true, cfamily.OpenCLDevice{Version: 2, WarpsAlone: true},
		},
		"NVIDIA's": {
			gpuClaims(nvidia, "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics", func(c *claims) { c.platform, c.floats = "NVIDIA CUDA", 0xbf }),
			1, true, cfamily.OpenCLDevice{Version: 1, WarpsAlone: true, ExactDivide: true, Atomics64: true, InlinePTX: true},
		},
	} {
		d := test.claims.describe(Settings{})
		if d.abilities != test.want || d.info.WarpSize != test.warp || d.info.ByName != test.byName || d.unfit != nil {
			t.Errorf("%s: got %+v", name, d)
		}
		if test.claims.describe(Settings{NoFloat64: true}).abilities.Float64 {
			t.Errorf("%s: float64 cannot be turned off", name)
		}
	}
}

func TestLargeBlocksAreNotPromised(t *testing.T) {
	info := gpuClaims(intel, "", func(c *claims) { c.groupItems = 1024 }).describe(Settings{}).info
	if info.BlockThreads != 1024 || info.SafeThreads != 256 {
		t.Errorf("blocks may have %d threads, and safely %d; want 1024 and 256", info.BlockThreads, info.SafeThreads)
	}
}

func TestOnlyCPUsAreCompact(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*claims)
		want   bool
	}{
		"a GPU":  {func(*claims) {}, false},
		"a CPU":  {func(c *claims) { c.kind = typeCPU }, true},
		"PoCL 3": {func(c *claims) { c.kind, c.platform, c.driver = typeCPU, "Portable Computing Language", "3.1" }, false},
	} {
		if got := gpuClaims(intel, "", test.change).describe(Settings{}).info.Compact; got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestUnfitDevices(t *testing.T) {
	for want, change := range map[string]func(*claims){
		"no compiler":          func(c *claims) { c.compiler = 0 },
		`"OpenCL C 1.1 Mesa"`:  func(c *claims) { c.language = "OpenCL C 1.1 Mesa" },
		"no 64-bit integers":   func(c *claims) { c.profile = "EMBEDDED_PROFILE" },
		"big-endian":           func(c *claims) { c.littleEndian = 0 },
		"blocks of 64 threads": func(c *claims) { c.groupItems = 64 },
	} {
		for _, integrated := range []bool{false, true} {
			c := gpuClaims(intel, "", change)
			c.unified = integrated
			err := (&device{description: c.describe(Settings{})}).Open()
			if wantError(t, err, want); errors.Is(err, backend.ErrIntegrated) != integrated {
				t.Errorf("where integrated is %v, got %v", integrated, err)
			}
		}
	}
}

func TestSettingsFromEnvironment(t *testing.T) {
	t.Setenv(warpVariable, " 16")
	t.Setenv(float64Variable, "OFF")
	if s, err := settingsFromEnvironment(); s.WarpSize != 16 || !s.NoFloat64 || err != nil {
		t.Errorf("got %+v, %v", s, err)
	}
	t.Setenv(float64Variable, "maybe")
	_, err := Devices()
	wantError(t, err, float64Variable, `"maybe"`, "on or off")
	for _, size := range []string{"0", "24", "wide"} {
		t.Setenv(warpVariable, size)
		_, err = Devices()
		wantError(t, err, warpVariable, size, "[1 8 16 32 64]")
	}
}

func TestSelector(t *testing.T) {
	var devices []*device
	for _, name := range []string{"cpu", "intel0", "intel1", "gpu", "accelerator"} {
		d := description{info: backend.Info{Name: name, Kind: name}, intelGPU: strings.HasPrefix(name, "intel")}
		if d.intelGPU {
			d.info.Kind = "gpu"
		}
		devices = append(devices, &device{description: d})
	}
	for text, want := range map[string]string{
		"":                             "cpu intel0 intel1 gpu accelerator",
		"Level_Zero:1":                 "intel1",
		"opencl:1,fpga;":               "intel0 accelerator",
		"*:gpu;!opencl:*":              "intel0 intel1",
		"!*:gpu":                       "cpu accelerator",
		"*:0":                          "cpu intel0",
		"level_zero:0.*":               "intel0",
		"level_zero:*;!level_zero:0.1": "intel0 intel1",
		"level_zero:*;!level_zero:0":   "intel1",
		"cuda:*":                       "",
	} {
		s, err := parseSelector(text)
		var names []string
		for _, d := range s.filter(devices) {
			names = append(names, d.info.Name)
		}
		if got := strings.Join(names, " "); got != want || err != nil {
			t.Errorf("%q shows %q (error: %v), want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"gpu", "opencl:", ":gpu", "opencl:gpu:0", "level0:*", "opencl:0.1.2.3"} {
		_, err := parseSelector(text)
		wantError(t, err, selectorVariable, text)
	}
}
