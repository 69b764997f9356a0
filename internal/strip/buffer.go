package strip

import (
	"slices"
	"unsafe"
)

const cacheLine = 64

// A buffer is reusable memory that starts on a cache line.
type buffer struct {
	data unsafe.Pointer
	size int
}

// grow makes room for size bytes, whose contents are undefined.
func (b *buffer) grow(size int) {
	if size <= b.size && b.data != nil {
		return
	}
	data := unsafe.Pointer(unsafe.SliceData(make([]byte, size+cacheLine)))
	b.data, b.size = unsafe.Add(data, -uintptr(data)%cacheLine), size
}

func (b *buffer) at(offset int) unsafe.Pointer { return unsafe.Add(b.data, offset) }

// resize returns a slice of n elements, which keeps those within s's capacity.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
