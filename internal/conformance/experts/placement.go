package experts

import (
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/moe"
)

var placementChecks = []check.Check{
	{Name: "placement/list", Run: placeByList},
	{Name: "placement/busiest", Run: placeBusiest},
	{Name: "placement/leaks", Run: leaks, Alone: true},
}

func (f *fixture) expectPlaced(want ...int) {
	f.t.Helper()
	if isHost(f.q) {
		want = nil
	}
	if got := f.Placed(); !slices.Equal(got, want) {
		f.t.Errorf("%v are placed, want %v", got, want)
	}
}

func (f *fixture) expectUses(want ...int) {
	f.t.Helper()
	got, err := f.Uses()
	check.OK(f.t, err)
	if !slices.Equal(got, want) {
		f.t.Errorf("the uses are %v, want %v", got, want)
	}
}

func placeByList(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	f.expectPlaced()
	check.OK(t, f.Place(4, 1, 4))
	f.expectPlaced(1, 4)
	for _, id := range []int{-1, 6} {
		check.Fails(t, f.Place(0, id), fmt.Sprint("expert ", id), "has 6")
	}
	f.expectPlaced(1, 4)
	check.OK(t, f.Place(5, 0))
	f.expectPlaced(0, 5)
	b := f.batch(few, 6)
	f.expect("placed again", f.apply(b), b)
}

func placeBusiest(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	size := int64(3 * 4 * tiny.hidden * tiny.intermediate)
	if f.ExpertBytes() != size {
		t.Fatalf("an expert has %d bytes, want %d", f.ExpertBytes(), size)
	}
	f.expectUses(0, 0, 0, 0, 0, 0)
	check.OK(t, f.PlaceBusiest(2*size))
	f.expectPlaced(0, 1)

	b := f.batch(4, 2)
	b.ids = []int32{5, 5, 1, -1, 5, 3, 3, 4}
	f.apply(b)
	x, ids, weights := b.upload(t, q)
	_, _, err := f.ApplyDeferring(x, ids, weights, 1)
	check.OK(t, err)
	f.expectUses(0, 2, 0, 4, 2, 6)
	for budget, want := range map[int64][]int{0: nil, size - 1: nil, 3*size - 1: {3, 5}, 3 * size: {1, 3, 5}, math.MaxInt64: {0, 1, 2, 3, 4, 5}} {
		check.OK(t, f.PlaceBusiest(budget))
		f.expectPlaced(want...)
	}
	check.Fails(t, f.PlaceBusiest(-1), "budget", "-1")
	f.expect("placed by use", f.apply(b), b)
}

func leaks(t check.T, q *device.Queue) {
	before := q.Memory()
	func() {
		f := tiny.open(t, q)
		defer f.close()
		f.eachSplit(func() {
			for _, tokens := range []int{0, few, many} {
				x, given, shares := f.batch(tokens, 2).upload(t, q)
				ids, weights, err := moe.Route(f.Logits(x), moe.Routing{K: 2})
				check.OK(t, err)
				y, err := f.Apply(x, ids, weights.MulScalar(2))
				check.OK(t, err)
				now, later, err := f.ApplyDeferring(x.Neg(), given, shares, 1)
				check.OK(t, err)
				_, _, err = f.ApplyDeferring(x, ids, x, 1)
				check.Fails(t, err, "shape")
				for _, a := range []interface{ Free() }{x, given, shares, ids, weights, y, now, later} {
					a.Free()
				}
			}
		})
		check.OK(t, f.PlaceBusiest(f.ExpertBytes()))
	}()
	if after := q.Memory(); after.InUse != before.InUse || after.Collected != before.Collected {
		t.Errorf("%d bytes are still in use, and %d were left to the garbage collector", after.InUse-before.InUse, after.Collected-before.Collected)
	}
}
