package engine

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

const mib = 1 << 20

// fake is a device whose kernels are Go funcs, and which counts what it is asked.
type fake struct {
	info  backend.Info
	limit int64 // what Alloc really grants

	needsRoom bool // for a kernel, a launch or a stream

	allocated, streams, events, awaits, pins, launches, reports atomic.Int64

	lost atomic.Bool
}

type fakeKernel func(memory [][]byte) error

var errLost = errors.New("context lost")

func newFake(memory int64) (*fake, *Device) {
	f := &fake{limit: memory, info: backend.Info{Memory: memory, GridBlocks: [3]int{1000, 10, 10}, Native: true}}
	return f, NewDevice(f, "fake:gpu:0")
}

func (f *fake) Info() backend.Info { return f.info }
func (f *fake) Open() error        { return nil }

func (f *fake) Load(p backend.Program) (backend.Kernel, error) { return p.Func, f.room() }

// room fails on a full device, as a driver's calls do that need memory of their own.
func (f *fake) room() error {
	if f.needsRoom && f.allocated.Load() == f.limit {
		return backend.ErrOutOfMemory
	}
	return nil
}

func (f *fake) err() error {
	if f.lost.Load() {
		return errLost
	}
	return nil
}

func (f *fake) Alloc(size int) (backend.Memory, error) {
	if f.allocated.Add(int64(size)) > f.limit {
		f.allocated.Add(-int64(size))
		return nil, backend.ErrOutOfMemory
	}
	return &fakeMemory{f, bytes.Repeat([]byte{0xAA}, size)}, nil
}

func (f *fake) Pin([]byte) (func() error, error) {
	f.pins.Add(1)
	return func() error { f.pins.Add(-1); return nil }, nil
}

func (f *fake) NewStream() (backend.Stream, error) {
	if err := f.room(); err != nil {
		return nil, err
	}
	f.streams.Add(1)
	return &fakeStream{device: f}, nil
}

type fakeMemory struct {
	device *fake
	bytes  []byte
}

func (m *fakeMemory) Bytes() []byte { return m.bytes }

func (m *fakeMemory) Free() error {
	m.device.allocated.Add(-int64(len(m.bytes)))
	m.bytes = nil // work that still uses it now fails loudly
	return nil
}

// fakeStream never blocks its caller, however far behind it is.
type fakeStream struct {
	device *fake
	mu     sync.Mutex
	tasks  []func() // the first is running
}

func (s *fakeStream) Call(task func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tasks = append(s.tasks, task); len(s.tasks) == 1 {
		go func() {
			for task != nil {
				task()
				task = s.next()
			}
		}()
	}
	return nil
}

func (s *fakeStream) next() func() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tasks[0], s.tasks = nil, s.tasks[1:]; len(s.tasks) == 0 {
		return nil
	}
	return s.tasks[0]
}

func (s *fakeStream) Launch(l *backend.Launch) (backend.Report, error) {
	if err := s.device.room(); err != nil {
		return nil, err
	}
	var kernel fakeKernel
	switch k := l.Kernel.(type) {
	case nil: // does nothing, at no cost
		return nil, nil
	case backend.Report:
		return k, nil
	case error:
		return nil, k
	case fakeKernel:
		kernel = k
	}
	s.device.launches.Add(1)
	args := slices.Clone(l.Args)
	var fault error
	report := func() error { s.device.reports.Add(1); return fault }
	return report, s.Call(func() {
		var memory [][]byte
		for _, arg := range args {
			if arg.Memory == nil {
				memory = append(memory, []byte{byte(arg.Bits)})
			} else {
				memory = append(memory, addressable(arg.Span))
			}
		}
		fault = kernel(memory)
	})
}

func (s *fakeStream) Write(dst backend.Span, src []byte) error {
	return s.Call(func() { copy(addressable(dst), src) })
}

func (s *fakeStream) Read(dst []byte, src backend.Span) error {
	return s.Call(func() { copy(dst, addressable(src)) })
}

func (s *fakeStream) Copy(dst, src backend.Span) error {
	return s.Call(func() { copy(addressable(dst), addressable(src)) })
}

func (s *fakeStream) Zero(dst backend.Span) error { return s.Call(func() { clear(addressable(dst)) }) }

func (s *fakeStream) mark() *fakeEvent {
	e := &fakeEvent{device: s.device, done: make(chan struct{})}
	occur := func() { e.at = time.Now(); close(e.done) }
	s.mu.Lock()
	idle := len(s.tasks) == 0
	s.mu.Unlock()
	if idle {
		occur()
	} else {
		_ = s.Call(occur)
	}
	return e
}

func (s *fakeStream) Record(bool) (backend.Event, error) {
	if err := s.device.err(); err != nil {
		return nil, err
	}
	s.device.events.Add(1)
	return s.mark(), nil
}

func (s *fakeStream) Await(e backend.Event) error {
	s.device.awaits.Add(1)
	return s.Call(func() { <-e.(*fakeEvent).done })
}

func (s *fakeStream) Wait() error  { return s.mark().Wait() }
func (s *fakeStream) Close() error { s.device.streams.Add(-1); return nil }

type fakeEvent struct {
	device *fake
	done   chan struct{}
	at     time.Time
}

func (e *fakeEvent) Occurred() (bool, error) {
	select {
	case <-e.done:
		return true, e.device.err()
	default:
		return false, e.device.err()
	}
}

func (e *fakeEvent) Wait() error  { <-e.done; return e.device.err() }
func (e *fakeEvent) Close() error { e.device.events.Add(-1); return nil }

func (e *fakeEvent) Since(start backend.Event) (time.Duration, error) {
	return e.at.Sub(start.(*fakeEvent).at), nil
}

// A rig is a fake device and a queue, with shorthand that fails the test on error.
type rig struct {
	testing.TB
	*fake
	d *Device
	q *Queue
}

func newRig(t testing.TB, memory int64) *rig {
	r := &rig{TB: t}
	r.fake, r.d = newFake(memory)
	r.q = r.queue()
	return r
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) is(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Fatalf("got error %v, want %v", err, want)
	}
}

func (r *rig) says(err error, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if err == nil || !bytes.Contains([]byte(err.Error()), []byte(part)) {
			r.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (r *rig) queue() *Queue {
	r.Helper()
	q, err := r.d.NewQueue()
	r.ok(err)
	return q
}

func (r *rig) alloc(q *Queue, size int) *Buffer {
	r.Helper()
	b, err := q.Alloc(size)
	r.ok(err)
	return b
}

// value returns a buffer that holds one byte.
func (r *rig) value(q *Queue, v byte) *Buffer {
	r.Helper()
	b := r.alloc(q, 1)
	r.ok(q.Write(b, 0, []byte{v}))
	return b
}

func readByte(q *Queue, b *Buffer) (byte, error) {
	var v [1]byte
	err := q.Read(v[:], b, 0)
	return v[0], err
}

func (r *rig) holds(q *Queue, b *Buffer, want byte) {
	r.Helper()
	got, err := readByte(q, b)
	r.ok(err)
	r.equal("first byte", got, want)
}

func (r *rig) spoiled(q *Queue, b *Buffer, want error) {
	r.Helper()
	_, err := readByte(q, b)
	r.is(err, want)
}

var kernelSerial atomic.Int64

func (r *rig) kernel(body any, written ...bool) *Kernel {
	r.Helper()
	k, err := r.d.Kernel(fmt.Append(nil, kernelSerial.Add(1)), func() (backend.Program, error) {
		return backend.Program{IR: &ir.Kernel{Func: ir.Func{Name: "K"}, Written: written}, Func: body}, nil
	})
	r.ok(err)
	return k
}

var oneBlock = [3]int{1, 1, 1}

// increment queues dst[0] = src[0] + 1, and then ends with the given fault.
func (r *rig) increment(q *Queue, dst, src *Buffer, fault error) {
	r.Helper()
	k := r.kernel(fakeKernel(func(m [][]byte) error { m[0][0] = m[1][0] + 1; return fault }), true, false)
	r.ok(q.Launch(k, oneBlock, 0, []Arg{{Buffer: dst}, {Buffer: src}}))
}

// hold stops a queue until release, which first gives work that should be
// waiting a chance to run too early.
func (r *rig) hold(q *Queue) (release func()) {
	r.Helper()
	gate := make(chan struct{})
	r.ok(q.Run(nil, func([][]byte) error { <-gate; return nil }))
	release = sync.OnceFunc(func() { time.Sleep(2 * time.Millisecond); close(gate) })
	r.Cleanup(release)
	return release
}

// eventually collects garbage until a condition holds.
func (r *rig) eventually(what string, condition func() bool) {
	r.Helper()
	for deadline := time.Now().Add(10 * time.Second); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("timed out waiting until " + what)
		}
		runtime.GC()
	}
}

func address(b *Buffer) *byte {
	d := b.Device()
	d.mu.Lock()
	defer d.mu.Unlock()
	return &addressable(b.tether.allocation.span(0, 1))[0]
}
