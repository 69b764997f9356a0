package rtc

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/rtclib"
	"github.com/anywarp/anywarp/internal/hipwarp"
	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/target"
)

//go:embed prelude.h
var prelude string

//go:embed math_constants.h
var mathConstants string

var cudaHeaders = map[string]string{
	"anywarp_prelude.h": hipwarp.Intrinsics + prelude,
	"math_constants.h":  mathConstants,
	"cuda_fp16.h":       rtclib.BuiltIn,
	"vector_types.h":    rtclib.BuiltIn,
	"hip/hip_runtime.h": rtclib.BuiltIn,
	"hip/hip_fp16.h":    rtclib.BuiltIn,
}

// cudaDefaults make hiprtc treat a kernel as NVRTC does. Without the last, DTK would
// compile one that declares no bound for blocks of 256 threads at most.
var cudaDefaults = []string{"-O3", "-std=c++17", "-munsafe-fp-atomics", "--gpu-max-threads-per-block=1024"}

// CompileCUDA is Compile for CUDA C++.
func (c *Compiler) CompileCUDA(s backend.Source, id target.ID) ([]byte, error) {
	if err := c.Supports(id); err != nil {
		return nil, err
	}
	options, macros, err := translate(s.Options)
	if err != nil {
		return nil, err
	}
	// Before ROCm 5.7, hiprtc's name expressions find only some spellings. An address serves as well.
	var text strings.Builder
	fmt.Fprintf(&text, "#include \"anywarp_prelude.h\"\n%s\n#line 1 \"kernel.cu\"\n%s\n#line 1 \"entry\"\n", macros, s.Text)
	for i, name := range s.Kernels {
		fmt.Fprintf(&text, "__device__ auto anywarp_kept%d = &%s;\n", i, name)
	}
	s = backend.Source{
		Text:    text.String(),
		Headers: rtclib.WithUsualHeaders(cudaHeaders, s.Headers),
		Options: slices.Concat(cudaDefaults, options, []string{"--gpu-architecture=" + id.String()}),
	}
	store := c.cache
	key, ok := rtclib.Key(s, c.identity, func(string) string { return "" })
	if !ok {
		store = nil
	}
	return c.cached(store, key, id, func() ([]byte, error) { return c.hiprtc.Compile(fileName, s) })
}

var (
	// These only tune NVIDIA's code, or allow it to be less exact.
	nvidiaOnly = lazy.Regexp(`^--?(use_fast_math|ftz|prec-div|prec-sqrt|maxrregcount|lineinfo|generate-line-info|G|device-debug|restrict|dopt|` +
		`extra-device-vectorization|ptxas-options|Xptxas|diag-\w+|fmad=true|device-int128|(arch|gpu-architecture)=(sm|compute)_\w+)(=|$)`)
	// hiprtc dies of a target that it does not know.
	targetOption = lazy.Regexp(`^--?(arch|gpu-architecture|offload-arch|cuda-gpu-arch|amdgpu-target|mcpu)\b`)
	spellings    = strings.NewReplacer("--define-macro=", "-D", "--undefine-macro=", "-U", "--include-path=", "-I",
		"--fmad=false", "-ffp-contract=off", "-fmad=false", "-ffp-contract=off")
	macroOption = lazy.Regexp(`^-([DU]) *([^=\n]+)(=.*)?$`)
	// These macros are meant for the prelude, or for HIP's header.
	setting = lazy.Regexp(`^(ANYWARP_|HIP_|_|NDEBUG$)`)
)

// translate turns NVRTC's options into clang's, and passes on those that it does not know. Macros become
// directives to follow the prelude, since it and hiprtc's own header have a use for names such as M and N.
func translate(options []string) (clang []string, macros string, _ error) {
	for _, option := range options {
		option = spellings.Replace(option)
		switch macro := macroOption().FindStringSubmatch(option); {
		case nvidiaOnly().MatchString(option):
		case targetOption().MatchString(option):
			return nil, "", fmt.Errorf("hip: a kernel is compiled for the device that runs it; leave out the option %s", option)
		case macro == nil || setting().MatchString(macro[2]):
			clang = append(clang, option)
		case macro[1] == "U":
			macros += fmt.Sprintf("#undef %s\n", macro[2])
		default:
			macros += fmt.Sprintf("#define %s %s\n", macro[2], cmp.Or(macro[3], "=1")[1:])
		}
	}
	return clang, macros, nil
}
