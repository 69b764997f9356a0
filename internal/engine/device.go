package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/pool"
	"github.com/anywarp/anywarp/internal/trace"
)

// maxIdleStreams bounds the backend streams kept for later queues.
const maxIdleStreams = 64

// A Device is a backend's device, with the pool and kernels that its queues
// share. It lasts as long as the process.
type Device struct {
	backend backend.Device
	info    backend.Info
	filter  string
	open    func() error
	loss    *backend.Loss
	limit   atomic.Int64
	tracer  *tracer // nil without a trace; set by open

	kernels    kernelCache
	routines   routineCache
	collecting sync.Mutex // lets goroutines that run short together share a collection
	// growing is shared while segments come and go. An allocation on a full device
	// takes it alone, so as not to mistake memory in transit for memory in use.
	growing sync.RWMutex

	mu          sync.Mutex
	pool        pool.Pool
	stats       Stats
	pressure    pressure
	tethers     []*tether // of freed buffers, for new ones
	streams     map[*stream]struct{}
	idleStreams []backend.Stream
}

// NewDevice wraps a backend's device, which is opened by its first queue.
func NewDevice(b backend.Device, filter string) *Device {
	d := &Device{backend: b, info: b.Info(), filter: filter, loss: new(backend.Loss), streams: make(map[*stream]struct{})}
	if fallible, ok := b.(backend.Fallible); ok {
		d.loss = fallible.Loss()
	}
	d.limit.Store(d.total())
	d.open = sync.OnceValue(func() error {
		if err := d.limitFromEnvironment(); err != nil {
			return err
		}
		file, err := trace.Default()
		if err != nil {
			return err
		}
		d.tracer = newTracer(file, filter)
		return b.Open()
	})
	return d
}

// Info describes the device. The caller must not change the result.
func (d *Device) Info() *backend.Info { return &d.info }

// String returns the filter that selects the device, such as "host:cpu:0".
func (d *Device) String() string { return d.filter }

// Stats counts what all the queues of a device have done.
type Stats struct {
	Memory
	Launches int64 // calls of Launch and Run
	Kernels  int64 // kernels built
}

// Memory is the part of Stats that users see.
type Memory struct {
	InUse    int64 // bytes in live buffers, each rounded up to the pool's unit
	Peak     int64 // the most InUse since ResetPeak
	Reserved int64 // bytes taken from the backend
	Limit    int64 // on Reserved

	Allocations int64
	Failures    int64 // of allocations, for want of memory
	Collections int64 // begun
	Collected   int64 // bytes that cleanups have freed
}

// Stats returns the device's counts.
func (d *Device) Stats() Stats {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stats.Limit = d.capacity()
	return d.stats
}

// ResetPeak lowers the peak to the bytes now in use.
func (d *Device) ResetPeak() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stats.Peak = d.stats.InUse
}

func (d *Device) openStreams() []*stream {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Keys(d.streams))
}

// borrowStream returns an idle backend stream, or a new one.
func (d *Device) borrowStream() (backend.Stream, error) {
	if err := cmp.Or(d.open(), d.loss.Err()); err != nil {
		return nil, fmt.Errorf("opening %s: %w", d, err)
	}
	d.mu.Lock()
	s, ok := pop(&d.idleStreams)
	d.mu.Unlock()
	if ok {
		return s, nil
	}
	s, err := withRoom(d, d.backend.NewStream)
	if err != nil {
		return nil, fmt.Errorf("creating a queue on %s: %w", d, err)
	}
	return s, nil
}

// returnStream takes back a stream whose work is complete.
func (d *Device) returnStream(s backend.Stream) error {
	d.mu.Lock()
	keep := len(d.idleStreams) < maxIdleStreams
	if keep {
		d.idleStreams = append(d.idleStreams, s)
	}
	d.mu.Unlock()
	if keep {
		return nil
	}
	return s.Close()
}

// pop removes the top of a stack, and leaves no reference to it behind.
func pop[T any](stack *[]T) (top T, ok bool) {
	last := len(*stack) - 1
	if last < 0 {
		return top, false
	}
	top, (*stack)[last] = (*stack)[last], top
	*stack = (*stack)[:last]
	return top, true
}
