// Package threads checks how a kernel's threads are laid out, cooperate and fail.
package threads

import (
	"embed"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
)

//go:embed *.go
var sources embed.FS

func init() { kernel.Register(sources) }

// Checks returns this part of the suite.
func Checks() []check.Check {
	return []check.Check{
		{Name: "saxpy", Run: saxpyScales},
		{Name: "positions", Run: positionsAreExact},
		{Name: "each", Run: eachVisitsOnce},

		{Name: "reverse", Run: reverseReverses},
		{Name: "shared", Run: sharedArraysAreApart},
		{Name: "shared-pointers", Run: sharedPointersAreNotNil},
		{Name: "early-returns", Run: barriersIgnoreReturnedThreads},
		{Name: "returns-in-rounds", Run: returnedThreadsLeaveTheirWrites},
		{Name: "last-block", Run: lastBlockSeesAll},

		{Name: "atomic-results", Run: atomicsReturnOldValues},
		{Name: "atomic-contention", Run: atomicsLoseNothing},

		{Name: "shuffles", Run: shufflesMoveValues},
		{Name: "votes-and-reductions", Run: warpsCountRunningLanes},
		{Name: "warp-memory", Run: syncWarpOrdersMemory},

		{Name: "merged-accesses", Run: mergedAccessesKeepOrder},
		{Name: "aliased-accesses", Run: aliasedAccessesKeepOrder},

		{Name: "faults", Run: faultsNameTheirLine},
		{Name: "fault-from-reading", Run: readingGivesTheFault},
		{Name: "fault-before-waiting", Run: faultsHangNobody},
		{Name: "faults-in-rounds", Run: faultedThreadsLeaveTheirWrites},
		{Name: "fault-everywhere", Run: manyFaultsGiveOne},

		{Name: "wrong-arguments", Run: wrongArgumentsAreRefused},
		{Name: "wrong-geometries", Run: wrongGeometriesAreRefused},
	}
}

func compile(t check.T, fn any, options ...kernel.Option) *kernel.Kernel {
	t.Helper()
	k, err := kernel.New(fn, options...)
	check.OK(t, err)
	return k
}

func launch(t check.T, q *device.Queue, fn any, g kernel.Geometry, args ...any) {
	t.Helper()
	check.OK(t, compile(t, fn).Launch(q, g, args...))
}

func zeros[E array.Element](t check.T, q *device.Queue, shape ...int) *array.Array[E] {
	t.Helper()
	a, err := array.Zeros[E](q, shape...)
	check.OK(t, err)
	return a
}

func tabulate[E any](n int, element func(i int) E) []E {
	elements := make([]E, n)
	for i := range elements {
		elements[i] = element(i)
	}
	return elements
}

// expect reports the first element of an array that is not as wanted.
func expect[E array.Element](t check.T, what string, a *array.Array[E], want []E) {
	t.Helper()
	got := check.Download(t, a)
	if len(got) != len(want) {
		t.Fatalf("%s: got %d elements, want %d", what, len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%s: element %d of shape %v is %v, want %v", what, i, a.Shape(), got[i], want[i])
			return
		}
	}
}
