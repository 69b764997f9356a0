package selftest

import (
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

// maxMessages keeps a report short enough to paste.
const maxMessages = 12

// Serve is the worker. It stops after the first check that fails, which may have
// left the device unusable.
func Serve(w io.Writer, filter string, checks []check.Check) error {
	parent, err := device.Open(filter)
	if err != nil {
		return message{Error: err.Error()}.send(w)
	}
	info := parent.Device()
	if err := (message{Device: &info}).send(w); err != nil {
		return err
	}
	for _, c := range checks {
		result := run(c, parent)
		if err := (message{Result: &result}).send(w); err != nil || result.Verdict == Failed {
			return err
		}
	}
	return nil
}

func run(c check.Check, parent *device.Queue) Result {
	t := &recorder{result: Result{Name: c.Name, Verdict: Passed}}
	var done sync.WaitGroup
	done.Go(func() { // a goroutine of its own, for Fatalf to end
		q, err := parent.Child()
		check.OK(t, err)
		defer func() {
			if err := q.Close(); err != nil {
				t.Errorf("a fault went unnoticed: %v", err)
			}
		}()
		c.Run(t, q)
	})
	done.Wait()
	return t.result
}

// A recorder is a check.T.
type recorder struct {
	mu     sync.Mutex
	result Result
}

func (r *recorder) Helper() {}

func (r *recorder) Errorf(format string, args ...any) { r.note(Failed, fmt.Sprintf(format, args...)) }

func (r *recorder) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

func (r *recorder) Skipf(format string, args ...any) {
	r.note(Skipped, fmt.Sprintf(format, args...))
	runtime.Goexit()
}

func (r *recorder) note(v Verdict, message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.result.Verdict != Failed {
		r.result.Verdict = v
	}
	if len(r.result.Messages) < maxMessages {
		r.result.Messages = append(r.result.Messages, message)
	}
}
