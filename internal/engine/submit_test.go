package engine

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
)

func TestReadAfterWrite(t *testing.T) {
	r := newRig(t, 64*mib)
	other := r.queue()
	x, y := r.value(r.q, 1), r.alloc(other, 1)
	release := r.hold(r.q)
	r.increment(r.q, x, x, nil)
	r.increment(other, y, x, nil)
	r.increment(other, y, x, nil)
	r.equal("awaits for one dependency", r.awaits.Load(), 1)
	release()
	r.holds(other, y, 3)
}

func TestWriteAfterReads(t *testing.T) {
	r := newRig(t, 64*mib)
	a, b := r.queue(), r.queue()
	x, ya, yb := r.value(r.q, 1), r.alloc(a, 1), r.alloc(b, 1)
	releaseA, releaseB := r.hold(a), r.hold(b)
	r.increment(a, ya, x, nil)
	r.increment(b, yb, x, nil)
	r.ok(r.q.Write(x, 0, []byte{50}))
	releaseB()
	releaseA()
	r.holds(r.q, ya, 2)
	r.holds(r.q, yb, 2)
	r.holds(a, x, 50)
}

func TestWriteAfterWrite(t *testing.T) {
	r := newRig(t, 64*mib)
	x := r.alloc(r.q, 1)
	release := r.hold(r.q)
	r.ok(r.q.Write(x, 0, []byte{1}))
	r.ok(r.queue().Write(x, 0, []byte{2}))
	release()
	r.holds(r.q, x, 2)
}

func TestReadersAreIndependent(t *testing.T) {
	r := newRig(t, 64*mib)
	x, y := r.value(r.q, 1), r.alloc(r.q, 1)
	r.ok(r.q.Wait())
	r.hold(r.q)
	r.increment(r.q, y, x, nil)
	r.holds(r.queue(), x, 1)
	r.equal("awaits", r.awaits.Load(), 0)
}

// Goroutines move money between accounts on whichever queue they like. A missed
// dependency is a data race, and loses some.
func TestConcurrentQueuesAgree(t *testing.T) {
	r := newRig(t, 64*mib)
	queues := []*Queue{r.q, r.queue(), r.queue()}
	accounts := make([]*Buffer, 5)
	for i := range accounts {
		accounts[i] = r.alloc(queues[i%3], 8)
		r.ok(r.q.Zero(accounts[i], 0, 8))
	}
	add := func(b []byte, v int) { binary.LittleEndian.PutUint64(b, binary.LittleEndian.Uint64(b)+uint64(v)) }
	pay := r.kernel(fakeKernel(func(m [][]byte) error { add(m[0], -1); add(m[1], 2); return nil }), true, true)

	const workers, payments = 8, 500
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for i := range payments {
				q := queues[rand.N(3)]
				err := q.Launch(pay, oneBlock, 0, []Arg{{Buffer: accounts[rand.N(5)]}, {Buffer: accounts[rand.N(5)]}})
				if i%100 == 0 {
					err = errors.Join(err, q.Read(make([]byte, 8), accounts[0], 0))
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()

	var total uint64
	for _, account := range accounts {
		var balance [8]byte
		r.ok(r.q.Read(balance[:], account, 0))
		total += binary.LittleEndian.Uint64(balance[:])
	}
	r.equal("total", total, workers*payments)
	for _, q := range queues {
		r.ok(q.Close())
	}
	r.equal("open events", r.events.Load(), 0)
	r.equal("reports", r.reports.Load(), workers*payments)
}

func TestLaunchPassesArguments(t *testing.T) {
	r := newRig(t, 64*mib)
	x := r.alloc(r.q, 4)
	r.ok(r.q.Write(x, 0, []byte{1, 2, 3, 4}))
	var got [][]byte
	k := r.kernel(fakeKernel(func(m [][]byte) error { got = m; return nil }), false, false, false, false)
	r.ok(r.q.Launch(k, oneBlock, 0, []Arg{{Bits: 7}, {Buffer: x, Bits: 1}, {Buffer: r.alloc(r.q, 0)}, {Buffer: x, Bits: 4}}))
	r.ok(r.q.Wait())
	r.equal("arguments", got, [][]byte{{7}, {2, 3, 4}, {0}, {}})
	r.equal("launches", r.d.Stats().Launches, 1)
}

func TestLaunchRefusesBadInput(t *testing.T) {
	r, foreign := newRig(t, 64*mib), newRig(t, 64*mib)
	x, k := r.value(r.q, 1), r.kernel(nil, true)
	args := []Arg{{Buffer: x}}
	r.says(r.q.Launch(k, [3]int{1, 11, 1}, 0, args), "11 blocks along y", "1 to 10")
	r.says(r.q.Launch(k, [3]int{0, 1, 1}, 0, args), "0 blocks along x")
	r.says(r.q.Launch(k, oneBlock, 0, nil), "1 parameters", "0 arguments")
	r.says(r.q.Launch(k, oneBlock, 0, []Arg{{Buffer: x, Bits: 2}}), "offset 2", "1 bytes")
	r.says(r.q.Launch(k, oneBlock, 0, []Arg{{Buffer: foreign.alloc(foreign.q, 1)}}), "Array.CopyTo(q)")
	r.says(r.q.Launch(foreign.kernel(nil, true), oneBlock, 0, args), "was loaded on")
	r.says(r.q.Launch(nil, oneBlock, 0, args), "nil")

	refusal := errors.New("too many registers")
	r.is(r.q.Launch(r.kernel(refusal, true), oneBlock, 0, args), refusal)
	r.holds(r.q, x, 1)
	r.ok(r.q.Wait())
}

// smallPath returns an Alloc, a Launch and a Free, on a backend that takes no time.
func smallPath(r *rig, body any) func() {
	k := r.kernel(body, true, false, false, false)
	x, y := r.alloc(r.q, 4096), r.alloc(r.q, 4096)
	return func() {
		z, err := r.q.Alloc(4096)
		if err == nil {
			err = r.q.Launch(k, oneBlock, 0, []Arg{{Buffer: z}, {Buffer: x}, {Buffer: y}, {Bits: 1024}})
		}
		if err != nil {
			r.Fatal(err)
		}
		z.Free()
	}
}

func TestSmallPathAllocatesLittle(t *testing.T) {
	r := newRig(t, 64*mib)
	if n := testing.AllocsPerRun(1000, smallPath(r, nil)); n > 2 {
		t.Errorf("%v allocations, want only the buffer and the outcome", n)
	}
	r.equal("reserved", r.d.Stats().Reserved, 2*mib)
}

func BenchmarkAllocLaunchFree(b *testing.B) {
	for _, c := range []struct {
		name string
		body any
	}{{"unchecked", nil}, {"checked", backend.Report(func() error { return nil })}} {
		b.Run(c.name, func(b *testing.B) {
			step := smallPath(newRig(b, 64*mib), c.body)
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
}
