package port

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anywarp/anywarp/internal/tier"
)

func examine(t testing.TB, dir, out string) *Report {
	t.Helper()
	r, err := Examine(dir, out)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func project(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func readTree(t testing.TB, dir string) map[string]string {
	t.Helper()
	files, tree := map[string]string{}, os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		files[name] = strings.ReplaceAll(string(text), "\r", "")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// found lists findings as "file:line level rule".
func found(r *Report) (all []string) {
	for _, c := range r.Causes {
		for _, f := range c.Findings {
			all = append(all, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, c.Level, c.Rule))
		}
	}
	return all
}

func expect(t *testing.T, r *Report, want ...string) {
	t.Helper()
	got := found(r)
	for _, w := range want {
		if !slices.Contains(got, w) {
			t.Error("missed", w)
		}
	}
	for _, g := range got {
		if !slices.Contains(want, g) {
			t.Error("false alarm:", g)
		}
	}
}

// Each folder of testdata is a project, whose comments say "want LEVEL RULE" of every finding.
func TestProjects(t *testing.T) {
	savers := map[string]func(string) string{
		"plain":   func(s string) string { return s },
		"CRLF":    func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"Latin-1": func(s string) string { return strings.ReplaceAll(s, "want ", "d\xe9j\xe0 ") },
	}
	dirs, _ := filepath.Glob("testdata/*")
	for _, dir := range dirs {
		for how, save := range savers {
			t.Run(filepath.Base(dir)+"/"+how, func(t *testing.T) {
				var want []string
				files := readTree(t, dir)
				for name, text := range files {
					for i, line := range strings.Split(text, "\n") {
						if _, list, ok := strings.Cut(line, " want "); ok {
							for finding := range strings.SplitSeq(list, ", ") {
								want = append(want, fmt.Sprintf("%s:%d %s", name, i+1, finding))
							}
						}
					}
					files[name] = save(text)
				}
				expect(t, examine(t, project(t, files), ""), want...)
			})
		}
	}
}

func TestWrongAnswersComeFirst(t *testing.T) {
	var levels []Level
	for _, c := range examine(t, "testdata", "").Causes {
		levels = append(levels, c.Level)
	}
	if got := slices.Compact(levels); !slices.Equal(got, Levels) {
		t.Errorf("the levels come as %v", got)
	}
}

func TestWhatIsWrittenSettlesFindings(t *testing.T) {
	dir := project(t, map[string]string{"a.cu": "extern __device__ int n;\n__device__ void f() { __syncwarp(0xffffffff); cudaFree(0); }"})
	expect(t, examine(t, dir, ""), "a.cu:1 build-failure separable-compilation", "a.cu:2 suspect full-mask")
	out := filepath.Join(dir, "hip")
	for _, out := range []string{out, ""} {
		expect(t, examine(t, dir, out), "a.cu:1 note separable-compilation", "a.cu:2 note full-mask")
	}
	if header := readTree(t, out)["cuda_to_hip.h"]; !strings.Contains(header, "hipFree") || strings.Contains(header, "hipMemset") {
		t.Errorf("the header should alias just what is used:\n%s", header)
	}
}

func TestTheBuildCanSettleFindings(t *testing.T) {
	for _, c := range []struct{ dir, file, text, rule string }{
		{"launch", "Makefile", "FLAGS = --gpu-max-threads-per-block=1024", "launch-bounds"},
		{"separable", "hip.cmake", "set(CMAKE_HIP_FLAGS -fgpu-rdc)", "separable-compilation"},
		{"torch", "setup.py", "CUDAExtension('gpu', [])", "c10-cuda"},
		{"torch", "hip.cmake", "set(CMAKE_CXX_STANDARD 20)", "aggregate"},
		{"torch", "hip.cmake", "set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)", "lto-pybind11"},
	} {
		files := readTree(t, filepath.Join("testdata", c.dir))
		files[c.file] = c.text
		for _, cause := range examine(t, project(t, files), "").Causes {
			if cause.Rule == c.rule && cause.Level != Note {
				t.Errorf("%s remains after %s", c.rule, c.text)
			}
		}
	}
}

func TestGeneratedSources(t *testing.T) {
	tier.Slow(t)
	const n = 20_000
	kernel := func(statement string) string { return "__global__ void g() {" + strings.Repeat(statement, n) + "}" }
	bomb := "#define M0 x x\n"
	for i := range 60 {
		bomb += fmt.Sprintf("#define M%d M%d M%[2]d\n", i+1, i)
	}
	for name, text := range map[string]string{
		"table":        "int t[] = {" + strings.Repeat("0x12, -3,", 40*n) + "};",
		"macro bomb":   bomb + "M60;",
		"paste bomb":   "#define P(a) a##a\n#define Q(a) P(a)\n" + strings.Repeat("Q(", 100) + "x" + strings.Repeat(")", 100) + ";",
		"brackets":     strings.Repeat("{(", n) + strings.Repeat(")}", n),
		"conditionals": strings.Repeat("#if A\n", n) + strings.Repeat("#endif\n", n),
		"initialisers": "int " + strings.Repeat("a{},", n) + "b;",
		"namesakes":    strings.Repeat("__device__ int f() { return f(); }\n", n/5),
		"blocks":       kernel("b = dim3(b, b, b); g<<<1, b>>>();"),
		"shuffles":     kernel("if (tid < 32) v += __shfl_xor_sync(m, v, o);\n"),
		"lanes":        kernel("x[threadIdx.x % 32] = 1;\n"),
		"volatiles":    kernel("volatile int* v = s;"),
		"wrappers":     strings.Repeat("void w(int n) { g<<<1, n>>>(); w(n); }\n", n),
		"exchanges":    kernel("__shared__ int s[9]; if (threadIdx.x % 2 == 0) s[threadIdx.x] = c.ballot(1);\n"),
		"comments":     strings.Repeat("// anywarp:ignore(long)\n", n),
		"includes":     "#include \"b.cu\"\n#include \"a.cu\"",
	} {
		t.Run(name, func(t *testing.T) {
			start := time.Now()
			r := examine(t, project(t, map[string]string{"a.cu": text + "\n#define WARP_SIZE 32\n", "b.cu": "#include \"a.cu\""}), "")
			if !slices.ContainsFunc(r.Causes, func(c Cause) bool { return c.Rule == "warp-size" }) {
				t.Error("the finding at the end was missed")
			}
			if took := time.Since(start); took > time.Minute {
				t.Error("it took", took)
			}
		})
	}
}

func FuzzExamine(f *testing.F) {
	for _, text := range readTree(f, "testdata") {
		f.Add(text)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.cu", "CMakeLists.txt"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		for _, c := range examine(t, dir, "").Causes {
			for _, finding := range c.Findings {
				if c.Rule != "unread" && (finding.Line < 1 || finding.Line > len(text)) {
					t.Errorf("%s is at line %d", c.Rule, finding.Line)
				}
			}
		}
	})
}
