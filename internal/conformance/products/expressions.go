package products

import (
	"errors"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/linalg"
	"github.com/anywarp/anywarp/ragged"
)

var expressionChecks = []check.Check{
	{Name: "overlap", Run: checkOverlap},
	{Name: "loop", Run: checkLoop},
	{Name: "readers", Run: checkReaders},
	{Name: "functions", Run: checkFunctions},
	{Name: "refusals", Run: checkRefusals},
}

// order is that of the squares below, which keeps their rows aligned.
const order = 12

// A square is a matrix of whole numbers, by rows.
type square []float32

func squareOf(at func(i, j int) float32) square {
	s := make(square, order*order)
	for n := range s {
		s[n] = at(n/order, n%order)
	}
	return s
}

func someSquare(seed int) square {
	return squareOf(func(i, j int) float32 { return float32((seed+i*i+3*j+i*j*seed)%5 - 2) })
}

func (s square) at(i, j int) float32 { return s[i*order+j] }

func (s square) times(other square) square {
	return squareOf(func(i, j int) (sum float32) {
		for k := range order {
			sum += s.at(i, k) * other.at(k, j)
		}
		return sum
	})
}

func (s square) plus(other square) square {
	return squareOf(func(i, j int) float32 { return s.at(i, j) + other.at(i, j) })
}

func (s square) transposed() square { return squareOf(func(i, j int) float32 { return s.at(j, i) }) }

func (s square) on(t check.T, q *device.Queue) *array.Array[float32] {
	return check.Upload(t, q, s, order, order)
}

func expect[E array.Element](t check.T, what string, x array.Operand[E], want []E) {
	t.Helper()
	if got := check.Download(t, x); !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func checkOverlap(t check.T, q *device.Queue) {
	u, v := someSquare(1), someSquare(2)
	a, b := u.on(t, q), v.on(t, q)
	check.OK(t, linalg.MatMul(a, b).Into(a))
	u = u.times(v)
	expect(t, "into the left factor", a, u)
	check.OK(t, linalg.Gemm(1, a, b, 1, b).Into(b))
	v = u.times(v).plus(v)
	expect(t, "into the right factor, which is C too", b, v)

	u, v = someSquare(3), someSquare(4)
	a, b = u.on(t, q), v.on(t, q)
	check.OK(t, array.Assign(linalg.MatMul(b, b).To(a), linalg.MatMul(a, a).To(b)))
	expect(t, "into another product's factor", a, v.times(v))
	expect(t, "from another product's destination", b, u.times(u))

	a, b = u.on(t, q), v.on(t, q)
	check.OK(t, linalg.Gemm(1, a, a, 1, b.Transpose()).Into(b))
	expect(t, "into the transpose of C", b, u.times(u).plus(v.transposed()))

	both := check.Upload(t, q, slices.Concat(u, v), 2*order, order)
	middle := both.Slice("?:?", 4, 4+order)
	check.OK(t, linalg.MatMul(both.Slice(":?", order), both.Slice("?:", order)).Into(middle))
	expect(t, "into parts of both factors", middle, u.times(v))
}

// checkLoop has a body that changes its own factors.
func checkLoop(t check.T, q *device.Queue) {
	shift := squareOf(func(i, j int) float32 {
		if (i+1)%order == j {
			return 1
		}
		return 0
	})
	u, sum := someSquare(1), someSquare(2)
	x, total, w := u.on(t, q), sum.on(t, q), shift.on(t, q)
	loop, err := q.Capture(func() error {
		return errors.Join(linalg.MatMul(x, w).Into(x), linalg.Gemm(1, x, x, 1, total).Into(total))
	})
	check.OK(t, err)
	defer loop.Free()
	check.OK(t, loop.Replay(4))
	for range 5 {
		u = u.times(shift)
		sum = u.times(u).plus(sum)
	}
	expect(t, "the factor", x, u)
	expect(t, "the total", total, sum)
}

func checkReaders(t check.T, q *device.Queue) {
	u, v := someSquare(1), someSquare(2)
	a, b, uv := u.on(t, q), v.on(t, q), u.times(v)
	p := linalg.MatMul(a, b)
	expect(t, "another product", linalg.MatMul(p.Add(a), b), uv.plus(u).times(v))
	expect(t, "its transpose too", p.Add(p.Transpose()), uv.plus(uv.transposed()))
	expect(t, "its transpose alone", p.Transpose().Add(a), uv.transposed().plus(u))
	expect(t, "a reduction", p.Max(), []float32{slices.Max(uv)})
}

// checkFunctions has tiles with sums past the last column, on which a user's loop would never end.
func checkFunctions(t check.T, q *device.Queue) {
	const rows, depth = 3, 8
	plan, numbers := "tiles-64x64", []float32{1, 2, 3, 4, 5, 6, 7}
	if isHost(q) {
		plan = "host"
	}
	ones, line := check.Upload(t, q, slices.Repeat([]float32{1}, rows*depth), rows, depth), check.Upload(t, q, numbers)
	p := linalg.MatMul(ones, line.Broadcast(depth, len(numbers)), linalg.Using(plan))
	expect(t, "with no loop", array.Map2(lead, p, line), slices.Repeat([]float32{7, 14, 21, 28, 35, 42, 49}, rows))
	expect(t, "with a loop", array.Map2(halvings, p, line), slices.Repeat([]float32{3}, rows*len(numbers)))
}

func checkRefusals(t check.T, q *device.Queue) {
	x, err := array.Zeros[float32](q, 2, 3, 4)
	check.OK(t, err)
	groups, err := ragged.From(q, [][]int8{{0, 0}, {0}})
	check.OK(t, err)
	matrix, vector, grouped := x.Slice("0"), x.Slice("0, 0"), linalg.Groups(groups.Shape())
	stack := x.Transpose(0, 2, 1)
	for words, err := range map[string]error{
		"(3, 4) and (3, 4) do not multiply":  linalg.MatMul(matrix, matrix).Err(),
		"(3, 4) and (1) do not multiply":     linalg.MatMul(matrix, vector.Slice(":1")).Err(),
		"one has no axes":                    linalg.MatMul(matrix, array.Scalar[float32](1)).Err(),
		"last two do not broadcast":          linalg.MatMul(x, matrix.Transpose().Broadcast(3, 4, 3)).Err(),
		"(4) cannot be added":                linalg.Gemv(1, matrix, vector, 1, vector).Err(),
		"(2, 3, 3) cannot be added":          linalg.Gemm(1, matrix, matrix.Transpose(), 0, nil).Bias(x.Slice("..., :3")).GELU().Err(),
		"not a matrix's and a vector's":      linalg.Gemv(1, matrix, matrix.Transpose(), 0, nil).Err(),
		"do not end in vectors of one":       linalg.VecDot(vector, vector.Slice(":1")).Err(),
		"lengths (4) and (3)":                linalg.TensorDot(x, x, []int{2}, []int{1}).Err(),
		"axis 3 is out of range":             linalg.Norm(x, 3).Err(),
		"the groups have 3 rows":             linalg.MatMul(matrix.Slice(":2"), stack, grouped).Err(),
		"a stack of one for each of 2 group": linalg.MatMul(matrix, stack.Slice(":1"), grouped).Err(),
	} {
		if check.Fails(t, err, "linalg: ", " at expressions.go:", words); !errors.Is(err, array.ErrShape) {
			t.Errorf("%v is not an ErrShape", err)
		}
	}
	check.Fails(t, linalg.MatMulAs[float64](x, stack).Err(), "summed in float32")
	check.Fails(t, linalg.Gemm(1, x, stack, 1, nil).Err(), "nil")
	check.Fails(t, linalg.MatMul(x, stack, linalg.Groups(nil)).Err(), "nil")

	// Nothing is stored if one of several products cannot follow its plan.
	u := someSquare(1)
	a, first, second := u.on(t, q), u.on(t, q), u.on(t, q)
	check.Fails(t, array.Assign(linalg.MatMul(a, a).To(first), linalg.MatMul(a, a, linalg.Using("fastest")).To(second)), `"fastest" is not a plan`)
	expect(t, "after a refusal", first, u)
	product := linalg.MatMul(a, a)
	a.Free()
	if err := product.Into(first); !errors.Is(err, device.ErrFreed) {
		t.Errorf("with a freed factor, got %v", err)
	}
}
