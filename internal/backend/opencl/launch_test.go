package opencl

import (
	"fmt"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

func TestLaunches(t *testing.T) {
	first := newRig(t, installed(t, Settings{}))
	set := first.load(first.setter())
	for name, test := range map[string]func(rig, backend.Kernel){
		"Faults": testFaults, "BehindACall": testBehindACall, "SharedKernel": testSharedKernel, "Refusals": testRefusals,
	} {
		t.Run(name, func(t *testing.T) { test(newRig(t, first.device), set) })
	}
}

// testFaults outgrows one slab of records, and then reuses them with the faults
// in other places. It learns that the launches are over in each way there is.
func testFaults(r rig, set backend.Kernel) {
	other := newRig(r, r.device)
	for period, finish := range map[int]func(){
		3: func() { must(r, r.stream.Wait()) },
		5: func() {
			done := make(chan struct{})
			must(r, r.stream.Call(func() { close(done) }))
			<-done
		},
		7: func() {
			e, err := r.stream.Record(false)
			must(r, err)
			must(r, other.stream.Await(e), e.Close(), other.stream.Wait())
		},
	} {
		reports := make([]backend.Report, slabRecords+100)
		for i := range reports {
			index := 0
			if i%period == 0 {
				index = outWords + i
			}
			reports[i] = r.launch(r.call(set, index, 1))
		}
		finish()
		for i, report := range reports {
			err, want := report(), fmt.Sprintf("kernel probe faulted at probe.go:12: index out of range [%d] with length 256", outWords+i)
			if faults := i%period == 0; faults != (err != nil) || faults && err.Error() != want {
				r.Fatalf("launch %d, where every %d fault, reported %v", i, period, err)
			}
		}
	}
}

// The caller may reuse its Launch while the work is still in the backlog.
func testBehindACall(r rig, set backend.Kernel) {
	gate := make(chan struct{})
	must(r, r.stream.Call(func() { <-gate }))
	l := r.call(set, 0, 0)
	for i := range uint64(outWords) {
		l.Args[1].Bits, l.Args[2].Bits = i, 3*i
		r.launch(l)
	}
	fault := r.launch(r.call(set, 999, 0))
	close(gate)
	r.expect(outWords, func(i int) int { return 3 * i })
	wantError(r, fault(), "[999]")
}

func testSharedKernel(r rig, set backend.Kernel) {
	var users sync.WaitGroup
	rigs := make([]rig, 4)
	for user := range rigs {
		rigs[user] = newRig(r, r.device)
		users.Go(func() {
			for i := range outWords {
				if _, err := rigs[user].stream.Launch(rigs[user].call(set, i, user<<32+i)); err != nil {
					r.Error(err)
				}
			}
		})
	}
	users.Wait()
	for user, own := range rigs {
		own.expect(outWords, func(i int) int { return user<<32 + i })
	}
}

func testRefusals(r rig, set backend.Kernel) {
	for want, spoil := range map[string]func(*backend.Launch){
		"not within the limit":  func(l *backend.Launch) { l.Grid[0] = 1<<32 + 1 },
		"want 3":                func(l *backend.Launch) { l.Args = l.Args[:1] },
		"outside an allocation": func(l *backend.Launch) { l.Args[0].Offset = 1 << 20 },
		"another device":        func(l *backend.Launch) { l.Args[0] = backend.Arg{Span: newRig(r, installed(r, Settings{})).out} },
	} {
		l := r.call(set, 0, 1)
		spoil(l)
		_, err := r.stream.Launch(l)
		wantError(r, err, "kernel probe", want)
	}
	empty := r.call(set, 0, 1)
	empty.Grid[1] = 0
	if r.launch(empty) != nil {
		r.Error("an empty grid has a report")
	}
	r.expect(1, func(int) int { return 0 })
}

// The counts lie on both sides of the most words that go by value. Some buffers are null.
func TestManyParameters(t *testing.T) {
	const nulls = 50
	d := installed(t, Settings{})
	d.parameterBytes = 1024 // the least, and the most common
	byValue := d.parameterBytes/wordBytes - 2*(1+nulls) - 1
	for _, scalars := range []int{byValue, byValue + 1} {
		r := newRig(t, d)
		k := r.load(r.program(single, func(b *ir.Builder, out *ir.Value) {
			for i := range scalars {
				b.Store(b.Offset(out, wordBytes*i), b.Param(ir.U64))
			}
			for range nulls {
				b.Param(ir.Ptr)
			}
		}))
		if got := k.(*kernel).wordsInBuffer; got != (scalars > byValue) {
			t.Errorf("with %d scalars, wordsInBuffer is %v", scalars, got)
		}
		l := r.call(k)
		for i := range scalars {
			l.Args = append(l.Args, backend.Arg{Bits: uint64(-i)})
		}
		l.Args = append(l.Args, make([]backend.Arg, nulls)...)
		r.launch(l)
		r.expect(scalars, func(i int) int { return -i })
	}

	_, err := d.Load(newRig(t, d).program(single, func(b *ir.Builder, _ *ir.Value) {
		for range 299 {
			b.Param(ir.Ptr)
		}
	}))
	wantError(t, err, "it takes 300 slices, and the device allows")
}

func TestWarpSizes(t *testing.T) {
	best := installed(t, Settings{})
	c, err := best.claimsOf(best.platform, best.id)
	must(t, err)
	all := make(map[string]Settings)
	for _, size := range warpSizes {
		all[fmt.Sprint(size)] = Settings{WarpSize: size}
	}
	if best.info.WarpSize > 1 && c.has("cl_intel_subgroups") {
		all["Intel's functions"] = Settings{Adjust: func(d *cfamily.OpenCLDevice) { d.SubGroups = cfamily.IntelSubGroups }}
	}
	for name, s := range all {
		t.Run(name, func(t *testing.T) {
			d := installed(t, s)
			size := d.info.WarpSize
			if s.WarpSize != 0 && size != s.WarpSize {
				wantError(t, d.Open(), "cannot have warps of "+name, warpVariable)
				return
			}
			r, threads := newRig(t, d), 2*size
			r.launch(r.call(r.load(r.warpProbe(threads))))
			r.expect(threads, func(i int) int { return i/size*size + size - 1 - i%size })
		})
	}
}

func (r rig) warpProbe(threads int) backend.Program {
	k, err := warpProbe(threads, r.device.info.WarpSize)
	must(r, err)
	return backend.Program{IR: k}
}

func BenchmarkLaunch(b *testing.B) {
	r := newRig(b, installed(b, Settings{}))
	l, reports := r.call(r.load(r.setter()), 0, 1), make([]backend.Report, 0, 256)
	b.ReportAllocs()
	for b.Loop() {
		if reports = append(reports, r.launch(l)); len(reports) == cap(reports) {
			must(b, r.stream.Wait())
			for _, report := range reports {
				must(b, report())
			}
			reports = reports[:0]
		}
	}
}
