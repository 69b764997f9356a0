package cuda

import (
	_ "embed"
	"errors"
	"runtime"
	"testing"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver"
	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/dylib"
)

var must, wantError = drivertest.Must, drivertest.WantError

func gpu(t testing.TB) *device {
	devices, err := Devices()
	if errors.Is(err, backend.ErrAbsent) {
		t.Skip(err)
	}
	must(t, err)
	return devices[0].(*device)
}

func TestGPU(t *testing.T) { testDevice(t, gpu(t)) }

// A launch is first tried in whatever context the thread has, which may be none
// or another library's. It must run once, and in ours.
func TestGPULaunchFromAnotherContext(t *testing.T) {
	d := gpu(t)
	must(t, d.Open())
	library, err := dylib.Open(libraryNames()[0])
	must(t, err)

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	foreign := new(uintptr)
	if code := dylib.Call(library.Symbol("cuCtxCreate_v2"), uintptr(unsafe.Pointer(foreign)), 0, uintptr(d.handle)); driver.Result(code) != driver.Success {
		t.Fatal("cuCtxCreate gave", code)
	}
	for _, context := range []uintptr{0, *foreign} {
		p := subject(d).NewProbe(t)
		p.CheckLaunch(t) // the first also allocates fault records, which sets the context
		must(t, d.driver.Call(driver.SetCurrent, context))
		p.CheckLaunch(t)
	}
}

//go:embed testdata/probe.ptx
var probePTX string

func subject(d backend.Device) drivertest.Subject {
	return drivertest.Subject{Device: d, LoadProbe: func(k *ir.Kernel) (backend.Kernel, error) {
		return d.(*device).loadPTX(k, probePTX, "probe")
	}}
}

// testDevice is what a real GPU and the stand-in must both pass.
func testDevice(t *testing.T, d *device) {
	subject(d).Run(t)
	t.Run("Load", func(t *testing.T) { testLoad(t, d) })
}

func testLoad(t *testing.T, d *device) {
	empty := &ir.Kernel{Func: ir.Func{Name: "pkg.Empty[int]", Body: &ir.Region{}}, Block: [3]int{32, 1, 1}}
	_, err := d.Load(backend.Program{IR: empty})
	must(t, err)
	_, err = d.loadPTX(empty, ".version 6.0\n.target sm_70\n.address_size 64\nnonsense\n", "probe")
	wantError(t, err, "cuModuleLoadDataEx: CUDA_ERROR_INVALID_PTX", "ptxas")
	_, err = d.loadPTX(empty, probePTX, "absent")
	wantError(t, err, "cuModuleGetFunction: CUDA_ERROR_NOT_FOUND")
}

func BenchmarkLaunch(b *testing.B) { subject(gpu(b)).Benchmark(b) }
