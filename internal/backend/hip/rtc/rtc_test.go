package rtc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/target"
	"github.com/anywarp/anywarp/internal/tier"
	"github.com/anywarp/anywarp/internal/toolchain"
)

var must, wantError = drivertest.Must, drivertest.WantError

func TestMain(m *testing.M) {
	if err := os.Setenv(cache.DirVariable, "off"); err != nil {
		panic(err)
	}
	m.Run()
}

func rocm(t *testing.T) *Compiler {
	drivertest.NeedLibraries(t)
	c, err := Open()
	toolchain.Missing(t, err)
	if c.install.DTK {
		t.Skip("this test is about AMD's targets")
	}
	return c
}

func parse(t *testing.T, text string) target.ID {
	id, err := target.Parse(text)
	must(t, err)
	return id
}

func kernel(name string) string {
	return `extern "C" __attribute__((global)) void ` + name + `(int *p) { *p = 1; }`
}

// This comes first, since LLVM installs its signal handlers in its first compilation.
func TestConcurrentCompilesLeavePanicsWorking(t *testing.T) {
	tier.Slow(t)
	c := rocm(t)
	var users sync.WaitGroup
	for i := range 4 {
		users.Go(func() {
			name := fmt.Sprint("user", i)
			if code, err := c.Compile(kernel(name), target.ID{Processor: "gfx906"}); !bytes.Contains(code, []byte(name+".kd")) {
				t.Errorf("%s did not get its own code (error: %v)", name, err)
			}
		})
	}
	done := make(chan struct{})
	go func() { users.Wait(); close(done) }()
	for waiting := true; waiting; {
		select {
		case <-done:
			waiting = false
		case <-time.After(20 * time.Millisecond):
		}
		if !panics(nil) {
			t.Fatal("a nil dereference did not panic")
		}
	}
}

//go:noinline
func panics(p *int) (did bool) {
	defer func() { did = recover() != nil }()
	*p = 1
	return false
}

// A target either compiles for the processor and settings asked for, or is
// refused. Anything else ends the process.
func TestTargets(t *testing.T) {
	tier.Slow(t)
	c := rocm(t)
	t.Log(c)
	for arch, flags := range map[string]uint32{
		"gfx900": 0x12c, "gfx906:sramecc+:xnack-": 0xe2f, "gfx908": 0x530, "gfx90a": 0x53f, "gfx90a:xnack+": 0x73f, "gfx1010": 0x133, "gfx1030": 0x36,
		"gfx942": 0x54c, "gfx950": 0x54f, "gfx1100": 0x41, "gfx1151": 0x4a, "gfx1201": 0x4e,
	} {
		code, err := c.Compile(kernel("k"), parse(t, arch))
		const flagsOffset = 48
		switch {
		case err != nil: // which is right only if we know this ROCm to be too old
			wantError(t, err, "cannot compile for "+arch+"; point ROCM_PATH at ROCm ", " or newer")
		case binary.LittleEndian.Uint32(code[flagsOffset:]) != flags:
			t.Errorf("%s has the ELF flags %x, want %#x", arch, code[flagsOffset:][:4], flags)
		}
	}

	for want, id := range map[string]target.ID{
		"hip: " + c.install.String() + " cannot compile for gfx936, a Hygon target; point ROCM_PATH at a DTK install": {Processor: "gfx936"},
		"most likely a newer one":               {Processor: "gfx9999"},
		"knows gfx803 only without":             {Processor: "gfx803", XNACK: target.Off},
		"gfx900 has no sramecc setting":         {Processor: "gfx900", SRAMECC: target.On},
		`"gfx9-generic" is not an architecture`: {Processor: "gfx9-generic"},
		`"" is not an architecture`:             {},
		"sm_90 is an NVIDIA target":             {Processor: "sm_90"},
	} {
		_, err := c.Compile(kernel("k"), id)
		wantError(t, err, want)
	}
}

func TestErrorsCarryTheLog(t *testing.T) {
	_, err := rocm(t).Compile("nonsense", target.ID{Processor: "gfx90a"})
	wantError(t, err, "failed to compile for gfx90a: HIPRTC_ERROR_COMPILATION", ":1:1: error: unknown type name 'nonsense'")

	t.Setenv("TMPDIR", t.TempDir()+"/absent")
	_, err = rocm(t).Compile(kernel("k"), target.ID{Processor: "gfx90a"})
	wantError(t, err, "point TMPDIR at")
}
