package device

import (
	"context"

	"github.com/anywarp/anywarp/internal/catalog"
	"github.com/anywarp/anywarp/internal/engine"
)

// A Queue runs work on one device, in order, and owns the arrays made on it. It
// is safe for concurrent use, and must not be copied.
type Queue engine.Queue

func (q *Queue) engine() *engine.Queue { return (*engine.Queue)(q) }

// Open returns a new queue on the best device that matches a filter. The empty
// filter stands for the environment variable ANYWARP_DEVICE or, if that is
// empty, for the best device there is: with no GPU, the host.
//
// A GPU that is present but unusable is an error, unless the filter lists
// alternatives. Open then takes the next best, and warns through package slog.
// With no filter at all it does the same for a GPU that is built into the
// processor, and passes quietly over one that has no driver installed.
func Open(filter string) (*Queue, error) {
	q, err := catalog.Default.Open(filter)
	return (*Queue)(q), wrap(err)
}

// Child returns a new queue on the same device, which closes when q does. Its
// work runs independently of q's, and its arrays and faults are its own. A
// service gives one to each request.
func (q *Queue) Child() (*Queue, error) {
	child, err := q.engine().Child()
	return (*Queue)(child), wrap(err)
}

// WithContext returns the same queue, with waits that return ctx.Err() once ctx
// ends. That ends the wait and not the work. It covers Wait and Close, reads such
// as ToSlice, and calls that wait for a size, such as array.Mask:
//
//	values, err := x.On(q.WithContext(ctx)).ToSlice()
//
// The arrays, events and children that are made through the result keep the context.
func (q *Queue) WithContext(ctx context.Context) *Queue { return (*Queue)(q.engine().WithContext(ctx)) }

// Device describes the queue's device. For a nil or zero queue it returns the
// zero Info.
func (q *Queue) Device() Info {
	if d := q.engine().Device(); d != nil {
		return infoOf(d)
	}
	return Info{}
}

// Wait blocks until the work queued so far is complete, and returns the first
// fault since the last Wait. It does not wait for children.
func (q *Queue) Wait() error { return wrap(q.engine().Wait()) }

// Close waits for the queue's work, closes its children and frees the arrays that
// it owns. Work that other queues have already been given still sees them. Close
// returns the queue's fault, if that has not been reported, and does nothing the
// second time.
//
// A queue that is forgotten, along with its arrays and children, is closed by the
// garbage collector.
func (q *Queue) Close() error { return wrap(q.engine().Close()) }
