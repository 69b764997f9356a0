package hostgemm

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/simd"
	"github.com/anywarp/anywarp/internal/tier"
)

var factorTypes = []dtype.Type{dtype.Float32, dtype.Float64, dtype.Float16, dtype.BFloat16, dtype.Int8}

func eachType(t *testing.T, types []dtype.Type, test func(c *checker)) {
	t.Parallel()
	for _, factor := range types {
		t.Run(factor.String(), func(t *testing.T) {
			t.Parallel()
			test(newChecker(t, factor))
		})
	}
}

// A checker makes problems of one type, and tries each on every kind of processor.
type checker struct {
	testing.TB
	*rand.Rand
	factor   dtype.Type
	allocate func(bytes int) []byte
}

func newChecker(t testing.TB, factor dtype.Type) *checker {
	return &checker{t, rand.New(rand.NewPCG(1, uint64(factor))), factor, func(bytes int) []byte { return make([]byte, bytes) }}
}

// check multiplies small integers, whose sums are exact in any order.
func (c *checker) check(a, b order, shape ...int) {
	c.Helper()
	p := c.newProblem(a, b, shape, c.smallInteger)
	c.verify(p, 1+c.IntN(5))
}

func (c *checker) smallInteger() float64 { return float64(c.IntN(15) - 7) }

func (c *checker) verify(p *problem, cores int) {
	c.Helper()
	want := p.exactSums()
	for _, loops := range simd.Supported() {
		if err := cmp.Or(multiplyWith(loops, cores, p.Product), p.verify(want)); err != nil {
			c.Fatalf("%s, %d cores: shape %v, strides %v and %v, %d parts: %v", loops.Name, cores, p.Shape, p.A.Strides, p.B.Strides, p.Parts, err)
		}
	}
}

func TestEveryTile(t *testing.T) {
	eachType(t, factorTypes, func(c *checker) {
		for rows := 1; rows <= rowStep+1; rows++ {
			for columns := 1; columns <= 2*columnStep+1; columns++ {
				c.check(padded, padded, rows, columns, 1+c.IntN(5))
			}
			for depth := dotPerLine; depth < 100; depth++ {
				c.check(padded, columnMajor, rows, 1, depth)
			}
		}
	})
}

// TestThresholds goes to both sides of each size at which the way through a product changes.
func TestThresholds(t *testing.T) {
	tier.Slow(t)
	eachType(t, factorTypes, func(c *checker) {
		size := max(c.factor.Size(), 4)
		most := func(m method, columns int) extent { return m.limits(extent{1, 1 << 20, columns, 1 << 20}, size) }
		pack, stream, dot, dots := most(packed, 1<<20), most(streamed, 1<<20), most(dotted, 1), most(dotted, fewLines)
		for d := -1; d <= 1; d++ {
			for _, shape := range [][]int{
				{pack.rows + d, 17, pack.depth + d}, {13, pack.columns + d, pack.depth + d}, {2*pack.rows + d, 2*pack.columns + d, 9},
				{fewLines + d, 70, 200}, {70, fewLines + d, 200}, {20, 3, 3*dotPerLine + d}, {9, 128, smallBytes/size/128 + d}, {4*cacheLine/size + d, 4*cacheLine/size + d, 200},
				{2, stream.columns + d, stream.depth + d}, {stream.columns + d, 1, 2*stream.depth + d},
				{dot.rows + d, 1, dot.depth + d}, {2*dots.rows + d, fewLines, dots.depth + d}, {3, 1, simd.ExactDepth + d},
			} {
				for _, a := range []order{rowMajor, columnMajor} {
					c.check(a, rowMajor, shape...)
					c.check(a, columnMajor, shape...)
				}
			}
		}
	})
}

func TestStrides(t *testing.T) {
	tier.Slow(t)
	eachType(t, factorTypes, func(c *checker) {
		for a := range orders {
			for b := range orders {
				for _, shape := range [][]int{
					{1, 1, 1}, {1, 1, 300}, {5, 1, 3}, {1, 150, 70}, {150, 1, 70}, {3, 90, 130}, {90, 3, 130}, {19, 70, 140},
					{4, 5, 0}, {3, 1, 4, 0}, {40, 3, 3, 3}, {2, 3, 5, 7, 1, 20}, {3, 2, 9, 66, 4},
				} {
					c.check(a, b, shape...)
				}
			}
		}
	})
}

func TestRandomShapes(t *testing.T) {
	tier.Slow(t)
	eachType(t, factorTypes, func(c *checker) {
		for range 150 {
			shape, room := make([]int, 3+c.IntN(3)), float64(1<<19)
			for _, i := range c.Perm(len(shape)) {
				shape[i] = int(math.Pow(min(room, 5000), c.Float64()))
				room /= float64(shape[i])
			}
			c.check(order(c.IntN(int(orders))), order(c.IntN(int(orders))), shape...)
		}
	})
}

// shared has shapes that are worth several cores, by each method, with and without parts.
var shared = [][]int{
	{200, 300, 150}, {13, 1100, 600}, {30, 20, 9000}, {3001, 1, 170}, {1, 3001, 170}, {1, 1, 300001}, {2, 70, 7001}, {9001, 4, 4, 4}, {3, 100, 100, 300},
}

func TestSharing(t *testing.T) {
	tier.Slow(t)
	eachType(t, factorTypes, func(c *checker) {
		withParts := 0
		for _, shape := range shared {
			p := c.newProblem(order(c.IntN(2)), order(c.IntN(2)), shape, c.smallInteger)
			if c.verify(p, 16); p.Parts > 1 {
				withParts++
			}
		}
		if withParts == 0 {
			c.Error("no product had its depth cut")
		}
	})
}

func TestBitsDoNotDependOnCores(t *testing.T) {
	tier.Slow(t)
	eachType(t, factorTypes[:3], func(c *checker) {
		for _, shape := range shared {
			p := c.newProblem(order(c.IntN(2)), order(c.IntN(2)), shape, c.NormFloat64)
			for _, loops := range simd.Supported() {
				bits := func(cores int) []byte {
					clear(p.c.memory)
					if err := multiplyWith(loops, cores, p.Product); err != nil {
						c.Fatal(err)
					}
					return slices.Clone(p.c.memory)
				}
				alone := bits(1)
				for _, cores := range []int{2, 7, 64} {
					if !bytes.Equal(bits(cores), alone) {
						c.Errorf("%s, shape %v: %d cores give other bits than one", loops.Name, shape, cores)
					}
				}
			}
		}
	})
}

// The largest int8s make sums that float32 would round, and at last ones that wrap.
func TestIntegersAreExact(t *testing.T) {
	eachType(t, []dtype.Type{dtype.Int8}, func(c *checker) {
		large := func() float64 { return float64(-128 + c.IntN(50)/49) }
		for _, shape := range [][]int{{9, 9, 2500}, {1, 70, 2500}, {9, 1, 5000}, {1, 1, 140000}} {
			c.verify(c.newProblem(rowMajor, rowMajor, shape, large), 2)
		}
	})
}

// A zero does not excuse its partner, and padding must not spread one.
func TestInfinitiesAndNaNs(t *testing.T) {
	eachType(t, factorTypes[:4], func(c *checker) {
		awkward := func() float64 {
			if c.IntN(300) == 0 {
				return []float64{math.Inf(1), math.Inf(-1), math.NaN()}[c.IntN(3)]
			}
			return c.smallInteger()
		}
		for _, shape := range [][]int{{37, 75, 50}, {75, 1, 50}, {1, 75, 50}, {60, 3, 3, 3}} {
			for a := range orders {
				c.verify(c.newProblem(a, order(c.IntN(2)), shape, awkward), 1)
			}
		}
	})
}

func TestGroups(t *testing.T) {
	tier.Slow(t)
	eachType(t, factorTypes, func(c *checker) {
		many := []int32{0} // small groups, which go in runs, around a large one
		for i := range 40 {
			many = append(many, many[i]+c.Int32N(4)+map[int]int32{17: 100}[i])
		}
		for _, splits := range [][]int32{{0, 1}, {0, 0, 1, 1, 9, 18, 19, 230, 230}, many} {
			for _, sides := range [][2]int{{70, 400}, {1, 40}, {1, 3}, {5, 0}} {
				for _, b := range []order{rowMajor, columnMajor, repeating} {
					shape := []int{len(splits) - 1, int(splits[len(splits)-1]), sides[0], sides[1]}
					c.verify(c.newProblem(order(c.IntN(2)), b, shape, c.smallInteger, splits...), 1+c.IntN(8))
				}
			}
		}
	})
}

func TestBadSplits(t *testing.T) {
	eachType(t, factorTypes[:1], func(c *checker) {
		for _, splits := range [][]int32{{1, 2, 4}, {0, 2, 5}, {0, 2, 3}, {0, 9, 4}, {0, -1, 4}} {
			p := c.newProblem(rowMajor, rowMajor, []int{2, 4, 3, 3}, c.smallInteger, splits...)
			if err := Multiply(p.Product); err == nil || !strings.Contains(err.Error(), "from 0 to its 4 rows") {
				c.Errorf("splits %v: got %v", splits, err)
			}
		}
	})
}
