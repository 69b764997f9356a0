package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend/hip/rtc"
	"github.com/anywarp/anywarp/internal/builder"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/gpubin"
	"github.com/anywarp/anywarp/internal/prebuilt"
	"github.com/anywarp/anywarp/internal/target"
	"github.com/anywarp/anywarp/internal/tier"
	"github.com/anywarp/anywarp/internal/toolchain"
)

func runBuild(args ...string) (report, progress string, err error) {
	var stderr strings.Builder
	cmd := newCommand()
	cmd.SetErr(&stderr)
	report, err = run(cmd, append([]string{"build"}, args...)...)
	return report, stderr.String(), err
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	check.Fails(t, errors.New(text), words...)
}

// CUDA 13's ptxas does not know sm_70, so this also passes with no ptxas at all.
func TestBuildWithNoPackage(t *testing.T) {
	dir := t.TempDir()
	report, progress, err := runBuild("--arch", "SM_70", "-o", dir)
	check.OK(t, err)
	files, _ := filepath.Glob(filepath.Join(dir, "sm_70", "*.ptx"))
	steps := regexp.MustCompile(`(?m)^\[\d+/\d+\] sm_70 \S+\.ptx$`).FindAllString(progress, -1)
	if len(files) == 0 || len(steps) != len(files) || strings.Contains(progress, "ROCm") {
		t.Errorf("%d files, with the progress:\n%s", len(files), progress)
	}
	for _, file := range files {
		mentions(t, report, filepath.Base(file))
	}
}

func TestBuildRefusesBadInput(t *testing.T) {
	tier.Slow(t)
	t.Chdir(t.TempDir())
	check.OK(t, os.WriteFile("notes.txt", []byte("hello\n"), 0o600))
	check.OK(t, os.WriteFile("empty.jsonl", nil, 0o600))
	for args, want := range map[string]string{
		"-o out":                            "--arch",
		"--arch sm_90":                      "-o",
		"--arch sm90 -o out":                `unknown architecture "sm90"`,
		"--arch gfx1100:xnack- -o out":      "no xnack setting",
		"--arch sm_90 -o out --sdk nowhere": "--sdk",
		"--arch sm_90 -o out absent.jsonl":  "open absent.jsonl",
		"--arch sm_90 -o out notes.txt":     "notes.txt:1: this is not a line",
		"--arch sm_90 -o out empty.jsonl":   "no kernels in empty.jsonl",
		"--arch sm_90 -o out .":             "go.mod",
		"--arch sm_90 -o notes.txt":         "notes.txt",
	} {
		_, _, err := runBuild(strings.Fields(args)...)
		check.Fails(t, err, want)
		if _, err := os.Stat("out"); !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("%s made its folder", args)
		}
	}
}

func TestBuildRefusesHygonUnderROCm(t *testing.T) {
	t.Setenv(cache.DirVariable, "off")
	_, err := rtc.Open()
	toolchain.Missing(t, err)
	dir := filepath.Join(t.TempDir(), "out")
	_, _, err = runBuild("--arch", "sm_90,gfx936,gfx90a", "-o", dir)
	check.Fails(t, err, "gfx936, a Hygon target", "DTK", "--arch sm_90,gfx90a")
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Error("it built for the other targets")
	}
}

func TestBuildReport(t *testing.T) {
	product := func(processor, file string, u *gpubin.Usage) *builder.Product {
		return &builder.Product{Entry: prebuilt.Entry{File: file}, Target: target.ID{Processor: processor}, Usage: u}
	}
	got := buildReport("out", []*builder.Product{
		product("sm_70", "a.ptx", nil),
		product("sm_90", "a.ptx", &gpubin.Usage{Registers: 32, SharedBytes: 1024}),
		product("gfx942", "a.hsaco", &gpubin.Usage{Registers: 128, ScalarRegisters: 20, LocalBytes: 64, SpillBytes: 48}),
	})
	const want = `TARGET  FILE     REGISTERS  SCALAR  SHARED  LOCAL  SPILLED
sm_70   a.ptx    -          -       -       -      -
sm_90   a.ptx    32         -       1024 B  0 B    0 B
gfx942  a.hsaco  128        20      0 B     64 B   48 B

kernels written to out: 3, with spills in 1
`
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestProgressKeepsToOneLineOnATerminal(t *testing.T) {
	var screen strings.Builder
	s := &status{w: &screen, terminal: true}
	p := &builder.Product{Entry: prebuilt.Entry{File: "a"}, Target: target.ID{Processor: "sm_90"}}
	s.progress(p, 1, 2)
	s.progress(p, 2, 2)
	s.say("done")
	const wipe = "\r             \r"
	if want := "[1/2] sm_90 a" + wipe + "[2/2] sm_90 a" + wipe + "done\n"; screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}
