package mathcheck

import (
	"math"
	"math/rand/v2"
)

// A sampler draws arguments that are hard for one function in one format.
type sampler func(r *rand.Rand, f format) (x, y float64)

// Args returns f's special cases followed by n random ones, the same on every
// call. The slices have one length, and a function of one argument ignores y.
func (f Func[F]) Args(n int) (x, y []F) {
	format := formatOf[F]()
	add := func(a, b float64) { x, y = append(x, F(a)), append(y, F(b)) }
	for _, a := range format.specials() {
		if f.Unary != nil {
			add(a, 0)
			continue
		}
		for _, b := range format.specials() {
			add(a, b)
		}
	}

	r := rand.New(rand.NewPCG(1, 2))
	inRange := func() float64 { return uniform(r, f.lo, f.hi) }
	for i := range n {
		switch {
		case i%6 == 0:
			add(format.anyNumber(r), format.anyNumber(r))
		case i%6 == 1:
			add(inRange()*math.Exp2(uniform(r, -12, 0)), inRange())
		case i%6 == 2: // where results cancel, and where algorithms change
			add(float64(r.IntN(9)-4)/2+format.nudge(r), inRange())
		case i%6 == 3 && f.hard != nil:
			add(f.hard(r, format))
		default:
			add(inRange(), inRange())
		}
	}
	return x, y
}

func (f format) specials() []float64 {
	epsilon := math.Ldexp(1, 1-f.precision)
	smallest := math.Ldexp(1, f.minExponent)
	greatest := math.Ldexp(2-epsilon, f.maxExponent-1)
	values := []float64{math.NaN()}
	for _, v := range []float64{
		0, smallest, 3 * smallest, smallest/epsilon - smallest, smallest / epsilon, epsilon,
		0.5 - epsilon/4, 0.5, 1 - epsilon/2, 1, 1 + epsilon, 1.5, 2, 2.5, 3, 10,
		1/epsilon - 0.5, 1/epsilon + 1, 2 / epsilon, greatest / 2, greatest, math.Inf(1),
	} {
		values = append(values, v, -v)
	}
	return values
}

func uniform(r *rand.Rand, lo, hi float64) float64 {
	// Two draws give small results a full mantissa.
	return lo + (hi-lo)*r.Float64() + r.Float64()*0x1p-50*(hi-lo)
}

func randomSign(r *rand.Rand) float64 { return float64(2*r.IntN(2) - 1) }

// anyNumber draws every exponent equally often, those of denormals included.
func (f format) anyNumber(r *rand.Rand) float64 {
	return randomSign(r) * math.Ldexp(1+r.Float64(), f.minExponent+r.IntN(f.maxExponent-f.minExponent))
}

// nudge draws a number between the ULP of 1 and ½, of either sign.
func (f format) nudge(r *rand.Rand) float64 {
	return randomSign(r) * math.Exp2(uniform(r, -float64(f.precision), -1))
}

// nearLimits draws arguments for which an exponential of the given base is
// about to overflow, or is denormal.
func nearLimits(base float64) sampler {
	return func(r *rand.Rand, f format) (x, y float64) {
		exponent := uniform(r, -2, 2) + float64(f.maxExponent)
		if r.IntN(2) == 0 {
			exponent = uniform(r, -2, float64(f.precision)) + float64(f.minExponent)
		}
		return exponent / math.Log2(base), 0
	}
}

// nearQuarterTurns draws arguments whose reduction by π/2 cancels.
func nearQuarterTurns(r *rand.Rand, f format) (x, y float64) {
	if r.IntN(32) == 0 { // the closest that any number comes
		if f == single {
			return 16367173 * 0x1p72, 0
		}
		return 6381956970095103 * 0x1p797, 0
	}
	return randomSign(r) * math.Round(math.Exp2(uniform(r, 0, 36))) * (math.Pi / 2), 0
}

// finitePowers draws pairs whose power spans the whole range. A base near √2
// has the least precise logarithm.
func finitePowers(r *rand.Rand, f format) (x, y float64) {
	x = [...]float64{math.Abs(f.anyNumber(r)), 1 + f.nudge(r), uniform(r, 0.5, 2), uniform(r, 1.38, 1.45)}[r.IntN(4)]
	y = uniform(r, float64(f.minExponent-1), float64(f.maxExponent+1)) / math.Log2(x)
	if r.IntN(4) == 0 {
		return -x, math.Round(y)
	}
	return x, y
}

// similarSizes draws two numbers that both matter to the result.
func similarSizes(r *rand.Rand, f format) (x, y float64) {
	x = f.anyNumber(r)
	return x, x * uniform(r, -2, 2)
}

// nearMultiples draws pairs whose quotient may round to an integer or a tie.
func nearMultiples(r *rand.Rand, f format) (x, y float64) {
	y = f.anyNumber(r)
	return y * math.Round(math.Exp2(uniform(r, 0, float64(f.precision+3)))) / 2, y
}
