package raw_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/cuda/nvrtc"
	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/backend/hip/rtc"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/gpubin"
	"github.com/anywarp/anywarp/internal/raw"
	"github.com/anywarp/anywarp/internal/raw/rawtest"
	"github.com/anywarp/anywarp/internal/target"
	"github.com/anywarp/anywarp/internal/tier"
	"github.com/anywarp/anywarp/internal/toolchain"
)

var must, wantError = drivertest.Must, drivertest.WantError

func TestMain(m *testing.M) {
	if err := os.Setenv(cache.DirVariable, "off"); err != nil {
		panic(err)
	}
	m.Run()
}

type compiler = func(backend.Source) ([]byte, error)

func compilerFor(t *testing.T, processor string) compiler {
	drivertest.NeedLibraries(t)
	id := target.ID{Processor: processor}
	if id.SM() > 0 {
		c, err := nvrtc.Open(id.SM(), 13000)
		toolchain.Missing(t, err)
		return func(s backend.Source) ([]byte, error) { return c.Compile(s, id.SM()) }
	}
	c, err := rtc.Open()
	toolchain.Missing(t, err)
	toolchain.Missing(t, c.Supports(id))
	return func(s backend.Source) ([]byte, error) { return c.CompileCUDA(s, id) }
}

func TestOneTextForEveryGPU(t *testing.T) {
	text := rawtest.Kernels()
	source := backend.Source{Text: text.Text, Headers: text.Headers, Options: text.Options}
	for _, processor := range []string{"sm_90", "gfx942", "gfx1100"} {
		t.Run(processor, func(t *testing.T) {
			for entry, threads := range map[string]int{"reduce<float, 256>": 256, "intrinsics": 1024} {
				k, err := raw.Compile(compilerFor(t, processor), source, entry)
				must(t, err)
				modules, err := gpubin.Loadable(k.Code)
				must(t, err)
				if m := modules[0]; m.Target.Processor != processor || m.Kind == gpubin.PTX || !k.Params[0].Const || k.Params[1].Const {
					t.Errorf("%s is %s, and takes %v", entry, m, k.Params)
				}
				if processor != "sm_90" && k.Threads != threads {
					t.Errorf("%s allows %d threads, want %d", entry, k.Threads, threads)
				}
			}
		})
	}
}

const spellings = `#include <stdint.h>
enum class Mode : short { a, b };
template <class T> struct Traits { typedef const T* pointer; };
struct Empty {};
template <class T> struct Span { T* p; };
struct Handle { int* p; };
__global__ void referring(const float&, int&) {}
__global__ void wrapped(Span<int>, Handle) {}
namespace outer { namespace { template <class T> __global__ void hidden(T*) {} } }
template <class T, Mode M, bool B = true> __global__ void dependent(typename Traits<T>::pointer, Mode) {}
template <class... T> __global__ void pack(T...) {}
template <unsigned N> __global__ void twin(int*) {}
template __global__ void twin<1>(int*);
template __global__ void twin<3>(int*);
extern "C" __global__ void none() {}
extern "C" __global__ void f(void*, const char*, float* const*, const float** p, const volatile uint4* __restrict__, const bool, char, Empty, float3) {}
`

func TestEntriesAndTheirTypes(t *testing.T) {
	tier.Slow(t)
	for _, processor := range []string{"sm_90", "gfx90a"} {
		t.Run(processor, func(t *testing.T) {
			for entry, want := range map[string]string{
				"outer::hidden<int64_t>":      "*int64",
				"dependent<double, Mode::b>":  "*const float64, 2 bytes",
				"pack<uint8_t, float*, long>": "uint8, *float32, int64",
				"twin<1 + 1>":                 "*int32",
				"wrapped":                     "8 bytes, 8 bytes",
				"referring":                   "*const float32, *int32",
				"none":                        "",
				"f":                           "*, *const, *const, *, *const 4 uint32, bool, 1 bytes, 1 bytes, 3 float32",
			} {
				k, err := raw.Compile(compilerFor(t, processor), backend.Source{Text: spellings}, entry)
				if err != nil {
					t.Errorf("%s: %v", entry, err)
				} else if got := summary(k.Params); got != want || strings.HasPrefix(entry, "twin") && k.Symbol != "_Z4twinILj2EEvPi" {
					t.Errorf("%s is %s, and takes %q; want %q", entry, k.Symbol, got, want)
				}
			}
		})
	}
}

func summary(params []raw.Param) string {
	var all []string
	for _, p := range params {
		var words []string
		if p.Const {
			words = append(words, "const")
		}
		if p.Lanes > 1 {
			words = append(words, fmt.Sprint(p.Lanes))
		}
		if p.Element != 0 {
			words = append(words, p.Element.String())
		}
		switch text := strings.Join(words, " "); {
		case p.Class == gpubin.Pointer:
			all = append(all, "*"+text)
		case text == "":
			all = append(all, fmt.Sprint(p.Size, " bytes"))
		default:
			all = append(all, text)
		}
	}
	return strings.Join(all, ", ")
}

func TestTextThatCountsOnWholeWaves(t *testing.T) {
	tier.Slow(t)
	compile := compilerFor(t, "gfx90a")
	for _, expression := range []string{"__shfl_down(*x, 32)", "__ballot(*x)", "__shfl_down_sync(~0ull, *x, 32)"} {
		source := backend.Source{Text: "__global__ void k(int* x) { *x = " + expression + "; }"}
		_, err := raw.Compile(compile, source, "k")
		wantError(t, err, "define ANYWARP_WHOLE_WAVES")
		source.Text += "\nstatic_assert(warpSize == 64 && sizeof(__activemask()) == 8);"
		source.Options = []string{"-DANYWARP_WHOLE_WAVES"}
		_, err = raw.Compile(compile, source, "k")
		must(t, err)
	}
}

func TestOptions(t *testing.T) {
	source := backend.Source{
		Text:    "#if N == 2 && __CUDA_ARCH__ >= 700\n__global__ void k() {}\n#endif",
		Options: []string{"--define-macro=N=2", "-arch=sm_90a", "--fmad=false", "-lineinfo", "--maxrregcount=64", "-std=c++20"},
	}
	for _, processor := range []string{"sm_90", "gfx90a"} {
		compile := compilerFor(t, processor)
		_, err := raw.Compile(compile, source, "k")
		must(t, err)
		for _, option := range []string{"--no-such-option", "--offload-arch=gfx9999"} {
			mistaken := source
			mistaken.Options = append(slices.Clip(source.Options), option)
			_, err = raw.Compile(compile, mistaken, "k")
			wantError(t, err, strings.Split(option, "=")[0])
		}
	}
}

// Each text is as people write for nvcc or CuPy, and asserts what it relies on.
func TestEverydayText(t *testing.T) {
	for name, s := range map[string]backend.Source{
		"short macros": {
			Text:    `static_assert(M == 3 && N == 4 && F(K) == 2 && ON == 1);` + "\n#ifdef OFF\n#error\n#endif",
			Options: []string{"-DM=3", "-D N=4", "--define-macro=K=2", "-DF(x)=x", "-DON", "-DOFF", "-UOFF", "-G"},
		},
		"its own warpSize": {Text: `__device__ void f() { constexpr int warpSize = 16; static_assert(warpSize == 16); }`},
		"usual headers": {
			Text: `#include <cuda.h>
				#include <cuda_runtime_api.h>
				#include <math_constants.h>
				#include <stdlib.h>
				#include <cstring>
				#include <cmath>
				#include "own.h"
				static_assert(-INFINITY < -FLT_MAX && HUGE_VAL > DBL_MAX && M_SQRT2 == 2 * M_SQRT1_2 && OWN);
				static_assert(sizeof(std::exp(1.f)) == 4 && sizeof(std::abs(1.)) == 8);
				__device__ float f(float* x) { return x == NULL ? CUDART_INF_F : CUDART_PI_F; }`,
			Headers: map[string]string{"own.h": "#include <cfloat>\n#include <cstdint>\n#include <cstddef>\n", "cstddef": "#define OWN 1\n"},
		},
		"libcu++ beside them": {Text: `#include <climits>
			#include <cstdint>
			#ifndef __HIP__
			#include <cuda/std/limits>
			static_assert(cuda::std::numeric_limits<int32_t>::max() == INT_MAX);
			#endif`},
	} {
		s.Text += "\n__global__ void k() {}"
		for _, processor := range []string{"sm_90", "gfx90a"} {
			t.Run(name+" on "+processor, func(t *testing.T) {
				_, err := raw.Compile(compilerFor(t, processor), s, "k")
				must(t, err)
			})
		}
	}
}

func TestAdviceOnTheEntry(t *testing.T) {
	const advice = "the entry must name one"
	for _, processor := range []string{"sm_90", "gfx90a"} {
		compile := compilerFor(t, processor)
		_, err := raw.Compile(compile, backend.Source{Text: spellings}, "twin")
		wantError(t, err, advice)
		_, err = raw.Compile(compile, backend.Source{Text: "__global__ void k() { oops"}, "k")
		if err == nil || strings.Contains(err.Error(), advice) {
			t.Errorf("for a mistake in the text on %s, got %v", processor, err)
		}
	}
}
