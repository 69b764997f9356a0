package examples

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	// The tour's imports are the test's too, so that a change to them ends a
	// cached pass, and their dependencies are downloaded before the network is off.
	_ "github.com/anywarp/anywarp/kernel"
	_ "github.com/anywarp/anywarp/npy"
)

const goMod = `module example.com/tour

go 1.26.0

require github.com/anywarp/anywarp v0.0.0

replace github.com/anywarp/anywarp => %q
`

// TestAnotherModule builds testdata/tour as a user would, with go build alone.
func TestAnotherModule(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root, err := filepath.Abs("..")
	check(err)
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	check(err)
	module := t.TempDir()
	check(os.CopyFS(module, os.DirFS("testdata/tour")))
	check(os.WriteFile(filepath.Join(module, "go.mod"), fmt.Appendf(nil, goMod, root), 0o600))
	check(os.WriteFile(filepath.Join(module, "go.sum"), sums, 0o600))

	program := filepath.Join(t.TempDir(), "tour.exe")
	build := exec.Command("go", "build", "-o", program)
	build.Dir = module
	build.Env = append(build.Environ(), "CGO_ENABLED=0", "GOFLAGS=-mod=mod", "GOPROXY=off", "GOWORK=off")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	check(os.RemoveAll(module)) // the program must carry its kernels' source with it

	for _, filter := range []string{"host", "sim32", "sim64"} {
		run := exec.Command(program)
		run.Env = append(run.Environ(), "ANYWARP_DEVICE="+filter)
		if output, err := run.CombinedOutput(); err != nil || !strings.HasPrefix(string(output), "ok "+filter) {
			t.Errorf("on %s: %v\n%s", filter, err, output)
		}
	}
}
