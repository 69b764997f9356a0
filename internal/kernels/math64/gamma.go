package math64

import "math"

// stirlingReach is the least argument for which Stirling's series is used.
const stirlingReach = 12

// Gamma returns the gamma function of x, within 4 ULP. It is exact for the
// factorials that a float64 can hold.
func Gamma(x float64) float64 {
	switch {
	case x == 0:
		return 1 / x
	case isGammaPole(x):
		return NaN()
	case !(x < 172):
		return x * math.MaxFloat64
	}
	log, sign := logGamma(x)
	return float64(sign) * expPair(log)
}

// Lgamma returns the logarithm of |Gamma(x)|, within 3 ULP, and the sign of
// Gamma(x). For x < 0, where it has many zeros, the ULP is at least that of 1.
func Lgamma(x float64) (lgamma float64, sign int) {
	switch {
	case !isFinite(x):
		return x, 1
	case isGammaPole(x):
		return Inf(1), 1
	case x > 0x1p60:
		return x * (Log(x) - 1), 1
	case x == 1:
		return 0, 1
	case math.Abs(x-1) < 0.125:
		return logGammaNearTwo(x-1) - Log(x), 1
	case math.Abs(x-2) < 0.125:
		return logGammaNearTwo(x - 2), 1
	}
	log, sign := logGamma(x)
	return log.hi, sign
}

func isGammaPole(x float64) bool { return x <= 0 && x == math.Floor(x) }

// logGammaNearTwo returns log Γ(2 + t), which logGamma would lose to
// cancellation.
func logGammaNearTwo(t float64) float64 {
	// log Γ(2 + t)/t, for |t| ≤ 1/8.
	p := -4.488728357595286e-5
	p = p*t + 0.0001002386360640962
	p = p*t - 0.00022317085781353322
	p = p*t + 0.0005096594092957882
	p = p*t - 0.0011927535485213774
	p = p*t + 0.0028905103808488063
	p = p*t - 0.007385551031693413
	p = p*t + 0.02058080842771637
	p = p*t - 0.06735230105318903
	p = p*t + 0.3224670334241132
	p = p*t + 0.42278433509846713
	return t * p
}

// logGamma returns log |Γ(x)| and the sign of Γ(x), as Γ(x) = Γ(z)/divisor
// for a large z, or on the far left as 1/(Γ(z) divisor).
func logGamma(x float64) (log pair, sign int) {
	z, divisor := pair{hi: x}, pair{hi: 1}
	reflected := x <= -stirlingReach
	if reflected {
		n := math.RoundToEven(x)
		sin := Sin(math.Pi * (x - n))
		if isOdd(n) {
			sin = -sin
		}
		const inversePiHi = 0x1.45f306dc9c883p-2
		z, divisor = z.neg(), product(-x, sin).mul(pair{inversePiHi, 1/math.Pi - inversePiHi})
	}
	for steps := 1.0; z.hi < stirlingReach; steps++ {
		z, divisor = sum(x, steps), divisor.mul(z)
	}

	log, sign = stirling(z), 1
	if reflected {
		log = log.neg()
	}
	if divisor.hi < 0 {
		divisor, sign = divisor.neg(), -1
	}
	return log.add(logOfPair(divisor).neg()), sign
}

// stirling returns log Γ(z), for z ≥ stirlingReach.
func stirling(z pair) pair {
	halfLog2Pi := pair{0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55}
	v := 1 / z.hi
	s := v * v
	// z (log Γ(z) - (z - ½) log z + z - ½ log 2π) in 1/z².
	p := -0.0017616377992333949
	p = p*s + 0.0008402284880394853
	p = p*s - 0.0005952308972127024
	p = p*s + 0.0007936507770681794
	p = p*s - 0.0027777777777613943
	p = p*s + 0.08333333333333333
	leading := z.add(pair{hi: -0.5}).mul(logOfPair(z)).add(z.neg())
	return leading.add(halfLog2Pi).add(pair{hi: v * p})
}

func logOfPair(x pair) pair { return logPair(x.hi).add(pair{hi: x.lo / x.hi}) }
