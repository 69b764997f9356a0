//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"runtime"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/backendtest"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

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
	library, err := openLibrary(libraryNames[0])
	must(t, err)
	create, err := findSymbol(library, "cuCtxCreate_v2")
	must(t, err)

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	foreign := new(uintptr)
	if code, _, _ := purego.SyscallN(create, uintptr(unsafe.Pointer(foreign)), 0, uintptr(d.handle)); result(code) != success {
		t.Fatal("cuCtxCreate gave", code)
	}
	for _, context := range []uintptr{0, *foreign} {
		p := newProbe(t, d)
		testLaunch(t, p) // the first also allocates fault records, which sets the context
		must(t, d.driver.call(cuCtxSetCurrent, context))
		testLaunch(t, p)
	}
}

// testDevice is what a real GPU and the stand-in must both pass.
func testDevice(t *testing.T, d *device) {
	backendtest.Run(t, d)
	t.Run("Launch", func(t *testing.T) { testLaunch(t, newProbe(t, d)) })
	t.Run("Faults", func(t *testing.T) { testFaults(t, newProbe(t, d)) })
	t.Run("BadLaunches", func(t *testing.T) { testBadLaunches(t, newProbe(t, d)) })
	t.Run("Load", func(t *testing.T) { testLoad(t, d) })
}

//go:embed testdata/probe.ptx
var probePTX string

// A probe tests the calling convention apart from the compiler.
type probe struct {
	kernel *kernel
	stream backend.Stream
	out    backend.Span
}

func newProbe(t testing.TB, d *device) probe {
	k, err := d.loadPTX(&ir.Kernel{
		Func:  ir.Func{Name: "probe", Body: &ir.Region{Params: []*ir.Value{{Type: ir.Ptr}, {Type: ir.U64}}}},
		Block: [3]int{5, 6, 7},
		Sites: []ir.Site{{Hazard: ir.DivideByZero}, {Hazard: ir.IndexRange, Pos: ir.Pos{File: "probe.go", Line: 12}}},
	}, probePTX, "probe")
	must(t, err)
	m, err := d.Alloc(128)
	must(t, err)
	s, err := d.NewStream()
	must(t, err)
	t.Cleanup(func() {
		if d.lost.Load() == nil {
			must(t, errors.Join(s.Wait(), s.Close(), m.Free()))
		}
	})
	return probe{k, s, backend.Span{Memory: m, Offset: 16, Size: 7 * 8}}
}

func (p probe) launch(value uint64) *backend.Launch {
	return &backend.Launch{Kernel: p.kernel, Grid: [3]int{2, 3, 4}, Args: []backend.Arg{{Span: p.out}, {Bits: value}}}
}

func testLaunch(t *testing.T, p probe) {
	const value = 0xfedc_ba98_7654_3210
	report, err := p.stream.Launch(p.launch(value))
	must(t, err)
	bytes := make([]byte, p.out.Size)
	must(t, errors.Join(p.stream.Read(bytes, p.out), p.stream.Wait(), report()))
	var got [7]uint64
	_, err = binary.Decode(bytes, binary.LittleEndian, &got)
	must(t, err)
	if want := [7]uint64{value, 2, 3, 4, 5, 6, 7}; got != want {
		t.Errorf("the kernel saw %x, want %x", got, want)
	}
}

// testFaults outgrows one slab of records, and then reuses them with the faults
// in other places.
func testFaults(t *testing.T, p probe) {
	const want = "kernel probe faulted at probe.go:12: index out of range [-5] with length 9"
	reports := make([]backend.Report, slabRecords+100)
	for _, period := range []int{3, 5} {
		for i := range reports {
			l := p.launch(uint64(i % period))
			l.Grid = [3]int{1, 1, 1} // each thread that faults crosses the bus
			report, err := p.stream.Launch(l)
			must(t, err)
			reports[i] = report
		}
		must(t, p.stream.Wait())
		for i, report := range reports {
			err := report()
			if faults := i%period == 0; faults != (err != nil) || faults && err.Error() != want {
				t.Fatalf("launch %d, where every %d fault, reported %v", i, period, err)
			}
		}
	}
}

func testBadLaunches(t *testing.T, p probe) {
	for want, spoil := range map[string]func(*backend.Launch){
		"not within the limit":  func(l *backend.Launch) { l.Grid[0] = 1<<32 + 1 },
		"want 2":                func(l *backend.Launch) { l.Args = l.Args[:1] },
		"outside an allocation": func(l *backend.Launch) { l.Args[0].Offset = 1000 },
	} {
		l := p.launch(1)
		spoil(l)
		_, err := p.stream.Launch(l)
		wantError(t, err, "kernel probe", want)
	}
	empty := p.launch(0)
	empty.Grid[1] = 0
	if report, err := p.stream.Launch(empty); report != nil || err != nil {
		t.Errorf("an empty grid ran, or failed with %v", err)
	}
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

func BenchmarkLaunch(b *testing.B) {
	d := gpu(b)
	must(b, d.Open())
	p := newProbe(b, d)
	l, reports := p.launch(1), make([]backend.Report, 0, 512)
	b.ReportAllocs()
	for b.Loop() {
		report, err := p.stream.Launch(l)
		if reports = append(reports, report); err != nil {
			b.Fatal(err)
		}
		if len(reports) == cap(reports) {
			must(b, p.stream.Wait())
			for _, report := range reports {
				err = errors.Join(err, report())
			}
			must(b, err)
			reports = reports[:0]
		}
	}
}
