package engine

import (
	"fmt"

	"github.com/anywarp/anywarp/internal/backend"
)

// A Use is a buffer that host work reads, or may also write.
type Use struct {
	Buffer *Buffer
	Write  bool
}

// Run queues work for the host. Where Go can address the device's memory,
// memory[i] is that of uses[i], until f returns. An error or a panic in f counts
// as a kernel's fault. Since later work waits for f, it must not call the engine.
// A Loop calls f again for each replay.
func (q *Queue) Run(uses []Use, f func(memory [][]byte) error) error {
	accesses := make([]access, 0, 8)
	for _, u := range uses {
		accesses = append(accesses, access{u.Buffer, 0, u.Buffer.Size(), effectOf(u.Write)})
	}
	return q.run(accesses, f)
}

func (q *Queue) run(accesses []access, f func(memory [][]byte) error) error {
	return q.submit(&outcome{kind: launching}, accesses, func(s *stream, spans []backend.Span) (backend.Report, error) {
		memory := make([][]byte, len(spans))
		for i, span := range spans {
			memory[i] = addressable(span)
		}
		s.label = label{category: "kernel"}
		return s.do(step{host: func() error { return f(memory) }})
	})
}

// call queues f on the backend's stream, and returns a report of its error.
func (s *stream) call(f func() error) (backend.Report, error) {
	var result error
	err := s.backend.Call(func() {
		defer func() {
			switch cause := recover().(type) {
			case nil:
			case error:
				result = fmt.Errorf("host work panicked: %w", cause)
			default:
				result = fmt.Errorf("host work panicked: %v", cause)
			}
		}()
		result = f()
	})
	if err != nil {
		return nil, err
	}
	return func() error { return result }, nil
}

// addressable returns a span's bytes, or nil if Go cannot address them.
func addressable(span backend.Span) []byte {
	if span.Memory == nil {
		return nil
	}
	bytes := span.Memory.Bytes()
	if bytes == nil {
		return nil
	}
	end := span.Offset + span.Size
	return bytes[span.Offset:end:end]
}
