// Package layering has only tests, which hold the tree to docs/architecture.md.
package layering

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers lists the library from the top. A package imports from its own layer and
// those below, and a name covers its subfolders. Tools and tests' helpers are above all.
var layers = []string{
	"fsa moe mtx",
	"linalg ragged random npy npz safetensors gonum images dlpack",
	"try typed arrayio npyfile safefile checkpoint",
	"array kernel device",
	"compose graph printing",
	"primitive raw record portable",
	"gemm strip rowwise hostgemm hostmoe qdot qgemm quant cores",
	"engine catalog pool trace",
	"backend",
	"gpubin hipwarp cache prebuilt sdk dylib cgroup",
	"compiler target",
	"kernels simd formula layout dtype",
	"simt native source",
	"textfile atomicfile quote",
	"arith lazy",
}

const tools = -1

func layerOf(dir string) int {
	name, internal := strings.CutPrefix(dir, "internal/")
	if internal && (strings.HasSuffix(name, "test") || name == "gpubin/unpack") {
		return tools
	}
	top, _, _ := strings.Cut(name, "/")
	return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), top) })
}

func TestImportsPointDown(t *testing.T) {
	for _, f := range library(t) {
		for _, path := range f.imports() {
			if dir, ours := strings.CutPrefix(path, module); ours && layerOf(dir) < layerOf(f.dir()) {
				t.Errorf("%s imports %s, which is above it or in no layer", f.name, dir)
			}
		}
	}
}

// borrowed gives the only places in the library that may import each of the other modules.
var borrowed = map[string][]string{
	"github.com/ebitengine/purego":       {"internal/dylib"},
	"github.com/ianlancetaylor/demangle": {"internal/raw"},
	"github.com/tinylib/msgp":            {"internal/gpubin"},
	"golang.org/x/sys":                   {"internal"},
	"golang.org/x/text":                  {"internal/textfile", "internal/safefile"},
	"gonum.org/v1/gonum":                 {"gonum"},
}

func TestTheLibraryIsLight(t *testing.T) {
	for _, f := range library(t) {
		for _, path := range f.imports() {
			host, _, _ := strings.Cut(path, "/")
			allowed := path != "C" && !strings.Contains(host, ".") || strings.HasPrefix(path, module) && path != module+"gonum"
			for other, places := range borrowed {
				allowed = allowed || within(path, other) && within(f.name, places...)
			}
			if !allowed {
				t.Errorf("%s imports %s, which users' programs would have to build", f.name, path)
			}
		}
	}
}

func TestNoPatternIsCompiledAtStart(t *testing.T) {
	for _, f := range library(t) {
		ast.Inspect(f.syntax, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl, *ast.FuncLit:
				return false
			case *ast.SelectorExpr:
				if n.Sel.Name == "MustCompile" {
					t.Errorf("%s compiles a pattern as every program starts; use lazy.Regexp", f.name)
				}
			}
			return true
		})
	}
}

// knowVendors gives the places in the library whose code may name a vendor, and why. The rest ask for a capability.
var knowVendors = map[string]string{
	"internal/backend":          "the backends",
	"internal/compiler/ptx":     "an emitter",
	"internal/compiler/cfamily": "an emitter",
	"internal/target":           "the table of architectures",
	"internal/sdk":              "finds vendors' libraries",

	"internal/catalog/backends.go": "lists the backends",
	"internal/portable":            "runs every emitter, for a recording",
	"internal/gpubin":              "reads vendors' binaries",
	"internal/hipwarp":             "CUDA's warp intrinsics, for HIP",
	"internal/raw":                 "users' kernels in CUDA C++",
	"dlpack/layout.go":             "DLPack numbers its kinds of device by vendor",

	"internal/engine/foreign.go": advises,
	"internal/engine/library.go": advises,
	"internal/engine/raw.go":     advises,
	"kernel/geometry.go":         advises,
}

const advises = "an error says where the missing capability is to be had"

var vendorName = regexp.MustCompile(`(?i:nvidia|cuda|cublas|nvrtc|ptx|rocm|rocblas|hygon|opencl)|HIP|\b(hip|AMD|Intel\b|gfx\d|sm_\d)`)

func TestVendorsAreNamedOnlyWhereTheyMustBe(t *testing.T) {
	needed := map[string]bool{}
	for _, f := range library(t) {
		word := f.find(vendorName)
		allowed := word == ""
		for place := range knowVendors {
			if word != "" && within(f.name, place) {
				allowed, needed[place] = true, true
			}
		}
		if !allowed {
			t.Errorf("%s has %s; ask backend.Info for a capability instead", f.name, word)
		}
	}
	for place := range knowVendors {
		if !needed[place] {
			t.Errorf("%s names no vendor, and needs no exception", place)
		}
	}
}

// find returns an identifier or a string that matches. Comments do not count.
func (f file) find(pattern *regexp.Regexp) string {
	for n := range ast.Preorder(f.syntax) {
		if name, ok := n.(*ast.Ident); ok && pattern.MatchString(name.Name) {
			return name.Name
		}
		if text, ok := n.(*ast.BasicLit); ok && text.Kind == token.STRING && pattern.MatchString(text.Value) {
			return text.Value
		}
	}
	return ""
}
