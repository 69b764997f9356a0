package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/npy"
)

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("KMEANS_TEST_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

func TestCommand(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.npy")
	if err := npy.Save(path, array.Cast[uint8](upload(t, "host", []float64{0, 1, 10, 11, 15}, 5, 1))); err != nil {
		t.Fatal(err)
	}
	huge := filepath.Join(t.TempDir(), "huge.npy")
	if err := npy.Save(huge, array.Cast[int64](upload(t, "host", []float64{0, 1}, 2, 1)).AddScalar(1<<60)); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		args           []string
		stdout, stderr string
		status         int
	}{
		{nil, "sizes" + strings.Repeat(" 2000", 10) + "\n", "", 0},
		{[]string{"-k", "2", path}, "sizes 2 3\ninertia 14.5\n", "", 0},
		{[]string{path, "-k=2", "-device", "sim64"}, "device sim64", "", 0},
		{[]string{"-k=2", "-iterations=1", path}, "sizes 1 4\n", "raise -iterations", 0},
		{[]string{"-k=1", huge}, "sizes 2\n", "float64 rounds integers", 0},
		{[]string{"-iterations=0"}, "", "-iterations is 0", 1},
		{[]string{path}, "", path + ": -k is 10", 1},
		{[]string{path, path}, "", "give one file", 1},
		{[]string{"absent.npy"}, "", "absent.npy", 1},
		{[]string{"-device", "abacus"}, "", "abacus", 1},
		{[]string{path, "-k=many"}, "", "invalid value", 2},
	} {
		var stdout, stderr strings.Builder
		cmd := exec.Command(os.Args[0], test.args...)
		cmd.Env = append(os.Environ(), "KMEANS_TEST_MAIN=1", "ANYWARP_DEVICE=host")
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		err := cmd.Run()
		if cmd.ProcessState.ExitCode() != test.status || !holds(stdout.String(), test.stdout) || !holds(stderr.String(), test.stderr) {
			t.Errorf("got %v, %q and %q; want %+v", err, stdout.String(), stderr.String(), test)
		}
	}
}

func holds(output, part string) bool {
	return strings.Contains(output, part) && (output == "") == (part == "")
}
