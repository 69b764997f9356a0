package backendtest

import (
	"errors"
	"math"
	"runtime"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

func testInfo(f fixture) {
	i := f.device.Info()
	if i.Backend == "" || i.Kind == "" || i.Name == "" || i.Memory <= 0 ||
		min(i.WarpSize, i.Units, i.UnitThreads, i.BlockThreads, i.SharedBytes, i.GridBlocks[0], i.GridBlocks[1], i.GridBlocks[2]) <= 0 {
		f.Errorf("incomplete: %+v", i)
	}
}

func testAlloc(f fixture) {
	for _, size := range []int{0, 1, 257, 300_000, 3<<20 + 1} {
		data := f.alloc(size).Memory.Bytes()
		if data == nil && !f.device.Info().Native {
			continue
		}
		if start := unsafe.Pointer(unsafe.SliceData(data)); len(data) != size || size > 0 && uintptr(start)%256 != 0 {
			f.Errorf("Alloc(%d) gave %d bytes at %p", size, len(data), start)
		}
	}
	if _, err := f.device.Alloc(-1); err == nil {
		f.Error("Alloc(-1) succeeded")
	}
}

func testOutOfMemory(f fixture) {
	size := int(min(16*f.device.Info().Memory, math.MaxInt))
	if _, err := f.device.Alloc(size); !errors.Is(err, backend.ErrOutOfMemory) {
		f.Fatalf("Alloc(%d) returned %v, want out of memory", size, err)
	}
	span, s := f.alloc(100), f.stream()
	f.must(s.Write(span, noise(100, 1)))
	f.equal(f.read(s, span), noise(100, 1))
}

// testCopies works at odd offsets, and checks the bytes around each span too.
func testCopies(f fixture) {
	const most = 5<<20 + 3 // enough to be staged, or split among cores
	a, b, s := f.alloc(most), f.alloc(most), f.stream()
	for _, size := range []int{16, 4099, most} {
		first, want := noise(size, 1), noise(size, 2)
		f.must(s.Write(part(a, 0, size), first))
		f.must(s.Write(part(b, 0, size), noise(size, 2)))
		f.must(s.Copy(part(b, 3, size-8), part(a, 5, size-8)))
		f.must(s.Zero(part(a, 1, size-2)))
		f.must(s.Write(part(b, 7, 2), []byte{8, 9}))

		copy(want[3:], first[5:][:size-8])
		want[7], want[8] = 8, 9
		f.equal(f.read(s, part(b, 1, size-1)), want[1:])
		clear(first[1 : size-1])
		f.equal(f.read(s, part(a, 0, size)), first)
	}
}

func testEmptyCopies(f fixture) {
	end, s := part(f.alloc(8), 8, 0), f.stream()
	for _, empty := range []backend.Span{{}, end} {
		f.must(errors.Join(s.Write(empty, nil), s.Read(nil, empty), s.Copy(empty, empty), s.Zero(empty), s.Wait()))
	}
}

func testBadSpans(f fixture) {
	span, s := f.alloc(8), f.stream()
	for name, err := range map[string]error{
		"a write past the end":    s.Write(part(span, 1, 8), make([]byte, 8)),
		"a read before the start": s.Read(make([]byte, 4), part(span, -1, 4)),
		"a write of another size": s.Write(span, make([]byte, 9)),
		"a read of another size":  s.Read(make([]byte, 7), span),
		"a copy of another size":  s.Copy(part(span, 0, 2), part(span, 4, 4)),
		"zeroing no memory":       s.Zero(backend.Span{Size: 8}),
	} {
		if err == nil {
			f.Errorf("%s was accepted", name)
		}
	}
	f.must(s.Wait())
}

// testDroppedSource leaves the stream with the only reference to what it copies.
func testDroppedSource(f fixture) {
	const size, pieces = 1 << 16, 8
	span, s := f.alloc(size*pieces), f.stream()
	for i := range pieces {
		f.must(s.Write(part(span, i*size, size), noise(size, byte(i))))
		runtime.GC()
	}
	for i := range pieces {
		f.equal(f.read(s, part(span, i*size, size)), noise(size, byte(i)))
	}
}

// testPin shows that copies of pinned memory happen in the stream's own time.
func testPin(f fixture) {
	const size = 1 << 20
	f.pinned(0)
	in, out, span, s := f.pinned(size), f.pinned(size), f.alloc(size), f.stream()
	resume := f.stall(s)
	f.must(s.Call(func() { copy(in, noise(size, 1)) }))
	f.must(s.Write(span, in))
	f.must(s.Read(out, span))
	f.equal(out, make([]byte, size))
	resume()
	f.must(s.Wait())
	f.equal(out, noise(size, 1))
}
