package compiler_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/compiler/opt"
	"github.com/anywarp/anywarp/internal/compiler/ptx"
)

func TestDumpWritesEachStage(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "stages")
	t.Setenv("ANYWARP_DUMP", dir)
	if _, err := ptx.Emit(optimise(t, "Rows", true, opt.NoChecks), 90); err != nil {
		t.Fatal(err)
	}
	for stage, want := range map[string]string{"lowered.ir": "check", "optimised.ir": "func Rows(", "ptx": "ld.global.v4.f32"} {
		names, _ := filepath.Glob(filepath.Join(dir, "*-Rows."+stage))
		if len(names) != 1 {
			t.Fatalf("stage %s is in %q", stage, names)
		}
		if text, err := os.ReadFile(names[0]); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("stage %s lacks %q: %s, %v", stage, want, text, err)
		}
	}
}

func TestDumpReportsABadDirectory(t *testing.T) {
	t.Setenv("ANYWARP_DUMP", "dump_test.go")
	if _, err := compile("optimised", "Rows", true, opt.NoChecks); err == nil || !strings.Contains(err.Error(), "ANYWARP_DUMP") {
		t.Errorf("got %v, want an error that names the variable", err)
	}
}
