package simt

// Above this, the arcsine's polynomial serves through the identity
// acos a = 2 asin √((1 - a)/2).
const asinReach = 0.6

// Asin returns the arcsine of x, within 2 ULP.
func Asin(x float32) float32 {
	z, quarters, factor := Abs(x), float32(0), float32(1)
	if z > asinReach {
		z, quarters, factor = Sqrt(0.5-0.5*z), 1, -2
	}
	return Copysign(angle(quarters, factor*z, factor*asinTail(z)), x)
}

// Acos returns the arccosine of x, within 2 ULP.
func Acos(x float32) float32 {
	z, quarters, factor := x, float32(1), float32(-1)
	if Abs(x) > asinReach {
		factor = Copysign(2, x)
		z, quarters = Sqrt(0.5-0.5*Abs(x)), 1-0.5*factor
	}
	return angle(quarters, factor*z, factor*asinTail(z))
}

// Atan returns the arctangent of x, within 2 ULP.
func Atan(x float32) float32 {
	t, quarters := Abs(x), float32(0)
	if t > 1 {
		t, quarters = -1/t, 1
	}
	return Copysign(angle(quarters, t, atanTail(t)), x)
}

// Atan2 returns the angle of the point (x, y), from -π to π, within 2.5 ULP.
func Atan2(y, x float32) float32 {
	rise, run, quarters := Abs(y), Abs(x), float32(0)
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
	if hasSignBit(x) {
		t, quarters = -t, 2-quarters
	}
	return Copysign(angle(quarters, t, atanTail(t)), y)
}

// angle returns quarters * π/2 + head + tail.
func angle(quarters, head, tail float32) float32 {
	return quarters*halfPiHi + (head + (quarters*halfPiMid + tail))
}

// asinTail returns asin z - z.
func asinTail(z float32) float32 {
	s := z * z
	// (asin z - z)/z³ in z², for |z| ≤ asinReach.
	p := float32(0.056004617)
	p = p*s - 0.0011037481
	p = p*s + 0.03668308
	p = p*s + 0.043821987
	p = p*s + 0.075048216
	p = p*s + 0.16666573
	return z * s * p
}

// atanTail returns atan t - t.
func atanTail(t float32) float32 {
	s := t * t
	// (atan t - t)/t³ in t², for |t| ≤ 1.
	p := float32(0.0029203598)
	p = p*s - 0.01636652
	p = p*s + 0.043209426
	p = p*s - 0.075519934
	p = p*s + 0.10665893
	p = p*s - 0.14211024
	p = p*s + 0.19993769
	p = p*s - 0.33333153
	return t * s * p
}
