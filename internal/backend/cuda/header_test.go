//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// toolkitFile finds a file of the CUDA toolkit, as NVIDIA or conda lays it out.
func toolkitFile(t *testing.T, patterns ...string) string {
	if root := os.Getenv("CUDA_PATH"); root != "" {
		for _, pattern := range patterns {
			if found, _ := filepath.Glob(filepath.Join(root, pattern)); len(found) > 0 {
				return found[0]
			}
		}
	}
	t.Skipf("CUDA_PATH names no toolkit with %s", patterns[0])
	return ""
}

func includeFlag(t *testing.T) string {
	return "-I" + filepath.Dir(toolkitFile(t, "include/cuda.h", "targets/*/include/cuda.h"))
}

func TestAPIMatchesHeader(t *testing.T) {
	include := includeFlag(t)
	api, err := os.ReadFile("api.go")
	if err != nil {
		t.Skip("needs the source tree")
	}
	var c strings.Builder
	c.WriteString("#include <cuda.h>\n#define TEXT(x) #x\n#define EXPANDED(x) TEXT(x)\n")
	constants := regexp.MustCompile(`(\d+),? +// (CU\w+)\n`).FindAllSubmatch(api, -1)
	if named := strings.Count(string(api), "// CU"); len(constants) != named || named == 0 {
		t.Fatalf("understood %d of %d constants", len(constants), named)
	}
	for _, match := range constants {
		fmt.Fprintf(&c, "_Static_assert(%s == %s, %[2]q);\n", match[1], match[2])
	}
	for f, symbol := range symbols {
		// The header renames a function to its newest version, which is longer.
		if function(f) != cuEventElapsedTime {
			fmt.Fprintf(&c, "_Static_assert(sizeof EXPANDED(%s) == sizeof %q && sizeof &%[2]s, %[2]q);\n", strings.TrimSuffix(symbol, "_v2"), symbol)
		}
	}
	source := filepath.Join(t.TempDir(), "check.c")
	must(t, os.WriteFile(source, []byte(c.String()), 0o600))
	cc(t, include, "-fsyntax-only", source)
}

// The binding works with the stand-in, so this checks its signatures too.
func TestStandInMatchesHeader(t *testing.T) {
	must(t, standIn(t, includeFlag(t), "-DHEADER")[0].Open())
}

func TestStubLibrary(t *testing.T) {
	_, err := loadDriver([]string{toolkitFile(t, "lib*/stubs/libcuda.so")})
	if resultOf(err) != stubLibrary {
		t.Errorf("got %v, want the stub's refusal", err)
	}
}
