package engine

import (
	"sync"
	"time"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/backend"
)

// A Range is some bytes of a buffer.
type Range struct {
	Buffer       *Buffer
	Offset, Size int
}

// An Exchange is host work on device memory. Work fills its output from its inputs,
// which last until it returns, and follows the rules of [Queue.Run].
type Exchange struct {
	Inputs []Range
	Output Range
	Work   func(inputs [][]byte, output []byte) error
}

// A Courier does exchanges for a device's queues, in turn. Where Go cannot address the device's
// memory, it copies on a queue of its own, so that theirs go on until they need an output.
type Courier struct {
	mu      sync.Mutex
	queue   *Queue
	staging *Pinned // one will do, as the queue is in order
}

// Submit returns at once. All the queues that it is given are of one device.
func (c *Courier) Submit(q *Queue, x Exchange) error {
	if err := outsideCapture("give work to the CPU"); err != nil {
		return err
	}
	accesses, size := make([]access, 0, len(x.Inputs)+1), alignedUp(x.Output.Size)
	for _, r := range x.Inputs {
		accesses, size = append(accesses, access{r.Buffer, r.Offset, r.Size, reads}), size+alignedUp(r.Size)
	}
	accesses = append(accesses, overwrite(x.Output.Buffer, x.Output.Offset, x.Output.Size))
	if err := q.validate(accesses); err != nil {
		return err
	}
	if q.Device().Info().Native {
		return q.run(accesses, x.run)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.prepare(q.Device(), size); err != nil {
		return err
	}
	return c.staging.lend(launching, func(o *outcome, staging []byte) error {
		return c.queue.submit(o, accesses, func(s *stream, spans []backend.Span) (backend.Report, error) {
			s.label = label{category: "kernel"}
			return x.stage(s, spans, staging)
		})
	})
}

// alignedUp keeps each part of the staging memory on cache lines of its own.
func alignedUp(bytes int) int { return arith.RoundUp(bytes, 64) }

func (x Exchange) run(memory [][]byte) error {
	return x.Work(memory[:len(x.Inputs)], memory[len(x.Inputs)])
}

func (c *Courier) prepare(d *Device, bytes int) (err error) {
	if c.queue == nil {
		if c.queue, err = d.NewQueue(); err != nil {
			return err
		}
	}
	if have := len(c.staging.Bytes()); have < bytes {
		go c.staging.Free() // which may wait for the device
		c.staging, err = c.queue.Pin(max(bytes, have+have/2))
	}
	return err
}

// stage queues the copies, and the work between them.
func (x Exchange) stage(s *stream, spans []backend.Span, staging []byte) (backend.Report, error) {
	memory, last := make([][]byte, len(spans)), len(x.Inputs)
	for i, span := range spans {
		memory[i], staging = staging[:span.Size:span.Size], staging[alignedUp(span.Size):]
	}
	for i, span := range spans[:last] {
		if !s.check(s.backend.Read(memory[i], span)) {
			return nil, s.failure()
		}
	}
	done := make(chan struct{})
	report, err := s.call(func() error {
		defer close(done)
		return x.run(memory)
	})
	if !s.check(err) || !s.check(s.backend.Write(spans[last], memory[last])) {
		return nil, s.failure()
	}
	s.hostWork.Store(&done)
	return report, nil
}

// sleepThroughHostWork comes before a wait, or a copy that a driver may wait in, on a stream that follows
// an exchange. Drivers wait by spinning, which would take a core from that work, and hold up all the others.
func (s *stream) sleepThroughHostWork() {
	done := s.hostWork.Load()
	if done == nil {
		return
	}
	for last := s.submitted.Load(); !s.reached(last) && s.failure() == nil; {
		select {
		case <-*done:
			s.hostWork.CompareAndSwap(done, nil)
			return
		case <-time.After(20 * time.Millisecond): // a device that is lost never calls the host
			s.poll()
		}
	}
}

func (q *Queue) sleepThroughHostWork() {
	if q.Err() == nil {
		q.stream.sleepThroughHostWork()
	}
}

// Close returns at once, and releases the courier's queue and memory when its work is complete.
func (c *Courier) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if queue, staging := c.queue, c.staging; queue != nil {
		go func() {
			_ = queue.Close() // its faults are carried by the outputs
			staging.Free()
		}()
	}
	c.queue, c.staging = nil, nil
}
