// Package harness runs generated programs natively and on devices, and reports
// where they differ.
package harness

import (
	"math"
	"math/rand/v2"

	"github.com/anywarp/anywarp/internal/fuzz/harness/prelude"
)

type program prelude.Program

// memory is a kernel's arguments, before or after a launch.
type memory struct {
	salt    uint64
	tape    []uint64
	totals  []int64
	bytes   []uint8
	halves  []int16
	words   []uint32
	longs   []int64
	singles []float32
	doubles []float64
}

// inputs returns the same new memory every time.
func (p program) inputs() *memory {
	r, n := rand.New(rand.NewPCG(p.Seed, 1)), p.Items*prelude.Window
	return &memory{
		salt: r.Uint64(), tape: make([]uint64, p.Items*prelude.Slots), totals: []int64{0, 0, 0, -1, 0, 0},
		bytes: integers[uint8](r, n), halves: integers[int16](r, n), words: integers[uint32](r, n), longs: integers[int64](r, n),
		singles: floats[float32](r, n), doubles: floats[float64](r, n),
	}
}

// integers are often the limits of some type, or shift counts near its width.
func integers[T prelude.Integer](r *rand.Rand, n int) []T {
	numbers := make([]T, n)
	for i := range numbers {
		width, near := int64(8)<<r.IntN(4), r.Int64N(3)-1
		choices := []int64{near, r.Int64N(17) - 8, width + near, 1<<(width-1) + near, -1 << (width - 1), 1<<r.IntN(64) + near,
			int64(r.Uint64()), int64(r.Uint64()), int64(r.Uint64()) >> r.IntN(64)}
		numbers[i] = T(choices[r.IntN(len(choices))])
	}
	return numbers
}

var floatEdges = []float64{
	0, 0, 1, 0.5, 1.5, 2.5, 0.1, 1 + 0x1p-23, 1 + 0x1p-24, 1 + 0x1p-52, 0.5 - 0x1p-54, 0.5 - 0x1p-25, 65520, 0x1p-25, 0x1p-126, 0x1p-1022,
	0x1p23 + 1, 0x1p52 + 1, 0x1p31, 0x1p31 - 128, 0x1p32 - 256, 0x1p63, 0x1p64 - 0x1p40,
	math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64, math.MaxFloat32, 0x1p1023, math.Inf(1), math.NaN(),
}

// floats are mostly tame, or a NaN would soon be all that a program computed.
func floats[T prelude.Float](r *rand.Rand, n int) []T {
	numbers := make([]T, n)
	for i := range numbers {
		fraction := 1 + r.Float64()
		choices := []float64{floatEdges[r.IntN(len(floatEdges))], floatEdges[r.IntN(len(floatEdges))], float64(r.IntN(600)) / 2,
			math.Ldexp(fraction, r.IntN(12)-4), math.Ldexp(fraction, r.IntN(80)-16), math.Ldexp(fraction, r.IntN(277)-150)}
		numbers[i] = T(math.Copysign(choices[r.IntN(len(choices))], r.Float64()-0.5))
	}
	return numbers
}
