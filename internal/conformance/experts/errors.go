package experts

import (
	"errors"
	"fmt"
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var errorChecks = []check.Check{
	{Name: "errors/id-past-the-end", Run: idPastTheEnd},
	{Name: "errors/shapes", Run: badShapes},
	{Name: "errors/gone", Run: gone},
}

func idPastTheEnd(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	f.eachSplit(func() {
		for tokens, id := range map[int]int32{1: 6, few: math.MaxInt32, many: 4321} {
			b := f.batch(tokens, 2)
			b.ids[len(b.ids)-1] = id
			_, err := f.apply(b).ToSlice()
			check.Fails(t, err, "expert id", fmt.Sprint(id), "has 6")
			f.apply(b).Free()
			check.Fails(t, q.Wait(), "expert id", fmt.Sprint(id))

			b.ids[len(b.ids)-1] = 5
			f.expect("after a fault", f.apply(b), b)
		}
		_, err := f.Uses()
		check.OK(t, err)
	})
}

func badShapes(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	b := f.batch(3, 2)
	x, ids, weights := b.upload(t, q)
	fails := func(x floats, ids *array.Array[int32], weights floats, words ...string) {
		t.Helper()
		y, err := f.Apply(x, ids, weights)
		now, later, errDeferring := f.ApplyDeferring(x, ids, weights, 1)
		for _, err := range []error{err, y.Err(), errDeferring, now.Err(), later.Err()} {
			check.Fails(t, err, words...)
		}
	}
	fails(x.Slice(":, 1:"), ids, weights, "31", "(tokens, 32)")
	fails(x.Slice("0"), ids, weights, "(tokens, 32)")
	fails(x.Slice("1:"), ids, weights, "(2, k)")
	fails(x, ids.Slice(":, 0"), weights.Slice(":, 0"), "(3, k)")
	fails(x, ids, weights.Slice(":, :1"), "(3, k)")
	fails(nil, ids, weights, "nil")
	fails(x, nil, weights, "nil")
	fails(x, ids, nil, "nil")
	check.Fails(t, f.Logits(x.Slice(":, 1:")).Err(), "(tokens, 32)")
	_, _, err := f.ApplyDeferring(x, ids, weights, -1)
	check.Fails(t, err, "-1", "deferred")
	_, err = f.model.Layer(q, 7)
	check.Fails(t, err, "7")
	f.expectUses(0, 0, 0, 0, 0, 0)
	f.expect("after errors", f.apply(b), b)
}

func gone(t check.T, q *device.Queue) {
	f := tiny.open(t, q)
	defer f.close()
	x, ids, weights := f.batch(1, 2).upload(t, q)
	calls := func() []error {
		_, errApply := f.Apply(x, ids, weights)
		_, errUses := f.Uses()
		return []error{errApply, errUses, f.Logits(x).Err(), f.Place(0), f.PlaceBusiest(0)}
	}
	f.Free()
	for i, err := range calls() {
		if !errors.Is(err, device.ErrFreed) {
			t.Errorf("call %d on a freed layer: got %v, want ErrFreed", i, err)
		}
	}
	var err error
	f.Layer, err = f.model.Layer(q, 0)
	check.OK(t, err)
	check.OK(t, f.model.Close())
	for _, err := range calls() {
		check.Fails(t, err, "closed")
	}
}
