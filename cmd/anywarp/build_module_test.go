//go:build thorough

package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/anywarp/anywarp/internal/backend/hip/hiptest"
	"github.com/anywarp/anywarp/internal/backend/hip/rtc"
	"github.com/anywarp/anywarp/internal/builder/scan"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/portable"
	"github.com/anywarp/anywarp/internal/record"
	"github.com/anywarp/anywarp/internal/toolchain"
)

const programModule = `module example.com/program

go 1.26.0

require github.com/anywarp/anywarp v0.0.0

replace github.com/anywarp/anywarp => %q
`

// enterProgram makes testdata/program a module outside the checkout, and moves there.
func enterProgram(t *testing.T) {
	root, err := filepath.Abs("../..")
	check.OK(t, err)
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	check.OK(t, err)
	module := filepath.Join(t.TempDir(), "my program")
	check.OK(t, os.CopyFS(module, os.DirFS("testdata/program")))
	t.Chdir(module)
	check.OK(t, os.WriteFile("go.mod", fmt.Appendf(nil, programModule, root), 0o600))
	check.OK(t, os.WriteFile("go.sum", sums, 0o600))
	for name, value := range map[string]string{"CGO_ENABLED": "0", "GOFLAGS": "-mod=mod", "GOPROXY": "off", "GOWORK": "off"} {
		t.Setenv(name, value)
	}
}

func compileProgram(t *testing.T) {
	t.Helper()
	if output, err := exec.Command("go", "build", "-tags=tagged", "-o", "program.exe").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
}

func runProgram(env []string, args ...string) error {
	program := exec.Command("./program.exe", args...)
	program.Env = append(program.Environ(), env...)
	if output, err := program.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// sourcesOf names each distinct text, in every dialect.
func sourcesOf(kernels []portable.Kernel) map[string]string {
	names := map[string]string{}
	for _, k := range kernels {
		for dialect, source := range k.Sources {
			names[source.Text] = k.Name + " in " + dialect
		}
	}
	return names
}

func TestBuildForAnotherModule(t *testing.T) {
	t.Setenv(cache.DirVariable, t.TempDir())
	enterProgram(t)
	found, err := scan.Packages([]string{"."}, "tagged", "prebuilt") // which it embeds, and is yet to be made
	check.OK(t, err)
	check.OK(t, os.CopyFS("prebuilt", fstest.MapFS{"README": {}}))
	compileProgram(t)
	check.OK(t, runProgram([]string{"ANYWARP_DEVICE=host", "ANYWARP_RECORD=visible.jsonl"}))
	check.OK(t, runProgram([]string{"ANYWARP_DEVICE=host", "ANYWARP_RECORD=all.jsonl"}, "all"))

	t.Run("reading gives what running does", func(t *testing.T) {
		recorded, err := record.Read("visible.jsonl")
		check.OK(t, err)
		if len(recorded.Kernels) != 11 {
			t.Errorf("the program's 11 launches recorded %d kernels", len(recorded.Kernels))
		}
		used, read := sourcesOf(recorded.Kernels), sourcesOf(found.Kernels)
		if !maps.Equal(used, read) {
			t.Errorf("the program's sources differ from those read:\n%q\n%q", slices.Sorted(maps.Values(used)), slices.Sorted(maps.Values(read)))
		}
		// Built with -trimpath, the command cannot know which checkout it came from.
		if _, thisFile, _, _ := runtime.Caller(0); filepath.IsAbs(thisFile) && found.Mismatch != "" {
			t.Errorf("a warning about its own version: %s", found.Mismatch)
		}
	})

	t.Run("what is out of sight is listed", func(t *testing.T) {
		text, err := os.ReadFile("main.go")
		check.OK(t, err)
		unseen := found.Unseen
		for i, line := range strings.Split(string(text), "\n") {
			if _, words, marked := strings.Cut(strings.TrimSpace(line), "// unseen: "); marked {
				if len(unseen) == 0 || unseen[0].Position.Line != i+1 || !strings.Contains(unseen[0].Reason, words) {
					t.Fatalf("want %q at main.go:%d next; got %v", words, i+1, unseen)
				}
				unseen = unseen[1:]
			}
		}
		if len(unseen) > 0 {
			t.Errorf("also listed: %v", unseen)
		}
	})

	t.Run("an embedded build needs no compiler", testEmbedding)
}

// testEmbedding runs the program on stand-in runtimes, which have no hiprtc.
func testEmbedding(t *testing.T) {
	_, err := rtc.Open()
	toolchain.Missing(t, err)
	on := func(f hiptest.Flavour) []string {
		return []string{"ANYWARP_SDK=" + hiptest.Install(t, f), "HIP_VISIBLE_DEVICES=0", "ANYWARP_DEVICE=hip:gpu:0", "ANYWARP_CACHE=off"}
	}
	rocm := on(hiptest.ROCm6)

	_, progress, err := runBuild("--arch", "gfx90a:xnack-", "-o", "prebuilt", "--tags", "tagged", ".")
	check.OK(t, err)
	mentions(t, progress, "main.go:48: no launch of neverLaunched", "ANYWARP_RECORD")
	compileProgram(t)
	check.OK(t, runProgram(rocm))
	check.Fails(t, runProgram(rocm, "all"), "go_Fold", "is missing", "ANYWARP_RECORD", "nor can it be compiled")
	check.Fails(t, runProgram(on(hiptest.DTK)), "for gfx936", "has gfx90a:xnack-", "--arch gfx936")

	_, _, err = runBuild("--arch", "gfx90a:xnack-", "-o", "prebuilt", "all.jsonl")
	check.OK(t, err)
	compileProgram(t)
	check.OK(t, runProgram(rocm, "all"))
	check.Fails(t, runProgram(rocm, "-threads=96", "all"), "go_lanes", "is stale", "another block")
}
