// Package tier tells a test which of the two tiers it is running in.
//
// Plain go test is the quick tier, which must fit in a few minutes from an empty
// build cache. The build tag "thorough" adds the rest. A file that is slow to compile
// or to run carries that tag. A test that can simply try fewer cases asks this package.
package tier

import "testing"

// Pick returns the value for the running tier.
func Pick[V any](quick, thorough V) V {
	if Thorough {
		return thorough
	}
	return quick
}

// Slow skips a test in the quick tier.
func Slow(t testing.TB) {
	t.Helper()
	if !Thorough {
		t.Skip("it is slow, so it runs only with -tags thorough")
	}
}
