package math64

import "math"

// A pair is the number hi + lo, where lo is what rounding to hi left out. It
// carries about twice the precision of a float64, for finite values only.
type pair struct{ hi, lo float64 }

// sum returns a + b, exactly.
func sum(a, b float64) pair {
	hi := a + b
	kept := hi - a
	return pair{hi, (a - (hi - kept)) + (b - kept)}
}

// orderedSum is a cheaper sum, for |a| ≥ |b| or a = 0.
func orderedSum(a, b float64) pair {
	hi := a + b
	return pair{hi, a - hi + b}
}

// product returns a * b, exactly unless it underflows.
func product(a, b float64) pair {
	hi := float64(a * b)
	return pair{hi, math.FMA(a, b, -hi)}
}

func (p pair) neg() pair { return pair{-p.hi, -p.lo} }

func (p pair) add(q pair) pair {
	s := sum(p.hi, q.hi)
	return orderedSum(s.hi, s.lo+(p.lo+q.lo))
}

func (p pair) mul(q pair) pair {
	s := product(p.hi, q.hi)
	return orderedSum(s.hi, p.hi*q.lo+(p.lo*q.hi+s.lo))
}
