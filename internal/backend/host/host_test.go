package host_test

import (
	"errors"
	"math"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/backendtest"
	"github.com/anywarp/anywarp/internal/backend/host"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/simt"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func device(t testing.TB) backend.Device {
	devices, err := host.Devices()
	must(t, err)
	return devices[0]
}

func TestContract(t *testing.T) { backendtest.Run(t, device(t)) }

func program(f any, threads int, bound ...any) backend.Program {
	return backend.Program{IR: &ir.Kernel{Func: ir.Func{Name: "test"}, Block: [3]int{threads, 1, 1}}, Func: f, Bound: bound}
}

// run returns the first error of loading, launching and running.
func run(t *testing.T, p backend.Program, l backend.Launch) (err error) {
	d := device(t)
	s, err := d.NewStream()
	must(t, err)
	if l.Kernel, err = d.Load(p); err != nil {
		return err
	}
	report, err := s.Launch(&l)
	if err != nil {
		return err
	}
	clear(l.Args) // the stream must not have kept them
	must(t, s.Wait())
	return report()
}

// counting returns device memory that holds 0 to n-1, as a slice and as Args.
func counting(t *testing.T, n int) ([]int32, []backend.Arg) {
	m, err := device(t).Alloc(4 * n)
	must(t, err)
	t.Cleanup(func() { must(t, m.Free()) })
	values := unsafe.Slice((*int32)(unsafe.Pointer(&m.Bytes()[0])), n)
	for i := range values {
		values[i] = int32(i)
	}
	return values, []backend.Arg{{Span: backend.Span{Memory: m, Size: 4 * n}}, {Bits: uint64(n)}}
}

func TestArgumentsAreRebuilt(t *testing.T) {
	type (
		row     []int32
		options struct {
			on    bool
			taps  [2]int16
			phase complex64
			rows  [2]row
			scale float64
		}
		unary func(int8) int8
	)
	_, memory := counting(t, 5)
	args := []backend.Arg{
		{Bits: 0xfb},
		{Bits: 1}, {Bits: 0xffff}, {Bits: 7},
		{Bits: uint64(math.Float32bits(1))}, {Bits: uint64(math.Float32bits(-2))},
		{Span: backend.Span{Memory: memory[0].Memory, Offset: 4, Size: 8}}, {Bits: 2}, {}, {},
		{Bits: math.Float64bits(0.5)},
		memory[0], memory[1],
	}
	var got []any
	kernel := func(_ simt.Thread, small int8, f unary, o options, rest ...int32) {
		got = []any{f(small), o, cap(o.rows[0]), rest}
	}
	must(t, run(t, program(kernel, 1, func(x int8) int8 { return 2 * x }), backend.Launch{Over: 1, Args: args}))
	want := []any{int8(-10), options{true, [2]int16{-1, 7}, 1 - 2i, [2]row{{1, 2}, {}}, 0.5}, 2, []int32{0, 1, 2, 3, 4}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func TestGeometries(t *testing.T) {
	double := func(t simt.Thread, x []int32) {
		for i := range t.Each(len(x)) {
			x[i] *= 2
		}
	}
	for _, l := range []backend.Launch{{Over: 1000}, {Grid: [3]int{3, 1, 1}}} {
		var x []int32
		x, l.Args = counting(t, 1000)
		must(t, run(t, program(double, 64), l))
		for i, v := range x {
			if int(v) != 2*i {
				t.Fatalf("over %d, grid %v: x[%d] is %d", l.Over, l.Grid, i, v)
			}
		}
	}
}

func TestCooperation(t *testing.T) {
	p := program(func(t simt.Thread, x []int32) {
		tile, i := simt.Shared[int32](t, 256), t.Index()
		tile[i] = x[i]
		t.Sync()
		x[i] = tile[255-i]
	}, 256)
	p.IR.Uses.Cooperation = ir.Pos{Line: 1}
	x, args := counting(t, 256)
	want := slices.Clone(x)
	slices.Reverse(want)
	must(t, run(t, p, backend.Launch{Grid: [3]int{1, 1, 1}, Args: args}))
	if !slices.Equal(x, want) {
		t.Errorf("got %v, want it reversed", x)
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	_, file, line, _ := runtime.Caller(0)
	overrun := func(t simt.Thread, x []int32) { x[t.Index()] = 1 }
	diverge := func(t simt.Thread, _ []int32) { _ = t.Index() == 0 && t.Any(true); t.Sync() }
	for i, test := range []struct {
		kernel  any
		message string
	}{{overrun, "index out of range [3] with length 3"}, {diverge, "deadlock"}} {
		p := program(test.kernel, 4)
		p.IR.Uses.Cooperation.Line = i
		_, args := counting(t, 3)
		err := run(t, p, backend.Launch{Grid: [3]int{1, 1, 1}, Args: args})
		fault, ok := errors.AsType[*ir.Fault](err)
		if !ok || path.Base(fault.Pos.File) != path.Base(file) || fault.Pos.Line != line+1+i || !strings.HasPrefix(fault.Message, test.message) {
			t.Errorf("got %v, want %q at line %d", err, test.message, line+1+i)
		}
	}
}

func TestRefusals(t *testing.T) {
	_, memory := counting(t, 3)
	for want, test := range map[string]struct {
		program backend.Program
		args    []backend.Arg
	}{
		"no Go function":        {program(nil, 1), nil},
		"cannot pass a string":  {program(func(simt.Thread, struct{ s string }) {}, 1), nil},
		"no func() is bound":    {program(func(simt.Thread, func()) {}, 1), nil},
		"has no parameter":      {program(func(simt.Thread) {}, 1, func() {}), nil},
		"but takes 1":           {program(func(simt.Thread, int) {}, 1), nil},
		"outside an allocation": {program(func(simt.Thread, []int64) {}, 1), memory},
	} {
		if err := run(t, test.program, backend.Launch{Over: 1, Args: test.args}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func BenchmarkSmallLaunch(b *testing.B) {
	d := device(b)
	s, err := d.NewStream()
	must(b, err)
	k, err := d.Load(program(func(simt.Thread, int) {}, 1))
	must(b, err)
	l := &backend.Launch{Kernel: k, Over: 1024, Args: make([]backend.Arg, 1)}
	for b.Loop() {
		if _, err := s.Launch(l); err != nil {
			b.Fatal(err)
		}
	}
	must(b, s.Wait())
}
