// Package backendtest checks the contract that every [backend.Device] keeps,
// launches aside: those need the compiler, and have a suite of their own.
package backendtest

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
)

// Run opens a device and tests it.
func Run(t *testing.T, d backend.Device) {
	if err := d.Open(); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name string
		run  func(fixture)
	}{
		{"Info", testInfo},
		{"Alloc", testAlloc},
		{"OutOfMemory", testOutOfMemory},
		{"Copies", testCopies},
		{"EmptyCopies", testEmptyCopies},
		{"BadSpans", testBadSpans},
		{"DroppedSource", testDroppedSource},
		{"Pin", testPin},
		{"CallsKeepOrder", testCallsKeepOrder},
		{"Events", testEvents},
		{"Timing", testTiming},
		{"Await", testAwait},
		{"ConcurrentStreams", testConcurrentStreams},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(fixture{t, d}) })
	}
}

// A fixture makes things that last until the end of a test. They are released
// in reverse, so a test makes its streams last.
type fixture struct {
	*testing.T
	device backend.Device
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) finally(release func() error) {
	f.Cleanup(func() {
		if err := release(); err != nil {
			f.Error(err)
		}
	})
}

func (f fixture) alloc(size int) backend.Span {
	f.Helper()
	m, err := f.device.Alloc(size)
	f.must(err)
	f.finally(m.Free)
	return backend.Span{Memory: m, Size: size}
}

func (f fixture) pinned(size int) []byte {
	f.Helper()
	host := make([]byte, size)
	unpin, err := f.device.Pin(host)
	f.must(err)
	f.finally(unpin)
	return host
}

func (f fixture) stream() backend.Stream {
	f.Helper()
	s, err := f.device.NewStream()
	f.must(err)
	f.finally(s.Close)
	f.finally(s.Wait)
	return s
}

func (f fixture) record(s backend.Stream, timed bool) backend.Event {
	f.Helper()
	e, err := s.Record(timed)
	f.must(err)
	f.finally(e.Close)
	return e
}

// stall holds a stream up until the test calls resume, or ends.
func (f fixture) stall(s backend.Stream) (resume func()) {
	f.Helper()
	gate := make(chan struct{})
	resume = sync.OnceFunc(func() { close(gate) })
	f.Cleanup(resume)
	f.must(s.Call(func() { <-gate }))
	return resume
}

func (f fixture) read(s backend.Stream, src backend.Span) []byte {
	f.Helper()
	dst := make([]byte, src.Size)
	f.must(s.Read(dst, src))
	f.must(s.Wait())
	return dst
}

func (f fixture) equal(got, want []byte) {
	f.Helper()
	if bytes.Equal(got, want) {
		return
	}
	i := 0
	for got[i] == want[i] {
		i++
	}
	f.Fatalf("byte %d of %d is %#x, want %#x", i, len(want), got[i], want[i])
}

func noise(size int, seed byte) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func part(s backend.Span, offset, size int) backend.Span {
	return backend.Span{Memory: s.Memory, Offset: s.Offset + offset, Size: size}
}
