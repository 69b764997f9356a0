package simt

// Erf returns the error function of x, within 1.5 ULP.
func Erf(x float32) float32 {
	if Abs(x) < 1 {
		s := x * x
		// erf(x)/x - 1 in x², for |x| ≤ 1.
		p := float32(7.806903e-5)
		p = p*s - 0.0007997853
		p = p*s + 0.005187162
		p = p*s - 0.026853347
		p = p*s + 0.11283579
		p = p*s - 0.37612626
		p = p*s + 0.12837917
		return x + x*p
	}
	t := min(Abs(x), 4) - 1
	// log₂ erfc(1 + t), for t in [0, 3]. It is precise only where erfc is large
	// enough to matter beside 1.
	p := float32(0.0001954663)
	p = p*t - 0.0023766863
	p = p*t + 0.0139460135
	p = p*t - 0.059698768
	p = p*t - 1.2164017
	p = p*t - 3.8072214
	p = p*t - 2.6684167
	m, k := exp2Parts(p)
	return Copysign(1-m*pow2(k), x)
}

// Erfc returns 1 - Erf(x), within 4 ULP even where that is tiny.
func Erfc(x float32) float32 {
	a := min(Abs(x), 10.1)
	square := float32(a * a)
	head, tail, k := expm1Parts(-square, fma(-a, a, square))
	gaussian := 1 + (head + tail)

	// (1 + 2a) erfc(a) e**a² stays between 1 and 1.3. This is its excess over 1,
	// divided by q, in q - 1/2, for a in [0, 10.1].
	q := a / (a + 2)
	z := q - 0.5
	p := float32(-0.20627165)
	p = p*z - 0.21351902
	p = p*z + 0.2743812
	p = p*z + 0.4155891
	p = p*z - 0.46554723
	p = p*z - 0.63451326
	p = p*z + 1.6296866
	p = p*z - 1.478969
	p = p*z + 0.5539568
	result := scale((gaussian+gaussian*(q*p))/(1+2*a), k)
	if x < 0 {
		return 2 - result
	}
	return result
}
