package record

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/portable"
	"github.com/anywarp/anywarp/internal/target"
)

// Users keep recordings, so every later release must read this one. Never change it.
//
//go:embed testdata/version1.jsonl
var version1 string

//go:embed testdata/version2.jsonl
var version2 string // likewise

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) Recording {
	t.Helper()
	r, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func kernelOf(name string, size int) portable.Kernel {
	return portable.Kernel{Name: name, Sources: map[string]portable.Source{"hip64": {Symbol: name, Text: strings.Repeat("x", size)}}}
}

func TestReadsVersion1(t *testing.T) {
	r := read(t, save(t, version1))
	for processor, want := range map[string]string{"gfx1201": "narrow\n", "gfx936": "wide\n", "sm_75": "old\n", "sm_120": "new\n"} {
		if got, err := r.Kernels[0].For(target.ID{Processor: processor}); err != nil || got.Text != want || got.Symbol != "go_Saxpy" {
			t.Errorf("%s: got %+v, %v; want %q", processor, got, err, want)
		}
	}
	for name, text := range map[string]string{
		"from Windows": "\ufeff" + strings.ReplaceAll(version1, "\n", "\r\n"),
		"joined":       strings.Replace(version1, "\n", "\n\n\ufeff", 1),
		"indented":     strings.NewReplacer(`{"a`, "{\n  \"a", `,"`, ",\n  \"").Replace(strings.TrimSpace(version1)),
		"extended":     strings.ReplaceAll(version1, `"name"`, `"added later":[],"name"`),
	} {
		if got := read(t, save(t, text)); len(got.Kernels) != 2 || !reflect.DeepEqual(got, r) {
			t.Errorf("%s: got %+v, want %+v", name, got, r)
		}
	}
}

func TestReadsVersion2(t *testing.T) {
	want := []Product{
		{gemm.Spelling{Type: "float32", Layout: "NT", Batches: 2, Rows: 3, Columns: 5, Depth: 7, TF32: true}, []string{"tiles-64x64", "dots"}},
		{gemm.Spelling{Type: "bfloat16", Layout: "NN", Batches: 1, Rows: 64, Columns: 32, Depth: 16, Groups: 4}, []string{"tiles-64x64"}},
	}
	r := read(t, save(t, version2))
	if !reflect.DeepEqual(r.Products, want) || len(r.Kernels) != 1 || r.Kernels[0].Needs != 1 || r.Cut != nil {
		t.Errorf("got %+v, want one kernel that needs matrix units, and %+v", r, want)
	}
}

func TestSurvivesAKillAnywhere(t *testing.T) {
	path, next := save(t, ""), kernelOf("next", 1)
	firstLine := strings.Index(version1, "\n") + 1
	for end := firstLine + 1; end < len(strings.TrimSpace(version1)); end++ {
		if err := os.WriteFile(path, []byte(version1[:end]), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := newFile(path).add(kernelEntry(next)); err != nil {
			t.Fatalf("cut at %d: %v", end, err)
		}
		if r := read(t, path); len(r.Kernels) != 2 || !reflect.DeepEqual(r.Kernels[1], next) || !slices.Equal(r.Cut, []int{2}) {
			t.Fatalf("cut at %d: got %+v", end, r)
		}
	}
}

// Each writer has its own descriptors and no lock, just as a process would.
func TestWritersDoNotMix(t *testing.T) {
	const writers, each = 4, 8
	path := filepath.Join(t.TempDir(), "run.jsonl")
	for range 2 { // the second run has nothing to add
		var group sync.WaitGroup
		for w := range writers {
			group.Go(func() {
				f := newFile(path)
				for i := range each {
					if err := f.add(kernelEntry(kernelOf(fmt.Sprint(w, i), 70_000))); err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		if r := read(t, path); len(r.Kernels) != writers*each || r.Cut != nil {
			t.Errorf("%d kernels, and cuts at %v; want %d", len(r.Kernels), r.Cut, writers*each)
		}
	}
}

func TestLeavesOtherFilesAlone(t *testing.T) {
	for text, want := range map[string]string{
		"package main\n":                       "run.jsonl:1: this is not a line",
		`{"name": "data"}`:                     "run.jsonl:1: this is not a line",
		version1 + "<<<<<<< HEAD\n" + version1: "run.jsonl:3: this is not a line",
		`{"anywarp_recording":3,"name":[]}`:    "has format 3",
		"\xff\xfe{\x00":                        "UTF-16",
	} {
		path := save(t, text)
		if err := newFile(path).add(kernelEntry(kernelOf("k", 1))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
		if after, _ := os.ReadFile(path); string(after) != text {
			t.Errorf("%.20q was changed", text)
		}
	}
}
