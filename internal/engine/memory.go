package engine

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/anywarp/anywarp/internal/pool"
)

const (
	// maxHeadroom bounds the memory that may be forgotten before it is worth a
	// collection, on a device where little is live.
	maxHeadroom = 1 << 30
	// maxRecoveries bounds the attempts of an allocation that keeps losing the
	// memory that it recovers to other goroutines.
	maxRecoveries = 32
	// cleanupPatience bounds the wait for cleanups, since a slow one from another
	// package can hold them all up.
	cleanupPatience = time.Second
)

// pressure decides when to look for forgotten buffers. Go's collector sees only
// their few bytes of heap, and left alone may never run.
type pressure struct {
	live        int64 // the fewest bytes in use since the last collection
	collections uint64
	frees       uint64
}

func (p *pressure) freed(inUse int64) {
	p.frees++
	p.live = min(p.live, inUse)
}

// high follows the collector's own rule: collect when use has doubled.
func (p *pressure) high(inUse, headroom int64) bool { return inUse-p.live > max(p.live, headroom) }

// capacity returns the most that the pool may reserve. The engine enforces it
// because a system that overcommits would grant more, and kill the process later.
func (d *Device) capacity() int64 {
	if d.info.Memory > 0 {
		return d.info.Memory
	}
	return math.MaxInt / 2
}

// obtain finds a block that the pool did not have at hand, by ever more costly
// means.
func (d *Device) obtain(s *stream, bytes int) (*pool.Block, error) {
	if block := d.reuse(s, bytes); block != nil {
		return block, nil
	}

	d.mu.Lock()
	before, stats := d.pressure, d.stats
	d.mu.Unlock()
	if before.high(stats.InUse, min(d.capacity()/8, maxHeadroom)) {
		d.collect(before.collections)
	}
	for _, other := range d.openStreams() {
		other.poll()
	}
	// A large cache that cannot serve this request is of the wrong shapes.
	trim := stats.Reserved-stats.InUse > d.capacity()/4
	block, err := d.reuseOrGrow(s, bytes, trim)
	if !errors.Is(err, ErrOutOfMemory) {
		return block, err
	}

	d.drain()
	for attempt := 0; ; attempt++ {
		if block, err = d.reuseOrGrow(s, bytes, true); !errors.Is(err, ErrOutOfMemory) {
			return block, err
		}
		d.mu.Lock()
		now := d.pressure
		d.mu.Unlock()
		if attempt > 0 && now.frees == before.frees || attempt == maxRecoveries {
			return nil, d.outOfMemory(bytes)
		}
		before = now
		d.collect(now.collections)
		d.drain()
	}
}

func (d *Device) reuse(s *stream, bytes int) *pool.Block {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pool.Sweep()
	return d.pool.Take(&s.timeline, bytes)
}

func (d *Device) reuseOrGrow(s *stream, bytes int, trim bool) (*pool.Block, error) {
	if block := d.reuse(s, bytes); block != nil {
		return block, nil
	}
	if trim {
		if err := d.trim(); err != nil {
			return nil, err
		}
	}
	return d.grow(bytes)
}

// grow returns a block of a new segment.
func (d *Device) grow(bytes int) (*pool.Block, error) {
	size := pool.SegmentSize(bytes)
	if !d.reserve(int64(size)) {
		return nil, ErrOutOfMemory
	}
	segment, err := d.backend.Alloc(size)
	if err != nil {
		d.reserve(-int64(size))
		return nil, fmt.Errorf("allocating %s on %s: %w", FormatBytes(int64(size)), d, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.pool.Add(segment, bytes), nil
}

// reserve changes the count of reserved bytes, if the device has room.
func (d *Device) reserve(change int64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stats.Reserved+change > d.capacity() {
		return false
	}
	d.stats.Reserved += change
	return true
}

// trim gives idle segments back to the backend.
func (d *Device) trim() error {
	d.mu.Lock()
	segments := d.pool.Trim()
	d.mu.Unlock()
	var failures []error
	for _, segment := range segments {
		if err := segment.Memory.Free(); err != nil {
			failures = append(failures, fmt.Errorf("releasing cached memory on %s: %w", d, err))
		}
		d.reserve(-int64(segment.Size))
	}
	return errors.Join(failures...)
}

// drain waits for the work of every queue.
func (d *Device) drain() {
	for _, s := range d.openStreams() {
		_ = s.wait(s.submitted.Load()) // a stream keeps its failure for its own user
	}
}

// collect frees forgotten buffers, unless another goroutine has done so since
// the caller saw the count of collections.
func (d *Device) collect(seen uint64) {
	d.collecting.Lock()
	defer d.collecting.Unlock()
	if d.pressure.collections != seen { // written only under both locks
		return
	}
	runtime.GC()
	awaitCleanups()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pressure.collections++
	d.pressure.live = d.stats.InUse
}

// awaitCleanups waits for the cleanups that are queued to run.
func awaitCleanups() {
	count := func(name string) uint64 {
		sample := []metrics.Sample{{Name: name}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	queued := count("/gc/cleanups/queued:cleanups")
	deadline := time.Now().Add(cleanupPatience)
	for count("/gc/cleanups/executed:cleanups") < queued && time.Now().Before(deadline) {
		time.Sleep(20 * time.Microsecond)
	}
}

func (d *Device) outOfMemory(bytes int) error {
	return fmt.Errorf("%w on %s: cannot allocate %s (%d bytes) with %s in use of the device's %s; free arrays sooner, or work in smaller pieces",
		ErrOutOfMemory, d, FormatBytes(int64(bytes)), bytes, FormatBytes(d.Stats().InUse), FormatBytes(d.info.Memory))
}

// FormatBytes spells a size for people: "512 B", "1.5 GiB".
func FormatBytes(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	size, prefixes := float64(bytes)/1024, "KMGTPE"
	for size >= 1024 {
		size, prefixes = size/1024, prefixes[1:]
	}
	return fmt.Sprintf("%.1f %ciB", size, prefixes[0])
}
