// Package try runs operations of many steps, any of which may fail. The first
// that does unwinds to the end of its scope, which frees what the operation has made.
package try

import (
	"fmt"
	"math"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/graph"
)

// A Scope is one operation: its queue, and what to free when it ends.
type Scope struct {
	Queue    *device.Queue
	cleanups []func()
}

// An Owner is a Scope, or a type that embeds one.
type Owner interface{ scope() *Scope }

func (s *Scope) scope() *Scope { return s }

// Perform runs an operation in a new T, which embeds its scope.
func Perform[T any, P interface {
	*T
	Owner
}](q *device.Queue, body func(P)) (err error) {
	task := P(new(T))
	task.scope().Queue = q
	defer task.scope().End(&err)
	body(task)
	return nil
}

type failure struct{ error }

// End must be deferred. It runs the cleanups, and stores the failure if there was one.
func (s *Scope) End(err *error) {
	for _, free := range s.cleanups {
		free()
	}
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.error
	default:
		panic(r)
	}
}

// Defer calls free when the scope ends.
func (s *Scope) Defer(free func()) { s.cleanups = append(s.cleanups, free) }

// Temporary frees an array, or anything like one, when the scope ends.
func Temporary[V interface{ Free() }](o Owner, v V) V {
	o.scope().Defer(v.Free)
	return v
}

// Must ends the operation if there is an error, and blames the user's call for it.
func Must(err error) {
	if err != nil {
		panic(failure{graph.Blame(err)})
	}
}

// Fail ends the operation with a new error.
func Fail(format string, args ...any) { Must(fmt.Errorf(format, args...)) }

// Get is Must for a call that returns a value too.
func Get[V any](v V, err error) V {
	Must(err)
	return v
}

// Countable refuses a number of items that int32 indexes cannot reach.
func Countable(n int) int {
	if n > math.MaxInt32 {
		Fail("an axis would have %d items, and indexes are int32, so the most is %d; split the work into batches", n, math.MaxInt32)
	}
	return n
}
