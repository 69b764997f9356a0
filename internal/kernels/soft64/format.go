package soft64

import "math/bits"

const (
	fractionBits = 52
	bias         = 1023

	signBit  = 1 << 63
	infinity = 0x7ff << fractionBits
	nan      = infinity | 1<<(fractionBits-1)
	one      = bias << fractionBits
)

func magnitude(x uint64) uint64 { return x &^ signBit }
func isNaN(x uint64) bool       { return magnitude(x) > infinity }
func isInf(x uint64) bool       { return magnitude(x) == infinity }
func isZero(x uint64) bool      { return magnitude(x) == 0 }

// A format is the layout of a float's magnitude.
type format struct {
	fractionBits uint32
	bias         int32
}

func binary32() format { return format{23, 127} }
func binary64() format { return format{fractionBits, bias} }

func (f format) infinity() uint64 { return uint64(2*f.bias+1) << f.fractionBits }

// A number is significand * 2^exponent. In an inexact one, the last bit of the
// significand is set to stand for all that was lost: it is sticky. Rounding is
// right as long as that bit lies below the first one that rounding drops.
type number struct {
	significand uint64
	exponent    int32
}

// unpack returns a finite magnitude, with the top bit set unless it is zero.
func (f format) unpack(x uint64) number {
	biased := max(int32(x>>f.fractionBits), 1)
	return number{x - uint64(biased-1)<<f.fractionBits, biased - f.bias - int32(f.fractionBits)}.normal()
}

func unpack(x uint64) number { return binary64().unpack(magnitude(x)) }

func (n number) normal() number {
	spare := uint32(bits.LeadingZeros64(n.significand))
	return number{n.significand << spare, n.exponent - int32(spare)}
}

// pack returns the nearest magnitude.
func (f format) pack(n number) uint64 {
	if n.significand == 0 {
		return 0
	}
	n = n.normal()
	biased := n.exponent + 63 + f.bias
	if biased > 2*f.bias {
		return f.infinity()
	}
	significand := shiftSticky(n.significand, uint32(max(1-biased, 0)))
	kept, dropped := significand>>(63-f.fractionBits), significand<<(f.fractionBits+1)
	if dropped|kept&1 > 1<<63 {
		kept++
	}
	// The leading one, and any carry from rounding, add into the exponent's field.
	return uint64(max(biased, 1)-1)<<f.fractionBits + kept
}

func pack(n number) uint64 { return binary64().pack(n) }

// sticky returns 1 if anything is lost, else 0.
func sticky(lost uint64) uint64 { return min(lost, 1) }

func shiftSticky(x uint64, count uint32) uint64 { return x>>count | sticky(x^x>>count<<count) }
