package raw_test

import (
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/gpubin"
	"github.com/anywarp/anywarp/internal/raw"
	"github.com/anywarp/anywarp/internal/target"
)

func TestTegrasStandApart(t *testing.T) {
	kinds := map[string]gpubin.Kind{"cubin": gpubin.Cubin, "ptx": gpubin.PTX}
	for _, test := range []struct{ held, device, want string }{
		{"sm_86.cubin sm_87.cubin", "sm_89", "sm_86.cubin"},
		{"sm_80.cubin sm_87.cubin sm_80.ptx", "sm_87", "sm_87.cubin"},
		{"sm_80.cubin sm_80.ptx", "sm_87", "sm_80.ptx"},
		{"sm_80.cubin", "sm_87", "sm_80.cubin"},
		{"sm_70.cubin sm_70.ptx", "sm_72", "sm_70.ptx"},
		{"sm_101.cubin sm_90.ptx", "sm_110", "sm_101.cubin"},
		{"sm_101.cubin sm_90.ptx", "sm_103", "sm_90.ptx"},
	} {
		var modules []gpubin.Module
		for name := range strings.FieldsSeq(test.held) {
			processor, kind, _ := strings.Cut(name, ".")
			// Compressed code is not read, so its name can stand for it.
			image := gpubin.Image{Kind: kinds[kind], Target: target.ID{Processor: processor}, Compression: "zstd"}
			modules = append(modules, gpubin.Module{Image: image, Code: []byte(name)})
		}
		k, err := raw.Choose(modules, target.ID{Processor: test.device}, "k")
		if must(t, err); string(k.Code) != test.want {
			t.Errorf("of %s, %s got %s; want %s", test.held, test.device, k.Code, test.want)
		}
	}
}
