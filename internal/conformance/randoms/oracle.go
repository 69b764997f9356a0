package randoms

import (
	"math"
	"math/big"
	"math/bits"
)

// philox is Philox4x32-10 as its paper gives it.
func philox(counter [4]uint32, key [2]uint32) [4]uint32 {
	for range 10 {
		high0, low0 := bits.Mul32(0xD2511F53, counter[0])
		high1, low1 := bits.Mul32(0xCD9E8D57, counter[2])
		counter = [4]uint32{high1 ^ counter[1] ^ key[0], low1, high0 ^ counter[3] ^ key[1], low0}
		key[0] += 0x9E3779B9
		key[1] += 0xBB67AE85
	}
	return counter
}

// A stream follows a generator as docs/reference/numerics.md describes one.
type stream struct{ seed, block uint64 }

// words returns n words, and moves on to the next whole block.
func (s *stream) words(n int) (words []uint32) {
	for ; len(words) < n; s.block++ {
		block := philox([4]uint32{uint32(s.block), uint32(s.block >> 32)}, [2]uint32{uint32(s.seed), uint32(s.seed >> 32)})
		words = append(words, block[:]...)
	}
	return words[:n]
}

func (s *stream) longs(n int) []uint64 {
	words, longs := s.words(2*n), make([]uint64, n)
	for i := range longs {
		longs[i] = uint64(words[2*i]) + uint64(words[2*i+1])<<32
	}
	return longs
}

// scaled returns the whole part of count times a fraction, whose least significant long is first.
func scaled(count uint64, fraction ...uint64) uint64 {
	n := new(big.Int)
	for i, long := range fraction {
		n.Add(n, new(big.Int).Lsh(new(big.Int).SetUint64(long), uint(64*i)))
	}
	return n.Rsh(n.Mul(n, new(big.Int).SetUint64(count)), uint(64*len(fraction))).Uint64()
}

// boxMuller takes the angle as a fraction of 2^64. It measures that from the nearest
// zero of each function, or float64 could not give small results to its last place.
func boxMuller(u float64, turn uint64) [2]float64 {
	sine := func(turn uint64) float64 {
		sign := 1.0
		if (turn+1<<62)>>63 != 0 {
			sign, turn = -1, turn+1<<63
		}
		return sign * math.Sin(float64(int64(turn))*(2*math.Pi/(1<<64)))
	}
	radius := math.Sqrt(-2 * math.Log(u))
	return [2]float64{radius * sine(turn+1<<62), radius * sine(turn)}
}

func (s *stream) normals32(n int) (normals []float64) {
	for words := s.words(n + n%2); len(words) > 0; words = words[2:] {
		pair := boxMuller(float64(float32(words[0]|1))/(1<<32), uint64(words[1]|1)<<32)
		normals = append(normals, pair[:]...)
	}
	return normals[:n]
}

func (s *stream) normals64(n int) (normals []float64) {
	for longs := s.longs(n + n%2); len(longs) > 0; longs = longs[2:] {
		pair := boxMuller(float64(longs[0]|1)/(1<<64), longs[1]|1)
		normals = append(normals, pair[:]...)
	}
	return normals[:n]
}
