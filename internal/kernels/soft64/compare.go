package soft64

func unordered(x, y uint64) bool { return max(magnitude(x), magnitude(y)) > infinity }

// rank orders numbers as integers, and gives both zeros the same place.
func rank(x uint64) int64 {
	if x&signBit != 0 {
		return -int64(magnitude(x))
	}
	return int64(x)
}

// Equal returns x == y.
func Equal(x, y uint64) bool { return !unordered(x, y) && rank(x) == rank(y) }

// Less returns x < y.
func Less(x, y uint64) bool { return !unordered(x, y) && rank(x) < rank(y) }

// LessOrEqual returns x <= y.
func LessOrEqual(x, y uint64) bool { return !unordered(x, y) && rank(x) <= rank(y) }

// Min returns min(x, y): NaN if either is, and of two zeros the negative one.
func Min(x, y uint64) uint64 {
	switch {
	case unordered(x, y):
		return nan
	case rank(x) < rank(y):
		return x
	case rank(y) < rank(x):
		return y
	}
	return x | y
}

// Max returns max(x, y).
func Max(x, y uint64) uint64 { return Min(x^signBit, y^signBit) ^ signBit }
