//go:build thorough

package builder

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend/hip/rtc"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/portable"
	"github.com/anywarp/anywarp/internal/sdk"
	"github.com/anywarp/anywarp/internal/target"
	"github.com/anywarp/anywarp/internal/toolchain"
)

// isKernel takes for a kernel any exported function that has a kernel's signature.
func isKernel(f *ast.FuncDecl) bool {
	params := f.Type.Params.List
	return f.Name.IsExported() && f.Recv == nil && f.Type.Results == nil && len(params) > 0 && types.ExprString(params[0].Type) == "simt.Thread"
}

func TestSampleCoversEveryKernelFunction(t *testing.T) {
	sample, err := Sample()
	check.OK(t, err)
	declared := map[string]string{}
	check.OK(t, filepath.WalkDir("../kernels", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		check.OK(t, err)
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && isKernel(f) {
				if other := declared[f.Name.Name]; other != "" {
					t.Errorf("%s and %s both have a kernel %s, so reports cannot tell them apart; rename one", other, name, f.Name)
				}
				declared[f.Name.Name] = name
			}
		}
		return nil
	}))
	for name, file := range declared {
		if !slices.ContainsFunc(sample, func(k portable.Kernel) bool { return k.Name == name }) {
			t.Errorf("no line of Sample uses %s, in %s", name, file)
		}
	}
	for _, k := range sample {
		if declared[k.Name] == "" {
			t.Errorf("the kernel %s was not found among the declarations", k.Name)
		}
	}
}

func TestSampleCompilesForEveryTarget(t *testing.T) {
	t.Setenv(cache.DirVariable, "off")
	sample, err := Sample()
	check.OK(t, err)
	rocm, noROCm := rtc.Open()
	if noROCm == nil {
		noROCm = rocm.Supports(target.ID{Processor: "gfx1201"}) // the newest of them
	}
	_, noPTXAS := sdk.Program(sdk.PTXAssembler)
	for list, missing := range map[string]error{"gfx900,gfx906,gfx90a,gfx942,gfx1100,gfx1201": noROCm, "sm_75,sm_90,sm_120": noPTXAS} {
		t.Run(list, func(t *testing.T) {
			toolchain.Missing(t, missing)
			dir := t.TempDir()
			products, err := build(t, list, dir, sample...)
			check.OK(t, err)
			want := 0
			for processor := range strings.SplitSeq(list, ",") {
				want += len(slices.DeleteFunc(slices.Clone(sample), func(k portable.Kernel) bool { return !k.Suits(target.ID{Processor: processor}) }))
			}
			if len(products) != want {
				t.Errorf("%d products, want %d", len(products), want)
			}
			for _, p := range products {
				allowed := 0
				if p.Target.Processor == "sm_120" && strings.HasPrefix(p.File, "Warps") {
					allowed = 24 // It is held to 128 registers, so that two blocks fit, and there alone wants six more.
				}
				if name, _, _ := strings.Cut(p.File, "-"); IsNamed(portable.Kernel{Name: name}) {
					allowed = 4 << 10 // They are tuned only for sm_90, and docs/devices.md says so.
				}
				if p.Usage == nil || p.Usage.Registers == 0 || p.Usage.SpillBytes > allowed {
					t.Errorf("%s for %s uses %+v; want some registers, and no spills", p.File, p.Target, p.Usage)
				}
				code, err := os.ReadFile(filepath.Join(dir, p.Target.String(), p.File))
				check.OK(t, err)
				if start := map[target.Vendor]string{target.AMD: "\x7fELF", target.NVIDIA: ".version"}[p.Target.Vendor()]; !strings.HasPrefix(string(code), start) {
					t.Errorf("%s for %s does not start with %q", p.File, p.Target, start)
				}
			}
		})
	}
}
