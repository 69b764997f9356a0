package language

import (
	"cmp"
	"math/bits"
)

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint | ~uintptr
}

// flags packs bools, the first lowest.
func flags(values ...bool) (packed int) {
	for i, v := range values {
		if v {
			packed |= 1 << i
		}
	}
	return packed
}

func signedOperators(x, y int, see observer) {
	operators(int8(x), int8(y), see)
	operators(int16(x), int16(y), see)
	operators(int32(x), int32(y), see)
	operators(int64(x), int64(y), see)
	operators(x, y, see)
}

func unsignedOperators(x, y int, see observer) {
	operators(uint8(x), uint8(y), see)
	operators(uint16(x), uint16(y), see)
	operators(uint32(x), uint32(y), see)
	operators(uint64(x), uint64(y), see)
	operators(uint(x), uint(y), see)
	operators(uintptr(x), uintptr(y), see)
}

func operators[T integer](x, y T, see observer) {
	see(int(x+y), int(x-y), int(x*y), int(-x), int(+x), int(^x))
	see(int(x&y), int(x|y), int(x^y), int(x&^y))
	see(int(min(x, y)), int(max(x, y, 3)), cmp.Compare(x, y), int(cmp.Or(x, y, 9)))
	see(flags(x == y, x != y, x < y, x <= y, x > y, x >= y, cmp.Less(x, y)))
	if y != 0 {
		see(int(x/y), int(x%y))
	}
	if y >= 0 {
		see(int(x<<y), int(x>>y))
	}
	// Each result must wrap before the next operation sees it.
	see(int((x+y)>>1), int(x*y/3), int(-x%5), flags(x+1 > x, x-y < 0, ^x < y))

	x += y
	x *= x
	x--
	x &^= y
	x ^= 5
	x |= 64
	x <<= 1
	x -= y
	x >>= 2
	x /= 3
	x %= 101
	x &= y
	x++
	see(int(x))
}

// constantOperands reaches the optimiser's rewrites, which must hold at the edges too.
func constantOperands(x, _ int, see observer) {
	withConstants(int8(x), see)
	withConstants(uint8(x), see)
	withConstants(int16(x), see)
	withConstants(int32(x), see)
	withConstants(uint32(x), see)
	withConstants(x, see)
	withConstants(uint64(x), see)
	see(x/-1, x%-1, int(int32(x)/-1), int(int32(x)%-1), int(int8(x)/-128), int(uint64(x)/(1<<63)), int(uint64(x)%(1<<63)))
	see(int(uint8(x))/4, int(int8(uint8(x)))/4, int(uint32(x))*int(uint32(x))/8, (int(uint8(x))+(1<<63-200))%4)
	see(x/(1<<33), x%(-1<<33), max(x, -x)>>33, int(max(int16(x), -int16(x))), int(int16(x)*-1), int(^int16(x)+1), int(int32(x)^-1))
}

func withConstants[T integer](x T, see observer) {
	see(int(x/4), int(x%4), int(x/7), int(x%7), int(x&127/4), int((x&127+100)/4), int(x&15*16%64))
	see(int((x+100)*3), int(x+100+100), int(x-127-2), int(100-x), int(x*100*100), int(x&0x3c&0x0f))
	see(int(x<<3>>3), int(x<<7), int(x>>7), int(x>>1>>6))
	see(flags(x&7 < 8, x&7 < 7, x&7 == 8, x&127+1 > 0, x>>1 < 127, x >= 0, x%8 < 8, x&63*4 < 127))
}

func shiftCounts(x, y int, see observer) {
	shiftBy(x, int8(y), see)
	shiftBy(x, uint8(y), see)
	shiftBy(x, int16(y), see)
	shiftBy(x, uint16(y), see)
	shiftBy(x, int32(y), see)
	shiftBy(x, uint32(y), see)
	shiftBy(x, y, see)
	shiftBy(x, uint64(y), see)
	shiftBy(x, 8, see)
	shiftBy(x, 32, see)
	shiftBy(x, 64, see)
	shiftBy(x, 1<<32, see)

	// An untyped constant takes its type from where the shift stands.
	count := uint(y)
	var narrow int8 = 1 << count
	see(int(narrow), 1<<count, int(uint16(3<<count)), x>>2.0, flags(1<<count == int32(x)))
}

func shiftBy[C integer](x int, count C, see observer) {
	if count >= 0 {
		see(int(int8(x)<<count), int(int8(x)>>count), int(uint16(x)<<count), int(uint16(x)>>count))
		see(int(int32(x)<<count), int(int32(x)>>count), int(uint32(x)>>count), x<<count, x>>count, int(uint(x)>>count))
	}
}

func integerConversions(x, _ int, see observer) {
	convertInteger(int8(x), see)
	convertInteger(uint8(x), see)
	convertInteger(int16(x), see)
	convertInteger(uint16(x), see)
	convertInteger(int32(x), see)
	convertInteger(uint32(x), see)
	convertInteger(int64(x), see)
	convertInteger(uint64(x), see)
}

func convertInteger[T integer](x T, see observer) {
	see(int(int8(x)), int(uint8(x)), int(int16(x)), int(uint16(x)), int(int32(x)), int(uint32(x)), int(uint64(x)))
	see(int(uint32(int8(x))), int(int16(uint32(x))), int(uint16(int64(x))))
	see(bitsOf(float32(x)), bitsOf(float64(x)))
}

func bitFunctions(x, y int, see observer) {
	b, h, w, d, u := uint8(x), uint16(x), uint32(x), uint64(x), uint(x)
	see(bits.OnesCount8(b), bits.OnesCount16(h), bits.OnesCount32(w), bits.OnesCount64(d), bits.OnesCount(u))
	see(bits.Len8(b), bits.Len16(h), bits.Len32(w), bits.Len64(d), bits.Len(u), bits.UintSize)
	see(bits.LeadingZeros8(b), bits.LeadingZeros16(h), bits.LeadingZeros32(w), bits.LeadingZeros64(d), bits.LeadingZeros(u))
	see(bits.TrailingZeros8(b), bits.TrailingZeros16(h), bits.TrailingZeros32(w), bits.TrailingZeros64(d), bits.TrailingZeros(u))
	see(int(bits.Reverse8(b)), int(bits.Reverse16(h)), int(bits.Reverse32(w)), int(bits.Reverse64(d)), int(bits.Reverse(u)))
	see(int(bits.ReverseBytes16(h)), int(bits.ReverseBytes32(w)), int(bits.ReverseBytes64(d)), int(bits.ReverseBytes(u)))
	see(int(bits.RotateLeft8(b, y)), int(bits.RotateLeft16(h, y)), int(bits.RotateLeft32(w, y)))
	see(int(bits.RotateLeft64(d, y)), int(bits.RotateLeft(u, y)))

	see(both(bits.Mul32(w, uint32(y))))
	see(both(bits.Mul64(d, uint64(y))))
	see(both(bits.Mul(u, uint(y))))
	for carry := range uint32(2) {
		see(both(bits.Add32(w, uint32(y), carry)))
		see(both(bits.Add64(d, uint64(y), uint64(carry))))
		see(both(bits.Add(u, uint(y), uint(carry))))
		see(both(bits.Sub32(w, uint32(y), carry)))
		see(both(bits.Sub64(d, uint64(y), uint64(carry))))
		see(both(bits.Sub(u, uint(y), uint(carry))))
	}
}

func both[T integer](x, y T) (first, second int) { return int(x), int(y) }

func bools(x, y int, see observer) {
	type verdict bool
	p, q, r := x&1 != 0, x&2 != 0, y > 3
	see(flags(p && q, p || q, !p, p == q, p != q, p && q || r, p && (q || !r), bool(verdict(p) == (y > 3))))
	stored := [4]bool{p, q, r}
	stored[y%4] = !stored[x%4]
	see(flags(stored[:]...))
	for i := 0; i < y; i++ {
		p, q = q, p != q
	}
	see(flags(p, q))
}
