package raggeds

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/ragged"
)

// A tree is a list, or with no axes a value. It knows its axes even when it is empty.
type tree struct {
	axes  int
	value int32
	items []tree
}

// grow returns a list of n random items, in which about a quarter of the lists are empty.
func grow(r *rand.Rand, axes, n int) tree {
	x := tree{axes: axes}
	if axes == 0 {
		x.value = r.Int32N(3)
		return x
	}
	for range n {
		x.items = append(x.items, grow(r, axes-1, r.IntN(4)))
	}
	return x
}

func (x tree) with(items ...tree) tree { return tree{axes: x.axes, items: items} }

func (x tree) empty() tree { return tree{axes: x.axes - 1} }

// on returns all the items on an axis.
func (x tree) on(axis int) (items []tree) {
	if axis == 0 {
		return x.items
	}
	for _, item := range x.items {
		items = append(items, item.on(axis-1)...)
	}
	return items
}

// edit replaces, in order, the contents of each list that holds items of an axis.
func (x tree) edit(axis, moreAxes int, f func(list tree) []tree) tree {
	edited := tree{axes: x.axes + moreAxes}
	if axis == 0 {
		edited.items = f(x)
		return edited
	}
	for _, item := range x.items {
		edited.items = append(edited.items, item.edit(axis-1, moreAxes, f))
	}
	return edited
}

func (x tree) String() string {
	if x.axes == 0 {
		return fmt.Sprint(x.value)
	}
	words := []string{"["}
	for _, item := range x.items {
		words = append(words, item.String())
	}
	return strings.Join(append(words, "]"), " ")
}

// slices returns a [][]int32, or as deep as the tree is.
func (x tree) slices() reflect.Value {
	if x.axes == 0 {
		return reflect.ValueOf(x.value)
	}
	list := reflect.MakeSlice(reflect.SliceOf(x.empty().slices().Type()), 0, len(x.items))
	for _, item := range x.items {
		list = reflect.Append(list, item.slices())
	}
	return list
}

func (x tree) upload(t check.T, q *device.Queue) *ragged.Tensor[int32] {
	t.Helper()
	tensor, err := ragged.FromNested[int32](q, x.slices().Interface())
	check.OK(t, err)
	return tensor
}

// is returns a function to pass an operation's results to. It frees the tensor.
func is(t check.T, want tree, context ...any) func(*ragged.Tensor[int32], error) {
	return func(x *ragged.Tensor[int32], err error) {
		t.Helper()
		check.OK(t, err)
		defer x.Free()
		if got, axes := x.String(), x.Shape().NumAxes(); got != want.String() || axes != want.axes {
			t.Fatalf("%v: got %d axes, %.300s; want %d, %.300s", context, axes, got, want.axes, want)
		}
		for axis := range want.axes {
			if got, want := x.Shape().TotalSize(axis), len(want.on(axis)); got != want {
				t.Fatalf("%v: axis %d has %d items, want %d", context, axis, got, want)
			}
		}
	}
}

// overTrees runs a check on trees of each depth: empty, hollow, small, and wider than a block.
func overTrees(run func(t check.T, r *rand.Rand, x tree, tensor *ragged.Tensor[int32])) func(check.T, *device.Queue) {
	return func(t check.T, q *device.Queue) {
		r := seeded(1)
		hollow := tree{axes: 3, items: []tree{{axes: 2}, {axes: 2, items: []tree{{axes: 1}, {axes: 1}}}, {axes: 2}}}
		for _, x := range []tree{{axes: 2}, {axes: 3}, hollow, grow(r, 2, 7), grow(r, 3, 5), grow(r, 4, 4), grow(r, 3, 300)} {
			run(t, r, x, x.upload(t, q))
		}
	}
}
