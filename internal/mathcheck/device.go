package mathcheck

import "github.com/anywarp/anywarp/internal/kernels/math64"

// lgamma has the one result that a Func allows.
func lgamma(x float64) float64 {
	log, _ := math64.Lgamma(x)
	return log
}
