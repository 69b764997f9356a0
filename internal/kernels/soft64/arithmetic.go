package soft64

import "math/bits"

// Add returns x + y.
func Add(x, y uint64) uint64 {
	if magnitude(x) < magnitude(y) {
		x, y = y, x
	}
	switch {
	case isNaN(x), isInf(x) && x^y == signBit:
		return nan
	case isZero(x), x^y == signBit:
		return x & y & signBit
	case isInf(x), isZero(y):
		return x
	}
	large, small := unpack(x), unpack(y)
	term := shiftSticky(small.significand, uint32(large.exponent-small.exponent+1))
	if (x^y)&signBit != 0 {
		term = -term
	}
	return x&signBit | pack(number{large.significand>>1 + term, large.exponent + 1})
}

// Mul returns x * y.
func Mul(x, y uint64) uint64 {
	sign := (x ^ y) & signBit
	switch {
	case isNaN(x), isNaN(y), isInf(x) && isZero(y), isZero(x) && isInf(y):
		return nan
	case isInf(x), isInf(y):
		return sign | infinity
	}
	a, b := unpack(x), unpack(y)
	high, low := bits.Mul64(a.significand, b.significand)
	return sign | pack(number{high | sticky(low), a.exponent + b.exponent + 64})
}

// FMA returns x*y + z, rounded once.
func FMA(x, y, z uint64) uint64 {
	switch {
	case isZero(x), isZero(y), max(magnitude(x), magnitude(y)) >= infinity:
		return Add(Mul(x, y), z) // the product is exact
	case isZero(z):
		return Mul(x, y)
	case magnitude(z) >= infinity:
		return Add(z, 0)
	}
	// Both terms leave the top bit free, for a carry or for the sign.
	a, b, c := unpack(x), unpack(y), unpack(z)
	high, low := bits.Mul64(a.significand, b.significand>>1)
	product, addend := wide{high, low, a.exponent + b.exponent + 1}, wide{c.significand >> 1, 0, c.exponent - 63}
	exponent := max(product.exponent, addend.exponent)
	product, addend = product.scaledTo(exponent), addend.scaledTo(exponent)

	sign, opposed := (x^y)&signBit, (x^y^z)&signBit != 0
	if opposed {
		addend = addend.negated()
	}
	low, carry := bits.Add64(product.low, addend.low, 0)
	sum := wide{product.high + addend.high + carry, low, exponent}
	switch {
	case sum.high|sum.low == 0:
		return 0
	case opposed && sum.high&signBit != 0:
		sign, sum = sign^signBit, sum.negated()
	}
	spare := uint32(bits.LeadingZeros64(sum.high))
	return sign | pack(number{sum.high<<spare | sum.low>>(64-spare) | sticky(sum.low<<spare), exponent + 64 - int32(spare)})
}

// A wide is a number with 128 bits.
type wide struct {
	high, low uint64
	exponent  int32
}

func (w wide) negated() wide { return wide{-w.high - sticky(w.low), -w.low, w.exponent} }

// scaledTo returns w with an exponent that is no less than its own.
func (w wide) scaledTo(exponent int32) wide {
	count := uint32(exponent - w.exponent)
	if count >= 64 {
		return wide{0, shiftSticky(w.high, count-64) | sticky(w.low), exponent}
	}
	return wide{w.high >> count, w.high<<(64-count) | shiftSticky(w.low, count), exponent}
}

// Div and Sqrt estimate a result in fixed point by Newton's method, to within one
// unit in its 55th or 56th bit. The exact remainder is then small, so arithmetic that
// wraps finds it, and it tells which way to correct the estimate.

// unit is 1 in fixed point with 62 bits of fraction. A significand has 64.
const unit = 1 << 62

func mulHigh(x, y uint64) uint64 {
	high, _ := bits.Mul64(x, y)
	return high
}

// Div returns x / y.
func Div(x, y uint64) uint64 {
	sign := (x ^ y) & signBit
	switch {
	case isNaN(x), isNaN(y), isInf(x) && isInf(y), isZero(x) && isZero(y):
		return nan
	case isInf(x), isZero(y):
		return sign | infinity
	case isZero(x), isInf(y):
		return sign
	}
	a, b := unpack(x), unpack(y)
	// This line is within a seventeenth of the reciprocal, and each step squares the error.
	reciprocal := unit*48/17 - mulHigh(b.significand, unit*32/17)
	for range 4 {
		reciprocal = mulHigh(reciprocal, 2*unit-mulHigh(b.significand, reciprocal)) << 2
	}
	quotient, divisor := mulHigh(a.significand, reciprocal)>>7, b.significand>>11
	remainder := a.significand<<44 - quotient*divisor
	if int64(remainder) < 0 {
		quotient, remainder = quotient-1, remainder+divisor
	} else if remainder >= divisor {
		quotient, remainder = quotient+1, remainder-divisor
	}
	return sign | pack(number{quotient | sticky(remainder), a.exponent - b.exponent - 55})
}

// Sqrt returns the square root of x.
func Sqrt(x uint64) uint64 {
	switch {
	case isZero(x), x == infinity:
		return x
	case x > infinity:
		return nan
	}
	n := unpack(x)
	square := n.significand >> uint32(n.exponent&1) // from 1/4 to 1, and the exponent is even
	// This line is within a tenth of the root's reciprocal, and each step nearly squares the error.
	reciprocal := unit*213/100 - mulHigh(square, unit*122/100)
	for range 5 {
		reciprocal = mulHigh(reciprocal, 3*unit-mulHigh(square, mulHigh(reciprocal, reciprocal))<<2) << 1
	}
	root := mulHigh(square, reciprocal) >> 7
	remainder := square<<46 - root*root
	if int64(remainder) < 0 {
		root, remainder = root-1, remainder+2*root-1
	} else if remainder > 2*root {
		root, remainder = root+1, remainder-2*root-1
	}
	return pack(number{root | sticky(remainder), (n.exponent+1)>>1 - 23})
}
