package sequences

// compose applies one map x -> a*x + b and then another, where each is a<<16 | b.
// It is associative, and does not commute.
func compose(first, second uint32) uint32 {
	a, b := second>>16, second&0xffff
	return (first>>16*a)<<16 | (first&0xffff*a+b)&0xffff
}

const identityMap = 1 << 16

// composeWide is compose with halves of 32 bits.
func composeWide(first, second uint64) uint64 {
	a, b := second>>32, uint64(uint32(second))
	return (first>>32*a)<<32 | uint64(uint32(uint64(uint32(first))*a+b))
}

func differ(x, y bool) bool { return x != y }

func successor(x uint32) uint32 { return x + 2 }

// addUnlessPoisoned faults on a -1.
func addUnlessPoisoned(x, y int32) int32 { return x + y*((y+1)/(y+1)) }

// reciprocal faults on a 0.
func reciprocal(x int32) int32 { return 1 << 20 / x }

func byLastDigit(x, y int32) bool { return x%10 < y%10 }

func byQuotient(x, y int32) bool { return 1<<20/x < 1<<20/y }

func byChance(x, y int32) bool { return (x*31+y)*-1640531527>>13&1 == 0 }
