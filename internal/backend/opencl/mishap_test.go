package opencl

import (
	"bytes"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/dylib"
)

// These tests put Go functions in place of a real driver's, for what it never does here.

// replaced returns a copy of a loader in which f calls instead, which may use pass.
func (l *loader) replaced(f function, instead func(args []uintptr, pass func() uintptr) uintptr) *loader {
	changed := &loader{slices.Clone(l.addresses)}
	changed.addresses[f] = dylib.Callback(func(a0, a1, a2, a3, a4, a5, a6, a7, a8 uintptr) uintptr {
		args := []uintptr{a0, a1, a2, a3, a4, a5, a6, a7, a8}
		return instead(args, func() uintptr { return dylib.Call(l.addresses[f], args...) })
	})
	return changed
}

// refuse makes f fail for as long as the result holds a status.
func (d *device) refuse(f function, code status) *atomic.Int32 {
	refusal := new(atomic.Int32)
	refusal.Store(int32(code))
	d.loader = d.replaced(f, func(_ []uintptr, pass func() uintptr) uintptr {
		if code := refusal.Load(); code != 0 {
			return uintptr(code)
		}
		return pass()
	})
	return refusal
}

func poke(address, value uintptr) { **(**uintptr)(unsafe.Pointer(&address)) = value }

func TestLazyAllocation(t *testing.T) {
	d := installed(t, Settings{})
	refusal := d.refuse(clEnqueueFillBuffer, success)
	must(t, d.Open())
	for _, code := range []status{allocationFailure, outOfResources} {
		refusal.Store(int32(code))
		if _, err := d.Alloc(100); !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("where the first use gives %v, Alloc gave %v", code, err)
		}
	}
}

func TestRefusedLaunch(t *testing.T) {
	d := installed(t, Settings{})
	refusal := d.refuse(clEnqueueNDRangeKernel, invalidWorkGroupSize)
	d.loader = d.replaced(clGetKernelWorkGroupInfo, func(args []uintptr, _ func() uintptr) uintptr {
		poke(args[4], 64)
		return 0
	})
	r, follower := newRig(t, d), newRig(t, d)
	l := r.call(r.load(r.program([3]int{128, 1, 1}, func(*ir.Builder, *ir.Value) {})))
	_, err := r.stream.Launch(l)
	wantError(t, err, "kernel probe", "room for 64 of this kernel's threads", "not for 128", "smaller blocks")
	refusal.Store(int32(allocationFailure))
	if _, err := r.stream.Launch(l); !errors.Is(err, backend.ErrOutOfMemory) {
		t.Errorf("got %v, want out of memory", err)
	}
	must(t, r.stream.Wait())

	// In the backlog it is too late to refuse, so all that follows must fail.
	gate := make(chan struct{})
	must(t, r.stream.Call(func() { <-gate }))
	r.launch(l)
	must(t, r.stream.Call(func() { t.Error("a call ran after a failure") }))
	after, err := r.stream.Record(false)
	must(t, err, follower.stream.Await(after))
	close(gate)
	for _, err := range []error{after.Wait(), r.stream.Wait(), r.stream.Zero(r.out), follower.stream.Wait()} {
		wantError(t, err, "CL_MEM_OBJECT_ALLOCATION_FAILURE")
	}
}

func TestAbnormalEndLosesTheDevice(t *testing.T) {
	for cause, notice := range map[string]func(backend.Event) error{
		"clWaitForEvents: CL_OUT_OF_RESOURCES":     backend.Event.Wait,
		"a command ended with CL_OUT_OF_RESOURCES": func(e backend.Event) error { _, err := e.Occurred(); return err },
	} {
		d := installed(t, Settings{})
		refusal := d.refuse(clWaitForEvents, success)
		d.loader = d.replaced(clGetEventInfo, func(args []uintptr, _ func() uintptr) uintptr {
			**(**status)(unsafe.Pointer(&args[3])) = outOfResources
			return 0
		})
		r, other := newRig(t, d), newRig(t, d)
		e, err := r.stream.Record(false)
		must(t, err, r.stream.Wait(), other.stream.Wait())

		refusal.Store(int32(outOfResources))
		first := notice(e)
		wantError(t, first, "is unusable", cause, "sim32")
		refusal.Store(int32(success))
		_, allocErr := d.Alloc(1)
		_, streamErr := d.NewStream()
		s := other.stream
		for i, err := range []error{allocErr, streamErr, s.Zero(other.out), s.Read(make([]byte, other.out.Size), other.out), s.Call(func() {}), s.Wait()} {
			if !errors.Is(err, first) || !errors.Is(err, backend.ErrLost) {
				t.Errorf("after %s, call %d returned %v", cause, i, err)
			}
		}
		must(t, e.Close())
	}
}

func TestUnhonouredWarpSize(t *testing.T) {
	d := installed(t, Settings{WarpSize: 16})
	if d.info.WarpSize != 16 {
		t.Skip("the device has no sub-groups of 16")
	}
	d.loader = d.replaced(clCreateProgramWithSource, func(args []uintptr, pass func() uintptr) uintptr {
		text := unsafe.Slice(**(***byte)(unsafe.Pointer(&args[2])), **(**int)(unsafe.Pointer(&args[3])))
		copy(text, bytes.Replace(text, []byte("sub_group_size(16)"), []byte("sub_group_size(32)"), 1))
		return pass()
	})
	_, err := d.Load(newRig(t, d).warpProbe(64))
	wantError(t, err, "not runs of 16 threads", warpVariable+"=1")
}

func TestBrokenPlatform(t *testing.T) {
	good := installed(t, Settings{})
	asked := 0
	l := good.replaced(clGetPlatformIDs, func(args []uintptr, _ func() uintptr) uintptr {
		if list := args[1]; list == 0 {
			**(**uint32)(unsafe.Pointer(&args[2])) = 2
		} else {
			poke(list, good.platform)
			poke(list+unsafe.Sizeof(list), good.platform)
		}
		return 0
	}).replaced(clGetDeviceIDs, func(_ []uintptr, pass func() uintptr) uintptr {
		if asked++; asked == 1 {
			code := outOfHostMemory
			return uintptr(code)
		}
		return pass()
	})
	found, err := l.discover(Settings{})
	wantError(t, err, "platform", "clGetDeviceIDs: CL_OUT_OF_HOST_MEMORY")
	if !slices.ContainsFunc(found, func(d *device) bool { return d.id == good.id }) {
		t.Errorf("found %d devices, and not that of the second platform", len(found))
	}
}

func TestBuildLog(t *testing.T) {
	r := newRig(t, installed(t, Settings{}))
	_, err := r.device.compile(cfamily.Source{Entry: "k", Text: "kernel void k(global int *x) { x[0] = nonesuch; }"})
	wantError(t, err, "CL_BUILD_PROGRAM_FAILURE", "nonesuch")
}

func TestBinaryCache(t *testing.T) {
	d, dir, builds := installed(t, Settings{}), t.TempDir(), 0
	d.loader = d.replaced(clCreateProgramWithSource, func(_ []uintptr, pass func() uintptr) uintptr {
		builds++
		return pass()
	})
	r := newRig(t, d)
	d.cache = cache.New(dir, 1<<30)
	run := func(when string, value, wantBuilds int) {
		t.Helper()
		r.launch(r.call(r.load(r.setter()), 0, value))
		r.expect(1, func(int) int { return value })
		if builds != wantBuilds {
			t.Fatalf("%s, the source has been built %d times, want %d", when, builds, wantBuilds)
		}
	}
	run("at first", 1, 1)
	run("from the cache", 2, 1)

	source, err := cfamily.OpenCL(r.setter().IR, d.abilities)
	must(t, err)
	d.cache.Put(d.keyOf(source), []byte("a sound entry that is no binary of this driver's"))
	run("after a rejection", 3, 2)
	run("from the replacement", 4, 2)

	d.identity += " updated"
	run("with another driver", 5, 3)
}
