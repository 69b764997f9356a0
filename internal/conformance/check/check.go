// Package check is what the parts of the conformance suite have in common.
package check

import (
	"strings"
	"sync"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/graph"
)

// A Check tests one behaviour that every device must have. Checks run
// concurrently, each on a new queue of its own.
type Check struct {
	Name string
	Run  func(t T, q *device.Queue)
	// Alone keeps other checks off the device, for one that reads its statistics
	// or exhausts its memory.
	Alone bool
}

// T is the part of testing.T that checks use, so that a program can run them too.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
}

// OK stops the check if there is an error.
func OK(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// Fails reports unless there is an error that mentions all the words.
func Fails(t T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error; want one that mentions %q", words)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("error %q does not mention %q", err, word)
		}
	}
}

// Upload returns a new array, or stops the check.
func Upload[E array.Element](t T, q *device.Queue, data []E, shape ...int) *array.Array[E] {
	t.Helper()
	a, err := array.From(q, data, shape...)
	OK(t, err)
	return a
}

// Download returns an operand's elements, or stops the check.
func Download[E array.Element](t T, x array.Operand[E]) []E {
	t.Helper()
	data, err := x.ToSlice()
	OK(t, err)
	return data
}

// Hold stops a queue, as if in a kernel that writes x, until release.
func Hold[E array.Element](t T, q *device.Queue, x *array.Array[E]) (release func()) {
	t.Helper()
	gate := make(chan struct{})
	uses := []engine.Use{{Buffer: graph.NodeOf(x).Stored(), Write: true}}
	OK(t, (*engine.Queue)(q).Run(uses, func([][]byte) error { <-gate; return nil }))
	return sync.OnceFunc(func() { close(gate) })
}
