package raggeds

import (
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/ragged"
)

type tensor = *ragged.Tensor[int32]

var structureChecks = []check.Check{
	{Name: "conversions", Run: overTrees(conversions)},
	{Name: "index", Run: overTrees(index)},
	{Name: "filter", Run: overTrees(filter)},
	{Name: "axes", Run: overTrees(axes)},
	{Name: "combine", Run: overTrees(combine)},
	{Name: "unstack", Run: overTrees(unstack)},
	{Name: "unique", Run: overTrees(unique)},
	{Name: "uneven-structure", Run: unevenStructure},
	{Name: "known-answers", Run: knownAnswers},
}

func conversions(t check.T, _ *rand.Rand, x tree, given tensor) {
	is(t, x)(given.Eval())
	nested, err := given.ToNested()
	check.OK(t, err)
	if want := x.slices().Interface(); !reflect.DeepEqual(nested, want) {
		t.Errorf("got %v, want %v", nested, want)
	}
	prints(t, x.String())(ragged.Parse[int32](given.Shape().Queue(), x.String()))
}

func index(t check.T, r *rand.Rand, x tree, given tensor) {
	q := given.Shape().Queue()
	var picks []int32
	want := x.with()
	for range 2 * len(x.items) {
		i := r.IntN(len(x.items)+1) - 1
		picks, want.items = append(picks, int32(i)), append(want.items, slices.Concat([]tree{x.empty()}, x.items)[i+1])
	}
	is(t, want, "axis 0")(given.Take(check.Upload(t, q, picks), 0))
	nested := tree{axes: x.axes + 1, items: []tree{x.with(), want}}
	is(t, nested, "ragged indexes")(given.TakeRagged(upload(t, q, [][]int32{{}, picks})))
	is(t, x.with(), "no indexes")(given.Take(check.Upload(t, q, []int32{}), 0))

	for axis := 1; axis < x.axes; axis++ {
		picks, start := picks[:0], 0
		want := x.edit(axis, 0, func(list tree) (items []tree) {
			for range min(r.IntN(4), 3*len(list.items)) {
				i := r.IntN(len(list.items))
				picks, items = append(picks, int32(start+i)), append(items, list.items[i])
			}
			start += len(list.items)
			return items
		})
		is(t, want, "axis", axis)(given.Take(check.Upload(t, q, picks), axis))

		items := x.on(axis - 1)
		begin, end := len(items)/3, len(items)-len(items)/4
		is(t, tree{axes: x.axes - axis + 1, items: items[begin:end]}, "Range", axis)(given.Range(begin, end, axis-1))
	}
}

func (x tree) keep(axis int, keep func(tree) bool) tree {
	return x.edit(axis, 0, func(list tree) []tree {
		return slices.DeleteFunc(slices.Clone(list.items), func(item tree) bool { return !keep(item) })
	})
}

func filter(t check.T, r *rand.Rand, x tree, given tensor) {
	for axis := range x.axes {
		var flags []bool
		want := x.keep(axis, func(tree) bool {
			flags = append(flags, r.IntN(3) > 0)
			return flags[len(flags)-1]
		})
		is(t, want, "Mask", axis)(given.Mask(check.Upload(t, given.Shape().Queue(), flags), axis))
	}
	is(t, x.keep(0, func(list tree) bool { return len(list.items) > 0 }), "RemoveEmpty")(given.RemoveEmpty(0))
	is(t, x.keep(x.axes-2, func(list tree) bool { return len(list.items) > 0 }), "RemoveEmpty")(given.RemoveEmpty(-2))
	is(t, x.keep(x.axes-1, func(v tree) bool { return v.value != 1 }), "RemoveEqual")(given.RemoveEqual(1))
	is(t, x.keep(x.axes-1, func(v tree) bool { return v.value > 1 }), "RemoveLessEqual")(given.RemoveLessEqual(1))
}

// widest returns the most items that any list has on an axis.
func (x tree) widest(axis int) (width int) {
	x.edit(axis, 0, func(list tree) []tree {
		width = max(width, len(list.items))
		return nil
	})
	return width
}

func (x tree) padded(width int, left bool) []tree {
	filling := slices.Repeat([]tree{x.empty()}, width-len(x.items))
	if left {
		return slices.Concat(filling, x.items)
	}
	return slices.Concat(x.items, filling)
}

func axes(t check.T, _ *rand.Rand, x tree, given tensor) {
	for axis := range x.axes {
		wrapped := x.edit(axis, 1, func(list tree) (items []tree) {
			if axis == 0 {
				return []tree{list}
			}
			for _, item := range list.items {
				items = append(items, list.with(item))
			}
			return items
		})
		is(t, wrapped, "Unsqueeze", axis)(given.Unsqueeze(axis))
		if x.axes > 2 && axis < x.axes-1 {
			is(t, x.edit(axis, -1, func(list tree) []tree { return list.on(1) }), "RemoveAxis", axis)(given.RemoveAxis(axis))
		}
	}
	if x.axes == 2 {
		return
	}
	width := x.widest(1)
	even, swapped := x.edit(1, 0, func(list tree) []tree { return list.padded(width, false) }), x.with()
	for j := range width {
		swapped.items = append(swapped.items, x.empty())
		for _, list := range even.items {
			swapped.items[j].items = append(swapped.items[j].items, list.items[j])
		}
	}
	is(t, even, "PadLists")(given.PadLists())
	is(t, swapped, "Transpose")(even.upload(t, given.Shape().Queue()).Transpose())
}

func combine(t check.T, r *rand.Rand, x tree, given tensor) {
	q, y, z := given.Shape().Queue(), grow(r, x.axes, len(x.items)), grow(r, x.axes, 2)
	like, unlike := y.upload(t, q), z.upload(t, q)
	is(t, x.with(slices.Concat(x.items, z.items, x.items)...), "Concat 0")(ragged.Concat(0, given, unlike, given))
	is(t, tree{axes: x.axes + 1, items: []tree{z, x}}, "Stack 0")(ragged.Stack(0, unlike, given))

	joined, stacked := x.with(), tree{axes: x.axes + 1}
	for i, list := range x.items {
		joined.items = append(joined.items, list.with(slices.Concat(list.items, y.items[i].items, list.items)...))
		stacked.items = append(stacked.items, x.with(list, y.items[i]))
	}
	is(t, joined, "Concat 1")(ragged.Concat(1, given, like, given))
	is(t, stacked, "Stack 1")(ragged.Stack(1, given, like))

	var order []int32
	merged, sources := x.with(), []tree{x, z}
	for _, m := range r.Perm(2 * max(len(x.items), 2)) {
		if source := sources[m%2]; m/2 < len(source.items) {
			order, merged.items = append(order, int32(m)), append(merged.items, source.items[m/2])
		}
	}
	is(t, merged, "Merge")(ragged.Merge(check.Upload(t, q, order), given, unlike))

	var prefixes []int32
	prefixed := x.edit(x.axes-1, 0, func(row tree) []tree {
		prefixes = append(prefixes, r.Int32())
		return slices.Concat([]tree{{value: prefixes[len(prefixes)-1]}}, row.items)
	})
	is(t, prefixed, "AddPrefix")(given.AddPrefix(check.Upload(t, q, prefixes)))
}

func unstack(t check.T, _ *rand.Rand, x tree, given tensor) {
	if len(x.items) > 10 {
		return
	}
	for axis := range x.axes {
		left, width := axis != 1, x.widest(axis)
		parts, err := given.Unstack(axis, map[bool]ragged.Padding{true: ragged.Left}[left])
		check.OK(t, err)
		if len(parts) != width {
			t.Fatalf("axis %d of %v gave %d parts, want %d", axis, x, len(parts), width)
		}
		for k, part := range parts {
			// With one more list outside, axis 0 needs no rule of its own.
			want := tree{axes: x.axes + 1, items: []tree{x}}.edit(axis, -1, func(outer tree) (items []tree) {
				for _, list := range outer.items {
					if list.axes > 1 {
						items = append(items, list.padded(width, left)[k])
					} else if k < len(list.items) {
						items = append(items, list.items[k])
					}
				}
				return items
			})
			if x.axes > 2 {
				want = want.items[0]
			}
			is(t, want, "axis", axis, "part", k)(part, nil)
		}
	}
}

func unique(t check.T, _ *rand.Rand, x tree, given tensor) {
	var wantCounts, wantIndexes []int32
	var row int32
	want := x.edit(x.axes-2, 0, func(list tree) (kept []tree) {
		seen := map[string]int{}
		for _, item := range list.items {
			if _, ok := seen[item.String()]; !ok {
				seen[item.String()] = len(wantCounts)
				kept, wantCounts, wantIndexes = append(kept, item), append(wantCounts, 0), append(wantIndexes, row)
			}
			wantCounts[seen[item.String()]]++
			row++
		}
		return kept
	})
	rows, indexes, counts, err := ragged.UniqueRows(given)
	is(t, want)(rows, err)
	expect(t, counts, wantCounts)
	expect(t, indexes, wantIndexes)
}

// unevenStructure gives the operations that move rows giant ones, and long runs of empty ones.
func unevenStructure(t check.T, q *device.Queue) {
	r := seeded(2)
	x := tree{axes: 2, items: slices.Concat([]tree{grow(r, 1, 8300)}, slices.Repeat([]tree{{axes: 1}}, 8200), grow(r, 2, 40).items)}
	given, backwards := x.upload(t, q), make([]int32, len(x.items))
	for i := range backwards {
		backwards[i] = int32(len(backwards) - 1 - i)
	}
	reversed := x.with(slices.Clone(x.items)...)
	slices.Reverse(reversed.items)
	is(t, reversed, "Take")(given.Take(check.Upload(t, q, backwards), 0))
	is(t, x.keep(1, func(v tree) bool { return v.value != 1 }), "RemoveEqual")(given.RemoveEqual(1))
	unique(t, r, x, given)
}

func knownAnswers(t check.T, q *device.Queue) {
	x := parse[int32](t, q, "[ [ 1 2 3 ] [ ] [ 4 5 ] ]")
	for padding, want := range map[ragged.Padding][]int32{
		0:                              {1, 2, 3, 9, 9, 9, 4, 5, 9},
		ragged.Left:                    {1, 2, 3, 9, 9, 9, 9, 4, 5},
		ragged.Replicate:               {1, 2, 3, 9, 9, 9, 4, 5, 5},
		ragged.Left | ragged.Replicate: {1, 2, 3, 9, 9, 9, 4, 4, 5},
	} {
		matrix, _ := x.Pad(9, padding)
		expect(t, matrix, want, padding)
	}
	hollow := parse[int32](t, q, "[ [ ] [ ] ]")
	if matrix, err := hollow.Pad(9); !slices.Equal(matrix.Shape(), []int{2, 0}) {
		t.Errorf("empty rows pad to shape %v, with error %v; want (2, 0)", matrix.Shape(), err)
	}
	prints(t, "[ [ ] [ ] ]")(ragged.Take(x.Values(), hollow, 0))
	prints(t, "[ [ 8 ] ]")(ragged.Take(hollow.Values(), parse[int32](t, q, "[ [ -1 ] ]"), 8))
	prints(t, "[ [ 1 2 3 0 ] [ 0 ] [ 4 5 0 ] ]")(x.AddSuffix(array.Scalar[int32](0)))
	prints(t, "[ [ x x x x ] [ x ] [ x x x ] ]")(x.Shape().Resize(1))
	prints(t, "[ [ x x x x ] [ ] [ x x x ] ]")(x.Shape().ResizePinned(1))
	prints(t, "[ [ x ] [ ] [ ] ]")(x.Shape().ResizePinned(-2))
	prints(t, "[ [ [ x ] [ x ] ] [ [ x ] [ x ] ] ]")(ragged.RegularShape(q, 2, 2, 1))

	const text = "[ [ [ [ x ] [ ] ] [ ] ] [ ] [ [ [ ] ] [ [ x x ] ] ] ]"
	deep, _ := ragged.ParseShape(q, text)
	outer, _ := deep.Axes(0, 1)
	inner, _ := deep.Axes(1, -1)
	prints(t, "[ [ x x ] [ ] [ x x ] ]")(outer, nil)
	prints(t, text)(outer.Compose(inner))
	prints(t, "[ [ [ x x ] [ ] ] [ ] [ [ x ] [ x ] ] ]")(deep.RemoveAxis(-1))
	prints(t, "[ "+text+" ]")(deep.Unsqueeze(0))

	// Stacking one source takes no short cut.
	for axis := range 2 {
		stacked, _ := ragged.Stack(axis, ragged.Positions(deep))
		prints(t, text)(stacked.Shape().RemoveAxis(axis))
		expect(t, stacked.Values(), []int32{0, 1, 2})
	}
}
