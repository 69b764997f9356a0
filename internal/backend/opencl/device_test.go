package opencl

import (
	"encoding/binary"
	"errors"
	"os"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/backendtest"
	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/opt"
	"github.com/anywarp/anywarp/internal/toolchain"
)

func TestMain(m *testing.M) {
	_ = os.Setenv(cache.DirVariable, "off")
	m.Run()
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

var wantError = drivertest.WantError

// installed returns a GPU if there is one, and else the first device. ANYWARP_SDK
// or OCL_ICD_VENDORS chooses the runtime.
func installed(t testing.TB, s Settings) *device {
	t.Helper()
	drivertest.NeedLibraries(t)
	devices, err := DevicesWith(s)
	if devices == nil {
		toolchain.Missing(t, err)
	}
	for _, d := range devices {
		if d.Info().Kind == "gpu" {
			return d.(*device)
		}
	}
	return devices[0].(*device)
}

func TestContract(t *testing.T) {
	d := installed(t, Settings{})
	t.Logf("%+v, %+v", d.info, d.abilities)
	backendtest.Run(t, d)
}

// A rig is an open device with a stream, and zeroed words for kernels to write.
type rig struct {
	testing.TB
	device *device
	stream backend.Stream
	out    backend.Span
}

const outWords = 256

func newRig(t testing.TB, d *device) rig {
	t.Helper()
	if d.context == 0 {
		must(t, d.Open())
	}
	m, err := d.Alloc(wordBytes * (1 + outWords))
	must(t, err)
	s, err := d.NewStream()
	must(t, err)
	t.Cleanup(func() {
		_ = s.Wait() // some tests break the stream
		must(t, s.Close(), m.Free())
	})
	r := rig{t, d, s, backend.Span{Memory: m, Offset: wordBytes, Size: wordBytes * outWords}}
	must(t, s.Zero(r.out))
	return r
}

// program returns a kernel whose first parameter is a rig's words.
func (r rig) program(block [3]int, body func(b *ir.Builder, out *ir.Value)) backend.Program {
	k := &ir.Kernel{Func: ir.Func{Name: "probe"}, Block: block, WarpSize: r.device.info.WarpSize}
	b := ir.NewBuilder(&k.Func)
	body(b, b.Param(ir.Ptr))
	b.Return()
	must(r, opt.Kernel(k, opt.AllChecks))
	return backend.Program{IR: k}
}

func (r rig) load(p backend.Program) backend.Kernel {
	r.Helper()
	k, err := r.device.Load(p)
	must(r, err)
	return k
}

var single = [3]int{1, 1, 1}

// setter is a kernel out[i] = v, which faults if i is out of range.
func (r rig) setter() backend.Program {
	return r.program(single, func(b *ir.Builder, out *ir.Value) {
		i, v := b.Param(ir.I64), b.Param(ir.U64)
		site := &ir.Site{Hazard: ir.IndexRange, Pos: ir.Pos{File: "probe.go", Line: 12}}
		b.Check(site, b.Op(ir.Lt, i, ir.Int(outWords)), i, ir.Int(outWords))
		b.Store(b.Element(out, i, wordBytes), v)
	})
}

func (r rig) call(k backend.Kernel, scalars ...int) *backend.Launch {
	l := &backend.Launch{Kernel: k, Grid: single, Args: []backend.Arg{{Span: r.out}}}
	for _, n := range scalars {
		l.Args = append(l.Args, backend.Arg{Bits: uint64(n)})
	}
	return l
}

func (r rig) launch(l *backend.Launch) backend.Report {
	r.Helper()
	report, err := r.stream.Launch(l)
	must(r, err)
	return report
}

// expect checks the first n words.
func (r rig) expect(n int, want func(i int) int) {
	r.Helper()
	bytes := make([]byte, r.out.Size)
	must(r, r.stream.Read(bytes, r.out), r.stream.Wait())
	for i := range n {
		if got := int(binary.LittleEndian.Uint64(bytes[wordBytes*i:])); got != want(i) {
			r.Fatalf("word %d is %d, want %d", i, got, want(i))
		}
	}
}
