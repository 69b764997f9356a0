package array_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/tier"
)

// A cube is an expression over a shape of three axes, and its values in plain Go.
type cube struct {
	expr   array.Expr[int32]
	shape  [3]int
	values []int32
	text   string
}

func (c cube) at(index [3]int) int32 {
	flat := 0
	for axis, n := range c.shape {
		flat = flat*n + index[axis]%n
	}
	return c.values[flat]
}

func newCube(expr array.Expr[int32], shape [3]int, text string, at func([3]int) int32) cube {
	c := cube{expr: expr, shape: shape, text: text}
	for i := range shape[0] * shape[1] * shape[2] {
		c.values = append(c.values, at([3]int{i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]}))
	}
	return c
}

func (c cube) joined(r *rand.Rand, d cube) cube {
	shape := [3]int{max(c.shape[0], d.shape[0]), max(c.shape[1], d.shape[1]), max(c.shape[2], d.shape[2])}
	if r.IntN(2) == 0 {
		return newCube(c.expr.Sub(d.expr), shape, "("+c.text+" - "+d.text+")", func(i [3]int) int32 { return c.at(i) - d.at(i) })
	}
	// A remainder is costly enough to be computed apart, where several passes need it.
	const modulus = 1009
	return newCube(c.expr.Mul(d.expr).ModScalar(modulus), shape, "("+c.text+" * "+d.text+")", func(i [3]int) int32 {
		return (c.at(i)*d.at(i)%modulus + modulus) % modulus
	})
}

func (c cube) folded(r *rand.Rand, axis int) cube {
	shape, expr, op := c.shape, c.expr.Sum(axis), func(x, y int32) int32 { return x + y }
	if shape[axis] = 1; r.IntN(2) == 0 {
		expr, op = c.expr.Max(axis), func(x, y int32) int32 { return max(x, y) }
	}
	return newCube(expr.KeepDims(), shape, fmt.Sprint(c.text, ".fold", axis), func(i [3]int) int32 {
		total := c.at(i)
		for i[axis]++; i[axis] < c.shape[axis]; i[axis]++ {
			total = op(total, c.at(i))
		}
		return total
	})
}

func (c cube) reversed() cube {
	return newCube(c.expr.Slice("::-1"), c.shape, c.text+"[::-1]", func(i [3]int) int32 { return c.at([3]int{c.shape[0] - 1 - i[0], i[1], i[2]}) })
}

func (c cube) scanned() cube {
	return newCube(array.CumSum(c.expr, 1), c.shape, c.text+".cumsum", func(i [3]int) (total int32) {
		for ; i[1] >= 0; i[1]-- {
			total += c.at(i)
		}
		return total
	})
}

// However an evaluation is cut into passes, and whatever it overwrites, the values are the same.
func TestRandomGraphs(t *testing.T) {
	for filter, trials := range map[string]uint64{"host": 4000, "sim32": 60, "sim64": 60} {
		q, err := device.Open(filter)
		check.OK(t, err)
		for seed := range tier.Pick(trials/10, trials) {
			tryRandomGraph(t, q, seed<<8|uint64(q.Device().WarpSize))
		}
		check.OK(t, q.Close())
	}
}

func tryRandomGraph(t *testing.T, q *device.Queue, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 0))
	shape, favourite := [3]int{1 + r.IntN(9), 1 + r.IntN(5), 1 + r.IntN(20)}, r.IntN(3)
	if r.IntN(100) == 0 && q.Device().Backend == "host" {
		shape = [3]int{130, 33, 64} // which takes several batches, and makes a broadcast worth storing
	}
	var (
		cubes  []cube
		inputs []*array.Array[int32]
	)
	for _, name := range []string{"x", "y"} {
		c := newCube(array.Expr[int32]{}, shape, name, func([3]int) int32 { return r.Int32N(100) })
		a := check.Upload(t, q, c.values, shape[:]...)
		defer a.Free()
		c.expr = a.On(q)
		cubes, inputs = append(cubes, c), append(inputs, a)
	}
	pick := func() cube { return cubes[len(cubes)-1-r.IntN(min(len(cubes), 5))] }
	for range 2 + r.IntN(14) {
		switch n := r.IntN(20); {
		case n < 11:
			cubes = append(cubes, pick().joined(r, pick()))
		case n < 16:
			cubes = append(cubes, pick().folded(r, favourite))
		case n < 18:
			cubes = append(cubes, pick().folded(r, r.IntN(3)))
		case n < 19:
			cubes = append(cubes, pick().reversed())
		default:
			cubes = append(cubes, pick().scanned())
		}
	}

	var (
		wanted      []cube
		assignments []array.Assignment
		results     = make([]*array.Array[int32], 1+r.IntN(4))
	)
	for i := range results {
		c := pick()
		if i < len(inputs) && r.IntN(3) == 0 {
			results[i], assignments = inputs[i], append(assignments, c.expr.To(inputs[i]))
			c = newCube(c.expr, shape, c.text+" in place", c.at)
		} else {
			assignments = append(assignments, c.expr.ToNew(&results[i]))
		}
		wanted = append(wanted, c)
	}
	before := q.Memory().InUse
	check.OK(t, array.Assign(assignments...))
	for i, want := range wanted {
		if got := check.Download(t, results[i]); !slices.Equal(got, want.values) {
			t.Fatalf("%s, seed %d, shape %v: result %d of %d is wrong: %.500s", q.Device().Backend, seed, shape, i, len(wanted), want.text)
		}
		if !slices.Contains(inputs, results[i]) {
			results[i].Free()
		}
	}
	if leaked := q.Memory().InUse - before; leaked > 0 {
		t.Fatalf("seed %d left %d bytes in use", seed, leaked)
	}
}

// No two parts of this chain are alike, so each is a kernel of its own.
func TestLongChainsCompileInLinearTime(t *testing.T) {
	q, err := device.Open("sim32")
	check.OK(t, err)
	defer q.Close()
	// Allocations measure the compiler's work, as a clock on a busy machine does not.
	work := func(steps int) float64 {
		r, x := rand.New(rand.NewPCG(uint64(steps), 0)), check.Upload(t, q, []uint32{7})
		chain, previous, want, before := x.On(q), x.On(q), uint32(7), uint32(7)
		var start, end runtime.MemStats
		runtime.ReadMemStats(&start)
		for range steps {
			switch c := r.Uint32(); r.IntN(3) {
			case 0:
				chain, want = chain.MulScalar(c|1), want*(c|1)
			case 1:
				chain, want = array.Xor(chain, array.Scalar(c)), want^c
			default:
				chain, previous, want, before = chain.Sub(previous), chain, want-before, want
			}
		}
		if got := check.Download(t, chain); got[0] != want {
			t.Errorf("%d steps gave %d, want %d", steps, got[0], want)
		}
		runtime.ReadMemStats(&end)
		return float64(end.Mallocs-start.Mallocs) / float64(steps)
	}
	work(10) // loads the compiler's sources
	if short, long := work(2500), work(10_000); long > 1.5*short {
		t.Errorf("each of 10,000 steps took %.0f allocations, and each of 2,500 took %.0f", long, short)
	}
}
