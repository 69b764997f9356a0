package language

import (
	"math"
	"math/rand/v2"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func pairs(xs, ys []int) (inputs [][2]int) {
	for _, x := range xs {
		for _, y := range ys {
			inputs = append(inputs, [2]int{x, y})
		}
	}
	return inputs
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func withRandom(inputs [][2]int, draw func(*rand.Rand) int) [][2]int {
	r := seeded()
	for range 300 {
		inputs = append(inputs, [2]int{draw(r), draw(r)})
	}
	return inputs
}

// smallPairs are fit to be indexes and trip counts.
func smallPairs() [][2]int { return pairs(upTo(8), upTo(8)) }

func fewPairs() [][2]int { return pairs([]int{0, 3, 7}, []int{1, 6}) }

// integerEdges holds each type's limits once truncated to it, and the shift counts around each width.
func integerEdges() []int {
	edges := []int{0, 1, -1, 2, -2, 3, -7}
	for _, width := range []int{8, 16, 32, 64} {
		edges = append(edges, width-1, width, width+1, 1<<(width-1)-1, 1<<(width-1), -1<<(width-1))
	}
	return append(edges, 1<<8, 1<<16, 1<<32, 1<<32+1)
}

func anyInteger(r *rand.Rand) int { return int(r.Uint64()) >> r.IntN(64) }

func integerPairs() [][2]int { return withRandom(pairs(integerEdges(), integerEdges()), anyInteger) }

func integerSingles() [][2]int {
	// These round differently to float32 if they pass through float64 first.
	nearTies := []int{1<<60 + 1<<36 + 1, 1<<60 + 1<<36, -1<<63 + 1<<39 + 1, -1<<63 + 1<<10 + 1, 1<<24 + 1, 1<<53 + 1}
	return withRandom(pairs(append(integerEdges(), nearTies...), []int{5}), anyInteger)
}

// floatEdges holds the bits of float64s, among them the edges of float32.
func floatEdges() []int {
	edges := []int{bitsOf(math.NaN())}
	for _, x := range []float64{
		0, 0.5, 1, 1.5, 2.5, 0.1, 1 + 0x1p-23, 1 + 0x1p-24, 1 + 0x1p-52, 65520, 0x1p-126, 0x1p-1022,
		math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64, math.MaxFloat32, math.MaxFloat64, math.Inf(1),
	} {
		edges = append(edges, bitsOf(x), bitsOf(-x))
	}
	return edges
}

func anyFloat(r *rand.Rand) int { return bitsOf(math.Ldexp(r.NormFloat64(), r.IntN(90)-25)) }

func floatPairs() [][2]int { return withRandom(pairs(floatEdges(), floatEdges()), anyFloat) }

func floatSingles() [][2]int {
	edges := floatEdges()
	for _, width := range []int{7, 8, 15, 16, 31, 32, 63, 64} {
		limit := math.Ldexp(1, width)
		edges = append(edges, bitsOf(-limit), bitsOf(math.Nextafter(limit, 0)), bitsOf(float64(math.Nextafter32(float32(limit), 0))))
	}
	return withRandom(pairs(edges, []int{0}), anyFloat)
}

// everyHalf holds each sign and exponent of the 16-bit floats, with fractions odd and even.
func everyHalf() (inputs [][2]int) {
	for high := 0; high < 1<<16; high += 1 << 7 {
		inputs = append(inputs, pairs([]int{high, high + 1, high + 0x2a, high + 0x7f}, []int{0})...)
	}
	return inputs
}

func complexPairs() [][2]int {
	numbers := upTo(complexParts * complexParts)
	return pairs(numbers, numbers)
}
