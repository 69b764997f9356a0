package worker

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

const (
	alignment = 256
	// Allocations from this size up bypass Go's heap, so that they neither set
	// the collector's pace nor wait for it, and can fail without being fatal.
	mappedBytes = 256 << 10
	// assumedMemory stands in on a system that does not tell its size.
	assumedMemory = 4 << 30
)

var (
	total = sync.OnceValue(func() int64 { return min(systemMemory()/8*7, math.MaxInt/2) })
	live  atomic.Int64 // bytes allocated and not yet freed, by all devices
)

// TotalMemory returns the bytes that arrays may fill: seven eighths of the
// machine's memory, or of its container's limit if that is less. The system and
// Go's heap need the rest, or the process is killed before any Alloc fails.
func TotalMemory() int64 { return total() }

// Alloc returns memory that Go can address. It refuses to go past TotalMemory:
// the system would grant the pages, then kill the process for touching them.
func Alloc(bytes int) (backend.Memory, error) {
	if bytes < 0 {
		return nil, fmt.Errorf("cannot allocate %d bytes", bytes)
	}
	if err := reserve(int64(bytes)); err != nil {
		return nil, err
	}
	allocate := mapPages
	if bytes < mappedBytes {
		allocate = fromHeap
	}
	data, release, err := allocate(bytes)
	if err != nil {
		live.Add(-int64(bytes))
		return nil, fmt.Errorf("%w: the system refused %d bytes: %w", backend.ErrOutOfMemory, bytes, err)
	}
	return &memory{data, release}, nil
}

func reserve(bytes int64) error {
	for {
		used := live.Load()
		if bytes > total()-used {
			return fmt.Errorf("%w: %d bytes wanted, with %d of the host's %d in use", backend.ErrOutOfMemory, bytes, used, total())
		}
		if live.CompareAndSwap(used, used+bytes) {
			return nil
		}
	}
}

func fromHeap(bytes int) (data []byte, release func() error, err error) {
	return aligned(make([]byte, bytes+alignment), alignment, bytes), func() error { return nil }, nil
}

// aligned returns the first n bytes of region that start on a boundary.
func aligned(region []byte, boundary uintptr, n int) []byte {
	skip := -uintptr(unsafe.Pointer(&region[0])) % boundary
	return region[skip:][:n:n]
}

type memory struct {
	data    []byte // nil once freed
	release func() error
}

func (m *memory) Bytes() []byte { return m.data }

func (m *memory) Free() error {
	if m.data == nil {
		return errors.New("the memory was already freed")
	}
	live.Add(-int64(len(m.data)))
	m.data = nil
	return m.release()
}
