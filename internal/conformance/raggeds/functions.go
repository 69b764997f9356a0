package raggeds

// chain applies one map x -> a*x + b and then another, where each is a<<16 | b. It does not commute.
func chain(first, second int32) int32 {
	a, b := second>>16, second&0xffff
	return (first>>16*a)<<16 | (first&0xffff*a+b)&0xffff
}

const unchanged = 1 << 16

func byLowBits(x, y int32) bool { return x&15 < y&15 }

// label faults on a 0.
func label(value, row, rank int32) int64 { return int64(row)<<40 + int64(rank)<<20 + int64(1000/value) }
