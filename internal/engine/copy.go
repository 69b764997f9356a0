package engine

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/anywarp/anywarp/internal/backend"
)

const (
	// Up to smallWrite bytes, it is cheaper to keep a copy than to wait.
	smallWrite = 16 << 10
	// stagingSize bounds the host memory of a copy between devices.
	stagingSize = 8 << 20
)

// move submits a task that cannot fault, and spares the backend an empty one.
func (q *Queue) move(name string, o *outcome, t task, accesses ...access) error {
	return q.submit(o, accesses, func(s *stream, spans []backend.Span) (backend.Report, error) {
		if spans[0].Size == 0 {
			return nil, nil
		}
		s.label = label{category: "copy", name: name, bytes: spans[0].Size}
		return t(s, spans)
	})
}

func (q *Queue) write(o *outcome, dst access, src []byte) error {
	return q.move("copy from host", o, func(s *stream, spans []backend.Span) (backend.Report, error) {
		return nil, s.backend.Write(spans[0], src)
	}, dst)
}

func (q *Queue) read(o *outcome, dst []byte, src *Buffer, offset int) error {
	return q.move("copy to host", o, func(s *stream, spans []backend.Span) (backend.Report, error) {
		return nil, s.backend.Read(dst, spans[0])
	}, access{src, offset, len(dst), reads})
}

// Write copies src into a buffer, and returns once src may be reused.
func (q *Queue) Write(dst *Buffer, offset int, src []byte) error {
	to := overwrite(dst, offset, len(src))
	if r := q.ownCapture(); r != nil {
		return r.write(q, to, src)
	}
	if len(src) <= smallWrite {
		return q.writeAndLetGo(to, src)
	}
	return q.withCallersMemory(to, func(q *Queue) error { return q.writeAndLetGo(to, src) })
}

func (q *Queue) writeAndLetGo(dst access, src []byte) error {
	if len(src) <= smallWrite {
		kept := &hostMemory{bytes: slices.Clone(src), copies: 1}
		return q.write(&outcome{held: kept}, dst, kept.bytes)
	}
	defer runtime.KeepAlive(src)
	q.sleepThroughHostWork()
	o := new(outcome)
	if err := q.write(o, dst, src); err != nil {
		return err
	}
	return q.stream.wait(o.number)
}

// Read waits for the queue, and fills dst from a buffer. It returns the fault
// that the buffer carries, if any.
func (q *Queue) Read(dst []byte, src *Buffer, offset int) error {
	if err := outsideCapture("read values from the device, or the size of a result"); err != nil {
		return err
	}
	return q.withCallersMemory(access{src, offset, len(dst), reads}, func(q *Queue) error { return q.readAndWait(dst, src, offset) })
}

func (q *Queue) readAndWait(dst []byte, src *Buffer, offset int) error {
	defer runtime.KeepAlive(dst)
	q.sleepThroughHostWork()
	o := &outcome{kind: observing}
	if err := q.read(o, dst, src, offset); err != nil {
		return err
	}
	if err := q.stream.wait(o.number); err != nil {
		return err
	}
	return q.Device().report(o.fault)
}

// Upload queues a copy of all of src into a buffer. The caller leaves src
// unchanged until the queue's next wait.
func (q *Queue) Upload(dst *Buffer, offset int, src *Pinned) error {
	return src.lend(moving, func(o *outcome, bytes []byte) error {
		return q.write(o, overwrite(dst, offset, len(bytes)), bytes)
	})
}

// Download queues a copy from a buffer that fills dst. The queue's next wait
// completes it, and reports any fault that the buffer carries.
func (q *Queue) Download(dst *Pinned, src *Buffer, offset int) error {
	return dst.lend(downloading, func(o *outcome, bytes []byte) error {
		return q.read(o, bytes, src, offset)
	})
}

// Zero queues the clearing of a range of a buffer.
func (q *Queue) Zero(b *Buffer, offset, bytes int) error {
	return q.move("clear", new(outcome), func(s *stream, spans []backend.Span) (backend.Report, error) {
		return s.do(step{Step: backend.Step{Dst: spans[0]}})
	}, overwrite(b, offset, bytes))
}

// Copy queues a copy between ranges that do not overlap. If src is on another
// device, Copy waits for it, and returns any fault that it carries.
func (q *Queue) Copy(dst *Buffer, dstOffset int, src *Buffer, srcOffset, bytes int) error {
	if err := q.Err(); err != nil {
		return err
	}
	to, from := overwrite(dst, dstOffset, bytes), access{src, srcOffset, bytes, reads}
	if err := to.validate(q.Device()); err != nil {
		return err
	}
	if err := from.validate(src.Device()); err != nil {
		return err
	}
	switch {
	case src.Device() != q.Device():
		return q.stage(to, from)
	case src == dst && srcOffset < dstOffset+bytes && dstOffset < srcOffset+bytes:
		return fmt.Errorf("cannot copy %d bytes from offset %d to offset %d of one buffer: the ranges overlap", bytes, srcOffset, dstOffset)
	}
	return q.move("copy on device", new(outcome), func(s *stream, spans []backend.Span) (backend.Report, error) {
		return s.do(step{Step: backend.Step{Dst: spans[0], Src: spans[1]}})
	}, to, from)
}

// stage copies from another device, through the host.
func (q *Queue) stage(to, from access) error {
	if err := outsideCapture("copy between devices"); err != nil {
		return err
	}
	if err := q.awaitTurn(to, from); err != nil {
		return err
	}
	// A queue of its own reads the source, so as to wait for no unrelated work.
	reader, err := from.buffer.Device().NewQueue()
	if err != nil {
		return err
	}
	defer reader.Close() //nolint:errcheck // Read has returned any error that it could have

	staging := make([]byte, min(to.size, stagingSize))
	for done := 0; done < to.size; done += len(staging) {
		staging = staging[:min(len(staging), to.size-done)]
		if err := reader.Read(staging, from.buffer, from.offset+done); err != nil {
			return err
		}
		// A buffer that is being replaced is sound only after the last piece.
		piece := access{to.buffer, to.offset + done, len(staging), writes}
		if done+len(staging) == to.size {
			piece.effect = to.effect
		}
		if err := q.writeAndLetGo(piece, staging); err != nil {
			return err
		}
	}
	return nil
}
