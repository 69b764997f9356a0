package math64

import "math"

// Erf returns the error function of x, within 1.5 ULP.
func Erf(x float64) float64 {
	if math.Abs(x) < 1 {
		s := x * x
		// erf(x)/x - 1 in x², for |x| ≤ 1.
		p := -7.583128342866434e-10
		p = p*s + 1.3604948603913001e-8
		p = p*s - 1.618161683508221e-7
		p = p*s + 1.6443885153334265e-6
		p = p*s - 1.4924447708596333e-5
		p = p*s + 0.00012055279745896921
		p = p*s - 0.0008548325465815576
		p = p*s + 0.005223977596453272
		p = p*s - 0.026866170641938008
		p = p*s + 0.11283791670936892
		p = p*s - 0.37612638903183343
		p = p*s + 0.12837916709551256
		return x + x*p
	}
	return Copysign(1-Erfc(math.Abs(x)), x)
}

// Erfc returns 1 - Erf(x), within 4 ULP even where that is tiny.
func Erfc(x float64) float64 {
	a := min(math.Abs(x), 27.5)
	gaussian, k := expParts(product(-a, a))
	result := scale((gaussian+gaussian*erfcExcess(a))/(1+2*a), k)
	if x < 0 {
		return 2 - result
	}
	return result
}

// erfcExcess returns (1 + 2a) erfc(a) e**a² - 1, which stays below 0.3.
func erfcExcess(a float64) float64 {
	q := a / (a + 4)
	z := q - 0.5
	// The excess divided by q, in q - 1/2, for a in [0, 27.5].
	p := -0.007556881050584255
	p = p*z - 0.024866486830819722
	p = p*z + 0.004196279984755306
	p = p*z + 0.05828926208736906
	p = p*z - 0.012642764090523775
	p = p*z - 0.10309279541861212
	p = p*z + 0.07128436503727281
	p = p*z + 0.15170752718956482
	p = p*z - 0.25975997038171517
	p = p*z - 0.0700286401941316
	p = p*z + 0.6519630700204756
	p = p*z - 0.7340570143439169
	p = p*z - 0.40893140387403065
	p = p*z + 2.7808342286838226
	p = p*z - 5.537037032861346
	p = p*z + 7.525960508005257
	p = p*z - 8.00812366595829
	p = p*z + 7.0035125528854545
	p = p*z - 5.118381333024166
	p = p*z + 3.103967100549888
	p = p*z - 1.4904649418644609
	p = p*z + 0.465990237251105
	return q * p
}

const erfinvReach = 0.625

// Erfinv returns the inverse of Erf, within 3 ULP.
func Erfinv(x float64) float64 {
	if math.Abs(x) > erfinvReach {
		return Copysign(erfcinvTail(1-math.Abs(x)), x)
	}
	s := x * x
	// erfinv(x)/x - 1 in x², for |x| ≤ erfinvReach.
	p := 0.6295893394981867
	p = p*s - 1.4458570153780206
	p = p*s + 1.7022590548668681
	p = p*s - 1.1833994411324
	p = p*s + 0.6056235944796599
	p = p*s - 0.1808499034861938
	p = p*s + 0.07681828386864151
	p = p*s + 0.018234513212290714
	p = p*s + 0.03304338961868165
	p = p*s + 0.03632834100296054
	p = p*s + 0.04284673166085254
	p = p*s + 0.051730777355641806
	p = p*s + 0.06495963447692428
	p = p*s + 0.08655212890552645
	p = p*s + 0.12755617530914792
	p = p*s + 0.23201366653463962
	p = p*s - 0.11377307454724198
	return Copysign(x+x*p, x)
}

// Erfcinv returns the inverse of Erfc, within 3 ULP even for a tiny x.
func Erfcinv(x float64) float64 {
	if x < 1-erfinvReach {
		return erfcinvTail(x)
	}
	if x < 0.5 { // 1 - x rounds, so follow the slope for what it lost
		complement := orderedSum(1, -x)
		z := Erfinv(complement.hi)
		return z + complement.lo*(math.SqrtPi/2)*(1+z*z)
	}
	return Erfinv(1 - x)
}

// erfcinvTail solves log erfc z = log y by Newton's method, for y ≤ 0.375.
//
//go:noinline
func erfcinvTail(y float64) float64 {
	if !(y > 0) {
		return -Log(y)
	}
	logY := logPair(y)
	w := math.Sqrt(-logY.hi)
	v := 1 / w
	// z/w in 1/w, to 15 bits, for w in [0.99, 27.3].
	p := 0.43284998541008096
	p = p*v - 1.839014253762259
	p = p*v + 3.3341530585683237
	p = p*v - 3.518406506262298
	p = p*v + 2.5710628202044203
	p = p*v - 1.3018015373573144
	p = p*v - 0.042737700064466186
	p = p*v + 1.000610543386108
	z := w * p
	for range 2 {
		scaled := (1 + erfcExcess(z)) / (1 + 2*z) // erfc(z) e**z²
		miss := logPair(scaled).add(product(z, z).add(logY).neg())
		z += miss.hi * scaled * (math.SqrtPi / 2)
	}
	return z
}
