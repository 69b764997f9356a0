package engine

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"unsafe"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestWriteLetsGoOfItsSource(t *testing.T) {
	r := newRig(t, 64*mib)
	for _, size := range []int{0, 1, smallWrite, smallWrite + 1} {
		b, src, got := r.alloc(r.q, size+3), noise(size), make([]byte, size)
		go r.hold(r.q)()
		r.ok(r.q.Write(b, 3, src))
		clear(src)
		r.ok(r.q.Read(got, b, 3))
		r.equal("round trip", bytes.Equal(got, noise(size)), true)
	}
}

func TestCopyAndZero(t *testing.T) {
	r := newRig(t, 64*mib)
	b, got := r.alloc(r.q, 6), make([]byte, 6)
	r.ok(r.q.Write(b, 0, []byte{1, 2, 3, 4, 5, 6}))
	r.ok(r.q.Copy(b, 3, b, 1, 2))
	r.ok(r.q.Zero(b, 1, 1))
	r.says(r.q.Copy(b, 1, b, 0, 2), "overlap")
	r.says(r.q.Zero(b, 5, 2), "2 bytes at offset 5", "6 bytes")
	r.says(r.q.Zero(b, 1, math.MaxInt), "not within")
	r.says(r.q.Read(got, b, -1), "not within")
	r.says(r.q.Copy(b, 0, nil, 0, 1), "nil")
	r.ok(r.q.Read(got, b, 0))
	r.equal("bytes", got, []byte{1, 0, 3, 2, 3, 6})
}

func TestCopyBetweenDevices(t *testing.T) {
	r, foreign := newRig(t, 64*mib), newRig(t, 64*mib)
	const size = stagingSize + 100
	data, got := noise(size+1), make([]byte, size)
	src, dst := foreign.alloc(foreign.q, size+1), r.alloc(r.q, size)
	r.ok(foreign.q.Write(src, 0, data))
	r.increment(r.q, dst, dst, errFirst)
	r.ok(r.q.Copy(dst, 0, src, 1, size))
	r.ok(r.q.Read(got, dst, 0))
	r.equal("copied", bytes.Equal(got, data[1:]), true)

	foreign.increment(foreign.q, src, src, errSecond)
	r.is(r.q.Copy(dst, 0, src, 0, 1), errSecond)
}

func TestPinnedCopies(t *testing.T) {
	r := newRig(t, 64*mib)
	in, err := r.q.Pin(3)
	r.ok(err)
	out, err := r.q.Pin(3)
	r.ok(err)
	r.equal("offset in page", uintptr(unsafe.Pointer(&in.Bytes()[0]))%uintptr(os.Getpagesize()), 0)
	copy(in.Bytes(), []byte{1, 2, 3})
	b := r.alloc(r.q, 4)
	r.says(r.q.Upload(b, 2, in), "not within")

	release := r.hold(r.q)
	r.ok(r.q.Upload(b, 1, in))
	r.ok(r.q.Download(out, b, 1))
	in.Free()
	out.Free()
	out.Free()
	r.is(r.q.Upload(b, 0, in), ErrFreed)
	r.equal("pins while copies are queued", r.pins.Load(), 2)
	release()
	r.ok(r.q.Wait())
	r.equal("downloaded", out.Bytes(), []byte{1, 2, 3})
	r.eventually("both are unpinned", func() bool { return r.pins.Load() == 0 })
}

func TestDownloadReportsTheBuffersFault(t *testing.T) {
	r := newRig(t, 64*mib)
	other, x := r.queue(), r.value(r.q, 1)
	out, err := other.Pin(1)
	r.ok(err)
	r.increment(r.q, x, x, errFirst)
	r.ok(other.Download(out, x, 0))
	r.is(other.Wait(), errFirst)
	r.ok(other.Wait())
}

func TestForgottenPinnedIsUnpinned(t *testing.T) {
	r := newRig(t, 64*mib)
	_, err := r.q.Pin(1)
	r.ok(err)
	r.eventually("it is unpinned", func() bool { return r.pins.Load() == 0 })
	_, err = r.q.Pin(math.MaxInt)
	r.is(err, ErrOutOfMemory)
}
