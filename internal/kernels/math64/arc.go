package math64

import "math"

// Above this, the arcsine's polynomial serves through the identity
// acos a = 2 asin √((1 - a)/2).
const asinReach = 0.6

// Asin returns the arcsine of x, within 2 ULP.
func Asin(x float64) float64 {
	z, quarters, factor := math.Abs(x), 0.0, 1.0
	if z > asinReach {
		z, quarters, factor = math.Sqrt(0.5-0.5*z), 1, -2
	}
	return Copysign(angle(quarters, factor*z, factor*asinTail(z)), x)
}

// Acos returns the arccosine of x, within 2 ULP.
func Acos(x float64) float64 {
	z, quarters, factor := x, 1.0, -1.0
	if math.Abs(x) > asinReach {
		factor = Copysign(2, x)
		z, quarters = math.Sqrt(0.5-0.5*math.Abs(x)), 1-0.5*factor
	}
	return angle(quarters, factor*z, factor*asinTail(z))
}

// Atan returns the arctangent of x, within 2 ULP.
func Atan(x float64) float64 {
	t, quarters := math.Abs(x), 0.0
	if t > 1 {
		t, quarters = -1/t, 1
	}
	return Copysign(angle(quarters, t, atanTail(t)), x)
}

// Atan2 returns the angle of the point (x, y), from -π to π, within 2.5 ULP.
func Atan2(y, x float64) float64 {
	rise, run, quarters := math.Abs(y), math.Abs(x), 0.0
	if rise > run {
		rise, run, quarters = -run, rise, 1
	}
	t := rise / run
	if rise == run {
		t = 1 // two infinities make a diagonal too
	}
	if rise == 0 && run == 0 {
		t = 0
	}
	if Signbit(x) {
		t, quarters = -t, 2-quarters
	}
	return Copysign(angle(quarters, t, atanTail(t)), y)
}

// angle returns quarters * π/2 + head + tail.
func angle(quarters, head, tail float64) float64 {
	return quarters*halfPiHi + (head + (quarters*halfPiMid + tail))
}

// asinTail returns asin z - z.
func asinTail(z float64) float64 {
	s := z * z
	// (asin z - z)/z³ in z², for |z| ≤ asinReach.
	p := 0.09956830355139076
	p = p*s - 0.17948530127048593
	p = p*s + 0.18209725692641904
	p = p*s - 0.09781962545276035
	p = p*s + 0.04909082733702795
	p = p*s - 0.0034566569370412734
	p = p*s + 0.012187184899861708
	p = p*s + 0.011191354701790168
	p = p*s + 0.014003462966790307
	p = p*s + 0.017349835689507348
	p = p*s + 0.022372311215723573
	p = p*s + 0.030381939314528
	p = p*s + 0.04464285724565384
	p = p*s + 0.07499999999895719
	p = p*s + 0.16666666666667038
	return z * s * p
}

// atanTail returns atan t - t.
func atanTail(t float64) float64 {
	s := t * t
	// (atan t - t)/t³ in t², for |t| ≤ 1.
	p := 1.3229973348608666e-5
	p = p*s - 0.00015221091954721884
	p = p*s + 0.0008315588402041744
	p = p*s - 0.002885608285416583
	p = p*s + 0.007197884462652574
	p = p*s - 0.013902577256634083
	p = p*s + 0.021987075907817035
	p = p*s - 0.029905743891776373
	p = p*s + 0.03664315644678433
	p = p*s - 0.042192433543804274
	p = p*s + 0.04722348268703898
	p = p*s - 0.052535267557904254
	p = p*s + 0.05880529804119571
	p = p*s - 0.06666404423199299
	p = p*s + 0.07692279888989279
	p = p*s - 0.09090907007815102
	p = p*s + 0.11111111007343571
	p = p*s - 0.1428571428258816
	p = p*s + 0.1999999999995175
	p = p*s - 0.3333333333333307
	return t * s * p
}
