package arrays

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

func viewChecks() []check.Check {
	return []check.Check{
		{Name: "views/operands/int8", Run: checkRandomOperands[int8]},
		{Name: "views/operands/int16", Run: checkRandomOperands[int16]},
		{Name: "views/operands/float32", Run: checkRandomOperands[float32]},
		{Name: "views/operands/int64", Run: checkRandomOperands[int64]},
		{Name: "views/of expressions", Run: checkRandomChains},
		{Name: "views/empty", Run: checkEmptyViews},
		{Name: "views/reshape", Run: checkReshapeShares},
		{Name: "views/many axes", Run: checkManyAxes},
	}
}

// plain is the elements that the oracle computes with as they are, one of each size.
type plain interface {
	int8 | int16 | int32 | int64 | float32 | float64
}

func subtract[E plain](x, y E) E { return x - y }

// checkRandomOperands subtracts one view from another into a third, and looks
// at all the memory around that too.
func checkRandomOperands[E plain](t check.T, q *device.Queue) {
	for trial := range trials(q, 16) {
		d := newDice(trial + int(nameOf[E]()[3])<<20)
		shape := d.shape(3000)
		x := place(t, q, d.placement(d.narrowed(shape)), scrambled[E](1, 100))
		y := place(t, q, d.placement(d.narrowed(shape)), scrambled[E](2, 100))
		dst := place(t, q, d.placement(shape), scrambled[E](3, 100))

		check.OK(t, x.view.Sub(y.view).Into(dst.view))
		difference := zipped(x.seen.broadcast(shape...), y.seen, subtract[E])
		for i, at := range dst.places().data {
			dst.all.data[at] = difference.data[i]
		}
		expect(t, fmt.Sprintf("z%v = x%v - y%v", dst.placement, x.placement, y.placement), dst.vector, dst.all)
	}
}

// checkRandomChains takes views of expressions, of reductions, and of views of those.
func checkRandomChains(t check.T, q *device.Queue) {
	for trial := range trials(q, 24) {
		d := newDice(trial)
		x := place(t, q, d.placement(d.shape(2000)), scrambled[int32](1, 1000))
		c := chain{x.view.On(q), x.seen, "x" + x.String()}
		for range 2 + d.IntN(5) {
			c = c.extend(t, q, d)
		}
		expect(t, c.text, c.built, c.want)
	}
}

type chain struct {
	built array.Expr[int32]
	want  tensor[int32]
	text  string
}

func (c chain) extend(t check.T, q *device.Queue, d dice) chain {
	t.Helper()
	shape := c.want.shape
	switch d.IntN(7) {
	case 0:
		var cuts []cut
		for _, length := range shape {
			cuts = append(cuts, d.cutOf(length))
		}
		return chain{c.built.Slice(notation(cuts)), c.want.slice(cuts...), fmt.Sprintf("%s[%s]", c.text, notation(cuts))}
	case 1:
		order := d.Perm(len(shape))
		return chain{c.built.Transpose(order...), c.want.transpose(order...), fmt.Sprintf("%s.transpose(%v)", c.text, order)}
	case 2:
		shape = d.factors(product(shape))
		return chain{c.built.Reshape(shape...), c.want.reshape(shape...), fmt.Sprintf("%s.reshape(%v)", c.text, shape)}
	case 3:
		shape = slices.Insert(slices.Clone(shape), 0, 2)
		if i := slices.Index(shape, 1); i >= 0 {
			shape[i] = 3
		}
		return chain{c.built.Broadcast(shape...), c.want.broadcast(shape...), fmt.Sprintf("%s.broadcast(%v)", c.text, shape)}
	case 4:
		axes := d.axes(len(shape))
		return chain{c.built.Sum(axes...), fold(c.want, axes, total[int32]), fmt.Sprintf("%s.sum(%v)", c.text, axes)}
	}
	y := place(t, q, d.placement(d.narrowed(shape)), scrambled[int32](d.IntN(100), 1000))
	return chain{
		c.built.Sub(y.view.AddScalar(1)),
		zipped(c.want, y.seen, func(x, y int32) int32 { return x - (y + 1) }),
		fmt.Sprintf("(%s - (y%v + 1))", c.text, y.placement),
	}
}

func checkEmptyViews(t check.T, q *device.Queue) {
	x, err := array.Zeros[float32](q, 0, 5)
	check.OK(t, err)
	column := x.Slice(":, 3") // which would start past the end of the memory
	expect(t, "a column", column, counting[float32](0))
	expect(t, "its double", column.Add(column), counting[float32](0))
	expect(t, "its sum", column.Sum(), single[float32](0))
	expect(t, "the sums of some columns", x.Slice(":, :1:-1").Sum(0), vector[float32](0, 0, 0))
	expect(t, "a new shape", x.Transpose().Reshape(2, 0, 7), counting[float32](2, 0, 7))
	check.OK(t, column.Fill(1))
	check.OK(t, column.Write(nil))
}

func checkReshapeShares(t check.T, q *device.Queue) {
	x := counting[int32](2, 4).upload(t, q)
	check.OK(t, x.Slice(":, ::2").Reshape(-1).Fill(9))
	expect(t, "after filling a view", x, vector[int32](9, 1, 9, 3, 9, 5, 9, 7).reshape(2, 4))
	copied := x.Transpose().Reshape(-1)
	check.OK(t, x.Fill(0))
	expect(t, "a copy, after filling its source", copied, vector[int32](9, 9, 1, 5, 9, 9, 3, 7))
}

// Every axis of every input needs a kernel argument, and those are limited.
func checkManyAxes(t check.T, q *device.Queue) {
	const rank, terms = 10, 80
	x := counting[int32](1 << rank)
	a := x.upload(t, q)
	sum := a.On(q)
	for range terms - 1 {
		sum = sum.Add(a.Slice(":"))
	}
	shape, order := slices.Repeat([]int{2}, rank), counting[int](rank).data
	slices.Reverse(order)
	want := mapped(x, func(v int32) int32 { return terms * v }).reshape(shape...).transpose(order...)
	expect(t, "a long sum, split into axes and reversed", sum.Reshape(shape...).Transpose(), want)

	most := slices.Repeat([]int{1}, 32)
	most[3], most[30] = 2, 3
	y := counting[int32](most...)
	expect(t, "32 axes", y.upload(t, q).Sum(3), fold(y, []int{3}, total[int32]))
}
