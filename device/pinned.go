package device

import (
	"fmt"
	"math"
	"reflect"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
)

// Pinned is host memory that a device copies to and from at full speed, while
// the program and other queues go on. Pinning is slow, so reuse it.
type Pinned[T any] engine.Pinned

// NewPinned returns n zeroed elements, pinned for the queue's device. T is an
// element type of arrays. The memory outlives the queue.
func NewPinned[T any](q *Queue, n int) (*Pinned[T], error) {
	element := dtype.For[T]()
	if element == dtype.Invalid {
		return nil, fmt.Errorf("device: cannot pin elements of type %v; use bool, an integer or a floating-point type", reflect.TypeFor[T]())
	}
	if n < 0 || n > math.MaxInt/element.Size() {
		return nil, fmt.Errorf("device: cannot pin %d elements of %v: the length is out of range", n, element)
	}
	p, err := (*engine.Queue)(q).Pin(n * element.Size())
	return (*Pinned[T])(p), wrap(err)
}

// Elements returns the memory. Leave it alone from when a copy is queued until
// its queue's next wait. The slice is ordinary Go memory, and stays valid after
// Free.
func (p *Pinned[T]) Elements() []T {
	bytes := (*engine.Pinned)(p).Bytes()
	if len(bytes) == 0 {
		return nil
	}
	return dtype.Elements[T](bytes)
}

// Free unpins the memory once the copies already queued are complete. Later
// copies fail with [ErrFreed], and a later Free does nothing. Memory that is
// forgotten is unpinned by the garbage collector.
func (p *Pinned[T]) Free() { (*engine.Pinned)(p).Free() }
