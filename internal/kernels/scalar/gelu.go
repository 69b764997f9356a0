package scalar

import (
	"math"

	"github.com/anywarp/anywarp/internal/kernels/math64"
	"github.com/anywarp/anywarp/simt"
)

// GELU is x/2 * (1 + tanh(u)), where u is sqrt(2/π) * (x + 0.044715 x³). These functions compute
// max(x, 0) - |x| s / (1 + s), where s is exp(-2|u|). That is the same, and does not cancel.
const (
	geluLinear = -2 * math.Sqrt2 / math.SqrtPi / math.Ln2
	geluCubic  = 0.044715 * geluLinear
	// Beyond this, tanh(u) is ±1 even in float64. Further out, s would be
	// subnormal, which sends processors down their slow paths.
	geluReach = 8
)

// GELUFloat64 returns the tanh form of the Gaussian error linear unit.
func GELUFloat64(x float64) float64 {
	size := math.Abs(x)
	if size > geluReach {
		return max(x, 0)
	}
	s := math64.Exp2(size * (size*size*geluCubic + geluLinear))
	return max(x, 0) - size*s/(1+s)
}

// GELUFloat32 is GELUFloat64 for its type. Matrix units stand idle while it runs
// in a product's epilogue, so it has no branch and as few instructions as will do.
func GELUFloat32(x float32) float32 {
	size := simt.Abs(x)
	if size > geluReach {
		size = 0
	}
	s := modestExp2(size * (size*size*geluCubic + geluLinear))
	return max(x, 0) - size*s*reciprocalNearOne(1+s)
}

// modestExp2 returns 2**x within 3 ULP, where that is a normal number.
func modestExp2(x float32) float32 {
	const shift = 0x1.8p23 // around here, the last place is worth 1
	shifted := x + shift
	r := x - (shifted - shift)
	p := float32(0.0013264727)
	p = p*r + 0.009671513
	p = p*r + 0.055507336
	p = p*r + 0.24022242
	p = p*r + 0.693147
	return math.Float32frombits(math.Float32bits(p*r+1) + math.Float32bits(shifted)<<23)
}

// reciprocalNearOne returns 1/x, for x from 1 to 2. A GPU's division has a branch.
func reciprocalNearOne(x float32) float32 {
	r := (x*(32.0/99)-16.0/11)*x + 70.0/33 // within 1%
	for range 2 {
		r += r * (1 - x*r) // Newton's step squares the error
	}
	return r
}
