//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/anywarp/anywarp/internal/backend"
)

// standIn builds and loads a fresh copy of the stand-in driver.
func standIn(t *testing.T, flags ...string) []backend.Device {
	t.Helper()
	const source = "testdata/standin.c"
	if _, err := os.Stat(source); err != nil || runtime.GOOS != "linux" {
		t.Skip("the stand-in driver needs Linux and the source tree")
	}
	library := filepath.Join(t.TempDir(), "libcuda.so.1")
	cc(t, append(flags, "-shared", "-fPIC", "-pthread", "-o", library, source)...)
	d, err := loadDriver([]string{library + ".missing", library})
	must(t, err)
	devices, err := d.devices()
	must(t, err)
	return devices
}

func cc(t *testing.T, args ...string) {
	t.Helper()
	output, err := exec.Command("cc", args...).CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		t.Skip("no C compiler (cc) on PATH")
	}
	if err != nil {
		t.Fatalf("cc: %v\n%s", err, output)
	}
}

func TestStandIn(t *testing.T) {
	devices := standIn(t)
	want := backend.Info{
		Backend: "cuda", Kind: "gpu", Name: "Stand-in 1", Arch: "sm_89", Driver: "CUDA 12.4",
		WarpSize: 32, Units: 132, UnitThreads: 2048, BlockThreads: 1024,
		GridBlocks: [3]int{1<<31 - 1, 65535, 65534}, SharedBytes: 48 << 10, Memory: 1 << 30,
	}
	if got := devices[1].Info(); got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	wantError(t, devices[2].Open(), "Stand-in 2 is sm_61", "sm_70")

	// Side by side, so that threads pass from one context to the other.
	for _, d := range devices[:2] {
		t.Run(d.Info().Name, func(t *testing.T) {
			t.Parallel()
			testDevice(t, d.(*device))
		})
	}
}

func TestLostContext(t *testing.T) {
	devices := standIn(t)
	must(t, errors.Join(devices[0].Open(), devices[1].Open()))
	p := newProbe(t, devices[0].(*device))
	_, err := p.stream.Launch(p.launch(700))
	must(t, err)
	first := p.stream.Wait()
	wantError(t, first, "Stand-in 0 is unusable", "cuStreamSynchronize: CUDA_ERROR_ILLEGAL_ADDRESS (in words)")

	_, allocErr := devices[0].Alloc(1)
	_, launchErr := p.stream.Launch(p.launch(1))
	for _, err := range []error{allocErr, launchErr, p.stream.Call(func() {})} {
		if !errors.Is(err, first) {
			t.Errorf("a later call returned %v", err)
		}
	}

	other := newProbe(t, devices[1].(*device))
	wantError(t, other.stream.Zero(p.out), "another device")
	_, err = other.stream.Launch(p.launch(1))
	wantError(t, err, "another device")
	must(t, other.stream.Wait())
}

func TestGoMemoryIsHeldUntilItsCopyIsDone(t *testing.T) {
	d := standIn(t)[0].(*device)
	must(t, d.Open())
	p, gate := newProbe(t, d), make(chan struct{})
	must(t, p.stream.Call(func() { <-gate }))
	source := make([]byte, p.out.Size)
	watch := weak.Make(&source[0])
	must(t, p.stream.Write(p.out, source))

	collected := func() bool {
		time.Sleep(2 * settleEvery)
		runtime.GC()
		return watch.Value() == nil
	}
	if collected() {
		t.Error("the source was collected before the copy")
	}
	close(gate)
	for deadline := time.Now().Add(10 * time.Second); !collected(); {
		if time.Now().After(deadline) {
			t.Fatal("the source is still held after the copy")
		}
	}
}

func TestLaunchAllocatesNothing(t *testing.T) {
	d := standIn(t)[0].(*device)
	must(t, d.Open())
	p := newProbe(t, d)
	l := p.launch(1)
	allocations := testing.AllocsPerRun(200, func() {
		_, err := p.stream.Launch(l)
		must(t, err)
	})
	if allocations != 0 {
		t.Errorf("a launch makes %v allocations", allocations)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}
