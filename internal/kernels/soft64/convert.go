package soft64

// FromUint returns float64(n).
func FromUint(n uint64) uint64 { return pack(number{n, 0}) }

// FromInt returns float64(n).
func FromInt(n int64) uint64 { return uint64(n)&signBit | FromUint(uint64(max(n, -n))) }

// ToUint returns uint64(x). It saturates, and NaN gives 0.
func ToUint(x uint64) uint64 {
	if x > infinity { // or negative
		return 0
	}
	n := unpack(x)
	if n.exponent > 0 {
		return 1<<64 - 1
	}
	return n.significand >> uint32(-n.exponent)
}

// ToInt returns int64(x). It saturates, and NaN gives 0.
func ToInt(x uint64) int64 {
	n := ToUint(magnitude(x))
	if x&signBit != 0 {
		return -int64(min(n, 1<<63))
	}
	return int64(min(n, 1<<63-1))
}

// FromFloat32 returns float64(x).
func FromFloat32(x uint32) uint64 {
	return uint64(x>>31)<<63 | convert(uint64(x<<1>>1), binary32(), binary64())
}

// ToFloat32 returns float32(x).
func ToFloat32(x uint64) uint32 {
	return uint32(x>>63)<<31 | uint32(convert(magnitude(x), binary64(), binary32()))
}

// convert changes the format of a magnitude. As in hardware, a NaN keeps the top
// of its payload, and turns quiet.
func convert(x uint64, from, to format) uint64 {
	switch {
	case x < from.infinity():
		return to.pack(from.unpack(x))
	case x == from.infinity():
		return to.infinity()
	}
	return to.infinity() | (x<<(64-from.fractionBits)|1<<63)>>(64-to.fractionBits)
}

// Trunc returns the integer nearest to x on the side of zero.
func Trunc(x uint64) uint64 {
	if magnitude(x) < one {
		return x & signBit
	}
	return x &^ fraction(x)
}

// Ceil returns the least integer that is not below x.
func Ceil(x uint64) uint64 {
	switch {
	case x&signBit != 0, x == 0:
		return Trunc(x)
	case x < one:
		return one
	}
	return (x + fraction(x)) &^ fraction(x)
}

// Floor returns the greatest integer that is not above x.
func Floor(x uint64) uint64 { return Ceil(x^signBit) ^ signBit }

// RoundToEven returns the nearest integer, and of two the even one.
func RoundToEven(x uint64) uint64 {
	const half = one - 1<<fractionBits
	below := fraction(x)
	switch {
	case magnitude(x) <= half:
		return x & signBit
	case magnitude(x) < one:
		return x&signBit | one
	}
	// From 1 to 2 the units' bit is the exponent's last, which is set just as it should be.
	odd := sticky(x & (below + 1))
	return (x + (below>>1+odd)&below) &^ below
}

// fraction returns a mask of the bits below the point, for a magnitude of at least 1.
func fraction(x uint64) uint64 {
	return uint64(1<<fractionBits-1) >> uint32(magnitude(x)>>fractionBits-bias)
}
