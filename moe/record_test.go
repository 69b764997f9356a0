package moe_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/portable"
	"github.com/anywarp/anywarp/internal/record"
)

// A kernel is recorded when it is first compiled, so this takes a new process.
func TestRecordingOnTheHostServesGPUs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	child := exec.Command(os.Args[0], "-test.run=^TestRequestsComeAndGo$/^host$")
	child.Env = append(os.Environ(), record.Variable+"="+path)
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	recording, err := record.Read(path)
	check.OK(t, err)
	for _, name := range []string{"Screen", "Group", "ProjectRows", "ProjectTiles", "Mix"} {
		if !slices.ContainsFunc(recording.Kernels, func(k portable.Kernel) bool { return k.Name == name }) {
			t.Errorf("%s is not recorded", name)
		}
	}
}
